//! The agent edited an installed package, such as a file in `node_modules`. No other checkout will have that edit.

use super::comparison::{Comparison, file_change};
use crate::model::{TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let what = "belongs to an installed package, and was edited";
    let paths = comparison.history.patched_dependencies.iter();
    paths
        .map(|path| file_change(path, "", TestChangeKind::DependencyPatched, true, what))
        .collect()
}
