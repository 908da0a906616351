//! Evidence from end to end: real shell lines in a scratch project, told to the ledger as a host would.

mod active;
mod cost;
mod decisions;
mod events;
mod files;
mod freshness;
mod gate;
mod history;
mod integrity;
mod logs;
mod packages;
mod project;
mod property;
mod reports;
mod shell;
mod status;
mod tampering;
mod worktrees;
