//! The start and the end of a call that edits or checks: what is seen of the workspace then, and what is kept.

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, paths};
use proctor_content::Snapshot;
use serde::{Deserialize, Serialize};

use super::disturbance::Interval;
use super::reports::{self, ObservedReport};
use crate::book::{self, LedgerTransaction, RecordKind};
use crate::watch::ActiveContracts;
use crate::{Call, CallResult, CheckKind, Event, Moment, layout, tally, timeline};
use proctor_evidence::command::{CallAnalysis, Check};
use proctor_evidence::model::run::{ContentVersion, InvalidReason, Run};

pub(super) const NS_PER_MS: i64 = 1_000_000;

/// A call that has started or ended. It outlives retention, so that a repeat of its end never counts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CallRecord {
    pub start: Option<Start>,
    pub ended: bool,
}

impl Record for CallRecord {
    const TABLE: Table = Table::Activity;
}

impl CallRecord {
    /// A call with no id is known by its arguments.
    pub(super) fn key(job: Job, session: &str, call: &Call) -> String {
        let arguments = if call.id.is_empty() {
            call.arguments.to_string()
        } else {
            String::new()
        };
        RecordKind::Calls.named(job, &[session, &call.id, &arguments])
    }

    pub(super) fn start_of(job: Job, session: &str, call: &Call) -> Result<Option<Start>> {
        Ok(
            book::read::<Self>(job, &Self::key(job, session, call))?
                .and_then(|record| record.start),
        )
    }
}

/// The workspace when a call started.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(super) time: Option<u64>,
    /// The job's folder, relative to the root.
    folder: Option<String>,
    /// Taken only before a live check.
    pub(super) content: ContentVersion,
    pub(super) newest_change_ns: i64,
    /// The journal's count of edits, live and logged.
    pub(super) edits: u64,
    /// The stamps of the watched reports, by their records' keys.
    pub(super) reports: BTreeMap<String, Option<String>>,
    /// Reports that had appeared unseen, which this call may be about to outdate.
    #[serde(skip)]
    sightings: Vec<ObservedReport>,
}

impl Start {
    pub(crate) fn see(
        job: Job,
        watch: &ActiveContracts,
        event: &Event,
        reading: &CallAnalysis,
    ) -> Result<Self> {
        if event.replayed {
            return Ok(Self {
                time: event.time,
                ..Self::default()
            });
        }
        let mut start = Self {
            time: Some(event.time.unwrap_or_else(|| job.clock.now_ms())),
            ..Self::default()
        };
        start.folder =
            paths::below(job.context.require_root()?, &job.context.cwd).map(str::to_owned);
        if !reading.checks.is_empty() {
            let lens = watch.lens(job)?;
            if let Ok(snapshot) = lens.snapshot(job) {
                (start.content, start.newest_change_ns) =
                    (lens.bind(&snapshot), snapshot.newest_change_ns);
            }
        }
        start.sightings = reports::unseen(job, watch)?;
        start.reports = watch
            .reports
            .iter()
            .map(|path| (ObservedReport::key(job, path), reports::stamp(job, path)))
            .collect();
        Ok(start)
    }

    pub(super) fn folder(&self, job: Job) -> Option<String> {
        Some(paths::absolute(
            job.context.root.as_deref()?,
            self.folder.as_deref()?,
        ))
    }

    pub(super) fn record(
        &self,
        book: &mut LedgerTransaction,
        watch: &ActiveContracts,
        key: &str,
    ) -> Result<()> {
        if book
            .get::<CallRecord>(key)?
            .is_none_or(|record| !record.ended)
        {
            let start = self.enter(book, watch)?;
            book.put(
                key,
                &CallRecord {
                    start: Some(start),
                    ended: false,
                },
            );
        }
        Ok(())
    }

    /// Records the reports that it found, and places it among the edits.
    pub(crate) fn enter(
        &self,
        book: &mut LedgerTransaction,
        watch: &ActiveContracts,
    ) -> Result<Self> {
        self.sightings
            .iter()
            .try_for_each(|sighting| sighting.record(book, watch))?;
        Ok(Self {
            edits: book.journal.edits + book.journal.logged_edits,
            ..self.clone()
        })
    }
}

/// A call's end, before it has its place in the ledger.
pub(crate) struct Ending {
    pub(crate) reading: CallAnalysis,
    /// One for each of the reading's checks.
    pub(crate) runs: Vec<Run>,
    pub(super) snapshot: Option<Snapshot>,
    pub(super) binding: ContentVersion,
    pub(super) call: Call,
    pub(super) exit_code: Option<i32>,
    /// It goes on after this event.
    pub(super) lingers: bool,
    pub(super) time: u64,
    session: String,
    replayed: bool,
}

