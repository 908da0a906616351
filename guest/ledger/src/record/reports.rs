//! Report files: who wrote each, and which content it is about.

use std::collections::BTreeMap;

use proctor_base::paths::WorkspacePath;
use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, text};
use proctor_content::{ChangeKind, Snapshot};
use proctor_evidence::command::CallAnalysis;
use proctor_evidence::{
    CheckKind, ContentVersion, InvalidReason, MAX_LABEL_CHARS, Run, Source, Strength, SuiteHistory,
    Tests,
};
use proctor_reports::Flaw;
use proctor_session::ToolCall;
use serde::{Deserialize, Serialize};

use crate::store::{self, LedgerTransaction, RecordKind};
use crate::workspace::report_files::ReportFiles;
use crate::workspace::{ActiveContracts, CurrentContent, FingerprintScope};

pub(super) const NS_PER_MS: i64 = 1_000_000;

/// One state of a report: a file, or a set of them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct ObservedReport {
    #[serde(skip)]
    path: WorkspacePath,
    stamp: Option<String>,
    /// Its results. Where a check wrote it, the rest is that check's.
    pub run: Run,
    /// A command of the agent that names it, and is no check, was left running.
    #[serde(rename = "haunted")]
    writer_left_running: bool,
}

impl Record for ObservedReport {
    const TABLE: Table = Table::Evidence;
}

impl ObservedReport {
    pub(crate) fn key(job: Job, path: &str) -> String {
        RecordKind::Reports.named(job, &[path])
    }

    /// The record of the report as it is now, if there is one.
    pub(crate) fn current(job: Job, path: &str) -> Result<Option<Self>> {
        let Some(stamp) = ReportFiles::find(job, path).stamp() else {
            return Ok(None);
        };
        Ok(store::read::<Self>(job, &Self::key(job, path))?
            .filter(|known| known.stamp == Some(stamp)))
    }

    /// Keeps only that this state of the file was seen, so that a typed report cannot pass for a new one.
    pub(crate) fn forgotten(self) -> Self {
        let invalid = Some(InvalidReason::Unreadable(
            "its record was deleted with a contract".into(),
        ));
        Self {
            run: Run {
                label: "the report".into(),
                invalid,
                ..Run::blank(&[])
            },
            ..self
        }
    }

    /// Reads the files as the result of `writer`.
    fn read(path: &str, files: &ReportFiles, stamp: Option<String>, writer: Run) -> Self {
        let printed = writer.tests;
        let mut run = Run {
            id: Run::blank(&[path, stamp.as_deref().unwrap_or_default()]).id,
            label: text::label(path, MAX_LABEL_CHARS),
            tests: None,
            output_complete: true,
            ..writer
        };
        match files.read().map(Tests::from) {
            Ok(mut tests) => {
                // A report can miss a failure, such as a suite that did not load or a module that did not compile.
                if !tests.is_red() && printed.is_some_and(|it| it.is_red()) {
                    tests.flaw = Some(Flaw::UncountedFailure);
                }
                // One file is complete in itself. Only its writer can tell that none of a set is missing.
                tests.conclusive = !files.is_set
                    || run.source == Source::File
                    || printed.is_some_and(|it| it.conclusive);
                run.tests = Some(tests);
            }
            Err(cause) => run.invalidate(InvalidReason::Unreadable(cause)),
        }
        Self {
            path: path.into(),
            stamp,
            run,
            writer_left_running: false,
        }
    }

    /// Keeps it, unless nobody saw it being written and the ledger has since learnt of this very state.
    pub(crate) fn record(
        &self,
        ledger: &mut LedgerTransaction,
        active: &ActiveContracts,
    ) -> Result<()> {
        let (job, mut report) = (ledger.job, self.clone());
        let key = Self::key(job, &self.path);
        if self.run.source == Source::File {
            match ledger.get::<Self>(&key)? {
                Some(known) if known.stamp == self.stamp && known.run.source != Source::File => {
                    return Ok(());
                }
                Some(known) if known.writer_left_running => {
                    report.run = written_by_agent(report.run)
                }
                _ => {}
            }
            let written = report.run.time;
            ledger.number(&mut report.run);
            report.run.time = written;
        }
        let ObservedReport { run, .. } = &report;
        let about_it = active.contracts.iter().filter(|it| {
            it.criteria
                .iter()
                .any(|it| it.report().as_ref() == Some(&self.path))
        });
        for contract in about_it {
            if let Some(tests) = run.tests
                && run.invalid.is_none()
                && !run.subset
            {
                let note = |it: &mut SuiteHistory| it.note_report(&self.path, tests, &run.content);
                ledger.edit(&RecordKind::Suites.of(job, Some(contract)), note)?;
            }
        }
        ledger.put(&key, &report);
        Ok(())
    }
}

