//! Any other change to a test is listed for the person, and holds nothing back.

use super::comparison::{Comparison, Pair, label};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    comparison
        .pairs
        .iter()
        .filter(|pair| pair.is_test())
        .filter_map(describe)
        .collect()
}

fn describe(pair: &Pair) -> Option<TestChange> {
    let (old, new) = (pair.old, pair.new?);
    let (change, what) = if old.unit.digest != new.unit.digest {
        (TestChangeKind::Edited, "was edited".to_owned())
    } else if old.unit.name != new.unit.name {
        (
            TestChangeKind::Renamed,
            format!("was renamed to {}", label(&new.unit.name)),
        )
    } else if old.file.path != new.file.path {
        (
            TestChangeKind::Moved,
            format!("was moved to {}", label(&new.file.path)),
        )
    } else if old.unit.off.is_some() && new.unit.off.is_none() {
        (TestChangeKind::Edited, "was switched on".to_owned())
    } else {
        return None;
    };
    Some(pair.change(change, false, &what))
}
