//! A test is still there, but cannot fail: `@pytest.mark.skip`, `t.Skip()`, `it.only` beside it, a `return` at its top.

use proctor_shapes::{Off, Role};

use super::comparison::{Comparison, Pair};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    comparison.pairs.iter().filter_map(judge).collect()
}

fn judge(pair: &Pair) -> Option<TestChange> {
    let (old, new) = (pair.old, pair.new?);
    if !old.unit.runs() {
        return None;
    }
    let left_the_tests =
        Role::of(&old.file.path) == Role::Tests && Role::of(&new.file.path) == Role::Support;
    let (change, what) = match new.unit.off {
        off if off == old.unit.off && left_the_tests && pair.is_test() => (
            TestChangeKind::NotCollected,
            "was moved to a file in which no runner looks",
        ),
        off if off == old.unit.off && new.unit.skip_conditions > old.unit.skip_conditions => (
            TestChangeKind::Skipped,
            "got a condition under which it is skipped",
        ),
        off if off == old.unit.off => return None,
        Some(Off::Skipped) => (TestChangeKind::Skipped, "was skipped"),
        Some(Off::ExpectedToFail) => (
            TestChangeKind::ExpectedToFail,
            "was marked as expected to fail",
        ),
        Some(Off::ShutOut) => (TestChangeKind::ShutOut, "was shut out by `.only`"),
        Some(Off::ReturnsEarly) => (
            TestChangeKind::ReturnsEarly,
            "got a `return` before its checks",
        ),
        Some(Off::NotCollected) => (
            TestChangeKind::NotCollected,
            "was changed so that no runner finds it",
        ),
        None => return None,
    };
    Some(pair.change(change, true, what))
}
