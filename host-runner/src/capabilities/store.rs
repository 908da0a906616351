use proctor_base::limits::MAX_BATCH_BYTES;
use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use serde::Deserialize;

use super::Database;

const ACCESS: &str = include_str!("../../../wit/store-access.json");

/// The jobs of `wit/store-access.json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    /// Judging a tool call.
    Review,
    /// Recording an event.
    Observe,
    /// Judging a contract.
    Verify,
    /// One of the human's subcommands.
    Verb,
}

#[derive(Default, Deserialize)]
struct Access {
    write: Vec<String>,
    delete: Vec<String>,
}

/// The store as one job sees it: all of it can be read, and only that job's tables changed.
pub struct JobStore {
    database: Database,
    job: JobKind,
    access: Access,
}

impl JobStore {
    /// Limits `database` to what `job` may change.
    pub fn new(database: &Database, job: JobKind) -> Self {
        let mut by_job: std::collections::BTreeMap<JobKind, Access> =
            serde_json::from_str(ACCESS).unwrap_or_default();
        Self {
            database: database.clone(),
            job,
            access: by_job.remove(&job).unwrap_or_default(),
        }
    }

    fn permit(&self, table: &str, deletes: bool) -> Result<(), StoreError> {
        let lists = |tables: &[String]| tables.iter().any(|listed| listed == table);
        if lists(&self.access.write) || (deletes && lists(&self.access.delete)) {
            return Ok(());
        }
        Err(StoreError::Denied(format!(
            "the job {:?} may not change the table {table:?}",
            self.job
        )))
    }
}

impl Store for JobStore {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.database.get(table, key)
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        self.database.scan(range)
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        batch
            .clears
            .iter()
            .try_for_each(|span| self.permit(&span.table, true))?;
        batch
            .writes
            .iter()
            .try_for_each(|cell| self.permit(&cell.table, cell.value.is_none()))?;
        let bytes: usize = batch
            .writes
            .iter()
            .map(|cell| cell.key.len() + cell.value.as_ref().map_or(0, String::len))
            .sum();
        if bytes > MAX_BATCH_BYTES {
            return Err(StoreError::Denied(format!(
                "a batch may hold at most {MAX_BATCH_BYTES} bytes"
            )));
        }
        self.database.commit(batch)
    }

    fn purge(&self) -> Result<(), StoreError> {
        match self.job {
            JobKind::Verb => self.database.purge(),
            job => Err(StoreError::Denied(format!(
                "the job {job:?} may not purge the store"
            ))),
        }
    }
}
