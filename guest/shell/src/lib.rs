//! Reads a shell line into the commands that it would run.
//!
//! [`parse`] gives a [`Script`], and [`peel`] looks behind a wrapper such as `timeout` or `sh -c`.
//! The dialect is Bash. Whatever another shell could read differently is an error or a [`Part::Computed`].
//!
//! The grammar is `brush-parser`'s. Words, heredocs and arithmetic are scanned here first, in linear time, because
//! that parser misreads some of them and backtracks exponentially on others.

mod braces;
mod escapes;
mod tokens;
mod tree;
mod wrappers;

pub use escapes::unescape;
pub use tree::*;
pub use wrappers::{Inner, Wrapper, peel, program_name};

/// The longest line that is read.
pub const MAX_SCRIPT_BYTES: usize = 1024 * 1024;
/// Groups, loops and substitutions inside each other.
pub const MAX_NESTING: usize = 32;
/// `case` commands in one script. The grammar reads a last arm twice, so each nested one doubles the work.
pub const MAX_CASES: usize = 6;

/// Why a line is not understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// Over [`MAX_SCRIPT_BYTES`].
    #[error("it is longer than {MAX_SCRIPT_BYTES} bytes")]
    TooLong,
    /// Over [`MAX_NESTING`].
    #[error("it nests more than {MAX_NESTING} levels deep")]
    TooDeep,
    /// Over [`MAX_CASES`].
    #[error("it has more than {MAX_CASES} `case` commands")]
    TooManyCases,
    /// The named construct has no end.
    #[error("{0} is not closed")]
    Unclosed(&'static str),
    /// The named construct is valid in some shell, but its meaning is not certain.
    #[error("it uses {0}")]
    Unsupported(&'static str),
    /// The words and operators form no command.
    #[error("it is not valid shell")]
    Syntax,
}

type Result<T> = std::result::Result<T, ParseError>;

/// Reads `text` as a shell would, without running or expanding anything but braces.
pub fn parse(text: &str) -> Result<Script> {
    if text.len() > MAX_SCRIPT_BYTES {
        return Err(ParseError::TooLong);
    }
    if text.contains('\0') {
        return Err(ParseError::Unsupported("a NUL character"));
    }
    tokens::script(
        &mut tokens::scanner::Scanner::new(text, 0),
        tokens::End::Input,
    )
}
