//! Does this pass make that run of another command unimportant? `docs/ledger.md` has the table.

use super::freshness::{GradedRun, Staleness};
use super::grade::RunResult;
use crate::model::{CheckKind, Run};

/// What a command's deciding run says of the present content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// It does not count, or is from before the contract.
    Void,
    /// It ran on this content, and may have failed.
    Doubtful,
    /// It ran on other content, and was not seen to fail.
    StalePass,
    StaleFail,
    FreshPass,
    FreshFail,
}

/// What a pass covers of another run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Coverage {
    /// The same runner ran at least as many tests: `make test` for `pytest`.
    SameSuite,
    /// All tests for some: `pytest` for `pytest -k add`.
    Wider,
    /// Some tests for all, or no tests for some.
    Narrower,
    /// Another runner's tests, or fewer: `pytest` for `vitest`.
    OtherSuite,
    /// Tests for a command that never came to count any, such as `npm test` with no such script.
    NoTestsCounted,
    /// `cargo test` for `cargo build`.
    BuildImpliedByTests,
    /// One linter or build for another.
    SameKind,
    /// Tests for a linter.
    TestsForLint,
}

/// Why a run no longer matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// It showed no failure, so nothing is left open.
    NeverFailed,
    /// What failed, or may have, was checked again and passed.
    CheckedAgain,
    /// It was not the way to run this project's tests.
    NoTestsRan,
    /// An earlier session ran it, on other content.
    EarlierSession,
}

/// Why `old` holds nothing back, given a `pass` of another command on the present content.
pub fn superseded_by(old: &GradedRun, pass: &GradedRun) -> Option<Reason> {
    use {Coverage::*, Standing::*};

    let is_later = (pass.run.time, pass.run.number) > (old.run.time, old.run.number);
    match (standing(old), coverage(old.run, pass.run)) {
        (FreshPass, _) | (_, Narrower) => None,
        (Void | StalePass, _) => Some(Reason::NeverFailed),
        (Doubtful, Wider | BuildImpliedByTests | SameKind | TestsForLint) => {
            Some(Reason::NeverFailed)
        }
        (_, NoTestsCounted) if is_later || (old.run.subset && old.run.selects) => {
            Some(Reason::NoTestsRan)
        }
        (FreshFail, Wider) if is_later => Some(Reason::CheckedAgain),
        (StaleFail, SameSuite | Wider | BuildImpliedByTests | SameKind) => {
            Some(Reason::CheckedAgain)
        }
        (StaleFail, _) if old.run.number <= pass.run.runs_before_session => {
            Some(Reason::EarlierSession)
        }
        (Doubtful | StaleFail | FreshFail, _) => None,
    }
}

fn standing(graded: &GradedRun) -> Standing {
    match (graded.grade.result, graded.staleness) {
        (RunResult::Ignored, _) | (_, Some(Staleness::Revision)) => Standing::Void,
        (RunResult::Passed, None) => Standing::FreshPass,
        (RunResult::Failed, None) => Standing::FreshFail,
        (RunResult::Failed, Some(_)) => Standing::StaleFail,
        (RunResult::Unclear, None | Some(Staleness::Unbound)) => Standing::Doubtful,
        (RunResult::Passed | RunResult::Unclear, Some(_)) => Standing::StalePass,
    }
}

fn coverage(old: &Run, pass: &Run) -> Coverage {
    match (old.kind, pass.kind) {
        (Some(CheckKind::Test), _) if pass.covers(&old.folder) => coverage_of_tests(old, pass),
        (Some(CheckKind::Test), _) => Coverage::Narrower,
        (Some(CheckKind::Build), Some(CheckKind::Test)) => Coverage::BuildImpliedByTests,
        (_, Some(CheckKind::Test)) => Coverage::TestsForLint,
        (old, pass) if old == pass => Coverage::SameKind,
        _ => Coverage::Narrower,
    }
}

fn coverage_of_tests(old: &Run, pass: &Run) -> Coverage {
    let Some(then) = old.counted().filter(|it| it.executed() > 0 || it.is_red()) else {
        return Coverage::NoTestsCounted;
    };
    match pass.counted() {
        Some(now) if now.runner != then.runner => Coverage::OtherSuite,
        _ if old.subset && (old.selects || old.folder != pass.folder) => Coverage::Wider,
        Some(now) if now.partial || now.executed() >= then.executed() => Coverage::SameSuite,
        _ => Coverage::OtherSuite,
    }
}

#[cfg(test)]
mod tests;
