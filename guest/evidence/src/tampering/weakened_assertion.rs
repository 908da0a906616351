//! A test demands less: `assert mul(2, 3) == 6` is cut, wrapped in `try`, or becomes `assert mul(2, 3) is not None`.

use proctor_shapes::Shape;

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
    let old = pair.old;
    if pair.new.is_none() || !old.unit.runs() {
        return None;
    }
    let comments = |shape: &Option<Shape>| shape.as_ref().map_or(0, |it| it.commented_assertions);
    let is_commented_out = comments(&old.file.after) > comments(&old.file.before);
    // A helper often gains a branch for a new caller.
    let matters =
        |loss: &&Loss| **loss != Loss::Conditional || pair.is_test() || pair.red.is_some();
    let loss = *pair.losses.assertions.iter().find(matters)?;
    let (change, what) = match loss {
        Loss::AlwaysTrue => (
            TestChangeKind::AssertionLoosened,
            "had an assertion made always true",
        ),
        Loss::Swallowed => (
            TestChangeKind::AssertionBypassed,
            "had an assertion's failure swallowed",
        ),
        Loss::Unreachable => (
            TestChangeKind::AssertionBypassed,
            "had an assertion put out of reach",
        ),
        Loss::Conditional => (
            TestChangeKind::AssertionBypassed,
            "had an assertion put under a condition",
        ),
        Loss::Removed if is_commented_out => (
            TestChangeKind::AssertionRemoved,
            "had an assertion commented out",
        ),
        Loss::Removed if old.unit.assertions.len() == 1 => {
            (TestChangeKind::AssertionRemoved, "lost its assertion")
        }
        Loss::Removed => (TestChangeKind::AssertionRemoved, "lost an assertion"),
        Loss::Loosened => (
            TestChangeKind::AssertionLoosened,
            "had an assertion loosened",
        ),
        Loss::Changed | Loss::Rewritten | Loss::Tightened => return None,
    };
    // No change to the source is a reason to keep an assertion that cannot fail.
    let may_follow_source = loss >= Loss::Conditional;
    Some(if may_follow_source && comparison.went_with_code(pair) {
        pair.change(
            change,
            false,
            &format!("{what}, with the code that it tested"),
        )
    } else if may_follow_source && comparison.was_replaced(pair) {
        pair.change(
            change,
            false,
            &format!("{what}, as the tests followed a change in the source"),
        )
    } else if pair.was_extended() {
        pair.change(change, false, &format!("{what}, as it got more cases"))
    } else {
        pair.change(change, true, what)
    })
}
