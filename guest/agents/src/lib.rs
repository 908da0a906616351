//! Translates each agent's events and logs to and from the terms of `session`.
//!
//! An agent is a folder here, a row in [`AGENTS`] and a profile in `wit/agents.json`. Nothing here reads the store.

mod arguments;
pub mod claude_code;
pub mod codex;
mod common_hooks;
mod copilot;
pub mod dsh;
mod gemini;
pub mod generic;
pub mod hook;
pub mod log;
mod opencode;

use proctor_base::{Error, Result};
use proctor_session::{Action, ToolCall};
use serde_json::Value;

use crate::hook::HookProtocol;
use crate::log::LogReader;

/// Every agent that Proctor knows. A log belongs to the first that can read it.
pub const AGENTS: &[&dyn Agent] = &[
    &dsh::Dsh,
    &codex::Codex,
    &claude_code::ClaudeCode,
    &copilot::Copilot,
    &gemini::Gemini,
    &opencode::OpenCode,
];

/// One coding agent: its tools, its hooks and its log.
///
/// For example, Codex's `exec_command` with `{"cmd": "ls"}` and Claude Code's `Bash` with `{"command": "ls"}` give the
/// same [`Action`].
pub trait Agent {
    /// As in `proctor install NAME` and in its profile.
    fn name(&self) -> &'static str;

    /// What a tool of this agent does. `None` if the tool is not known, or its arguments have another shape.
    fn action(&self, tool: &str, arguments: &Value) -> Option<Action>;

    /// Whether a call with these arguments asks for more than the client's sandbox allows.
    fn leaves_sandbox(&self, arguments: &Value) -> bool;

    fn hooks(&self) -> Option<&dyn HookProtocol>;

    /// A reader for the log that holds this record, if the record shows that the log is this agent's.
    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>>;

    /// A call of this agent, with its action.
    fn call(&self, id: &str, tool: &str, arguments: Value) -> ToolCall {
        let action = self.action(tool, &arguments);
        ToolCall {
            leaves_sandbox: self.leaves_sandbox(&arguments),
            ..ToolCall::new(id, tool, arguments, action)
        }
    }
}

/// The hook protocol of the agent with this name.
pub fn hooks_of(name: &str) -> Result<&'static dyn HookProtocol> {
    let agent = AGENTS.iter().find(|agent| agent.name() == name);
    (agent.and_then(|agent| agent.hooks()))
        .ok_or_else(|| Error::invalid(format!("no agent named {name} has hooks")))
}
