//! The ledger's records of one workspace, and their keys.

pub(crate) mod contracts;
pub(crate) mod runs;
pub(crate) mod session_index;
pub(crate) mod sessions;
pub(crate) mod timeline;
mod transaction;
pub(crate) mod trees;
pub(crate) mod usage;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest};
use proctor_evidence::{Contract, TimelineEntry};
use serde::{Deserialize, Serialize};

pub(crate) use transaction::{Counters, LedgerTransaction};

const RECORDS_PER_PAGE: usize = 1000;

/// The kinds of record, each under a prefix of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum RecordKind {
    Calls,
    Index,
    Usage,
    Timeline,
    Reports,
    Runs,
    Sessions,
    ShapeFiles,
    ShapeFolders,
    Suites,
    TestBaselines,
}

impl RecordKind {
    pub(crate) fn prefix(self, job: Job) -> String {
        let name = match self {
            Self::Calls => "calls",
            Self::Index => "index",
            Self::Usage => "efforts",
            Self::Timeline => "moments",
            Self::Reports => "reports",
            Self::Runs => "runs",
            Self::Sessions => "sessions",
            Self::ShapeFiles => "shape-files",
            Self::ShapeFolders => "shape-folders",
            Self::Suites => "tallies",
            Self::TestBaselines => "test-baselines",
        };
        format!("{}/ledger/{name}/", job.context.workspace_id())
    }

    pub(crate) fn named(self, job: Job, name: &[&str]) -> String {
        self.prefix(job) + &digest::id(name)
    }

    /// The record of a contract or, with none, of the whole workspace.
    pub(crate) fn of(self, job: Job, contract: Option<&Contract>) -> String {
        self.named(job, &[contract.map_or("", |contract| &contract.id)])
    }

    pub(crate) fn numbered(self, job: Job, number: u64) -> String {
        format!("{}{number:012}", self.prefix(job))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StoredEntry {
    #[serde(rename = "moment")]
    pub entry: TimelineEntry,
    /// The contract that it is deleted with.
    pub contract: Option<String>,
}

impl Record for StoredEntry {
    const TABLE: Table = Table::Activity;
}

pub(crate) fn read<R: Record>(job: Job, key: &str) -> Result<Option<R>> {
    Ok(job.records.get(key)?.map(|stored| stored.value))
}

/// Reads every record of a kind, a page at a time.
pub(crate) fn visit<R: Record>(
    job: Job,
    kind: RecordKind,
    mut visit: impl FnMut(&str, R),
) -> Result<()> {
    let (prefix, mut after) = (kind.prefix(job), None);
    loop {
        let page = job
            .records
            .scan::<R>(&prefix, after.as_deref(), false, RECORDS_PER_PAGE)?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        after = Some(last.key.clone());
        page.into_iter()
            .for_each(|stored| visit(&stored.key, stored.value));
    }
}
