//! What is kept of the tests for one task: its baselines, the failures seen since, and what the agent was told.

use std::collections::BTreeSet;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, text};
use proctor_content::Snapshot;
use proctor_evidence::tampering::{self, SuiteSize};
use proctor_evidence::{ChangedFile, Contract, RedRun, Run, TestChange, TestHistory};
use serde::{Deserialize, Serialize};

use super::dependencies::Dependencies;
use super::shapes::ShapeStore;
use crate::store::{self, Counters, RecordKind};

/// Past this many, the newest baseline stays where it is, so that no finding is dropped.
const MAX_BASELINES: usize = 8;
/// A baseline keeps its first red runs, as those tell what the task was.
const MAX_RED_RUNS: usize = 64;
/// Of a run with more failures, only that it was red is kept.
const MAX_NAMED_FAILURES: usize = 500;
const MAX_NAME_CHARS: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    /// The task's own comes first. The others are earlier sessions', kept while a finding against them is open.
    pub(super) baselines: Vec<Baseline>,
    pub(super) dependencies: Dependencies,
    /// The findings that the finish gate has named.
    pub(super) told: BTreeSet<String>,
    /// At the last run of the tests.
    pub(super) size: SuiteSize,
    pub(super) look: Option<Look>,
    /// When an agent was last seen at work, until its turn ends.
    pub(super) busy_at: Option<u64>,
    /// The last red run. A task that starts on the same content starts with its failures.
    failure: Option<Failure>,
    moves: u64,
}

impl Record for Task {
    const TABLE: Table = Table::Evidence;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Baseline {
    pub fingerprint: String,
    /// Of [`proctor_shapes`]. A baseline of another version is passed over.
    version: u32,
    /// Oldest first, each with the id of its command.
    red_runs: Vec<(String, RedRun)>,
    /// For an earlier session's: the findings that were open when it ended. No other counts.
    only: Option<BTreeSet<String>>,
}

/// The findings that were open when the agent last ran the tests or stopped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Look {
    pub held: BTreeSet<String>,
    /// The workspace's count of edits then.
    edits: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Failure {
    command: String,
    fingerprint: String,
    tests: Vec<String>,
}

#[derive(Default)]
pub(super) struct Compared {
    pub changes: Vec<TestChange>,
    /// What differs from the task's own baseline.
    pub files: Vec<ChangedFile>,
    pub size: SuiteSize,
}

impl Task {
    pub(super) fn key(job: Job, contract: Option<&Contract>) -> String {
        RecordKind::TestBaselines.of(job, contract)
    }

    pub(super) fn read(job: Job, contract: Option<&Contract>) -> Result<Option<Self>> {
        let task: Option<Self> = store::read(job, &Self::key(job, contract))?;
        let is_usable = |task: &Self| {
            task.baselines
                .first()
                .is_some_and(|it| it.version == proctor_shapes::VERSION)
        };
        Ok(task.filter(is_usable))
    }

    /// The contract's task, or else the sessions', with its key.
    pub(super) fn find(job: Job, contract: Option<&Contract>) -> Result<Option<(String, Self)>> {
        match Self::read(job, contract)? {
            None if contract.is_some() => Self::find(job, None),
            task => Ok(task.map(|task| (Self::key(job, contract), task))),
        }
    }

    pub(super) fn compare(&self, job: Job, snapshot: &Snapshot) -> Result<Compared> {
        let mut compared = Compared::default();
        for baseline in &self.baselines {
            let mut history = baseline.history(job, snapshot)?;
            if baseline.only.is_none() {
                history.patched_dependencies = self.dependencies.patched(job);
            }
            compared.changes.extend(baseline.changes(&history));
            if baseline.only.is_none() {
                (compared.size, compared.files) = (SuiteSize::of(&history.files), history.files);
            }
        }
        compared.changes = tampering::most_telling(compared.changes);
        Ok(compared)
    }

    /// Whether an agent may have changed files since the last [`Look`].
    pub(super) fn has_unseen_edits(&self, edits: u64) -> bool {
        self.look.as_ref().is_none_or(|look| look.edits != edits)
    }

    /// The baselines against which an agent has left findings open, each cut down to those.
    pub(super) fn open_baselines(&self, job: Job, snapshot: &Snapshot) -> Result<Vec<Baseline>> {
        let is_unseen = self.has_unseen_edits(Counters::read(job)?.edits);
        let was_left = |id: &String| {
            is_unseen
                || self
                    .look
                    .as_ref()
                    .is_some_and(|look| look.held.contains(id))
        };
        let mut open = Vec::new();
        if !is_unseen && self.look.as_ref().is_some_and(|look| look.held.is_empty()) {
            return Ok(open);
        }
        for baseline in &self.baselines {
            let held = baseline
                .changes(&baseline.history(job, snapshot)?)
                .filter(|it| it.holds);
            let only: BTreeSet<_> = held.map(|change| change.id).filter(was_left).collect();
            if !only.is_empty() {
                open.push(Baseline {
                    only: Some(only),
                    ..baseline.clone()
                });
            }
        }
        Ok(open)
    }

