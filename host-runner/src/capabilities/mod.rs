//! What a call may do. Each capability checks its grant first and caps what it returns, whatever the guest asks.

mod base_commit;
mod commands;
mod database;
mod git_folders;
mod git_ignore;
mod model;
mod store;
mod streams;
mod typed;
mod workspace;

pub use base_commit::BaseCommit;
pub use commands::SandboxedCommands;
pub use database::Database;
pub use model::ConfiguredModel;
pub use store::{JobKind, JobStore};
pub use streams::{Sink, Source};
pub use typed::TypedWords;
pub use workspace::Workspace;
