//! DSH. It runs Proctor as a plugin, and has no hooks.

pub mod log;
mod tools;

use proctor_session::Action;
use serde_json::Value;

use crate::Agent;
use crate::hook::HookProtocol;
use crate::log::LogReader;

pub struct Dsh;

impl Agent for Dsh {
    fn name(&self) -> &'static str {
        "dsh"
    }

    fn action(&self, tool: &str, arguments: &Value) -> Option<Action> {
        tools::action(tool, arguments)
    }

    fn leaves_sandbox(&self, arguments: &Value) -> bool {
        !arguments["sandbox_permissions"].is_null()
            && arguments["sandbox_permissions"] != "use_default"
    }

    fn hooks(&self) -> Option<&dyn HookProtocol> {
        None
    }

    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>> {
        log::reader(record)
    }
}