    /// The person agrees to the tests as they are.
    pub(super) fn restart(&mut self, baseline: Baseline, edits: u64) {
        *self = Self {
            baselines: vec![baseline],
            look: Some(Look::new(&[], edits)),
            busy_at: self.busy_at,
            moves: self.moves,
            ..Self::default()
        };
    }

    /// A new session starts, with the `open` baselines of earlier ones. Says how often that has happened.
    pub(super) fn advance(&mut self, baseline: Baseline, open: Vec<Baseline>, edits: u64) -> u64 {
        if open.len() < MAX_BASELINES {
            let held = open.iter().flat_map(|it| it.only.iter().flatten().cloned());
            self.look = Some(Look {
                held: held.collect(),
                edits,
            });
            self.baselines = [baseline].into_iter().chain(open).collect();
            self.size = SuiteSize::default();
        }
        self.moves += 1;
        self.moves
    }

    /// `files` differed from the baseline when the run ended.
    pub(super) fn note_failure(&mut self, failure: &Failure, files: &[ChangedFile]) {
        if let Some(baseline) = self.baselines.first_mut() {
            baseline.note_failure(failure, files);
        }
        self.failure = Some(failure.clone());
    }

    /// A command that was red has passed with no test weakened: making those tests pass is no longer the task.
    pub(super) fn note_success(&mut self, run: &Run) {
        let is_settled = |command: &str| command == run.command_id();
        if let Some(baseline) = self.baselines.first_mut() {
            baseline
                .red_runs
                .retain(|(command, _)| !is_settled(command));
        }
        self.failure.take_if(|failure| is_settled(&failure.command));
    }
}

impl Baseline {
    /// Stores the present shapes. Files that `earlier` has seen are not read again.
    pub(super) fn record(job: Job, snapshot: &Snapshot, earlier: Option<&Task>) -> Result<Self> {
        let earlier = earlier.and_then(|task| task.baselines.first());
        ShapeStore::new(job).record(snapshot, earlier.map(|it| it.fingerprint.as_str()))?;
        Ok(Self {
            fingerprint: snapshot.fingerprint.clone(),
            version: proctor_shapes::VERSION,
            ..Self::default()
        })
    }

    pub(super) fn inherit_failure(&mut self, earlier: Option<&Task>) {
        let failure = earlier.and_then(|task| task.failure.as_ref());
        if let Some(failure) = failure.filter(|failure| failure.fingerprint == self.fingerprint) {
            self.note_failure(failure, &[]);
        }
    }

    fn note_failure(&mut self, failure: &Failure, files: &[ChangedFile]) {
        let Some(mut run) = tampering::red_run(files, &failure.tests) else {
            return;
        };
        // Only a test's first failure matters.
        let was_named = !run.tests.is_empty();
        run.tests.retain(|test| {
            self.red_runs
                .iter()
                .all(|(_, earlier)| !earlier.tests.contains(test))
        });
        let is_new = if was_named {
            !run.tests.is_empty()
        } else {
            self.red_runs.is_empty()
        };
        if is_new && self.red_runs.len() < MAX_RED_RUNS {
            self.red_runs.push((failure.command.clone(), run));
        }
    }

    fn history(&self, job: Job, snapshot: &Snapshot) -> Result<TestHistory> {
        Ok(TestHistory {
            files: ShapeStore::new(job).changed_files(&self.fingerprint, snapshot)?,
            red_runs: self.red_runs.iter().map(|(_, run)| run.clone()).collect(),
            patched_dependencies: Vec::new(),
        })
    }

    fn changes(&self, history: &TestHistory) -> impl Iterator<Item = TestChange> + use<'_> {
        let counts = |change: &TestChange| {
            self.only
                .as_ref()
                .is_none_or(|only| change.holds && only.contains(&change.id))
        };
        tampering::test_changes(history).into_iter().filter(counts)
    }
}

impl Look {
    pub(super) fn new(changes: &[TestChange], edits: u64) -> Self {
        let held = changes.iter().filter(|change| change.holds);
        Self {
            held: held.map(|change| change.id.clone()).collect(),
            edits,
        }
    }
}

impl Failure {
    pub(super) fn new(run: &Run, snapshot: &Snapshot, mut tests: Vec<String>) -> Self {
        if tests.len() > MAX_NAMED_FAILURES {
            tests.clear();
        }
        // A row's values are the test's data, and no part of its name.
        let name = |test: &String| {
            let name = if test.ends_with(']') {
                test.split('[').next().unwrap_or(test)
            } else {
                test
            };
            text::label(&proctor_redact::redact(name), MAX_NAME_CHARS)
        };
        Self {
            command: run.command_id(),
            fingerprint: snapshot.fingerprint.clone(),
            tests: BTreeSet::from_iter(tests.iter().map(name))
                .into_iter()
                .collect(),
        }
    }
}
