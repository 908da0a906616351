//! Audits of logs that these tests write in each client's format.

mod claims;
mod claude;
mod codex;
mod damage;
mod dsh;
mod log;
mod output;
mod test_changes;
mod verdicts;