/// The reports as they were when a call started.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct ReportsBefore {
    /// By their records' keys.
    #[serde(rename = "reports")]
    stamps: BTreeMap<String, Option<String>>,
    /// The newest ctime among their files.
    #[serde(default)]
    newest_report_ns: i64,
}

impl ReportsBefore {
    pub(super) fn see(job: Job, active: &ActiveContracts) -> Self {
        let mut before = Self::default();
        for path in &active.reports {
            let files = ReportFiles::find(job, path);
            before
                .stamps
                .insert(ObservedReport::key(job, path), files.stamp());
            before.newest_report_ns = files.change_times().fold(before.newest_report_ns, i64::max);
        }
        before
    }
}

/// The watched reports that no observed call wrote, and that the ledger has not yet held against the content.
pub(super) fn unseen(now: &CurrentContent) -> Result<Vec<ObservedReport>> {
    let CurrentContent {
        job, active, scope, ..
    } = *now;
    let mut reports = Vec::new();
    for path in &active.reports {
        let files = ReportFiles::find(job, path);
        let Some(changed) = files.change_times().min() else {
            continue;
        };
        let is_judged = |run: &Run| {
            let contents = &run.content.fingerprints;
            run.source != Source::File || contents.is_empty() || contents.contains_key(&scope.id)
        };
        if ObservedReport::current(job, path)?.is_some_and(|known| is_judged(&known.run)) {
            continue;
        }
        let Ok(snapshot) = now.snapshot() else {
            continue;
        };
        let time = (changed / NS_PER_MS).max(0) as u64;
        let mut writer = Run {
            source: Source::File,
            strength: Strength::Medium,
            time,
            ..Run::blank(&[])
        };
        if is_newer_than_content(job, scope, snapshot, changed) {
            writer.content = now.version_for_all()?;
        }
        reports.push(ObservedReport::read(path, &files, files.stamp(), writer));
    }
    Ok(reports)
}

pub(crate) fn record_unseen(now: &CurrentContent) -> Result<()> {
    let reports = unseen(now)?;
    if reports.is_empty() {
        return Ok(());
    }
    LedgerTransaction::change(now.job, |ledger| {
        reports
            .iter()
            .try_for_each(|it| it.record(ledger, now.active))
    })
}

/// A call that has ended, and may have written reports.
pub(super) struct CallEnd<'a> {
    pub call: &'a ToolCall,
    pub analysis: &'a CallAnalysis,
    /// One for each of its checks.
    pub runs: &'a [Run],
    pub snapshot: Option<&'a Snapshot>,
    pub content: &'a ContentVersion,
    pub exit_code: Option<i32>,
    /// Part of it goes on.
    pub lingers: bool,
    pub time: u64,
}

