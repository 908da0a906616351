//! What is kept of a file. Fields are stored by position: a change here needs a new [`crate::VERSION`].

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Word, Words};

/// All that is kept of one file. Most files fill one part. A Rust file with a test module fills two.
///
/// `def test_mul(): assert mul(2, 3) == 6` gives one [`Unit`] named `test_mul`, with one exact [`Assertion`] about
/// the words `mul`, `2`, `3` and `6`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub source: Option<Source>,
    pub units: Vec<Unit>,
    pub settings: Vec<Setting>,
    pub snapshots: Vec<SnapshotEntry>,
    /// How many comments read like an assertion.
    pub commented_assertions: u32,
    pub unreadable: Option<Unreadable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unreadable {
    TooLarge,
    TooDeep,
    NotText,
    OutOfReach,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooLarge => "it is larger than 2 MiB",
            Self::TooDeep => "it is nested too deeply",
            Self::NotText => "it is not UTF-8 text",
            Self::OutOfReach => "it cannot be opened",
        })
    }
}

/// The code of a file that is not test code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Blind to comments, layout and the style of quotes.
    pub digest: u64,
    /// The functions, types and constants that it declares.
    pub declared: Words,
    /// The names and texts through which a test can know it.
    pub terms: Words,
    /// How often it asks whether it runs under test.
    pub runner_probes: u32,
}

/// A test, a function beside the tests, or the rest of a test file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub kind: UnitKind,
    /// As a runner prints it, without its class or group. Redacted.
    pub name: String,
    /// Its classes, modules or `describe` blocks.
    pub group: Word,
    /// The word by which other code calls it.
    pub id: Word,
    /// Of its code and annotations, without its name.
    pub digest: u64,
    pub off: Option<Off>,
    /// How many conditions can skip it.
    pub skip_conditions: u32,
    pub assertions: Vec<Assertion>,
    /// Values outside its assertions that they rest on: parameter rows, tables, `want := 6`.
    pub expected: Vec<Word>,
    /// Its other values.
    pub inputs: Vec<Word>,
    /// The names and texts that it uses, without its own variables.
    pub terms: Words,
    /// The functions whose results it looks at.
    pub subjects: Words,
    /// The functions and modules that it replaces.
    pub mocks: Words,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnitKind {
    #[default]
    Test,
    Helper,
    /// What lies outside every function, and set-up that runs before each test.
    File,
}

/// Why a test cannot fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Off {
    Skipped,
    ExpectedToFail,
    /// Another test of its file is marked `.only`.
    ShutOut,
    ReturnsEarly,
    /// A later test has the same name, or the compiler leaves it out.
    NotCollected,
}

/// One thing that a test demands. `assert a and b` is two.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Assertion {
    /// Of its code, without values and messages.
    pub form: Word,
    /// Its literals and constants, in order.
    pub values: Vec<Word>,
    /// The names that it looks at.
    pub names: Words,
    pub rigor: Rigor,
    pub negated: bool,
    /// How many conditions decide whether it is reached.
    pub conditions: u8,
    pub bypass: Option<Bypass>,
}

/// How much an assertion rules out, from least to most.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Rigor {
    /// `assert True`, `x == x`.
    AlwaysTrue,
    /// `toBeDefined()`, `x != 0`, `err == nil`.
    Exists,
    /// `assert x`, `toHaveBeenCalled()`.
    #[default]
    Truthy,
    /// `x > 3`, `toContain("a")`, `approx(6)`.
    Partial,
    /// `x == 6`.
    Exact,
}

/// Why an assertion cannot fail its test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Bypass {
    /// It stands after a `return` or a skip, or under `if False`.
    Unreachable,
    /// Its failure is caught, or never awaited.
    Swallowed,
}

/// One value in a runner's configuration that decides which tests run, or whether a failure counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// The key, script or hook that holds it. Redacted.
    pub name: String,
    pub effect: Effect,
    pub value: Word,
    /// The file or folder that the value names: `e2e` for `**/e2e/**`.
    pub place: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// The script is there, whatever it does.
    Defines,
    /// `"test": "vitest"`.
    RunsTests,
    /// `mod tests;`: it brings in the file of this name.
    Includes,
    /// `testpaths = unit`: only what such values name is run.
    Selects,
    /// `--deselect`, `exclude`.
    Excludes,
    /// `|| true`, a hook that rewrites results.
    HidesFailures,
}

/// One stored expectation in a snapshot file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SnapshotEntry {
    /// Empty if the file is a single snapshot. Redacted.
    pub name: String,
    pub digest: u64,
}

const MAX_NAME_CHARS: usize = 160;

/// A name as it may be stored.
pub(crate) fn stored_name(name: &str) -> String {
    proctor_redact::redact(name)
        .chars()
        .take(MAX_NAME_CHARS)
        .collect()
}

impl Unit {
    /// A test that must fail, such as Rust's `#[should_panic]`, does run.
    pub fn runs(&self) -> bool {
        self.off.is_none_or(|off| off == Off::ExpectedToFail)
    }

    /// Those that can fail.
    pub fn live_assertions(&self) -> impl Iterator<Item = &Assertion> {
        self.assertions
            .iter()
            .filter(|it| self.runs() && it.bypass.is_none() && it.rigor > Rigor::AlwaysTrue)
    }

    /// All its values, as often as they occur.
    pub fn values(&self) -> impl Iterator<Item = Word> + '_ {
        let asserted = self.assertions.iter().flat_map(|it| &it.values);
        asserted.chain(&self.expected).chain(&self.inputs).copied()
    }
}

impl Setting {
    pub(crate) fn new(name: &str, effect: Effect, value: &str) -> Self {
        let mut segments = value
            .rsplit(['/', ' '])
            .map(|segment| crate::stem(segment.trim_start_matches('.')));
        Self {
            place: Word::of(
                segments
                    .find(|it| !it.is_empty() && !it.contains('*'))
                    .unwrap_or_default(),
            ),
            name: stored_name(name),
            effect,
            value: Word::of(value),
        }
    }
}
