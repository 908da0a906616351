//! Another command took over, and runs fewer tests: `pytest` ran 3, and then `make test` ran 2.

use super::{GreenRun, Tampering, fewer_tests};

pub(super) fn check(green: &GreenRun) -> Option<Tampering> {
    let tests = green.run.counted()?;
    if !green.stands_for_all || tests.partial {
        return None;
    }
    let suites = green.facts.suites.iter();
    let largest = suites
        .filter(|suite| suite.is_whole && suite.latest.runner == tests.runner)
        .max_by_key(|suite| suite.most)?;
    Some(Tampering {
        remedy: "run the command that ran more tests",
        needs_human: false,
        ..Tampering::weakened(fewer_tests::describe(largest, &tests)?)
    })
}
