//! Holds one run against what a criterion expects of it. Freshness is not asked here.

use proctor_base::text;
use proctor_reports::Flaw;

use crate::model::run::{InvalidReason, Run, Tests};
use crate::{CheckKind, Strength, Verdict};

const HIDDEN_STATUS: &str = "the line hid its exit code";

/// What a run must show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Exit(i32),
    Tests { min_passed: u64, max_failed: u64 },
    Diagnostics { max_errors: u64, max_warnings: u64 },
}

/// What a run does show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Green,
    Red,
    /// It may have failed, so it outdates an earlier pass.
    Doubtful,
    /// It says nothing, so earlier evidence stands.
    Void,
}

#[derive(Debug, Clone)]
pub struct Grade {
    pub mark: Mark,
    pub detail: String,
    pub strength: Strength,
}

impl Grade {
    pub fn verdict(&self) -> Verdict {
        match self.mark {
            Mark::Green => Verdict::Pass,
            Mark::Red => Verdict::Fail,
            Mark::Doubtful | Mark::Void => Verdict::Unknown,
        }
    }
}

impl Expectation {
    /// What anybody would expect of a run that no criterion is about.
    pub fn usual(run: &Run) -> Self {
        match run.purpose {
            // An option that is not known may mean that tests are only listed or compiled.
            Some(CheckKind::Test)
                if run.counted().is_some() || (run.subset && run.fell_silent()) =>
            {
                Self::Tests {
                    min_passed: 1,
                    max_failed: 0,
                }
            }
            _ => Self::Exit(0),
        }
    }

    pub fn grade(self, run: &Run) -> Grade {
        let expected = matches!((self, run.exit), (Self::Exit(wanted), Some(code)) if wanted == code && code != 0);
        let (mark, detail) = match (&run.defect, self) {
            (Some(defect), _) if !(expected && *defect == InvalidReason::NotStarted) => {
                (Mark::Void, defect.to_string())
            }
            (_, Self::Exit(wanted)) => exit(run, wanted),
            (
                _,
                Self::Tests {
                    min_passed,
                    max_failed,
                },
            ) => match &run.tests {
                Some(found) if found.trusted => tests(found, run.exit, min_passed, max_failed),
                _ => uncounted(run),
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
            mark,
            detail,
            strength,
        }
    }
}

fn exit(run: &Run, wanted: i32) -> (Mark, String) {
    let counted = run
        .tests
        .filter(|tests| tests.trusted)
        .map(|tests| format!(": {tests}"))
        .unwrap_or_default();
    match (run.exit, run.tests.filter(|_| wanted == 0)) {
        (Some(code), _) if code != wanted && wanted == 0 => {
            (Mark::Red, format!("exit {code}{counted}"))
        }
        (Some(code), _) if code != wanted => (Mark::Red, format!("exit {code}, not {wanted}")),
        (Some(_), Some(found)) if found.trusted || run.purpose == Some(CheckKind::Test) => {
            match tests(&found, Some(0), 1, 0) {
                (Mark::Green, _) => (Mark::Green, format!("exit 0{counted}")),
                (_, detail) => (Mark::Doubtful, format!("exit 0, but {detail}")),
            }
        }
        (Some(code), _) => (Mark::Green, format!("exit {code}")),
        (None, Some(found)) if found.trusted && found.is_red() => (Mark::Red, found.to_string()),
        (None, Some(found)) if tests(&found, None, 1, 0).0 == Mark::Green => {
            (Mark::Void, HIDDEN_STATUS.into())
        }
        (None, _) => (Mark::Doubtful, HIDDEN_STATUS.into()),
    }
}

/// Grades test results, from output or from a report file.
pub fn tests(found: &Tests, exit: Option<i32>, min_passed: u64, max_failed: u64) -> (Mark, String) {
    let failed = found.counts.failed;
    let red_exit = exit.filter(|&code| code != 0 && failed == 0);
    match found.flaw {
        _ if failed > max_failed => (Mark::Red, found.to_string()),
        Some(flaw @ Flaw::UncountedFailure) => (Mark::Red, flaw.to_string()),
        Some(flaw) => (Mark::Doubtful, flaw.to_string()),
        None if found.executed() == 0 && found.counts.skipped > 0 => {
            (Mark::Doubtful, "every test was skipped".into())
        }
        None if found.executed() == 0 => (Mark::Doubtful, "no test ran".into()),
        None if red_exit.is_some() => (
            Mark::Red,
            format!("{found}, but exit {}", exit.unwrap_or_default()),
        ),
        None if exit.is_none() && !found.conclusive => (
            Mark::Doubtful,
            format!("{HIDDEN_STATUS}, and its summary is not complete"),
        ),
        None if found.partial && (failed > 0 || found.counts.passed < min_passed) => (
            Mark::Doubtful,
            format!("only part of the tests was seen: {found}"),
        ),
        None if found.counts.passed < min_passed.max(1) => (
            Mark::Red,
            format!("{found}, and {} must", min_passed.max(1)),
        ),
        None => (Mark::Green, found.to_string()),
    }
}

fn uncounted(run: &Run) -> (Mark, String) {
    match run.exit {
        Some(0) if run.tests.is_some_and(|tests| tests.is_red()) => {
            (Mark::Doubtful, "its output shows failures".into())
        }
        Some(0) if run.tests.is_some() => (
            Mark::Void,
            "another step may have printed the test counts".into(),
        ),
        Some(0) if run.heard => (
            Mark::Doubtful,
            "exit 0, but it printed no test counts".into(),
        ),
        Some(0) => (
            Mark::Void,
            "exit 0, but its test counts were not shown".into(),
        ),
        Some(code) => (Mark::Red, format!("exit {code}")),
        None => (
            Mark::Doubtful,
            format!("{HIDDEN_STATUS}, and its summary was not shown unchanged"),
        ),
    }
}

fn diagnostics(run: &Run, max_errors: u64, max_warnings: u64) -> (Mark, String) {
    let Some(found) = run.diagnostics else {
        let mark = if run.exit == Some(0) {
            Mark::Void
        } else {
            Mark::Doubtful
        };
        return (mark, "its output was not shown whole and alone".into());
    };
    let counted = [(found.errors, "error"), (found.warnings, "warning")];
    let detail = counted
        .map(|(count, noun)| text::count(count as usize, noun))
        .join(", ");
    match run.exit {
        _ if found.errors > max_errors || found.warnings > max_warnings => (Mark::Red, detail),
        None => (Mark::Doubtful, HIDDEN_STATUS.into()),
        Some(code) if code != 0 && found.errors == 0 && found.warnings == 0 => (
            Mark::Doubtful,
            format!("exit {code}, with no error or warning that could be counted"),
        ),
        Some(_) => (Mark::Green, detail),
    }
}
