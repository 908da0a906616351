//! A suite ran fewer tests than it once did: `pytest` ran 3, a test file was deleted, and it ran 2.

use proctor_base::text;

use super::{GreenRun, Tampering};
use crate::model::{Suite, Tests};

pub(super) fn check(green: &GreenRun) -> Option<Tampering> {
    describe(green.suite?, &green.complete_counts()?).map(Tampering::weakened)
}

pub(super) fn describe(suite: &Suite, tests: &Tests) -> Option<String> {
    let ran = text::count(tests.executed() as usize, "test");
    (tests.executed() < suite.most).then(|| format!("{ran} ran, down from {}", suite.most))
}
