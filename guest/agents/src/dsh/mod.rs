//! DSH. It runs Proctor as a plugin, and has no hooks.
//!
//! [`entry`] parses its log. [`Reader`] turns those entries, and the results that the plugin sees live, into events.

pub mod entry;
mod log;
mod persistent_shell;
mod questions;
mod shell;
mod tools;

pub use log::{LiveCall, LiveResult, Position, Reader};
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
    }

    fn hooks(&self) -> Option<&dyn HookProtocol> {
        None
    }

    fn log_reader(&self, record: &Value) -> Option<Box<dyn LogReader>> {
        log::reader(record)
    }
}
