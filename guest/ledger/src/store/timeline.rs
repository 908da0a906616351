//! The edits and checks of a workspace, in order.

use proctor_base::{Job, Result};
use proctor_evidence::TimelineEntry;

use super::{LedgerTransaction, RecordKind, StoredEntry};

/// The newest entries that one timeline shows.
const MAX_ENTRIES_SHOWN: usize = 5000;

pub(crate) fn add(ledger: &mut LedgerTransaction, entry: TimelineEntry, contract: Option<String>) {
    ledger.counters.timeline_entries += 1;
    let key = RecordKind::Timeline.numbered(ledger.job, ledger.counters.timeline_entries);
    ledger.put(&key, &StoredEntry { entry, contract });
}

/// Oldest first.
pub(crate) fn since(job: Job, time: u64) -> Result<Vec<TimelineEntry>> {
    let prefix = RecordKind::Timeline.prefix(job);
    let stored = job
        .records
        .last::<StoredEntry>(&prefix, MAX_ENTRIES_SHOWN)?;
    let entries = stored.into_iter().rev().map(|stored| stored.value.entry);
    Ok(entries.filter(|entry| entry.time >= time).collect())
}
