//! The runs of a workspace, and an index of those that can decide a verdict.
//!
//! A verdict must not depend on how much has run since: a red test run counts after 500 lint runs too. Reading every
//! run would get slower each day, so two kinds of pointer lead to the few that matter.
//!
//! | Key, under `index/` | Points to |
//! |---|---|
//! | `CONTENT/RESULT` | The newest run with this command and result, on this content. An undone edit finds it again |
//! | `latest/COMMAND` | The newest run of a command that counts, on any content |

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest, text};
use proctor_evidence::Run;
use proctor_evidence::verdict::grade::{Expectation, RunResult};
use serde::{Deserialize, Serialize};

use super::{Counters, LedgerTransaction, RecordKind, read, visit};

/// These are loaded too, so that a verdict can say why a run did not count.
const RECENT_RUNS: usize = 50;
const LATEST: &str = "latest/";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pointer {
    number: u64,
    time: u64,
    /// It is a whole test suite's or a criterion's, and so matters beyond its session.
    lasting: bool,
}

impl Record for Pointer {
    const TABLE: Table = Table::Evidence;
}

/// The runs that can decide a verdict on the content with this fingerprint, newest first.
pub(crate) fn load(job: Job, fingerprint: Option<&str>) -> Result<Vec<Run>> {
    let count = if Counters::read(job)?.runs_indexed {
        RECENT_RUNS
    } else {
        usize::MAX
    };
    let recent = job
        .records
        .last::<Run>(&RecordKind::Runs.prefix(job), count)?;
    let mut runs = BTreeMap::from_iter(recent.into_iter().map(|it| (it.value.number, it.value)));
    for folder in [LATEST.to_owned()]
        .into_iter()
        .chain(fingerprint.map(content_folder))
    {
        for pointer in job
            .records
            .all::<Pointer>(&(RecordKind::Index.prefix(job) + &folder))?
        {
            let number = pointer.value.number;
            if !runs.contains_key(&number)
                && let Some(run) = read(job, &RecordKind::Runs.numbered(job, number))?
            {
                runs.insert(number, run);
            }
        }
    }
    let mut runs = Vec::from_iter(runs.into_values());
    // A run from a log may be older than its number says.
    runs.sort_by_key(|run| std::cmp::Reverse((run.time, run.number)));
    Ok(runs)
}

/// Stores a run after all the others.
pub(crate) fn add(ledger: &mut LedgerTransaction, run: &mut Run) -> Result<()> {
    let job = ledger.job;
    if !ledger.counters.runs_indexed {
        let mut stored = Vec::new();
        visit(job, RecordKind::Runs, |_, run: Run| stored.push(run))?;
        stored.iter().try_for_each(|run| index(ledger, run))?;
        ledger.counters.runs_indexed = true;
    }
    ledger.number(run);
    ledger.put(&RecordKind::Runs.numbered(job, run.number), run);
    if run.is_whole_suite() && result(run) == RunResult::Passed {
        // What an earlier session ran once holds nothing back from here on.
        for stored in job
            .records
            .all::<Pointer>(&(RecordKind::Index.prefix(job) + LATEST))?
        {
            let pointer = ledger.get::<Pointer>(&stored.key)?;
            if pointer.is_some_and(|it| !it.lasting && it.number <= run.runs_before_session) {
                ledger.delete::<Pointer>(&stored.key);
            }
        }
    }
    index(ledger, run)
}

pub(crate) fn remove(ledger: &mut LedgerTransaction, run: &Run) -> Result<()> {
    let job = ledger.job;
    ledger.delete::<Run>(&RecordKind::Runs.numbered(job, run.number));
    for key in content_keys(job, run).chain([latest_key(job, run)]) {
        if ledger
            .get::<Pointer>(&key)?
            .is_some_and(|it| it.number == run.number)
        {
            ledger.delete::<Pointer>(&key);
        }
    }
    Ok(())
}

fn index(ledger: &mut LedgerTransaction, run: &Run) -> Result<()> {
    let job = ledger.job;
    let pointer = Pointer {
        number: run.number,
        time: run.time,
        lasting: run.is_whole_suite() || run.kind.is_none(),
    };
    let latest = (result(run) != RunResult::Ignored).then(|| latest_key(job, run));
    for key in content_keys(job, run).chain(latest) {
        let known = ledger.get::<Pointer>(&key)?;
        if known.is_none_or(|it| (it.time, it.number) < (run.time, run.number)) {
            ledger.put(&key, &pointer);
        }
    }
    Ok(())
}

fn result(run: &Run) -> RunResult {
    Expectation::usual(run).grade(run).result
}

fn latest_key(job: Job, run: &Run) -> String {
    RecordKind::Index.prefix(job) + LATEST + &run.command_id()
}

/// Runs that differ only in when they happened share their keys.
fn content_keys(job: Job, run: &Run) -> impl Iterator<Item = String> {
    let timeless = Run {
        id: String::new(),
        number: 0,
        runs_before_session: 0,
        time: 0,
        label: String::new(),
        content: Default::default(),
        ..run.clone()
    };
    let (prefix, result) = (
        RecordKind::Index.prefix(job),
        digest::id(&[&text::json(&timeless)]),
    );
    let fingerprints = run.content.fingerprints.values();
    fingerprints.map(move |it| format!("{prefix}{}{result}", content_folder(it)))
}

fn content_folder(fingerprint: &str) -> String {
    digest::id(&[fingerprint]) + "/"
}
