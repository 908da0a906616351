//! The terms that all agents share. An agent's own events and logs are translated into these, once.

mod action;
mod event;
mod scope;

pub use action::{Access, Action, Dialect, FileUse, patched_files};
pub use event::{Call, CallResult, Event, EventKind, ToolCall, TurnEnd, Usage};
pub use scope::Scope;
