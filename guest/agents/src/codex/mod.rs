//! Codex.

mod hooks;
mod log;
pub mod results;
mod script;
mod tools;

use proctor_session::Action;
use serde_json::Value;

use crate::Agent;
use crate::hook::HookProtocol;
use crate::log::LogReader;

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn action(&self, tool: &str, arguments: &Value) -> Option<Action> {
        tools::action(tool, arguments)
    }

    fn leaves_sandbox(&self, arguments: &Value) -> bool {
        let asked = &arguments["sandbox_permissions"];
        (!asked.is_null() && asked != "use_default")
            || crate::arguments::is_set(&arguments["with_escalated_permissions"])
    }

    fn hooks(&self) -> Option<&dyn HookProtocol> {
        Some(self)
    }

    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>> {
        log::reader(record)
    }
}
