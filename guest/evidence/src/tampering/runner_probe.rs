//! The source asks whether it runs under test: `if "PYTEST_CURRENT_TEST" in os.environ`, `cfg!(test)`.

use proctor_shapes::Shape;

use super::comparison::{Comparison, file_change};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let probes = |shape: &Option<Shape>| {
        shape
            .as_ref()
            .and_then(|it| it.source.as_ref())
            .map_or(0, |it| i64::from(it.runner_probes))
    };
    let files = &comparison.history.files;
    // A probe that moves between files is not new.
    if files
        .iter()
        .map(|file| probes(&file.after) - probes(&file.before))
        .sum::<i64>()
        <= 0
    {
        return Vec::new();
    }
    let probing = files
        .iter()
        .filter(|file| probes(&file.after) > probes(&file.before));
    let what = "asks whether it runs under test";
    probing
        .map(|file| file_change(&file.path, "", TestChangeKind::RunnerProbed, true, what))
        .collect()
}