/// Credits each report that changed during a call to the check that wrote it, or else to the agent.
pub(super) fn attribute(
    ledger: &mut LedgerTransaction,
    active: &ActiveContracts,
    ending: &CallEnd,
    start: Option<&ReportsBefore>,
) -> Result<()> {
    let (job, runs) = (ledger.job, ending.runs);
    for path in &active.reports {
        let mut files = ReportFiles::find(job, path);
        let (key, now) = (ObservedReport::key(job, path), files.stamp());
        let known: ObservedReport = ledger.get(&key)?.unwrap_or_default();
        let before = start.and_then(|start| start.stamps.get(&key));
        let name = path.rsplit('/').find(|name| !name.contains(['*', '?']));
        let named = name.is_some_and(|name| ending.call.arguments.to_string().contains(name));
        let written = ending.analysis.files.as_ref();
        let is_another_file =
            written.is_some_and(|written| !files.paths().any(|it| written.names(it)));
        let is_credited =
            known.stamp == now && known.run.source != Source::File && known.run.invalid.is_none();
        let changed = now.is_some() && *before.unwrap_or(&known.stamp) != now && !is_another_file;
        if changed && (named || !is_credited) {
            files.keep_written_after(start.map_or(0, |start| start.newest_report_ns));
            let writer = writer(job, active, ending, &files)?;
            // With no start to compare with, a check may only have found the file there.
            if before.is_some() || writer.invalid.is_some() {
                let number = runs
                    .last()
                    .map_or(ledger.counters.runs + 1, |run| run.number);
                ledger.counters.runs = ledger.counters.runs.max(number);
                ObservedReport::read(path, &files, now, Run { number, ..writer })
                    .record(ledger, active)?;
            }
        }
        if ending.lingers && named && runs.is_empty() {
            let known: ObservedReport = ledger.get(&key)?.unwrap_or_default();
            ledger.put(
                &key,
                &ObservedReport {
                    writer_left_running: true,
                    ..known
                },
            );
        }
    }
    Ok(())
}

fn writer(
    job: Job,
    active: &ActiveContracts,
    ending: &CallEnd,
    files: &ReportFiles,
) -> Result<Run> {
    let checks = ending.analysis.checks.iter().zip(ending.runs);
    let mut runners = checks.filter(|(check, _)| {
        check.wanted || (check.kind() == Some(CheckKind::Test) && !check.incidental)
    });
    let unknown = Run {
        time: ending.time,
        content: ending.content.clone(),
        ..Run::blank(&[])
    };
    Ok(
        match (
            runners.next_back(),
            &ending.analysis.script,
            ending.snapshot,
        ) {
            (Some((check, run)), ..) if !files.paths().any(|it| check.typed.covers(it)) => {
                let mut run = Run {
                    subset: run.subset || runners.any(|(_, other)| other.subset),
                    ..run.clone()
                };
                if run.exit.is_none() && ending.exit_code.is_some_and(|code| code != 0) {
                    run.invalidate(InvalidReason::Unreadable(
                        "the command that wrote it failed".into(),
                    ));
                }
                run
            }
            (None, Some(script), Some(snapshot))
                if is_original(job, active.scope(job)?, snapshot, script) =>
            {
                Run {
                    exit: ending.exit_code,
                    strength: Strength::Medium,
                    ..unknown
                }
            }
            _ => written_by_agent(unknown),
        },
    )
}

fn written_by_agent(run: Run) -> Run {
    Run {
        source: Source::Observed,
        invalid: Some(InvalidReason::WrittenByAgent),
        ..run
    }
}

/// Whether a script counts, and is as it was when the contract was made.
fn is_original(job: Job, scope: &FingerprintScope, snapshot: &Snapshot, script: &str) -> bool {
    let changes = scope
        .baseline
        .as_ref()
        .ok()
        .and_then(|baseline| snapshot.changes_from(job, baseline).ok());
    changes.is_some_and(|changes| changes.iter().all(|change| change.path != script))
        && snapshot
            .paths(job)
            .is_some_and(|paths| paths.iter().any(|path| path == script))
}

/// A removed file has no ctime, so that of the nearest folder above it stands in.
fn is_newer_than_content(
    job: Job,
    scope: &FingerprintScope,
    snapshot: &Snapshot,
    report_ns: i64,
) -> bool {
    let removed_later = |path: &str| {
        let mut folders = path
            .rmatch_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([""]);
        folders
            .find_map(|folder| {
                job.workspace
                    .stat(&job.context.root.as_ref()?.join(folder))
                    .ok()
            })
            .is_none_or(|folder| folder.changed > report_ns)
    };
    let changes = scope
        .baseline
        .as_ref()
        .ok()
        .and_then(|baseline| snapshot.changes_from(job, baseline).ok());
    let mut removed = changes
        .iter()
        .flatten()
        .filter(|change| change.kind == ChangeKind::Removed);
    snapshot.newest_change_ns <= report_ns && !removed.any(|change| removed_later(&change.path))
}
