//! When the files show that tests went, a lower count tells nothing more: the rules on shapes judge that change.

use proctor_shapes::{Shape, Unit, UnitKind};
use serde::{Deserialize, Serialize};

use crate::model::ChangedFile;

/// How much more the test files hold than at the baseline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteSize {
    tests: i64,
    /// Each row or subtest may be counted as a test.
    rows_and_assertions: i64,
    skippable: i64,
}

impl SuiteSize {
    pub fn of(files: &[ChangedFile]) -> Self {
        let growth = |measure: fn(&Unit) -> usize| {
            let total = |shape: &Option<Shape>| {
                shape
                    .iter()
                    .flat_map(|it| &it.units)
                    .map(measure)
                    .sum::<usize>() as i64
            };
            files
                .iter()
                .map(|file| total(&file.after) - total(&file.before))
                .sum()
        };
        Self {
            tests: growth(|unit| usize::from(unit.kind == UnitKind::Test)),
            rows_and_assertions: growth(|unit| unit.expected.len() + unit.assertions.len()),
            skippable: growth(|unit| {
                usize::from(unit.off.is_some()) + unit.skip_conditions as usize
            }),
        }
    }

    /// Whether a runner may execute fewer tests than at `earlier`, or skip more.
    pub fn is_below(self, earlier: Self) -> bool {
        self.tests < earlier.tests
            || self.rows_and_assertions < earlier.rows_and_assertions
            || self.skippable > earlier.skippable
    }
}
