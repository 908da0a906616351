//! Removing a contract, with all that was recorded under it.

use proctor_base::grants::CommandGrant;
use proctor_base::records::{Batch, Table};
use proctor_base::{Error, Job, Result};
use proctor_evidence::{Contract, Criterion, Run, SuiteHistory, Work};

use crate::design_choices;
use crate::integrity;
use crate::record::reports::ObservedReport;
use crate::store::contracts::{ContractStore, get, list};
use crate::store::{LedgerTransaction, RecordKind, StoredEntry, runs, session_index, visit};

/// Removes a contract and its records, and leaves no trace of them in the store's files.
pub fn delete(job: Job, id: &str) -> Result<()> {
    let (store, workspace) = (ContractStore::own(job), job.context.workspace_id());
    let contract = get(job, Some(id))?;
    if contract.inherited {
        let message = format!("{id} belongs to {}: delete it there", job.repository());
        return Err(Error::invalid(message));
    }
    forget(job, &contract)?;
    integrity::forget(job, &contract)?;
    job.records.transact(|batch| {
        let contract = store.remove(id, batch)?;
        revoke_own_grants(job, &contract, batch)?;
        // The cache remembers the names of files as they were under this contract.
        batch
            .clear(Table::Cache, &format!("{workspace}/"))
            .clear(Table::Evidence, &design_choices::prefix(job, id))
            .clear(Table::Exports, &format!("{workspace}/{id}/"));
        Ok(())
    })?;
    job.records.purge()
}

fn revoke_own_grants(job: Job, contract: &Contract, batch: &mut Batch) -> Result<()> {
    let workspace = job.context.workspace_id();
    let key = |it: &Criterion| {
        Some(CommandGrant::key(
            &workspace,
            it.specification.command()?,
            &it.writable,
        ))
    };
    let others = list(job)?
        .into_iter()
        .filter(|other| other.id != contract.id);
    let shared: Vec<String> = others
        .flat_map(|other| other.criteria)
        .filter_map(|it| key(&it))
        .collect();
    for own in contract
        .criteria
        .iter()
        .filter_map(key)
        .filter(|own| !shared.contains(own))
    {
        batch.delete(Table::Grants, &own);
    }
    Ok(())
}

/// Removes what was recorded under a contract.
fn forget(job: Job, contract: &Contract) -> Result<()> {
    let is_its = |owner: &Option<String>| owner.as_ref() == Some(&contract.id);
    LedgerTransaction::change(job, |ledger| {
        let mut own_runs = Vec::new();
        visit(job, RecordKind::Runs, |_, run: Run| {
            own_runs.extend(is_its(&run.contract).then_some(run));
        })?;
        for run in own_runs {
            runs::remove(ledger, &run)?;
            // An older pass must not come back to life because the failure after it is gone.
            ledger.counters.gap_after = ledger.counters.gap_after.max(run.number);
        }
        session_index::forget_verdicts(ledger, |verdict| is_its(&verdict.contract))?;
        visit(job, RecordKind::Timeline, |key, entry: StoredEntry| {
            if is_its(&entry.contract) {
                ledger.delete::<StoredEntry>(key);
            }
        })?;
        for path in contract
            .criteria
            .iter()
            .filter_map(|criterion| criterion.report())
        {
            let key = ObservedReport::key(job, &path);
            if let Some(report) = ledger.get::<ObservedReport>(&key)? {
                ledger.put(&key, &report.forgotten());
            }
        }
        ledger.delete::<SuiteHistory>(&RecordKind::Suites.of(job, Some(contract)));
        ledger.delete::<Work>(&RecordKind::Usage.of(job, Some(contract)));
        Ok(())
    })
}
