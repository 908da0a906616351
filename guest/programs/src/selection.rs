//! The kinds of check, and the ways in which a command picks some of the tests.

use serde::{Deserialize, Serialize};

/// The kinds of command that check a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckKind {
    Test,
    /// Compiles or bundles.
    Build,
    /// Checks style, types or formatting.
    Lint,
}

/// A part of a command that may leave tests out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selector {
    /// A file, or a folder and all below it, from the folder in which the command runs: `pytest tests/api`.
    Path(String),
    /// `cargo test -p core`, or one folder without its subfolders: `go test ./store`.
    Package(String),
    /// A task that is named for a part of the tests: `npm run test:unit`.
    Suite(String),
    /// `pytest -k add`
    Filter(String),
    /// An option, variable or launcher that the table does not know. It may well leave nothing out.
    Unknown(String),
}
