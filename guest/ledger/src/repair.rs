//! Checks the workspace's records, and rebuilds what is derived from them.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use proctor_evidence::{Run, SuiteHistory, Work};

use crate::record::CallRecord;
use crate::record::reports::ObservedReport;
use crate::store::sessions::Session;
use crate::store::{Counters, LedgerTransaction, RecordKind, StoredEntry, visit};

/// Reads every record of the workspace's evidence, and says how many there are.
pub fn count_records(job: Job) -> Result<usize> {
    fn count<R: Record>(job: Job, kind: RecordKind) -> Result<usize> {
        let mut count = 0;
        visit(job, kind, |_, _: R| count += 1)?;
        Ok(count)
    }
    Counters::read(job)?;
    Ok(count::<CallRecord>(job, RecordKind::Calls)?
        + count::<Work>(job, RecordKind::Usage)?
        + count::<StoredEntry>(job, RecordKind::Timeline)?
        + count::<ObservedReport>(job, RecordKind::Reports)?
        + count::<Run>(job, RecordKind::Runs)?
        + count::<Session>(job, RecordKind::Sessions)?
        + count::<SuiteHistory>(job, RecordKind::Suites)?)
}

/// Drops the cache of digests, and mends the counters from the records that they count.
pub fn repair(job: Job) -> Result<()> {
    let mut batch = Batch::default();
    batch.clear(Table::Cache, &format!("{}/", job.context.workspace_id()));
    if let Err(error) = Counters::read(job) {
        if error.code != proctor_base::Code::StorageError {
            return Err(error);
        }
        batch.delete(Table::Activity, &Counters::key(job));
    }
    job.records.commit(&batch)?;
    LedgerTransaction::change(job, |ledger| ledger.catch_up(false))
}
