//! Judges a recorded session in memory, with no store and no files.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use proctor_base::Context;

use crate::book::{Counters, MAX_RUNS_JUDGED};
use crate::effort::Work;
use crate::judge::{Present, checks};
use crate::tally::SuiteHistory;
use crate::{Call, CallResult, CheckKind, Event, EventKind, Moment, Outcome, layout};
use proctor_evidence::command::{AnalysisContext, CallAnalysis};
use proctor_evidence::model::run::Run;

/// The newest entries of the timeline, and the calls that are known as repeats.
const MAX_REMEMBERED: usize = 200_000;

/// Judges a recorded session.
pub struct Replay {
    context: Context,
    journal: Counters,
    work: Work,
    tally: SuiteHistory,
    /// Newest first.
    runs: VecDeque<Run>,
    moments: VecDeque<Moment>,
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
            journal: Counters::default(),
            work: Work::default(),
            tally: SuiteHistory::default(),
            runs: VecDeque::new(),
            moments: VecDeque::new(),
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
                    edits: Some(self.journal.logged_edits),
                };
                self.running.insert(name(event, call), running);
            }
            EventKind::CallEnded { call, result } => self.end(event, call, result),
            EventKind::Gap => {
                self.journal.gap_after = self.journal.runs;
                self.moments.push_back(Moment::gap(event.time.unwrap_or(0)));
            }
            _ => {}
        }
        self.moments
            .drain(..self.moments.len().saturating_sub(MAX_REMEMBERED));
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

    /// The verdict and the timeline.
    pub fn finish(mut self) -> (Outcome, Vec<Moment>) {
        let present = Present {
            journal: &self.journal,
            contract: None,
            files: None,
        };
        let outcome = checks::judge(&present, self.runs.make_contiguous(), Some(&self.tally));
        (
            Outcome {
                execution: self.work.execution,
                effort: self.work.effort,
                ..outcome
            },
            self.moments.into(),
        )
    }

    fn end(&mut self, event: &Event, call: &Call, result: &CallResult) {
        let name = name(event, call);
        let start = self.running.remove(&name);
        if result.failed || (!call.id.is_empty() && self.ended.contains(&name)) {
            return;
        }
        let around = AnalysisContext {
            context: &self.context,
            wanted: &[],
            exists: &|_| true,
        };
        let reading = CallAnalysis::of(
            call,
            call.cwd.as_deref().unwrap_or(&self.context.cwd),
            &around,
        );
        if !reading.matters() {
            return;
        }
        if self.ended.len() < MAX_REMEMBERED {
            self.ended.insert(name);
        }
        let overlapped = start.is_some_and(|start| start.edits != Some(self.journal.logged_edits));
        self.last_edit_time = self
            .last_edit_time
            .max(event.time.filter(|_| reading.edits));
        self.journal.logged_edits += u64::from(reading.edits);
        let time = event.time.unwrap_or(0);
        let mut runs = Run::all(&[&event.session, &call.id, ""], call, &reading, result);
        for (run, check) in runs.iter_mut().zip(&reading.checks) {
            self.journal.runs += 1;
            self.journal.time = self.journal.time.max(time);
            (run.number, run.time) = (self.journal.runs, self.journal.time);
            run.subset = check.purpose == Some(CheckKind::Test)
                && !layout::covers_all_tests(&check.folder, &check.invocation.selectors, None);
            run.place_in_log(check, self.journal.logged_edits, overlapped);
            self.tally.note_run(run, false);
        }
        self.moments.extend(Moment::all(
            call,
            &reading,
            &runs,
            start.and_then(|start| start.time),
            time,
        ));
        runs.into_iter().for_each(|run| self.runs.push_front(run));
        self.runs.truncate(MAX_RUNS_JUDGED);
    }
}

fn name(event: &Event, call: &Call) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&event.session, &call.id).hash(&mut hasher);
    hasher.finish()
}
