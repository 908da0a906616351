//! Checks the workspace's records, and rebuilds what is derived from them.

use proctor_base::records::{Record, Table};
use proctor_base::{Code, Job, Result};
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

/// Drops what is derived (the cached digests of every checkout, and the index of runs), and mends the counters from the records that they count.
pub fn repair(job: Job) -> Result<()> {
    job.records.transact(|batch| {
        batch
            .clear(Table::Cache, "")
            .clear(Table::Evidence, &RecordKind::Index.prefix(job));
        let key = Counters::key(job);
        match job.records.get::<Counters>(&key) {
            Ok(Some(stored)) => {
                let counters = Counters {
                    runs_indexed: false,
                    ..stored.value.clone()
                };
                batch.expect(&key, Some(&stored)).put(&key, &counters);
            }
            Ok(None) => {}
            Err(error) if error.code == Code::StorageError => {
                batch.delete(Table::Activity, &key);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    })?;
    LedgerTransaction::change(job, |ledger| ledger.catch_up(false))
}
