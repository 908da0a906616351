//! The one way in which a workspace's evidence changes.
//!
//! Every change also replaces the [`Counters`], on condition that they are as they were read. So writers take turns,
//! and no other record needs a condition of its own.

use std::collections::{BTreeMap, BTreeSet};

use proctor_base::paths::WorkspacePath;
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use proctor_evidence::Run;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{RecordKind, StoredEntry, contracts, read};

/// The counters of a workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    /// Rises with every change.
    pub commits: u64,
    pub runs: u64,
    /// The index of runs is complete. An earlier release kept none.
    #[serde(default)]
    pub runs_indexed: bool,
    #[serde(rename = "moments")]
    pub timeline_entries: u64,
    /// Calls that may have changed files, seen live.
    pub edits: u64,
    /// The same, read from a log.
    pub logged_edits: u64,
    /// After this run, part of the record is missing.
    pub gap_after: u64,
    /// Of the newest run. Later ones are dated no earlier, whatever the clock says.
    pub time: u64,
    /// Counted files that checks were seen to write themselves.
    pub byproducts: BTreeSet<String>,
    /// Files that were written with their own content during the last check.
    pub rewritten: BTreeSet<String>,
    /// The files that checks made for their own output, each with its size and ctime.
    #[serde(default)]
    pub logs: BTreeMap<WorkspacePath, (u64, i64)>,
}

impl Record for Counters {
    const TABLE: Table = Table::Activity;
}

impl Counters {
    pub(crate) fn key(job: Job) -> String {
        Self::key_of(&job.context.workspace_id())
    }

    pub(crate) fn key_of(workspace_id: &str) -> String {
        format!("{workspace_id}/ledger/journal")
    }

    pub(crate) fn read(job: Job) -> Result<Self> {
        read(job, &Self::key(job)).map(Option::unwrap_or_default)
    }
}

/// One attempt at a change. It reads its own writes.
pub(crate) struct LedgerTransaction<'a> {
    pub job: Job<'a>,
    pub counters: Counters,
    batch: &'a mut Batch,
    written: BTreeMap<String, Option<Value>>,
}

impl LedgerTransaction<'_> {
    /// Applies all that `change` does, or nothing. It is called again if another writer came first.
    pub(crate) fn change<T>(
        job: Job,
        mut change: impl FnMut(&mut LedgerTransaction) -> Result<T>,
    ) -> Result<T> {
        let key = Counters::key(job);
        job.records.transact(|batch| {
            let stored = job.records.get::<Counters>(&key)?;
            let before = stored
                .as_ref()
                .map(|stored| stored.value.clone())
                .unwrap_or_default();
            let mut ledger = LedgerTransaction {
                job,
                counters: before.clone(),
                batch,
                written: BTreeMap::new(),
            };
            if stored.is_none() {
                ledger.catch_up(true)?;
            }
            let result = change(&mut ledger)?;
            if ledger.counters != before || !ledger.written.is_empty() {
                ledger.counters.commits += 1;
                ledger
                    .batch
                    .expect(&key, stored.as_ref())
                    .put(&key, &ledger.counters);
            }
            Ok(result)
        })
    }

    pub(crate) fn get<R: Record>(&self, key: &str) -> Result<Option<R>> {
        match self.written.get(key) {
            Some(value) => Ok(value
                .as_ref()
                .map(|value| R::deserialize(value).expect("a key holds one type"))),
            None => read(self.job, key),
        }
    }

    pub(crate) fn put<R: Record>(&mut self, key: &str, record: &R) {
        self.batch.put(key, record);
        self.written.insert(
            key.to_owned(),
            Some(serde_json::to_value(record).expect("records serialize")),
        );
    }

    pub(crate) fn delete<R: Record>(&mut self, key: &str) {
        self.batch.delete(R::TABLE, key);
        self.written.insert(key.to_owned(), None);
    }

    /// Edits one record, and writes it only if that changed it.
    pub(crate) fn edit<R, T>(&mut self, key: &str, edit: impl FnOnce(&mut R) -> T) -> Result<T>
    where
        R: Record + Clone + Default + PartialEq,
    {
        let before: R = self.get(key)?.unwrap_or_default();
        let mut after = before.clone();
        let result = edit(&mut after);
        if after != before {
            self.put(key, &after);
        }
        Ok(result)
    }

    /// Raises the counters to the records that are there. Counters that were lost may have told of a gap.
    pub(crate) fn catch_up(&mut self, was_lost: bool) -> Result<()> {
        fn last_number<R: Record>(job: Job, kind: RecordKind) -> Result<u64> {
            let prefix = kind.prefix(job);
            let last = job.records.last::<R>(&prefix, 1)?.pop();
            Ok(last
                .and_then(|stored| stored.key[prefix.len()..].parse().ok())
                .unwrap_or(0))
        }
        let newest = contracts::newest(self.job)?.filter(|contract| !contract.inherited);
        let promised = newest.map_or(0, |contract| contract.runs_before);
        self.counters.runs = self
            .counters
            .runs
            .max(promised)
            .max(last_number::<Run>(self.job, RecordKind::Runs)?);
        self.counters.timeline_entries =
            self.counters
                .timeline_entries
                .max(last_number::<StoredEntry>(self.job, RecordKind::Timeline)?);
        if was_lost {
            self.counters.gap_after = self.counters.runs;
        }
        Ok(())
    }

    /// Gives a run its place after all the others.
    pub(crate) fn number(&mut self, run: &mut Run) {
        self.counters.runs += 1;
        run.number = self.counters.runs;
        if run.content.edits.is_none() {
            run.time = run.time.max(self.counters.time);
            self.counters.time = run.time;
        }
    }
}
