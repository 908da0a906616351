//! What is kept of one run of a check: counts, an exit code and the content that it saw. Never its output.

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{digest, paths, text};
use proctor_reports::{Diagnostics, Flaw, Format, Report};
use serde::{Deserialize, Serialize};

use super::{CheckKind, Counts, Source, Strength};

/// Raise it when runs are read differently: older evidence then expires.
pub const VERIFIER_VERSION: u32 = 1;

/// One run of a test, build or lint command, or of a command that a criterion names.
///
/// `cd api && pytest -q | tail -3` gives the label `pytest -q` and the folder `api`. It has no `exit`, as the pipe hid
/// it, but `tests` holds the counts of the closing summary.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    /// Its place among the workspace's runs, from 1.
    pub number: u64,
    /// How many of those were there when its session began.
    #[serde(default)]
    pub runs_before_session: u64,
    pub version: u32,
    /// The contract that it is deleted with.
    pub contract: Option<String>,
    pub time: u64,
    pub source: Source,
    pub label: String,
    /// The same for every spelling of its command.
    pub identity: String,
    /// The identity that it would have without the words that select tests: that of `pytest`, for `pytest -k add`.
    #[serde(default)]
    pub suite: String,
    /// Where it ran, relative to the root.
    pub folder: String,
    #[serde(rename = "purpose")]
    pub kind: Option<CheckKind>,
    /// A test runner was not asked for every test.
    pub subset: bool,
    /// Its arguments pick tests. `cd api && pytest` picks none, and is a subset only by its folder.
    #[serde(default = "super::criterion::yes")]
    pub selects: bool,
    #[serde(rename = "defect")]
    pub invalid: Option<InvalidReason>,
    /// Its own exit code, unless the line hid it.
    pub exit: Option<i32>,
    /// What its output says in place of a hidden exit code. `None` if it may have failed.
    #[serde(default)]
    pub shown: Option<Shown>,
    pub tests: Option<Tests>,
    #[serde(rename = "heard")]
    pub output_complete: bool,
    pub diagnostics: Option<Diagnostics>,
    #[serde(rename = "binding")]
    pub content: ContentVersion,
    pub strength: Strength,
    pub sandbox: Option<String>,
    /// Its command line held a secret.
    pub secret: bool,
}

impl Record for Run {
    const TABLE: Table = Table::Evidence;
}

/// What a check's output says of its exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    /// `tsc 2>&1 | head` printed nothing, or `make test | tail` ended without make's error line.
    Success,
    Failure,
    /// A filter let neither through: `pytest | grep -c passed`.
    Nothing,
}

/// What ties a run to the content that it saw.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentVersion {
    /// The fingerprints when it ended, by the id of the scope that says which files count.
    #[serde(rename = "contents")]
    pub fingerprints: BTreeMap<String, String>,
    /// For a run from a log: how many of the log's edits came before it.
    pub edits: Option<u64>,
}

impl ContentVersion {
    /// Whether the two have the same fingerprint in some scope.
    pub fn matches(&self, other: &Self) -> bool {
        let mut own = self.fingerprints.iter();
        own.any(|(scope, fingerprint)| other.fingerprints.get(scope) == Some(fingerprint))
    }
}

/// The test results in a run's output or report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tests {
    pub counts: Counts,
    pub runner: Option<Format>,
    pub flaw: Option<Flaw>,
    /// Only the runner can have printed them.
    pub trusted: bool,
    /// The counts are a lower bound.
    pub partial: bool,
    /// They are complete enough to stand in for a hidden exit code.
    pub conclusive: bool,
}

