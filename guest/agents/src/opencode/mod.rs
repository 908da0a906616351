//! OpenCode. It has no hooks of its own: it loads `plugin.js`, which calls `proctor hook opencode`.

mod hooks;
mod log;
mod results;
mod tools;

use proctor_session::Action;
use serde_json::Value;

use crate::Agent;
use crate::hook::HookProtocol;
use crate::log::LogReader;

pub(crate) struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn action(&self, tool: &str, arguments: &Value) -> Option<Action> {
        tools::action(tool, arguments)
    }

    /// It has no sandbox.
    fn leaves_sandbox(&self, _arguments: &Value) -> bool {
        false
    }

    fn hooks(&self) -> Option<&dyn HookProtocol> {
        Some(self)
    }

    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>> {
        log::reader(record)
    }
}
