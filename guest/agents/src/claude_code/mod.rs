//! Claude Code.

pub mod log;
pub mod results;
