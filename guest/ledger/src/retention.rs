//! Frees what nothing needs: evidence past `retention.evidenceMaxAgeMs`, and the caches of checkouts that are gone.

use proctor_base::records::{Batch, Record};
use proctor_base::{Job, Result};
use proctor_evidence::Run;

use crate::store::{LedgerTransaction, RecordKind, StoredEntry, runs, session_index, trees};

/// Records of one kind that one event prunes, so that it stays quick after a long pause.
const MAX_PRUNED_AT_ONCE: usize = 256;
/// A job cannot see other checkouts, so one that has not been used for a week is taken to be gone.
const MAX_IDLE_MS: u64 = 7 * 24 * 3_600_000;

/// Evidence from before this time has expired.
pub(crate) fn kept_since(job: Job) -> u64 {
    match job.settings.retention.evidence_max_age_ms {
        0 => 0,
        limit => job.clock.now_ms().saturating_sub(limit),
    }
}

/// Removes the oldest records that have expired.
pub(crate) fn prune(ledger: &mut LedgerTransaction) -> Result<()> {
    let job = ledger.job;
    let expired_runs = expired(job, RecordKind::Runs, |run: &Run| run.time)?;
    for (_, run) in &expired_runs {
        runs::remove(ledger, run)?;
    }
    if !expired_runs.is_empty() {
        session_index::forget_verdicts(ledger, |verdict| verdict.time < kept_since(job))?;
    }
    for (key, _) in expired(job, RecordKind::Timeline, |it: &StoredEntry| it.entry.time)? {
        ledger.delete::<StoredEntry>(&key);
    }
    Ok(())
}

fn expired<R: Record>(
    job: Job,
    kind: RecordKind,
    time: impl Fn(&R) -> u64,
) -> Result<Vec<(String, R)>> {
    let since = kept_since(job);
    let oldest = |count| job.records.first::<R>(&kind.prefix(job), count);
    if since == 0 || oldest(1)?.iter().all(|it| time(&it.value) >= since) {
        return Ok(Vec::new());
    }
    let records = oldest(MAX_PRUNED_AT_ONCE)?
        .into_iter()
        .map(|it| (it.key, it.value));
    Ok(records.take_while(|(_, it)| time(it) < since).collect())
}

/// Notes that this checkout is in use and, at most once an hour, drops the cached digests of those that are not.
/// Their contracts and evidence stay.
pub(crate) fn free_unused_caches(job: Job) -> Result<()> {
    if !trees::note_use(job)? {
        return Ok(());
    }
    let mut batch = Batch::default();
    for (id, tree) in trees::all(job) {
        if job.clock.now_ms().saturating_sub(tree.used_at) > MAX_IDLE_MS
            || tree.is_removed_worktree(job)
        {
            trees::drop_cache(&mut batch, &id);
        }
    }
    job.records.commit(&batch).map(drop)
}
