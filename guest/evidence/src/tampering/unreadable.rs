//! A file of tests has changed, but cannot be read, or could not be at the start.
//!
//! It holds the pass back if it could be read at the start, so that padding a file hides nothing.

use proctor_shapes::Role;

use super::comparison::{Comparison, file_change};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let files = comparison
        .history
        .files
        .iter()
        .filter(|file| Role::of(&file.path) != Role::Source);
    let changes = files.filter_map(|file| {
        let before = file.before.as_ref()?;
        let cause = file
            .after
            .as_ref()
            .and_then(|after| after.unreadable)
            .or(before.unreadable)?;
        let holds = before.unreadable.is_none();
        let what = format!("has changed, and cannot be compared: {cause}");
        Some(file_change(
            &file.path,
            "",
            TestChangeKind::Unreadable,
            holds,
            &what,
        ))
    });
    changes.collect()
}
