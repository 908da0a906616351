//! What every reader returns.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// A run with more red tests than this is broken as a whole, and further names tell nothing.
const MAX_FAILED_TESTS: usize = 200;
const MAX_TEST_NAME_BYTES: usize = 400;

/// Test cases by result. Errors count as failed; to-do and expected failures count as skipped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// The report format or test runner that was read, such as `junit` or `pytest`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Format(pub(crate) &'static str);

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

/// The results of one test run, from its output or from a report file.
///
/// Output that ends with `1 failed, 2 passed in 0.1s` gives the format `pytest`, two passed tests and a failed one, no
/// flaw, and a summary that is `complete` and `closing`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// Where one output holds several runners' summaries, the last one's.
    pub format: Format,
    /// The sum of all that was read.
    pub counts: Counts,
    /// What forbids a pass, apart from the counts.
    pub flaw: Option<Flaw>,
    /// The summary was seen whole: had the runner failed, the report would say so.
    pub complete: bool,
    /// The summary is complete and nothing that matters follows it, so it can stand in for a masked exit status.
    pub closing: bool,
    /// The runner marks the end of a run. `go test` does not, so a run that `timeout` ended looks complete.
    pub closes_with_summary: bool,
    /// The counts are only a lower bound: earlier binaries were cut away, a failure ended the run early, or `go test`
    /// named packages and not tests. Such counts say nothing about whether tests were removed.
    pub partial: bool,
    /// How many of the passed tests only stand for a package or task that succeeded and named no test.
    pub unlisted: u64,
    /// How many summaries or files were added up.
    pub summaries: usize,
    /// The red tests that were named, as the runner wrote them and not redacted: `tests/test_cart.py::test_total[2]`,
    /// `cart::totals`, `cart > adds tax`. There may be fewer than `counts.failed`.
    pub failed_tests: Vec<String>,
}

impl Counts {
    pub(crate) const NONE: Self = Self::passed(0);

    pub(crate) const fn passed(passed: u64) -> Self {
        Self {
            passed,
            failed: 0,
            skipped: 0,
        }
    }

    pub(crate) const fn failed(failed: u64) -> Self {
        Self {
            failed,
            ..Self::NONE
        }
    }

    pub(crate) const fn skipped(skipped: u64) -> Self {
        Self {
            skipped,
            ..Self::NONE
        }
    }

    /// For a runner that states a total and what did not pass: the rest of the total passed.
    pub(crate) fn out_of(self, total: u64) -> Self {
        let passed = total
            .saturating_sub(self.failed)
            .saturating_sub(self.skipped);
        Self { passed, ..self }
    }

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

impl Format {
    pub(crate) const JUNIT: Self = Self("junit");
    pub(crate) const NUNIT: Self = Self("nunit");
    pub(crate) const TRX: Self = Self("trx");
    pub(crate) const TAP: Self = Self("tap");

    /// The name under which it is stored and shown.
    pub fn id(self) -> &'static str {
        self.0
    }
}

impl Report {
    pub(crate) fn empty(format: Format) -> Self {
        Self {
            format,
            counts: Counts::NONE,
            flaw: None,
            complete: true,
            closing: true,
            closes_with_summary: true,
            partial: false,
            unlisted: 0,
            summaries: 0,
            failed_tests: Vec::new(),
        }
    }

    /// Keeps the gravest flaw.
    pub(crate) fn note(&mut self, flaw: Flaw) {
        self.flaw = Some(self.flaw.map_or(flaw, |known| known.min(flaw)));
    }

    pub(crate) fn name_failed_test(&mut self, name: &str) {
        let name = name.trim();
        if self.failed_tests.len() < MAX_FAILED_TESTS
            && (1..=MAX_TEST_NAME_BYTES).contains(&name.len())
            && !self.failed_tests.iter().any(|known| known == name)
        {
            self.failed_tests.push(name.into());
        }
    }

    /// Adds the results of another runner, package or report file of the same run.
    pub fn add(&mut self, other: Self) {
        self.format = other.format;
        self.counts += other.counts;
        self.complete &= other.complete;
        self.closing &= other.closing;
        self.closes_with_summary &= other.closes_with_summary;
        self.partial |= other.partial;
        self.unlisted += other.unlisted;
        self.summaries += other.summaries;
        if let Some(flaw) = other.flaw {
            self.note(flaw);
        }
        for name in &other.failed_tests {
            self.name_failed_test(name);
        }
    }

    /// Gives way to another summary of the same tests, and keeps only a failure that this other one does not show.
    pub(crate) fn withdraw(&mut self, other_is_red: bool) {
        let flaw = (self.is_red() && !other_is_red).then_some(Flaw::UncountedFailure);
        *self = Self {
            flaw,
            failed_tests: std::mem::take(&mut self.failed_tests),
            ..Self::empty(self.format)
        };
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
