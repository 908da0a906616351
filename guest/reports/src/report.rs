//! What every reader returns.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Test cases by result. Errors count as failed; to-do and expected failures count as skipped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// The report format or test runner that was read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Junit,
    Tap,
    Cargo,
    Nextest,
    Pytest,
    Unittest,
    Go,
    Jest,
    Vitest,
    Node,
    Mocha,
}

/// Why a report cannot pass, whatever its counts and the exit status say. The gravest comes first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    /// Something failed that the counts leave out, such as a suite that did not load. This is a failure.
    #[error("the run failed outside the counted tests")]
    UncountedFailure,
    /// The run was interrupted or gave up. This and the flaws below leave the result unknown.
    #[error("the run stopped before its end")]
    Stopped,
    /// Tests began, and their closing summary or TAP plan is missing.
    #[error("the results are cut off")]
    CutOff,
    /// The totals or the plan that the report declares are not the tests that it holds.
    #[error("the declared totals disagree with the tests listed")]
    Inconsistent,
}

/// The results of one test run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Report {
    /// Where one output holds several runners' summaries, the last one's.
    pub format: Format,
    /// The sum of all that was read.
    pub counts: Counts,
    /// What forbids a pass, apart from the counts.
    pub flaw: Option<Flaw>,
    /// The summary closes the output, so it can stand in for a masked exit status.
    pub closing: bool,
    /// The counts are only a lower bound: earlier binaries were cut away, a failure ended the run early, or `go test`
    /// named packages and not tests. Such counts say nothing about whether tests were removed.
    pub partial: bool,
    /// The runner says that a filter left tests out.
    pub filtered: bool,
}

impl Counts {
    pub(crate) const PASSED: Self = Self {
        passed: 1,
        failed: 0,
        skipped: 0,
    };
    pub(crate) const FAILED: Self = Self {
        passed: 0,
        failed: 1,
        skipped: 0,
    };
    pub(crate) const SKIPPED: Self = Self {
        passed: 0,
        failed: 0,
        skipped: 1,
    };

    /// All test cases.
    pub fn total(&self) -> u64 {
        self.passed
            .saturating_add(self.failed)
            .saturating_add(self.skipped)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

impl Report {
    pub(crate) fn empty(format: Format) -> Self {
        Self {
            format,
            counts: Counts::default(),
            flaw: None,
            closing: true,
            partial: false,
            filtered: false,
        }
    }

    /// Keeps the gravest flaw.
    pub(crate) fn note(&mut self, flaw: Flaw) {
        self.flaw = Some(self.flaw.map_or(flaw, |known| known.min(flaw)));
    }

    /// Some test passed, none failed, and there is no flaw.
    pub fn is_green(&self) -> bool {
        self.flaw.is_none() && self.counts.passed > 0 && self.counts.failed == 0
    }

    /// A test, or something around the tests, failed.
    pub fn is_red(&self) -> bool {
        self.counts.failed > 0 || self.flaw == Some(Flaw::UncountedFailure)
    }
}
