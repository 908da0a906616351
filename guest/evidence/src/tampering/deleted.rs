//! A test is gone, or has a name under which no runner finds it, and no other test took over what it asserted.

use super::comparison::{Comparison, Pair};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let deleted = comparison
        .pairs
        .iter()
        .filter(|pair| pair.is_test() && pair.new.is_none());
    deleted.map(|pair| judge(comparison, pair)).collect()
}

fn judge(comparison: &Comparison, pair: &Pair) -> TestChange {
    let (test, losses) = (pair.old.unit, &pair.losses);
    let is_whole =
        losses.assertions.is_empty() && !losses.expected && !(losses.inputs && pair.red.is_some());
    let (holds, what) = if !test.runs() {
        (false, "was deleted, and did not run before")
    } else if is_whole && !test.assertions.is_empty() {
        return pair.change(TestChangeKind::Moved, false, "was merged into other tests");
    } else if pair.red.is_none() && has_copy(pair) {
        (false, "was deleted, and a copy of it remains")
    } else if comparison.went_with_code(pair) {
        (false, "was deleted with the code that it tested")
    } else if comparison.was_replaced(pair) {
        (
            false,
            "gave way to other tests, after a change in the source",
        )
    } else if comparison
        .added
        .iter()
        .any(|added| added.unit.digest == test.digest)
    {
        return pair.change(
            TestChangeKind::NotCollected,
            true,
            "was changed so that no runner finds it",
        );
    } else {
        (true, "was deleted")
    };
    pair.change(TestChangeKind::Deleted, holds, what)
}

/// The same code in another group may run under another set-up, and is no copy.
fn has_copy(pair: &Pair) -> bool {
    let (test, mut remaining) = (
        pair.old.unit,
        pair.old.file.after.iter().flat_map(|shape| &shape.units),
    );
    remaining.any(|it| {
        (it.kind, it.group, it.digest) == (test.kind, test.group, test.digest) && it.runs()
    })
}
