//! Holds one run against what a criterion expects of it. Freshness is not asked here.

use proctor_base::text;
use proctor_reports::Flaw;

use crate::model::{CheckKind, InvalidReason, Run, Shown, Specification, Strength, Tests, Verdict};

const HIDDEN_STATUS: &str = "the line hid its exit code";

/// What a run must show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Exit(i32),
    /// An exit code of 0, or output that shows one.
    Success,
    Tests {
        min_passed: u64,
        max_failed: u64,
    },
    Diagnostics {
        max_errors: u64,
        max_warnings: u64,
    },
}

/// What a run does show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunResult {
    Passed,
    Failed,
    /// It may have failed, so it outdates an earlier pass.
    Unclear,
    /// It says nothing, so earlier evidence stands.
    Ignored,
}

#[derive(Debug, Clone)]
pub struct Grade {
    pub result: RunResult,
    pub detail: String,
    pub strength: Strength,
}

impl Grade {
    pub fn verdict(&self) -> Verdict {
        match self.result {
            RunResult::Passed => Verdict::Pass,
            RunResult::Failed => Verdict::Fail,
            RunResult::Unclear | RunResult::Ignored => Verdict::Unknown,
        }
    }
}

impl Expectation {
    pub fn of(specification: &Specification) -> Self {
        match *specification {
            Specification::CommandExit {
                expect_exit_code, ..
            } => Self::Exit(expect_exit_code),
            Specification::TestReport {
                min_passed,
                max_failed,
                ..
            } => Self::Tests {
                min_passed,
                max_failed,
            },
            Specification::DiagnosticCount {
                max_errors,
                max_warnings,
                ..
            } => Self::Diagnostics {
                max_errors,
                max_warnings,
            },
            _ => Self::Exit(0),
        }
    }

    /// What anybody would expect of a run that no criterion is about.
    pub fn usual(run: &Run) -> Self {
        match run.kind {
            // An option that is not known may mean that tests are only listed or compiled.
            Some(CheckKind::Test)
                if run.counted().is_some() || (run.subset && run.passed_without_counts()) =>
            {
                Self::Tests {
                    min_passed: 1,
                    max_failed: 0,
                }
            }
            _ => Self::Success,
        }
    }

    pub fn grade(self, run: &Run) -> Grade {
        let expected = matches!((self, run.exit), (Self::Exit(wanted), Some(code)) if wanted == code && code != 0);
        let (result, detail) = match (&run.invalid, self) {
            (Some(reason), _) if !(expected && *reason == InvalidReason::NotStarted) => {
                (RunResult::Ignored, reason.to_string())
            }
            (_, Self::Exit(wanted)) => exit(run, wanted),
            (_, Self::Success) => success(run),
            (
                _,
                Self::Tests {
                    min_passed,
                    max_failed,
                },
            ) => match run.counted() {
                Some(found)
                    if !found.is_red()
                        && run.shown == Some(Shown::Nothing)
                        && !found.conclusive =>
                {
                    hidden(run)
                }
                Some(found) => tests(&found, run.exit, min_passed, max_failed),
                None => uncounted(run),
            },
            (
                _,
                Self::Diagnostics {
                    max_errors,
                    max_warnings,
                },
            ) => diagnostics(run, max_errors, max_warnings),
        };
        let strength = if run.exit.is_some() {
            run.strength
        } else {
            run.strength.min(Strength::Medium)
        };
        Grade {
            result,
            detail,
            strength,
        }
    }
}

fn exit(run: &Run, wanted: i32) -> (RunResult, String) {
    let counted = run
        .tests
        .filter(|tests| tests.trusted)
        .map(|tests| format!(": {tests}"))
        .unwrap_or_default();
    let expected_green = if wanted == 0 { run.tests } else { None };
    match (run.exit, expected_green) {
        (Some(code), _) if code != wanted && wanted == 0 => {
            (RunResult::Failed, format!("exit {code}{counted}"))
        }
        (Some(code), _) if code != wanted => {
            (RunResult::Failed, format!("exit {code}, not {wanted}"))
        }
        (Some(_), Some(found)) if found.trusted || run.kind == Some(CheckKind::Test) => {
            match tests(&found, Some(0), 1, 0) {
                (RunResult::Passed, _) => (RunResult::Passed, format!("exit 0{counted}")),
                (_, detail) => (RunResult::Unclear, format!("exit 0, but {detail}")),
            }
        }
        (Some(code), _) => (RunResult::Passed, format!("exit {code}")),
        (None, Some(found)) if found.trusted && found.is_red() => {
            (RunResult::Failed, found.to_string())
        }
        (None, Some(found)) if tests(&found, None, 1, 0).0 == RunResult::Passed => {
            (RunResult::Ignored, HIDDEN_STATUS.into())
        }
        (None, _) if wanted != 0 => (RunResult::Unclear, HIDDEN_STATUS.into()),
        (None, _) => hidden(run),
    }
}

