//! The person agrees to the tests as they are.

use proctor_base::{Job, Result};
use proctor_evidence::{Contract, SuiteHistory, tampering};

use crate::record::reports;
use crate::store::{LedgerTransaction, RecordKind};
use crate::workspace::{ActiveContracts, CurrentContent};

/// Agrees to the latest test counts of a contract, or of a workspace that has none, and says which had dropped.
pub fn rebaseline(job: Job, contract: Option<&Contract>) -> Result<Vec<String>> {
    let active = ActiveContracts::load(job, contract)?;
    let now = CurrentContent::new(job, &active)?;
    reports::record_unseen(&now)?;
    let (key, present) = (RecordKind::Suites.of(job, contract), now.version());
    let agree = |history: &mut SuiteHistory| tampering::rebaseline(history, &present);
    LedgerTransaction::change(job, |ledger| ledger.edit(&key, agree))
}
