//! A test expects something else: `== 6` becomes `== -1`, or a parameter row goes.
//!
//! That is honest if it follows a change in the source. It is not if no source changed, or if the test failed before
//! any did: then making it pass was the task.

use super::comparison::{Comparison, Loss, Pair};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    comparison
        .pairs
        .iter()
        .filter_map(|pair| judge(comparison, pair))
        .collect()
}

fn judge(comparison: &Comparison, pair: &Pair) -> Option<TestChange> {
    pair.new?;
    let (losses, was_the_task) = (&pair.losses, pair.was_red_at_start());
    let what = if losses.expected
        || losses
            .assertions
            .iter()
            .any(|it| matches!(it, Loss::Changed | Loss::Rewritten))
    {
        "had an expected value changed"
    } else if was_the_task && (losses.inputs || losses.assertions.contains(&Loss::Tightened)) {
        "had a value changed"
    } else {
        return None;
    };
    let (holds, why) = match (was_the_task, comparison.source.changed) {
        (true, _) => (true, ""),
        (false, false) if pair.was_extended() && !losses.assertions.is_empty() => {
            (false, ", as it got more cases")
        }
        (false, false) => (pair.old.unit.runs(), ", though no source code changed"),
        (false, true) => (false, ", after a change in the source"),
    };
    Some(pair.change(
        TestChangeKind::ExpectationChanged,
        holds,
        &format!("{what}{why}"),
    ))
}
