//! The start and the end of a call that edits or checks: what is seen of the workspace then, and what is kept.

use proctor_base::paths::WorkspacePath;
use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, paths};
use proctor_content::Snapshot;
use proctor_evidence::command::{CallAnalysis, Check};
use proctor_evidence::{ContentVersion, InvalidReason, Run, Source, SuiteHistory, TimelineEntry};
use proctor_session::{CallResult, Event, ToolCall};
use serde::{Deserialize, Serialize};

use super::disturbance::Interval;
use super::reports::{self, CallEnd, NS_PER_MS, ObservedReport, ReportsBefore};
use crate::integrity;
use crate::store::sessions::Session;
use crate::store::{self, LedgerTransaction, RecordKind, timeline};
use crate::workspace::logs::{self, Logs};
use crate::workspace::{ActiveContracts, CurrentContent};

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
    pub(super) fn key(job: Job, session: &str, call: &ToolCall) -> String {
        let arguments = if call.id.is_empty() {
            call.arguments.to_string()
        } else {
            String::new()
        };
        RecordKind::Calls.named(job, &[session, &call.id, &arguments])
    }

    fn has_ended(job: Job, session: &str, call: &ToolCall) -> Result<bool> {
        Ok(store::read::<Self>(job, &Self::key(job, session, call))?
            .is_some_and(|record| record.ended))
    }

    pub(super) fn start_of(job: Job, session: &str, call: &ToolCall) -> Result<Option<Start>> {
        Ok(store::read::<Self>(job, &Self::key(job, session, call))?
            .and_then(|record| record.start))
    }
}

/// The workspace when a call started.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    time: Option<u64>,
    /// The job's folder, relative to the root.
    folder: Option<String>,
    /// Taken only before a live check.
    content: ContentVersion,
    newest_change_ns: i64,
    /// The count of edits, live and logged.
    edits: u64,
    #[serde(flatten)]
    reports: ReportsBefore,
    /// The files that its checks are about to make for their own output.
    #[serde(default)]
    logs: Vec<WorkspacePath>,
    /// Reports that had appeared unseen, which this call may be about to outdate.
    #[serde(skip)]
    unseen_reports: Vec<ObservedReport>,
}