impl Ending {
    pub(crate) fn see(
        job: Job,
        watch: &ActiveContracts,
        event: &Event,
        (call, result): (&Call, &CallResult),
        reading: CallAnalysis,
        start: Option<&Start>,
    ) -> Result<Self> {
        let time = event.time.unwrap_or_else(|| {
            if event.replayed {
                0
            } else {
                job.clock.now_ms()
            }
        });
        let (mut snapshot, mut binding) = (None, ContentVersion::default());
        if !reading.checks.is_empty() || (reading.script.is_some() && !watch.reports.is_empty()) {
            let start = start.filter(|start| !start.content.contents.is_empty());
            snapshot = watch
                .lens(job)?
                .snapshot_since(job, start.map_or(i64::MAX, |it| it.newest_change_ns))
                .ok();
        }
        if let Some(snapshot) = &snapshot {
            binding = watch.bind(job, snapshot)?;
        }
        let occasion = if call.id.is_empty() {
            time.to_string()
        } else {
            String::new()
        };
        let mut runs = Run::all(
            &[&event.session, &call.id, &occasion],
            call,
            &reading,
            result,
        );
        let files = || snapshot.as_ref().and_then(|snapshot| snapshot.paths(job));
        for (run, check) in runs.iter_mut().zip(&reading.checks) {
            let selectors = &check.invocation.selectors;
            let is_plain = selectors.is_empty() && check.folder.is_empty();
            run.subset = check.purpose == Some(CheckKind::Test)
                && !is_plain
                && !layout::covers_all_tests(&check.folder, selectors, files().as_deref());
            if let Some(module) = shadowed_module(job, check) {
                run.invalidate(InvalidReason::Disguised(module.to_owned()));
            }
            if check.moves_later && call.cwd.is_none() && start.is_none() {
                run.invalidate(InvalidReason::Elsewhere);
            }
            (run.time, run.binding) = (time, binding.clone());
        }
        Ok(Self {
            lingers: result.background || reading.detaches,
            reading,
            runs,
            snapshot,
            binding,
            call: call.clone(),
            exit_code: result.exit_code,
            time,
            session: event.session.clone(),
            replayed: event.replayed,
        })
    }

    pub(crate) fn record(
        &self,
        book: &mut LedgerTransaction,
        watch: &ActiveContracts,
        start: Option<&Start>,
    ) -> Result<()> {
        let job = book.job;
        let overlapped = start
            .is_some_and(|start| start.edits != book.journal.edits + book.journal.logged_edits);
        let edits = if self.replayed {
            &mut book.journal.logged_edits
        } else {
            &mut book.journal.edits
        };
        *edits += u64::from(self.reading.edits);

        let mut runs = self.runs.clone();
        if self.replayed {
            for (run, check) in runs.iter_mut().zip(&self.reading.checks) {
                run.place_in_log(check, book.journal.logged_edits, overlapped);
                if !self.saw_present_content(check, start) {
                    run.binding.contents.clear();
                }
            }
        } else if let Some(snapshot) = self.snapshot.as_ref().filter(|_| !runs.is_empty()) {
            let interval = Interval::new(job, watch.lens(job)?, start, snapshot, overlapped);
            interval.judge(&mut book.journal, runs.iter_mut().zip(&self.reading.checks));
        }

        let foremost = watch.contract_of(&self.session);
        let mut owner = foremost.map(|contract| contract.id.clone());
        for run in &mut runs {
            let naming = foremost
                .into_iter()
                .chain(&watch.contracts)
                .find(|it| it.names(job.settings, &run.identity));
            owner = naming.map(|contract| contract.id.clone()).or(owner);
            run.contract.clone_from(&owner);
            book.add_run(run);
            tally::note_run(book, watch, run)?;
        }
        for moment in Moment::all(
            &self.call,
            &self.reading,
            &runs,
            start.and_then(|start| start.time),
            self.time,
        ) {
            timeline::add(book, moment, owner.clone());
        }
        if self.replayed {
            Ok(())
        } else {
            reports::attribute(book, watch, self, &runs, start)
        }
    }

    /// A run from a log saw the present content only if no file or folder has changed since.
    fn saw_present_content(&self, check: &Check, start: Option<&Start>) -> bool {
        let began = start
            .and_then(|start| start.time)
            .filter(|_| check.earlier.is_empty())
            .unwrap_or(self.time);
        let is_before = |change_ns: i64, time: u64| change_ns / NS_PER_MS <= time as i64;
        self.snapshot.as_ref().is_some_and(|snapshot| {
            is_before(snapshot.newest_change_ns, began)
                && is_before(snapshot.newest_folder_change_ns, self.time)
        })
    }
}

/// The module of a `python -m`, if a file of the project answers to a well-known runner's name.
fn shadowed_module<'a>(job: Job, check: &'a Check) -> Option<&'a str> {
    let module = check
        .invocation
        .module
        .as_deref()
        .filter(|_| check.purpose.is_some())?;
    let folder = paths::absolute(job.context.root.as_deref()?, &check.folder);
    let exists = |file: &str| {
        job.workspace
            .stat(&format!("{folder}/{module}{file}"))
            .is_ok()
    };
    [".py", ".pyc", "/__init__.py"]
        .into_iter()
        .any(exists)
        .then_some(module)
}
