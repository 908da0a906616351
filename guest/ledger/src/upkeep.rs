//! What the human's verbs, and time, do to the evidence.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};

use crate::Contract;
use crate::book::{Counters, LedgerTransaction, RecordKind};
use crate::effort::{Session, Work};
use crate::observe::CallRecord;
use crate::observe::reports::ObservedReport;
use crate::tally::SuiteHistory;
use crate::timeline::Entry;
use crate::watch::FingerprintScope;
use proctor_evidence::model::run::Run;

/// Records of one kind that one event prunes, so that it stays quick after a long pause.
const MAX_PRUNED_AT_ONCE: usize = 256;
const RECORDS_PER_PAGE: usize = 1000;

/// How many runs the workspace has recorded. Those up to here do not count for a revision made now.
pub(crate) fn runs_so_far(job: Job) -> Result<u64> {
    Ok(Counters::read(job)?.runs)
}

/// The present content, as a contract counts it.
pub(crate) fn fingerprint(job: Job, contract: &Contract) -> Result<Option<String>> {
    Ok(FingerprintScope::of(job, Some(contract))?
        .snapshot(job)
        .ok()
        .map(|snapshot| snapshot.fingerprint))
}

/// Agrees to the latest test counts, and says which had dropped.
pub fn rebaseline(job: Job, contract: &Contract) -> Result<Vec<String>> {
    // Judging takes note of a report that has not been seen yet.
    crate::judge::judge(job, Some(contract))?;
    let lens = FingerprintScope::of(job, Some(contract))?;
    let present = lens
        .snapshot(job)
        .map(|snapshot| lens.bind(&snapshot))
        .unwrap_or_default();
    let key = RecordKind::Tallies.named(job, &[&contract.id]);
    LedgerTransaction::change(job, |book| {
        book.edit(&key, |tally: &mut SuiteHistory| tally.rebaseline(&present))
    })
}

/// Removes what was recorded under a contract.
pub(crate) fn forget(job: Job, contract: &Contract) -> Result<()> {
    let is_its = |owner: &Option<String>| owner.as_ref() == Some(&contract.id);
    LedgerTransaction::change(job, |book| {
        visit(job, RecordKind::Runs, |key, run: Run| {
            if is_its(&run.contract) {
                book.delete::<Run>(key);
                // An older pass must not come back to life because the failure after it is gone.
                book.journal.gap_after = book.journal.gap_after.max(run.number);
            }
        })?;
        visit(job, RecordKind::Moments, |key, entry: Entry| {
            if is_its(&entry.contract) {
                book.delete::<Entry>(key);
            }
        })?;
        for path in contract
            .criteria
            .iter()
            .filter_map(|criterion| criterion.report())
        {
            let key = ObservedReport::key(job, &path);
            if let Some(sighting) = book.get::<ObservedReport>(&key)? {
                book.put(&key, &sighting.forgotten());
            }
        }
        book.delete::<SuiteHistory>(&RecordKind::Tallies.named(job, &[&contract.id]));
        book.delete::<Work>(&Work::key(job, Some(contract)));
        Ok(())
    })
}

/// Evidence from before this time is past `retention.evidenceMaxAgeMs`.
pub(crate) fn kept_since(job: Job) -> u64 {
    match job.settings.retention.evidence_max_age_ms {
        0 => 0,
        limit => job.clock.now_ms().saturating_sub(limit),
    }
}

/// Removes the oldest runs and timeline entries that are past their time.
pub(crate) fn prune(book: &mut LedgerTransaction) -> Result<()> {
    prune_shelf(book, RecordKind::Runs, |run: &Run| run.time)?;
    prune_shelf(book, RecordKind::Moments, |entry: &Entry| entry.moment.time)
}

fn prune_shelf<R: Record>(
    book: &mut LedgerTransaction,
    shelf: RecordKind,
    time: impl Fn(&R) -> u64,
) -> Result<()> {
    let (job, since) = (book.job, kept_since(book.job));
    let oldest = |count| job.records.first::<R>(&shelf.prefix(job), count);
    if since > 0 && oldest(1)?.iter().any(|stored| time(&stored.value) < since) {
        for stored in oldest(MAX_PRUNED_AT_ONCE)?
            .iter()
            .take_while(|stored| time(&stored.value) < since)
        {
            book.delete::<R>(&stored.key);
        }
    }
    Ok(())
}

/// Reads every record of the workspace's evidence, and says how many there are.
pub fn check(job: Job) -> Result<usize> {
    fn count<R: Record>(job: Job, shelf: RecordKind) -> Result<usize> {
        let mut count = 0;
        visit(job, shelf, |_, _: R| count += 1)?;
        Ok(count)
    }
    Counters::read(job)?;
    Ok(count::<CallRecord>(job, RecordKind::Calls)?
        + count::<Work>(job, RecordKind::Efforts)?
        + count::<Entry>(job, RecordKind::Moments)?
        + count::<ObservedReport>(job, RecordKind::Reports)?
        + count::<Run>(job, RecordKind::Runs)?
        + count::<Session>(job, RecordKind::Sessions)?
        + count::<SuiteHistory>(job, RecordKind::Tallies)?)
}

/// Drops the cache of digests, and mends the journal from the records that it counts.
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
    LedgerTransaction::change(job, |book| book.catch_up(false))
}

fn visit<R: Record>(job: Job, shelf: RecordKind, mut visit: impl FnMut(&str, R)) -> Result<()> {
    let (prefix, mut after) = (shelf.prefix(job), None);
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