/// Why a run says nothing about the workspace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum InvalidReason {
    #[error("it ran outside the workspace, or in a folder that cannot be told")]
    Elsewhere,
    #[error("it ran in the background")]
    Background,
    #[error("`{0}` may have been another program, or may never have run")]
    Disguised(String),
    #[error("it ran with {0} set, which may change what it does")]
    Variable(String),
    #[error("a later step of the same command may have changed files")]
    LaterWrite,
    #[error("{0} changed while it ran")]
    Disturbed(String),
    #[error("it was interrupted")]
    Interrupted,
    #[error("it timed out")]
    TimedOut,
    #[error("its program could not be started")]
    NotStarted,
    #[error("the sandbox kept it from writing {}", .0.as_deref().unwrap_or("a file"))]
    SandboxedWrite(Option<String>),
    #[error("the sandbox kept it from reaching the network")]
    SandboxedNetwork,
    #[error("the agent wrote it, and no test run did")]
    #[serde(rename = "typed")]
    WrittenByAgent,
    #[error("{0}")]
    Unreadable(String),
}

impl Run {
    /// A run that shows nothing yet. Its id follows from `origin` alone, so a replay gives the same one.
    pub fn blank(origin: &[&str]) -> Self {
        let id = format!("ole-{}", digest::id(origin));
        Self {
            id,
            version: VERIFIER_VERSION,
            strength: Strength::Strong,
            ..Self::default()
        }
    }

    /// Whether a well-known runner was asked for every test.
    pub fn is_whole_suite(&self) -> bool {
        self.kind == Some(CheckKind::Test) && !self.subset
    }

    /// Whether it ran in this folder, and was asked for every test there.
    pub fn is_whole_suite_of(&self, folder: &str) -> bool {
        if folder.is_empty() {
            return self.is_whole_suite();
        }
        self.kind == Some(CheckKind::Test)
            && self.folder == folder
            && !(self.subset && self.selects)
    }

    /// Whether it was asked for every test that lies in this file or folder.
    pub fn covers(&self, path: &str) -> bool {
        self.is_whole_suite()
            || (self.is_whole_suite_of(&self.folder) && paths::is_within(&self.folder, path))
    }

    /// The test results that only its runner can have printed.
    pub fn counted(&self) -> Option<Tests> {
        self.tests.filter(|tests| tests.trusted)
    }

    /// Whether it succeeded, and nothing in its complete output counts tests.
    pub fn passed_without_counts(&self) -> bool {
        self.exit == Some(0) && self.output_complete && self.tests.is_none()
    }

    /// The first reason stays.
    pub fn invalidate(&mut self, reason: InvalidReason) {
        self.invalid.get_or_insert(reason);
    }

    pub fn weaken(&mut self, strength: Strength) {
        self.strength = self.strength.min(strength);
    }

    /// Names its command and folder in a key.
    pub fn command_id(&self) -> String {
        // Two ways to ask for every test are one command.
        let is_suite = self.is_whole_suite() && !self.suite.is_empty();
        let command = if is_suite {
            &self.suite
        } else {
            &self.identity
        };
        digest::id(&[command, &self.folder])
    }

    /// Its command, for a sentence.
    pub fn quoted(&self) -> String {
        quote(&self.label, &self.folder)
    }
}

/// "`pytest`", or "`pytest` in api".
pub(super) fn quote(command: &str, folder: &str) -> String {
    match folder {
        "" => format!("`{command}`"),
        _ => format!("`{command}` in {folder}"),
    }
}

impl From<Report> for Tests {
    fn from(report: Report) -> Self {
        let Report {
            counts,
            format,
            flaw,
            partial,
            ..
        } = report;
        Self {
            counts,
            runner: Some(format),
            flaw,
            trusted: true,
            partial,
            conclusive: true,
        }
    }
}

impl Tests {
    pub fn is_red(&self) -> bool {
        self.counts.failed > 0 || self.flaw == Some(Flaw::UncountedFailure)
    }

    /// Tests that were not skipped.
    pub fn executed(&self) -> u64 {
        self.counts.passed.saturating_add(self.counts.failed)
    }
}

impl std::fmt::Display for Tests {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Counts {
            passed,
            failed,
            skipped,
        } = self.counts;
        write!(formatter, "{} passed", text::count(passed as usize, "test"))?;
        let mut others = [(failed, "failed"), (skipped, "skipped")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, word)| write!(formatter, ", {count} {word}"))
    }
}
