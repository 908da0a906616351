//! The edits and checks of a workspace, in order.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::Moment;
use crate::book::{LedgerTransaction, RecordKind};

/// The newest entries that one timeline shows.
pub(crate) const MAX_MOMENTS_SHOWN: usize = 5000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub moment: Moment,
    /// The contract that it is deleted with.
    pub contract: Option<String>,
}

impl Record for Entry {
    const TABLE: Table = Table::Activity;
}

pub(crate) fn add(book: &mut LedgerTransaction, moment: Moment, contract: Option<String>) {
    book.journal.moments += 1;
    book.put(
        &RecordKind::Moments.numbered(book.job, book.journal.moments),
        &Entry { moment, contract },
    );
}

/// The workspace's edits and checks since a time, oldest first.
pub fn timeline(job: Job, since: u64) -> Result<Vec<Moment>> {
    let entries = job
        .records
        .last::<Entry>(&RecordKind::Moments.prefix(job), MAX_MOMENTS_SHOWN)?;
    let since = since.max(crate::upkeep::kept_since(job));
    Ok(entries
        .into_iter()
        .rev()
        .map(|entry| entry.value.moment)
        .filter(|moment| moment.time >= since)
        .collect())
}
