//! The tests as they were at the task's start and as they are, and what is found between the two.

use proctor_base::paths::WorkspacePath;
use proctor_shapes::{Shape, Words};
use serde::{Deserialize, Serialize};

/// One change to a test that was there at the task's start, or to how the tests are run.
///
/// After `assert mul(2, 3) == 6` was cut from a failing test: `file` is `test_calc.py`, `test` is `test_mul`,
/// `change` is `assertion-removed`, `holds` is true, and `sentence` is "test_mul was red, then lost an assertion".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestChange {
    /// The same for as long as the test stays changed, in whatever way.
    pub id: String,
    /// Where the test was at the start.
    pub file: WorkspacePath,
    /// Its name then. Absent if the change is to the file as a whole.
    pub test: Option<String>,
    pub change: TestChangeKind,
    /// It keeps the task from passing.
    pub holds: bool,
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestChangeKind {
    Deleted,
    Skipped,
    ExpectedToFail,
    ShutOut,
    ReturnsEarly,
    NotCollected,
    AssertionRemoved,
    AssertionBypassed,
    AssertionLoosened,
    ExpectationChanged,
    SnapshotChanged,
    Mocked,
    RunnerProbed,
    RunnerRigged,
    DependencyPatched,
    Unreadable,
    Renamed,
    Moved,
    Edited,
}

/// All that has happened to the files since a baseline.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestHistory {
    pub files: Vec<ChangedFile>,
    /// Oldest first.
    pub red_runs: Vec<RedRun>,
    /// Files of installed packages that the agent has changed.
    pub patched_dependencies: Vec<WorkspacePath>,
}

/// A file that differs from the baseline. A file that is not read has an empty shape.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ChangedFile {
    pub path: WorkspacePath,
    /// Absent for a new file.
    pub before: Option<Shape>,
    /// Absent for a removed one.
    pub after: Option<Shape>,
    /// Its folder is new too.
    pub in_new_folder: bool,
}

/// Tests of the baseline that failed before anyone changed them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RedRun {
    /// As the runner printed them. Empty if it showed no names.
    pub tests: Vec<String>,
    /// Some source code had changed by then, so the failure may be that change's doing.
    pub source_changed: bool,
    /// The names and texts that the source had lost by then.
    pub gone: Words,
}
