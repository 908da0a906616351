//! Reads test results: JUnit XML, TAP and the closing summaries of test runners.

mod report;

pub use report::{Counts, Flaw, Format, Report};

/// Why a file is no report. The result is then unknown, not failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// It is neither format.
    #[error("it is neither JUnit XML nor TAP")]
    UnknownFormat,
}

/// How much of a command's output was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    /// All of it.
    Whole,
    /// Its start may be missing: it went through `tail`, or was capped.
    End,
}

/// Errors and warnings that a compiler or linter printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Diagnostics {
    pub errors: u64,
    pub warnings: u64,
}

/// Reads a report file as JUnit XML or TAP, whichever it is.
pub fn read_file(_bytes: &[u8]) -> Result<Report, Unreadable> {
    Err(Unreadable::UnknownFormat)
}

/// Reads the test results in a command's output, standard error included. `None` if it shows no tests.
pub fn read_output(_output: &str, _seen: Seen) -> Option<Report> {
    None
}

/// Counts the errors and warnings in a compiler's or linter's output.
pub fn count_diagnostics(_output: &str) -> Diagnostics {
    Diagnostics::default()
}