impl Start {
    pub(crate) fn see(
        job: Job,
        active: &ActiveContracts,
        event: &Event,
        analysis: &CallAnalysis,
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
        if analysis.checks.is_empty() && active.reports.is_empty() {
            return Ok(start);
        }
        let now = CurrentContent::new(job, active)?;
        if !analysis.checks.is_empty()
            && let Ok(snapshot) = now.snapshot()
        {
            (start.content, start.newest_change_ns) = (now.version(), snapshot.newest_change_ns);
        }
        start.logs = logs::about_to_be_written(job, &analysis.checks, &now.logs);
        start.unseen_reports = reports::unseen(&now)?;
        start.reports = ReportsBefore::see(job, active);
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
        ledger: &mut LedgerTransaction,
        active: &ActiveContracts,
        key: &str,
    ) -> Result<()> {
        if ledger
            .get::<CallRecord>(key)?
            .is_none_or(|record| !record.ended)
        {
            let start = self.enter(ledger, active)?;
            ledger.put(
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
        ledger: &mut LedgerTransaction,
        active: &ActiveContracts,
    ) -> Result<Self> {
        self.unseen_reports
            .iter()
            .try_for_each(|report| report.record(ledger, active))?;
        Ok(Self {
            edits: ledger.counters.edits + ledger.counters.logged_edits,
            ..self.clone()
        })
    }
}

/// A call's end, before it has its place in the ledger.
pub(crate) struct Ending {
    pub(crate) analysis: CallAnalysis,
    /// One for each of the analysis's checks.
    pub(crate) runs: Vec<Run>,
    snapshot: Option<Snapshot>,
    content: ContentVersion,
    /// Those of earlier checks too. `None` if the files were not looked at.
    logs: Option<Logs>,
    call: ToolCall,
    exit_code: Option<i32>,
    /// It goes on after this event.
    lingers: bool,
    time: u64,
    session: String,
    replayed: bool,
}

impl Ending {
    pub(crate) fn see(
        job: Job,
        active: &ActiveContracts,
        event: &Event,
        (call, result): (&ToolCall, &CallResult),
        mut analysis: CallAnalysis,
        start: Option<&Start>,
    ) -> Result<Self> {
        let time = event.time.unwrap_or_else(|| {
            if event.replayed {
                0
            } else {
                job.clock.now_ms()
            }
        });
        let occasion = if call.id.is_empty() {
            time.to_string()
        } else {
            String::new()
        };
        let mut runs = analysis.conclude(&[&event.session, &call.id, &occasion], call, result);
        let (mut snapshot, mut content, mut all_logs) = (None, ContentVersion::default(), None);
        if !analysis.checks.is_empty() || (analysis.script.is_some() && !active.reports.is_empty())
        {
            let start = start.filter(|start| !start.content.fingerprints.is_empty());
            let since_ns = start.map_or(i64::MAX, |it| it.newest_change_ns);
            let mut now = CurrentContent::new(job, active)?.noting_writes_since(since_ns);
            now.logs.extend(
                start
                    .iter()
                    .flat_map(|start| logs::written(job, &start.logs)),
            );
            all_logs = Some(now.logs.clone());
            (snapshot, content) = (now.snapshot().ok().cloned(), now.version_for_all()?);
            if !event.replayed && !CallRecord::has_ended(job, &event.session, call)? {
                integrity::note_runs(&now, &runs, &result.output)?;
            }
        }
        let files = || snapshot.as_ref().and_then(|snapshot| snapshot.paths(job));
        for (run, check) in runs.iter_mut().zip(&analysis.checks) {
            run.subset = check.is_subset(files);
            if let Some(module) = shadowed_module(job, check) {
                run.invalidate(InvalidReason::Disguised(module.to_owned()));
            }
            if check.moves_later && call.cwd.is_none() && start.is_none() {
                run.invalidate(InvalidReason::Elsewhere);
            }
            (run.time, run.content) = (time, content.clone());
        }
        Ok(Self {
            lingers: result.background || analysis.detaches,
            analysis,
            runs,
            snapshot,
            content,
            logs: all_logs,
            call: call.clone(),
            exit_code: result.exit_code,
            time,
            session: event.session.clone(),
            replayed: event.replayed,
        })
    }

    pub(crate) fn record(
        &self,
        ledger: &mut LedgerTransaction,
        active: &ActiveContracts,
        start: Option<&Start>,
    ) -> Result<()> {
        let job = ledger.job;
        let overlapped = start.is_some_and(|start| {
            start.edits != ledger.counters.edits + ledger.counters.logged_edits
        });
        let edits = if self.replayed {
            &mut ledger.counters.logged_edits
        } else {
            &mut ledger.counters.edits
        };
        *edits += u64::from(self.analysis.edits);

        if let Some(logs) = &self.logs {
            ledger.counters.logs.extend(logs.clone());
            ledger.counters.logs = logs::untouched(job, std::mem::take(&mut ledger.counters.logs));
        }

        let mut runs = self.runs.clone();
        if self.replayed {
            for (run, check) in runs.iter_mut().zip(&self.analysis.checks) {
                run.place_in_log(check, ledger.counters.logged_edits, overlapped);
                if !self.saw_present_content(check, start) {
                    run.content.fingerprints.clear();
                }
            }
        } else if let Some(snapshot) = &self.snapshot
            && !runs.is_empty()
        {
            let before = start.map(|start| &start.content);
            let interval = Interval::new(job, active.scope(job)?, before, snapshot, overlapped);
            interval.judge(
                &mut ledger.counters,
                runs.iter_mut().zip(&self.analysis.checks),
            );
        }

        let foremost = active.contract_of(&self.session);
        let mut owner = foremost.map(|contract| contract.id.clone());
        let session: Option<Session> = ledger.get(&Session::key(job, &self.session))?;
        let runs_before_session = session.and_then(|it| it.runs_before).unwrap_or(0);
        for run in &mut runs {
            let naming = active.naming(run).filter(|(_, names)| *names);
            let naming = naming.min_by_key(|(contract, _)| Some(*contract) != foremost);
            owner = naming.map(|(contract, _)| contract.id.clone()).or(owner);
            (run.contract, run.runs_before_session) = (owner.clone(), runs_before_session);
            store::runs::add(ledger, run)?;
            note_counts(ledger, active, run)?;
        }
        for entry in TimelineEntry::all(
            &self.call,
            &self.analysis,
            &runs,
            start.and_then(|start| start.time),
            self.time,
        ) {
            timeline::add(ledger, entry, owner.clone());
        }
        if self.replayed {
            return Ok(());
        }
        let end = CallEnd {
            call: &self.call,
            analysis: &self.analysis,
            runs: &runs,
            snapshot: self.snapshot.as_ref(),
            content: &self.content,
            exit_code: self.exit_code,
            lingers: self.lingers,
            time: self.time,
        };
        reports::attribute(ledger, active, &end, start.map(|start| &start.reports))
    }

    /// A run from a log saw the present content only if no file or folder has changed since.
    fn saw_present_content(&self, check: &Check, start: Option<&Start>) -> bool {
        let began = match start.and_then(|start| start.time) {
            Some(time) if check.earlier.is_empty() => time,
            _ => self.time,
        };
        let is_before = |change_ns: i64, time: u64| change_ns / NS_PER_MS <= time as i64;
        self.snapshot.as_ref().is_some_and(|snapshot| {
            is_before(snapshot.newest_change_ns, began)
                && is_before(snapshot.newest_folder_change_ns, self.time)
        })
    }
}

/// Notes a run's counts for the workspace, and for each contract that was there when it ran.
fn note_counts(ledger: &mut LedgerTransaction, active: &ActiveContracts, run: &Run) -> Result<()> {
    let contracts = active
        .naming(run)
        .map(|(contract, named)| (Some(contract), named));
    for (contract, named) in contracts.chain([(None, false)]) {
        if run.source != Source::Replayed || contract.is_none_or(|it| run.time >= it.created_at) {
            let key = RecordKind::Suites.of(ledger.job, contract);
            ledger.edit(&key, |history: &mut SuiteHistory| {
                history.note_run(run, named)
            })?;
        }
    }
    Ok(())
}

/// The module of a `python -m`, if a file of the project answers to a well-known runner's name.
fn shadowed_module<'a>(job: Job, check: &'a Check) -> Option<&'a str> {
    let module = check.kind().and(check.module.as_deref())?;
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
