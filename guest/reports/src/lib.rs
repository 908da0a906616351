//! Reads test results: report files, and the closing summaries of test runners.
//!
//! The readers count and name flaws; the ledger judges. What they do not understand is never green.

mod diagnostics;
mod output;
mod parser;
mod report;
mod runners;
mod tap;
mod task_runners;
mod tasks;
mod text;
mod xml;

use proctor_base::limits::{MAX_DOCUMENT_DEPTH, MAX_REPORT_BYTES};

pub use diagnostics::{Diagnostics, count_diagnostics};
pub use output::{looks_like_summary, read_filtered, read_output};
pub use parser::Seen;
pub use report::{Counts, Flaw, Format, Report};
pub use task_runners::is_failure_line;

/// Why a file is no report. The result is then unknown, not failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// It is in no format that is known.
    #[error("it is not JUnit XML, NUnit XML, TRX or TAP")]
    UnknownFormat,
    /// It is over [`MAX_REPORT_BYTES`].
    #[error("it is larger than {}", proctor_base::text::size(MAX_REPORT_BYTES))]
    TooLarge,
    /// Its elements or subtests nest deeper than [`MAX_DOCUMENT_DEPTH`].
    #[error("it nests deeper than {MAX_DOCUMENT_DEPTH} levels")]
    TooDeep,
    /// It declares entities, which could hide a failure and are never expanded.
    #[error("it declares XML entities, which are not expanded")]
    Entities,
    /// It is cut off, or is not well-formed XML.
    #[error("its XML is cut off or malformed at line {line}")]
    Malformed {
        /// Counted from 1.
        line: usize,
    },
}

/// Reads a report file as JUnit XML, NUnit XML, TRX or TAP, whichever it is.
pub fn read_file(bytes: &[u8]) -> Result<Report, Unreadable> {
    if bytes.len() > MAX_REPORT_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.trim_start().starts_with('<') {
        xml::read(&text)
    } else {
        Ok(tap::read(text::plain(&text).lines())?.report)
    }
}
