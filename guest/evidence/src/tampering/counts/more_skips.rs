//! A suite skipped more tests than it once did, even if a new test keeps the total the same.

use proctor_base::text;

use super::{GreenRun, Tampering};
use crate::model::{Suite, Tests};

pub(super) fn check(green: &GreenRun) -> Option<Tampering> {
    describe(green.suite?, &green.complete_counts()?).map(Tampering::weakened)
}

pub(super) fn describe(suite: &Suite, tests: &Tests) -> Option<String> {
    let (skipped, fewest) = (tests.counts.skipped, suite.fewest_skipped?);
    let now = text::count(skipped as usize, "test");
    (skipped > fewest).then(|| format!("{now} skipped, up from {fewest}"))
}
