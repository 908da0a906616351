//! Which tests of the baseline were seen failing.

use proctor_shapes::UnitKind;

use super::{Placed, SourceChange, pairing};
use crate::model::{ChangedFile, RedRun};

/// What is worth remembering of a run in which the tests `failed`, when `files` differed from the baseline.
///
/// A test that was new or changed by then is left out: its failure says nothing about the test as it was.
pub fn red_run(files: &[ChangedFile], failed: &[String]) -> Option<RedRun> {
    let (paired, added) = pairing::pair(files);
    let changed = paired
        .iter()
        .filter_map(|(old, new)| new.filter(|new| new.unit.digest != old.unit.digest));
    let changed: Vec<_> = changed.chain(added).collect();
    let has_changed = |printed: &str| {
        changed.iter().any(|&new| match new.unit.kind {
            UnitKind::Test => names_test(printed, &new.unit.name) && may_be_in(printed, new.file),
            _ => false,
        })
    };
    let tests: Vec<_> = failed
        .iter()
        .filter(|printed| !has_changed(printed))
        .cloned()
        .collect();
    let source = SourceChange::of(files);
    // With no names, the failure is the baseline's only if nothing else can have caused it.
    let is_of_baseline =
        !tests.is_empty() || (failed.is_empty() && changed.is_empty() && !source.changed);
    is_of_baseline.then_some(RedRun {
        tests,
        source_changed: source.changed,
        gone: source.gone,
    })
}

/// The first of `runs` in which a test failed, or a test that a helper serves.
pub(super) fn first_failure<'a>(runs: &'a [RedRun], old: Placed) -> Option<&'a RedRun> {
    let units = old.file.before.iter().flat_map(|shape| &shape.units);
    let tests = units
        .filter(|unit| unit.kind == UnitKind::Test)
        .filter(|test| match old.unit.kind {
            UnitKind::Test => std::ptr::eq(*test, old.unit),
            UnitKind::Helper => test.terms.contains(old.unit.id),
            UnitKind::File => true,
        });
    let has_failed = |run: &&RedRun| {
        let mut printed = run
            .tests
            .iter()
            .filter(|printed| may_be_in(printed, old.file));
        printed.any(|printed| tests.clone().any(|test| names_test(printed, &test.name)))
    };
    // A run that showed no names may have been any test's, unless another run has named those that fail.
    let is_named = |run: &RedRun| !run.source_changed && !run.tests.is_empty();
    match runs.iter().find(|run| run.tests.is_empty()) {
        Some(nameless) if !runs.iter().any(is_named) => Some(nameless),
        _ => runs.iter().find(has_failed),
    }
}

/// Whether a runner's `tests/test_calc.py::T::test_mul[2-3]` or `calc > mul 2 by 3` is the test `name`.
pub(in crate::tampering) fn names_test(printed: &str, name: &str) -> bool {
    // A title such as `adds %i` or `adds ${a}` is printed with its row filled in.
    let fixed = name.split(['%', '$']).next().unwrap_or(name);
    let is_part_of_name = |it: char| it.is_alphanumeric() || it == '_';
    !fixed.trim().is_empty()
        && printed.match_indices(fixed).any(|(at, _)| {
            let rest = &printed[at + fixed.len()..];
            let ends = rest.is_empty()
                || rest.starts_with(['[', '(', '/', ')', '{'])
                || rest.starts_with("::case");
            !printed[..at].ends_with(is_part_of_name)
                && (ends || rest.starts_with(" (") || fixed != name)
        })
}

/// False if the printed name starts with the path of another file.
fn may_be_in(printed: &str, file: &ChangedFile) -> bool {
    let path = printed.split([':', ' ']).next().unwrap_or_default();
    let extension = |path: &str| {
        path.rsplit_once('.')
            .map(|(_, extension)| extension.to_owned())
    };
    extension(path) != extension(&file.path)
        || file.path.ends_with(path.trim_start_matches(['.', '/']))
        || path.ends_with(file.path.as_str())
}
