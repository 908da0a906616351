//! Tokens, ratings and exports, for each contract and for the whole workspace.

use proctor_base::{Job, Result};
use proctor_evidence::{Contract, RouteTotal, Work};
use proctor_session::Event;

use super::{LedgerTransaction, RecordKind, contracts};

pub(crate) fn read(job: Job, contract: Option<&Contract>) -> Result<Work> {
    Ok(super::read(job, &RecordKind::Usage.of(job, contract))?.unwrap_or_default())
}

/// Counts an event for the workspace, and for the contract unless it is older than that.
pub(crate) fn count(
    ledger: &mut LedgerTransaction,
    contract: Option<&Contract>,
    event: &Event,
) -> Result<()> {
    let contract = contract.filter(|it| event.time.is_none_or(|time| time >= it.created_at));
    for owner in [None].into_iter().chain(contract.map(Some)) {
        let key = RecordKind::Usage.of(ledger.job, owner);
        ledger.edit(&key, |work: &mut Work| work.apply(event))?;
    }
    Ok(())
}

/// What agents spent in this workspace, under any contract or none.
pub fn total_usage(job: Job) -> Result<Vec<RouteTotal>> {
    Ok(read(job, None)?.effort.routes)
}

/// Notes that a person approved an export of this contract.
pub fn mark_exported(job: Job, id: &str) -> Result<()> {
    let contract = contracts::get(job, Some(id))?;
    let key = RecordKind::Usage.of(job, Some(&contract));
    let mark = |work: &mut Work| work.exported = Some(contract.revision);
    LedgerTransaction::change(job, |ledger| ledger.edit(&key, mark))
}
