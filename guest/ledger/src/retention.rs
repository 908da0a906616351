//! Removes evidence that is past `retention.evidenceMaxAgeMs`.

use proctor_base::records::Record;
use proctor_base::{Job, Result};
use proctor_evidence::Run;

use crate::store::{LedgerTransaction, RecordKind, StoredEntry};

/// Records of one kind that one event prunes, so that it stays quick after a long pause.
const MAX_PRUNED_AT_ONCE: usize = 256;

/// Evidence from before this time has expired.
pub(crate) fn kept_since(job: Job) -> u64 {
    match job.settings.retention.evidence_max_age_ms {
        0 => 0,
        limit => job.clock.now_ms().saturating_sub(limit),
    }
}

/// Removes the oldest runs and timeline entries that have expired.
pub(crate) fn prune(ledger: &mut LedgerTransaction) -> Result<()> {
    prune_kind(ledger, RecordKind::Runs, |run: &Run| run.time)?;
    prune_kind(ledger, RecordKind::Timeline, |it: &StoredEntry| {
        it.entry.time
    })
}

fn prune_kind<R: Record>(
    ledger: &mut LedgerTransaction,
    kind: RecordKind,
    time: impl Fn(&R) -> u64,
) -> Result<()> {
    let (job, since) = (ledger.job, kept_since(ledger.job));
    let oldest = |count| job.records.first::<R>(&kind.prefix(job), count);
    if since > 0 && oldest(1)?.iter().any(|stored| time(&stored.value) < since) {
        for stored in oldest(MAX_PRUNED_AT_ONCE)?
            .iter()
            .take_while(|stored| time(&stored.value) < since)
        {
            ledger.delete::<R>(&stored.key);
        }
    }
    Ok(())
}
