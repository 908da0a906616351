//! The use cases, and all text for a terminal. Only this crate knows both the reviewer and the ledger.

pub mod audit;
pub mod commands;
pub mod dsh;
pub mod hook;
pub mod observe;
pub mod review;
mod test_changes;
mod verdict;
