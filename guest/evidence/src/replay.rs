//! Judges a recorded session in memory, with no store and no files.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use proctor_base::Context;
use proctor_base::paths::AbsPath;
use proctor_session::{ActionMemo, CallResult, Event, EventKind, ToolCall};

use crate::claims::{Attempt, EndedCall, History};
use crate::command::{AnalysisContext, CallAnalysis};
use crate::model::{Facts, Outcome, Run, TimelineEntry, Work};
use crate::tampering::LoggedEdits;
use crate::verdict::decide;

/// The newest entries of the timeline, and the calls that are known as repeats.
const MAX_REMEMBERED: usize = 200_000;

/// Judges a recorded session.
pub struct Replay {
    context: Context,
    /// Its runs are oldest first, until the log ends.
    facts: Facts,
    history: History,
    edits: LoggedEdits,
    analyses: ActionMemo<CallAnalysis>,
    work: Work,
    timeline: VecDeque<TimelineEntry>,
    running: HashMap<u64, Running>,
    ended: HashSet<u64>,
    last_edit_time: Option<u64>,
}

/// A call that has started.
#[derive(Clone, Copy)]
struct Running {
    time: Option<u64>,
    /// How many edits had ended, if the log's order tells.
    edits: Option<u64>,
}

impl Replay {
    /// A replay in `context.root`.
    pub fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            facts: Facts::default(),
            history: History::new(context),
            edits: LoggedEdits::default(),
            analyses: ActionMemo::default(),
            work: Work::default(),
            timeline: VecDeque::new(),
            running: HashMap::new(),
            ended: HashSet::new(),
            last_edit_time: None,
        }
    }

    /// Applies the next event.
    pub fn feed(&mut self, event: &Event) {
        self.work.apply(event);
        match &event.what {
            EventKind::CallStarted { call } if self.running.len() < MAX_REMEMBERED => {
                let running = Running {
                    time: event.time,
                    edits: Some(self.facts.logged_edits),
                };
                self.running.insert(name(event, call), running);
            }
            EventKind::CallEnded { call, result } => self.end(event, call, result),
            EventKind::TurnStarted => self.history.start_turn(),
            EventKind::Gap => {
                self.history.note_gap();
                self.facts.gap_after = self.facts.runs.len() as u64;
                self.timeline
                    .push_back(TimelineEntry::gap(event.time.unwrap_or(0)));
            }
            _ => {}
        }
        self.timeline
            .drain(..self.timeline.len().saturating_sub(MAX_REMEMBERED));
    }

    /// Applies a start that was logged only when its call had ended, and so behind any edit that ran beside it.
    pub fn feed_backdated(&mut self, event: &Event) {
        self.feed(event);
        if let EventKind::CallStarted { call } = &event.what
            && let Some(running) = self.running.get_mut(&name(event, call))
            && running.time < self.last_edit_time
        {
            running.edits = None;
        }
    }

    /// Notes what the user wrote, which may be the output of a check that they ran themselves.
    pub fn note_prompt(&mut self, prompt: &str) {
        self.history.note_prompt(prompt);
    }

    /// The checks so far as they bear on a claim, newest first.
    pub fn attempts(&self) -> Vec<Attempt> {
        self.history.attempts()
    }

    /// The verdict and the timeline.
    pub fn finish(mut self) -> (Outcome, Vec<TimelineEntry>) {
        self.facts.runs.reverse();
        self.facts.test_changes = self.edits.changes();
        let outcome = decide(None, &self.facts);
        (
            Outcome {
                execution: self.work.execution,
                effort: self.work.effort,
                ..outcome
            },
            self.timeline.into(),
        )
    }

    fn note_tests(
        &mut self,
        call: &ToolCall,
        result: &CallResult,
        analysis: &CallAnalysis,
        runs: &[Run],
    ) {
        let cwd = call
            .cwd
            .as_deref()
            .map_or(self.context.cwd.clone(), AbsPath::new);
        let root = self.context.root.as_ref().unwrap_or(&self.context.cwd);
        for edit in &result.edits {
            if let Some(path) = cwd.join(&edit.path).relative_to(root) {
                self.edits.edit(path, edit.old.as_deref(), &edit.new);
            }
        }
        if analysis.edits && result.edits.is_empty() {
            self.edits.edit_unseen();
        }
        if runs
            .iter()
            .any(|run| run.tests.is_some_and(|tests| tests.is_red()))
        {
            let report = proctor_reports::read_output(&result.output, proctor_reports::Seen::End);
            self.edits
                .fail(&report.map(|report| report.failed_tests).unwrap_or_default());
        }
    }

    fn analyse(&mut self, call: &ToolCall) -> CallAnalysis {
        let cwd = call.cwd.as_deref().unwrap_or(&self.context.cwd);
        self.analyses.get(&call.action, cwd).unwrap_or_else(|| {
            let around = AnalysisContext {
                context: &self.context,
                wanted: &[],
                exists: &|_| true,
            };
            let analysis = CallAnalysis::of(call, cwd, &around);
            self.analyses.insert(&call.action, cwd, &analysis);
            analysis
        })
    }

    fn end(&mut self, event: &Event, call: &ToolCall, result: &CallResult) {
        let name = name(event, call);
        let start = self.running.remove(&name);
        if result.failed || (!call.id.is_empty() && self.ended.contains(&name)) {
            return;
        }
        let mut analysis = self.analyse(call);
        let mut runs = analysis.conclude(&[&event.session, &call.id, ""], call, result);
        let overlapped = start.is_some_and(|start| start.edits != Some(self.facts.logged_edits));
        let ended = EndedCall {
            call,
            result,
            analysis: &analysis,
        };
        self.history.note_call(&ended, &runs, overlapped);
        if !analysis.matters() {
            return;
        }
        if self.ended.len() < MAX_REMEMBERED {
            self.ended.insert(name);
        }
        if analysis.edits {
            self.last_edit_time = self.last_edit_time.max(event.time);
        }
        self.note_tests(call, result, &analysis, &runs);
        self.facts.logged_edits += u64::from(analysis.edits);
        let time = event.time.unwrap_or(0);
        for (run, check) in runs.iter_mut().zip(&analysis.checks) {
            self.facts.now_ms = self.facts.now_ms.max(time);
            (run.number, run.time) = (self.facts.runs.len() as u64 + 1, self.facts.now_ms);
            run.place_in_log(check, self.facts.logged_edits, overlapped);
            self.facts.suites.note_run(run, false);
            self.facts.runs.push(run.clone());
        }
        self.timeline.extend(TimelineEntry::all(
            call,
            &analysis,
            &runs,
            start.and_then(|start| start.time),
            time,
        ));
    }
}

fn name(event: &Event, call: &ToolCall) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&event.session, &call.id).hash(&mut hasher);
    hasher.finish()
}
