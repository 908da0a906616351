//! The ledger's records of one workspace: their keys, and the one way in which they change.
//!
//! Every change also replaces the [`Counters`], on condition that it is as it was read. So writers take turns, and no
//! other record needs a condition of its own.

use std::collections::{BTreeMap, BTreeSet};

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::timeline::Entry;
use proctor_evidence::model::run::Run;

/// The newest runs are enough to judge by, so that a verdict costs the same however long the history is.
pub(crate) const MAX_RUNS_JUDGED: usize = 500;

/// The counters of a workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    /// Rises with every change.
    pub commits: u64,
    pub runs: u64,
    pub moments: u64,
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
}

impl Record for Counters {
    const TABLE: Table = Table::Activity;
}

/// The kinds of record, each under a prefix of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum RecordKind {
    Calls,
    Efforts,
    Moments,
    Reports,
    Runs,
    Sessions,
    Tallies,
}

impl RecordKind {
    pub(crate) fn prefix(self, job: Job) -> String {
        let name = match self {
            Self::Calls => "calls",
            Self::Efforts => "efforts",
            Self::Moments => "moments",
            Self::Reports => "reports",
            Self::Runs => "runs",
            Self::Sessions => "sessions",
            Self::Tallies => "tallies",
        };
        format!("{}/ledger/{name}/", job.context.workspace_id())
    }

    pub(crate) fn named(self, job: Job, name: &[&str]) -> String {
        self.prefix(job) + &digest::id(name)
    }

    pub(crate) fn numbered(self, job: Job, number: u64) -> String {
        format!("{}{number:012}", self.prefix(job))
    }
}

impl Counters {
    pub(crate) fn key(job: Job) -> String {
        format!("{}/ledger/journal", job.context.workspace_id())
    }

    pub(crate) fn read(job: Job) -> Result<Self> {
        read(job, &Self::key(job)).map(Option::unwrap_or_default)
    }
}

pub(crate) fn read<R: Record>(job: Job, key: &str) -> Result<Option<R>> {
    Ok(job.records.get(key)?.map(|stored| stored.value))
}

/// The runs that a verdict rests on, newest first. One from a log may be older than its number says.
pub(crate) fn recent_runs(job: Job) -> Result<Vec<Run>> {
    let stored = job
        .records
        .last::<Run>(&RecordKind::Runs.prefix(job), MAX_RUNS_JUDGED)?;
    let mut runs: Vec<Run> = stored.into_iter().map(|stored| stored.value).collect();
    runs.sort_by_key(|run| std::cmp::Reverse((run.time, run.number)));
    Ok(runs)
}

/// One attempt at a change. It reads its own writes.
pub(crate) struct LedgerTransaction<'a> {
    pub job: Job<'a>,
    pub journal: Counters,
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
            let mut book = LedgerTransaction {
                job,
                journal: before.clone(),
                batch,
                written: BTreeMap::new(),
            };
            if stored.is_none() {
                book.catch_up(true)?;
            }
            let result = change(&mut book)?;
            if book.journal != before || !book.written.is_empty() {
                book.journal.commits += 1;
                book.batch
                    .expect(&key, stored.as_ref())
                    .put(&key, &book.journal);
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

    /// Raises the counters to the records that are there. A journal that was lost may have told of a gap.
    pub(crate) fn catch_up(&mut self, was_lost: bool) -> Result<()> {
        fn last_number<R: Record>(job: Job, shelf: RecordKind) -> Result<u64> {
            let prefix = shelf.prefix(job);
            let last = job.records.last::<R>(&prefix, 1)?.pop();
            Ok(last
                .and_then(|stored| stored.key[prefix.len()..].parse().ok())
                .unwrap_or(0))
        }
        let promised = crate::contracts::recent(self.job, 1)?
            .pop()
            .map_or(0, |contract| contract.runs_before);
        self.journal.runs = self
            .journal
            .runs
            .max(promised)
            .max(last_number::<Run>(self.job, RecordKind::Runs)?);
        self.journal.moments = self
            .journal
            .moments
            .max(last_number::<Entry>(self.job, RecordKind::Moments)?);
        if was_lost {
            self.journal.gap_after = self.journal.runs;
        }
        Ok(())
    }

    /// Gives a run its place after all the others.
    pub(crate) fn number(&mut self, run: &mut Run) {
        self.journal.runs += 1;
        run.number = self.journal.runs;
        if run.binding.edits.is_none() {
            run.time = run.time.max(self.journal.time);
            self.journal.time = run.time;
        }
    }

    pub(crate) fn add_run(&mut self, run: &mut Run) {
        self.number(run);
        self.put(&RecordKind::Runs.numbered(self.job, run.number), run);
    }
}
