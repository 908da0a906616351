//! Codex.

pub mod log;
pub mod results;
