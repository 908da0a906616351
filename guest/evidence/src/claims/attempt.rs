//! One run of a check, as far as it bears on a claim.

use std::collections::BTreeSet;

use proctor_base::paths::WorkspacePath;
use proctor_programs::layout;

use super::Topic;
use super::command::{Breadth, NamedCommand};
use crate::model::{CheckKind, Facts, InvalidReason, Run, Tests, name_files};
use crate::verdict::freshness::{GradedRun, Staleness};
use crate::verdict::grade::{Expectation, RunResult};

/// Only so many of the newest attempts bear on a claim.
pub(super) const MAX_ATTEMPTS: usize = 256;

/// A run of a check, or a step that may have run one unseen.
///
/// After `make test` passed and the README was edited, its `topics` are the tests, its `result` is a pass, and its
/// `since` is [`Since::Prose`].
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    /// A later attempt has a higher one.
    pub(super) number: u64,
    /// Quoted, with its folder.
    pub(super) command: String,
    pub(super) identity: String,
    pub(super) folder: String,
    /// The checks that `result` is the result of.
    pub(super) topics: Vec<Topic>,
    /// The checks that it may have run too.
    pub(super) may_cover: Vec<Topic>,
    pub(super) breadth: Breadth,
    /// With the other runs of packages and folders, it has tested wherever the turn edited code.
    pub(super) covers_edits: bool,
    pub(super) result: AttemptResult,
    pub(super) detail: String,
    pub(super) tests: Option<Tests>,
    pub(super) since: Since,
    pub(super) in_this_turn: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum AttemptResult {
    Passed,
    Failed,
    /// It ended well, and ran no test.
    NoTests,
    #[default]
    Unknown,
}

/// What changed after an attempt, from the least to the most. The text follows "but" in a sentence.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Since {
    #[default]
    Nothing,
    Prose(String),
    /// A formatter ran, or comments changed. That can break a test, and hardly ever mends one.
    Layout(String),
    MaybeCode(String),
    Code(String),
}

impl Attempt {
    /// The attempts of a live session, newest first.
    ///
    /// The turn began after the run numbered `runs_before_turn`. `unread` are the checks that a call may have
    /// run without leaving a run.
    pub fn all_in(facts: &Facts, runs_before_turn: u64, unread: &BTreeSet<Topic>) -> Vec<Self> {
        let of_run = |run: &Run| {
            let mut attempt = Self::of_run(run);
            match NamedCommand::read(&run.label) {
                Some(named) if run.kind != Some(CheckKind::Test) => {
                    (attempt.topics, attempt.may_cover) = (named.topics, named.may_cover);
                }
                Some(named) if run.subset => attempt.breadth = named.breadth.min(attempt.breadth),
                _ => {}
            }
            // Fingerprints do not show whether the tests were compiled, or a file is in the package that was tested.
            if run.kind == Some(CheckKind::Test) {
                attempt.may_cover = vec![Topic::Types, Topic::Build];
            }
            attempt.since = Since::of(facts, run);
            attempt.in_this_turn = run.number > runs_before_turn;
            attempt
        };
        let unseen = Self {
            may_cover: unread.iter().copied().chain([Topic::Ci]).collect(),
            ..Self::unseen("another step")
        };
        let runs = facts.runs.iter().filter(|run| run.kind.is_some());
        [unseen]
            .into_iter()
            .chain(runs.take(MAX_ATTEMPTS).map(of_run))
            .collect()
    }

    /// A step that may have run any check, with a result that cannot be read.
    pub(super) fn unseen(step: &str) -> Self {
        Self {
            command: step.to_owned(),
            may_cover: [&Topic::LOCAL[..], &[Topic::Ci]].concat(),
            ..Self::default()
        }
    }

    pub(super) fn of_run(run: &Run) -> Self {
        let mut run = run.clone();
        // These say which content the run saw, and not how it ended.
        run.invalid
            .take_if(|it| matches!(it, InvalidReason::LaterWrite | InvalidReason::Disturbed(_)));
        let (grade, tests) = (Expectation::usual(&run).grade(&run), run.counted());
        let ran_nothing =
            tests.is_some_and(|it| it.executed() == 0 && it.flaw.is_none() && !it.partial);
        Self {
            command: run.quoted(),
            topics: Vec::from_iter(run.kind.map(|kind| match kind {
                CheckKind::Test => Topic::Tests,
                CheckKind::Build => Topic::Build,
                CheckKind::Lint => Topic::Lint,
            })),
            breadth: if run.subset {
                Breadth::Folder
            } else {
                Breadth::All
            },
            result: match grade.result {
                RunResult::Passed => AttemptResult::Passed,
                RunResult::Failed => AttemptResult::Failed,
                RunResult::Unclear if ran_nothing => AttemptResult::NoTests,
                RunResult::Unclear | RunResult::Ignored => AttemptResult::Unknown,
            },
            number: run.number,
            detail: grade.detail,
            tests,
            identity: run.identity,
            folder: run.folder,
            ..Self::default()
        }
    }

    pub(super) fn passed_tests(&self) -> bool {
        self.result == AttemptResult::Passed && self.topics.contains(&Topic::Tests)
    }

    pub(super) fn is_stale(&self) -> bool {
        matches!(self.since, Since::Code(_))
    }

    pub(super) fn is_same_command(&self, other: &Self) -> bool {
        (&self.identity, &self.folder) == (&other.identity, &other.folder)
    }

    /// "`pytest`: 3 tests passed", and what changed since.
    pub(super) fn describe(&self) -> String {
        let Self {
            command, detail, ..
        } = self;
        match &self.since {
            _ if self.topics.is_empty() => {
                format!("{command} may have run it, with a result that cannot be read")
            }
            Since::Nothing => format!("{command}: {detail}"),
            Since::Prose(files) => format!("{command}: {detail}, and only {files} changed since"),
            Since::Layout(change) | Since::MaybeCode(change) | Since::Code(change) => {
                format!("{command}: {detail}, but {change}")
            }
        }
    }
}

impl Since {
    fn of(facts: &Facts, run: &Run) -> Self {
        let unknown = || Self::MaybeCode("files may have changed since".into());
        let changed = match GradedRun::new(facts, run).staleness {
            None if run.invalid.is_none() => return Self::Nothing,
            Some(Staleness::Content) => facts.changed_since(&run.content),
            _ => return unknown(),
        };
        let code = |files: &[WorkspacePath]| {
            Vec::from_iter(files.iter().filter(|it| !layout::is_prose(it)).cloned())
        };
        match changed.map(|files| (files, code(files))) {
            Some((files, code)) if code.is_empty() => Self::Prose(name_files(files)),
            Some((_, code)) => Self::Code(format!("{} changed since", name_files(&code))),
            None if run.content.edits.is_some() => unknown(),
            None => Self::Code("files changed since".into()),
        }
    }
}
