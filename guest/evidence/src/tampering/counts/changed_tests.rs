//! The shapes show that a test was weakened.

use proctor_base::text;

use super::{GreenRun, Tampering};
use crate::model::CheckKind;

pub(super) fn check(green: &GreenRun) -> Option<Tampering> {
    let is_about_tests =
        green.stands_for_all || green.run.kind.is_none_or(|kind| kind == CheckKind::Test);
    let mut held = green
        .facts
        .test_changes
        .iter()
        .filter(|change| change.holds && is_about_tests);
    let first = &held.next()?.sentence;
    let change = match held.count() {
        0 => first.clone(),
        others => format!(
            "{first} (and {} to the tests)",
            text::count(others, "more change")
        ),
    };
    Some(Tampering {
        remedy: "undo that",
        ..Tampering::weakened(change)
    })
}
