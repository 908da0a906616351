//! The person agrees to the tests as they are.

use proctor_base::{Job, Result};
use proctor_evidence::{Contract, SuiteHistory, tampering};

use crate::integrity;
use crate::record::reports;
use crate::store::{LedgerTransaction, RecordKind};
use crate::workspace::{ActiveContracts, CurrentContent};

/// Agrees to the tests and their latest counts, for a contract or for a workspace that has none. Gives a sentence for
/// each change that held the pass back.
pub fn rebaseline(job: Job, contract: Option<&Contract>) -> Result<Vec<String>> {
    let active = ActiveContracts::load(job, contract)?;
    let now = CurrentContent::new(job, &active)?;
    reports::record_unseen(&now)?;
    let (key, present) = (RecordKind::Suites.of(job, contract), now.version());
    let agree = |history: &mut SuiteHistory| tampering::rebaseline(history, &present);
    let dropped = LedgerTransaction::change(job, |ledger| ledger.edit(&key, agree))?;
    // A damaged baseline must not keep the person from replacing it.
    let mut held = match integrity::load(&now, contract) {
        Ok(tests) => tests.changes,
        Err(_) => {
            integrity::repair(&now)?;
            Vec::new()
        }
    };
    held.retain(|change| change.holds);
    integrity::start(&now, contract)?;
    if contract.is_some() {
        // What the person has agreed to must not come back when the contract is gone.
        integrity::start(&now, None)?;
    }
    Ok(held
        .into_iter()
        .map(|change| change.sentence)
        .chain(dropped)
        .collect())
}
