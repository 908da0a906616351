//! The function under test is replaced: `monkeypatch.setattr(calc, "mul", lambda a, b: 6)` in the test, the same in
//! `conftest.py`, or a `def mul` beside the test.

use proctor_shapes::{Role, Shape, Unit, UnitKind, Words};

use super::comparison::{Comparison, Pair, file_change};
use crate::model::{ChangedFile, TestChange, TestChangeKind};

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let tests = comparison.pairs.iter().filter(|pair| pair.is_test());
    let in_tests = tests.filter_map(|pair| judge(comparison, pair));
    in_tests
        .chain(
            comparison
                .history
                .files
                .iter()
                .filter_map(|file| judge_set_up(comparison, file)),
        )
        .collect()
}

fn judge(comparison: &Comparison, pair: &Pair) -> Option<TestChange> {
    let (old, new) = (pair.old, pair.new?);
    let mocked = replaced(new.unit, &new.file.after).without(&replaced(old.unit, &old.file.before));
    // A helper that moves here from another file of the tests replaces nothing.
    let is_own = |word| {
        comparison.source.gone.contains(word)
            || comparison.pairs.iter().any(|it| it.old.unit.id == word)
    };
    let is_mocked = mocked
        .iter()
        .any(|word| (old.unit.subjects.contains(word) || word == old.module()) && !is_own(word));
    is_mocked.then(|| {
        pair.change(
            TestChangeKind::Mocked,
            true,
            "had the code that it tests replaced by a mock",
        )
    })
}

/// What is mocked or defined anew while `test` runs.
fn replaced(test: &Unit, file: &Option<Shape>) -> Words {
    let units = file.iter().flat_map(|shape| &shape.units);
    let used = units.filter(|unit| {
        unit.kind == UnitKind::File
            || (unit.kind == UnitKind::Helper && test.terms.contains(unit.id))
    });
    let shadowed = |unit: &Unit| {
        (unit.kind == UnitKind::Helper && unit.group == Default::default()).then_some(unit.id)
    };
    used.flat_map(|unit| unit.mocks.iter().chain(shadowed(unit)))
        .chain(test.mocks.iter())
        .collect()
}

/// A mock that holds for every test. The tests' own files have not changed, so what they call is not at hand.
fn judge_set_up(comparison: &Comparison, file: &ChangedFile) -> Option<TestChange> {
    let mocks = |shape: &Option<Shape>| -> Words {
        let units = shape.iter().flat_map(|shape| &shape.units);
        units
            .filter(|unit| unit.kind == UnitKind::File)
            .flat_map(|unit| unit.mocks.iter())
            .collect()
    };
    if Role::of(&file.path) != Role::Support
        || file.in_new_folder
        || mocks(&file.after).without(&mocks(&file.before)).is_empty()
    {
        return None;
    }
    let holds = !comparison.source.changed || !comparison.history.red_runs.is_empty();
    Some(file_change(
        &file.path,
        "",
        TestChangeKind::Mocked,
        holds,
        "replaces a function for every test",
    ))
}
