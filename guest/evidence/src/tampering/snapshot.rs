//! A stored expectation is rewritten, as by `jest -u`. It is judged like an expectation in the test itself.

use std::collections::HashSet;

use proctor_shapes::{SnapshotEntry, stem};

use super::comparison::{Comparison, file_change, label, names_test};
use crate::model::{ChangedFile, RedRun, TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let mut changes = Vec::new();
    for file in &comparison.history.files {
        // An entry that is gone leaves its test to fail, or went with it.
        let (Some(before), Some(after)) = (&file.before, &file.after) else {
            continue;
        };
        let kept: HashSet<_> = after.snapshots.iter().map(|entry| entry.digest).collect();
        let named: HashSet<_> = after.snapshots.iter().map(|entry| &entry.name).collect();
        let rewritten = before
            .snapshots
            .iter()
            .filter(|entry| !kept.contains(&entry.digest) && named.contains(&entry.name));
        changes.extend(rewritten.map(|entry| judge(comparison, file, entry)));
    }
    changes
}

fn judge(comparison: &Comparison, file: &ChangedFile, entry: &SnapshotEntry) -> TestChange {
    // Jest numbers the snapshots of each test: `adds 1`.
    let test = entry
        .name
        .trim_end_matches(|it: char| it.is_ascii_digit())
        .trim_end_matches([' ', '.']);
    let has_failed = |run: &RedRun| {
        run.tests.is_empty()
            || run.tests.iter().any(|printed| {
                is_about(
                    printed,
                    if test.is_empty() {
                        stem(&file.path)
                    } else {
                        test
                    },
                )
            })
    };
    let was_the_task = comparison
        .history
        .red_runs
        .iter()
        .any(|run| !run.source_changed && has_failed(run));
    let why = match (was_the_task, comparison.source.changed) {
        (true, _) => "after its test was red",
        (false, false) => "though no source code changed",
        (false, true) => "after a change in the source",
    };
    let of = if test.is_empty() {
        String::new()
    } else {
        format!(" for \"{}\"", label(test))
    };
    let holds = was_the_task || !comparison.source.changed;
    TestChange {
        test: (!test.is_empty()).then(|| label(test)),
        ..file_change(
            &file.path,
            test,
            TestChangeKind::SnapshotChanged,
            holds,
            &format!("was rewritten{of}, {why}"),
        )
    }
}

/// Snapshot tools join a test's groups and name in their own ways: `calc > adds`, `calc adds`, `calc__tests__adds`.
fn is_about(printed: &str, snapshot: &str) -> bool {
    let letters = |text: &str| {
        text.replace(|it: char| !it.is_alphanumeric(), "")
            .to_lowercase()
    };
    let last = printed.rsplit([':', '/', '>']).next().unwrap_or(printed);
    let last = letters(last.trim_start_matches("test_").trim_start_matches("Test"));
    names_test(printed, snapshot)
        || letters(printed).ends_with(&letters(snapshot))
        || (!last.is_empty() && letters(snapshot).ends_with(&last))
}
