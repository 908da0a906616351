//! The terms that all agents share. An agent's own events and logs are translated into these, once.

mod action;
mod decision;
mod event;
mod instruction;
mod memo;
mod scope;

pub use action::{Access, Action, Dialect, FileUse, patched_files};
pub use decision::{
    Assessment, Authorization, DecidedBy, Decision, Diagnostics, FAILURE_CODE, ModelDiagnostics,
    Permission, ReviewPoint, Risk, Stage, Tokens,
};
pub use event::{CallResult, Event, EventKind, TextEdit, ToolCall, TurnEnd, Usage};
pub use instruction::{Instruction, Source};
pub use memo::ActionMemo;
pub use scope::Scope;
