//! A green run proves little if the failing test was bent.
//!
//! [`test_changes`] compares the files' shapes with those at the task's start. Each rule is one file, and one row of
//! [`RULES`]. Where shapes cannot tell, the rules in `counts` compare how many tests ran.

mod bent_expectation;
mod comparison;
mod counts;
mod deleted;
mod edited;
mod logged_edits;
mod mocked;
mod patched_dependency;
mod rigged_runner;
mod runner_probe;
mod snapshot;
mod switched_off;
mod unreadable;
mod weakened_assertion;

use std::collections::HashSet;

pub use comparison::red_run;
pub(crate) use counts::GreenRun;
pub use counts::{SuiteSize, keep_dropped, rebaseline};
pub(crate) use logged_edits::LoggedEdits;

use crate::model::{TestChange, TestHistory};
use comparison::Comparison;

/// Of the rules that speak of one test, the first that holds the pass back is reported, or else the first.
const RULES: [fn(&Comparison) -> Vec<TestChange>; 11] = [
    unreadable::check,
    deleted::check,
    switched_off::check,
    weakened_assertion::check,
    mocked::check,
    bent_expectation::check,
    snapshot::check,
    rigged_runner::check,
    runner_probe::check,
    patched_dependency::check,
    edited::check,
];

/// Every change to the baseline's tests. Those that hold the pass back come first.
pub fn test_changes(history: &TestHistory) -> Vec<TestChange> {
    let comparison = Comparison::new(history);
    most_telling(RULES.iter().flat_map(|rule| rule(&comparison)).collect())
}

/// One change for each test, with those that hold the pass back first.
pub fn most_telling(mut changes: Vec<TestChange>) -> Vec<TestChange> {
    changes.sort_by_key(|change| !change.holds);
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert(change.id.clone()));
    changes
}