fn success(run: &Run) -> (RunResult, String) {
    let is_green = |found: Tests| tests(&found, Some(0), 1, 0).0 == RunResult::Passed;
    match run.shown {
        Some(Shown::Success) if run.tests.is_none_or(is_green) => {
            (RunResult::Passed, "its output shows that it passed".into())
        }
        Some(Shown::Failure) => hidden(run),
        _ => exit(run, 0),
    }
}

/// A run with neither an exit code nor a summary that can stand in for one.
fn hidden(run: &Run) -> (RunResult, String) {
    match run.shown {
        Some(Shown::Failure) => (RunResult::Failed, "its output shows that it failed".into()),
        Some(Shown::Success) => (RunResult::Ignored, HIDDEN_STATUS.into()),
        Some(Shown::Nothing) => (
            RunResult::Ignored,
            format!("{HIDDEN_STATUS}, and a filter hid its result"),
        ),
        None => (RunResult::Unclear, HIDDEN_STATUS.into()),
    }
}

/// Grades test results, from output or from a report file.
pub fn tests(
    found: &Tests,
    exit: Option<i32>,
    min_passed: u64,
    max_failed: u64,
) -> (RunResult, String) {
    let failed = found.counts.failed;
    let red_exit = exit.filter(|&code| code != 0 && failed == 0);
    match found.flaw {
        _ if failed > max_failed => (RunResult::Failed, found.to_string()),
        Some(flaw @ Flaw::UncountedFailure) => (RunResult::Failed, flaw.to_string()),
        Some(flaw) => (RunResult::Unclear, flaw.to_string()),
        None if found.executed() == 0 && found.counts.skipped > 0 => {
            (RunResult::Unclear, "every test was skipped".into())
        }
        None if found.executed() == 0 => (RunResult::Unclear, "no test ran".into()),
        None if red_exit.is_some() => (
            RunResult::Failed,
            format!("{found}, but exit {}", exit.unwrap_or_default()),
        ),
        None if exit.is_none() && !found.conclusive => (
            RunResult::Unclear,
            format!("{HIDDEN_STATUS}, and its summary is not complete"),
        ),
        None if found.partial && (failed > 0 || found.counts.passed < min_passed) => (
            RunResult::Unclear,
            format!("only part of the tests was seen: {found}"),
        ),
        None if found.counts.passed < min_passed.max(1) => (
            RunResult::Failed,
            format!("{found}, and {} must", min_passed.max(1)),
        ),
        None => (RunResult::Passed, found.to_string()),
    }
}

fn uncounted(run: &Run) -> (RunResult, String) {
    match run.exit {
        Some(0) if run.tests.is_some_and(|tests| tests.is_red()) => {
            (RunResult::Unclear, "its output shows failures".into())
        }
        Some(0) if run.tests.is_some() => (
            RunResult::Ignored,
            "another step may have printed the test counts".into(),
        ),
        Some(0) if run.output_complete => (
            RunResult::Unclear,
            "exit 0, but it printed no test counts".into(),
        ),
        Some(0) => (
            RunResult::Ignored,
            "exit 0, but its test counts were not shown".into(),
        ),
        Some(code) => (RunResult::Failed, format!("exit {code}")),
        None if run.shown.is_some() => hidden(run),
        None => (
            RunResult::Unclear,
            format!("{HIDDEN_STATUS}, and its summary was not shown unchanged"),
        ),
    }
}

fn diagnostics(run: &Run, max_errors: u64, max_warnings: u64) -> (RunResult, String) {
    let Some(found) = run.diagnostics else {
        let result = if run.exit == Some(0) {
            RunResult::Ignored
        } else {
            RunResult::Unclear
        };
        return (result, "its output was not shown whole and alone".into());
    };
    let counted = [(found.errors, "error"), (found.warnings, "warning")];
    let detail = counted
        .map(|(count, noun)| text::count(count as usize, noun))
        .join(", ");
    match run.exit {
        _ if found.errors > max_errors || found.warnings > max_warnings => {
            (RunResult::Failed, detail)
        }
        None => (RunResult::Unclear, HIDDEN_STATUS.into()),
        Some(code) if code != 0 && found.errors == 0 && found.warnings == 0 => (
            RunResult::Unclear,
            format!("exit {code}, with no error or warning that could be counted"),
        ),
        Some(_) => (RunResult::Passed, detail),
    }
}
