//! Translates each agent's events and logs to and from the terms of `session`.

pub mod claude_code;
pub mod codex;
pub mod dsh;
pub mod log;
