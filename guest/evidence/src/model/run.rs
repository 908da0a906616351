//! What is kept of one run of a check: counts, an exit code and the content that it saw. Never its output.

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{digest, text};
use proctor_reports::{Diagnostics, Flaw, Format, Report, Seen};
use serde::{Deserialize, Serialize};

use crate::command::{CallAnalysis, Check, OutputVisibility};
use crate::{Call, CallResult, CheckKind, Counts, Source, Strength};

/// Raise it when runs are read differently: older evidence then expires.
pub const VERIFIER_VERSION: u32 = 1;

/// Each costs a pass over the output.
const MAX_REMARKS: usize = 4;
const TIMED_OUT: i32 = 124;
const NOT_STARTED: [i32; 2] = [126, 127];
/// As a shell reports SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
const KILLED: [i32; 5] = [129, 130, 137, 141, 143];

/// One run of a check.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    /// Its place among the workspace's runs, from 1.
    pub number: u64,
    pub version: u32,
    /// The contract that it is deleted with.
    pub contract: Option<String>,
    pub time: u64,
    pub source: Source,
    pub label: String,
    /// Which command it was.
    pub identity: String,
    /// Where it ran, relative to the root.
    pub folder: String,
    pub purpose: Option<CheckKind>,
    /// A test runner was not asked for every test.
    pub subset: bool,
    pub defect: Option<InvalidReason>,
    /// Its own exit code, unless the line hid it.
    pub exit: Option<i32>,
    pub tests: Option<Tests>,
    /// All of its output was seen.
    pub heard: bool,
    pub diagnostics: Option<Diagnostics>,
    pub binding: ContentVersion,
    pub strength: Strength,
    pub sandbox: Option<String>,
    /// Its command line held a secret.
    pub secret: bool,
}

impl Record for Run {
    const TABLE: Table = Table::Evidence;
}

/// What ties a run to the content that it saw.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentVersion {
    /// The fingerprints when it ended, by the id of the lens that each was taken through.
    pub contents: BTreeMap<String, String>,
    /// For a run from a log: how many of the log's edits came before it.
    pub edits: Option<u64>,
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
    Typed,
    #[error("{0}")]
    Unreadable(String),
}

impl Run {
    /// What the end of a call says of each of its checks. The caller dates them and binds them to content.
    pub fn all(
        origin: &[&str],
        call: &Call,
        reading: &CallAnalysis,
        result: &CallResult,
    ) -> Vec<Self> {
        let of_check = |(index, check): (usize, &Check)| {
            let mut run = Self::new(&[origin, &[&index.to_string()]].concat(), check, result);
            run.secret = reading.secret;
            if call.folder_uncertain {
                run.weaken(Strength::Medium);
            }
            run
        };
        reading.checks.iter().enumerate().map(of_check).collect()
    }

    fn new(origin: &[&str], check: &Check, result: &CallResult) -> Self {
        let exit = result.exit_code.filter(|&code| {
            if code == 0 {
                check.owns_success
            } else {
                check.owns_failure
            }
        });
        let sight = if result.truncated {
            check.sight.min(OutputVisibility::End)
        } else {
            check.sight
        };
        let seen = if sight == OutputVisibility::Whole {
            Seen::Whole
        } else {
            Seen::End
        };
        let may_test = check.wanted || check.purpose == Some(CheckKind::Test);
        let remarks = check.remarks.iter().take(MAX_REMARKS);
        let own_output = || {
            remarks.fold(result.output.clone(), |output, remark| {
                remark.remove_from(&output)
            })
        };
        let report = may_test
            .then(|| proctor_reports::read_output(&own_output(), seen))
            .flatten();
        let tests = report.map(|report| {
            let trusted = check.speaks_alone && sight != OutputVisibility::Blocked;
            // Go prints no closing line, so a run that `timeout` ended looks complete.
            let closed = report.closing && (report.closes_with_summary || !check.timed);
            let line_passed = result.exit_code.is_none_or(|code| code == 0);
            Tests {
                trusted,
                partial: report.partial || (report.is_red() && check.invocation.fails_fast),
                conclusive: trusted && closed && check.unconditional && line_passed,
                ..report.into()
            }
        });
        let heard = sight == OutputVisibility::Whole;
        Self {
            label: check.label.clone(),
            identity: check.invocation.identity.clone(),
            folder: check.folder.clone(),
            purpose: check.purpose,
            defect: check.defect.clone().or_else(|| unfinished(check, result)),
            exit,
            tests,
            heard,
            diagnostics: (check.wanted && heard && check.prints_alone)
                .then(|| proctor_reports::count_diagnostics(&result.output)),
            ..Self::blank(origin)
        }
    }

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
        self.purpose == Some(CheckKind::Test) && !self.subset
    }

    /// The test results that only its runner can have printed.
    pub fn counted(&self) -> Option<Tests> {
        self.tests.filter(|tests| tests.trusted)
    }

    /// Whether it succeeded, in full hearing, without a word about tests.
    pub fn fell_silent(&self) -> bool {
        self.exit == Some(0) && self.heard && self.tests.is_none()
    }

    /// Whether it may have been another way to run these tests.
    pub fn may_repeat(&self, earlier: &Tests) -> bool {
        self.counted().is_some_and(|tests| {
            tests.runner == earlier.runner
                && (tests.partial || tests.executed() >= earlier.executed())
        })
    }

    /// Marks it void, unless it already is.
    pub fn invalidate(&mut self, defect: InvalidReason) {
        self.defect.get_or_insert(defect);
    }

    pub fn weaken(&mut self, strength: Strength) {
        self.strength = self.strength.min(strength);
    }

    /// Its command, for a sentence.
    pub fn quoted(&self) -> String {
        let place = if self.folder.is_empty() {
            String::new()
        } else {
            format!(" in {}", self.folder)
        };
        format!("`{}`{place}", self.label)
    }
}

fn unfinished(check: &Check, result: &CallResult) -> Option<InvalidReason> {
    match result.exit_code {
        _ if result.background => Some(InvalidReason::Background),
        _ if result.interrupted => Some(InvalidReason::Interrupted),
        Some(TIMED_OUT) if check.timed => Some(InvalidReason::TimedOut),
        Some(code) if NOT_STARTED.contains(&code) && check.owns_failure => {
            Some(InvalidReason::NotStarted)
        }
        Some(code) if KILLED.contains(&code) => Some(InvalidReason::Interrupted),
        _ => None,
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

impl Run {
    /// With no fingerprints of its own, a run from a log is tied to its place among the log's edits.
    pub fn place_in_log(&mut self, check: &Check, edits: u64, overlapped: bool) {
        (self.source, self.binding.edits) = (Source::Replayed, Some(edits));
        self.weaken(Strength::Weak);
        if check.writes_later {
            self.invalidate(InvalidReason::LaterWrite);
        } else if overlapped {
            self.invalidate(InvalidReason::Disturbed("files may have".into()));
        }
    }
}
