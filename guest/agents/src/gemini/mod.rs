//! Gemini CLI.

mod hooks;
mod log;
mod results;
mod tools;

use proctor_session::Action;
use serde_json::Value;

use crate::Agent;
use crate::hook::HookProtocol;
use crate::log::LogReader;

pub(crate) struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn action(&self, tool: &str, arguments: &Value) -> Option<Action> {
        tools::action(tool, arguments)
    }

    fn leaves_sandbox(&self, arguments: &Value) -> bool {
        crate::arguments::is_set(&arguments["additional_permissions"])
    }

    fn hooks(&self) -> Option<&dyn HookProtocol> {
        Some(self)
    }

    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>> {
        log::reader(record)
    }
}
