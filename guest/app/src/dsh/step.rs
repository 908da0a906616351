//! The calls that the log shows as started, and not yet ended, in the current step.

use proctor_agents::dsh::entry::LoggedCall;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct OpenCalls(Vec<LoggedCall>);

impl OpenCalls {
    /// A program's call is open only inside an open call by the model.
    pub(crate) fn open(&mut self, call: LoggedCall) {
        if call.id == call.root_id || self.0.iter().any(|open| open.id == call.root_id) {
            self.0.push(call);
        }
    }

    /// Ends a call, and those that its program left running.
    pub(crate) fn close(&mut self, id: &str) -> Option<LoggedCall> {
        let closed = self.0.remove(self.0.iter().position(|call| call.id == id)?);
        self.0.retain(|call| call.id == id || call.root_id != id);
        Some(closed)
    }

    /// Whether exactly this call is open.
    pub(crate) fn holds(&self, id: &str, root_id: &str, tool: &str, arguments: &Value) -> bool {
        let is_named =
            |call: &&LoggedCall| call.id == id && call.root_id == root_id && call.tool == tool;
        self.0
            .iter()
            .filter(is_named)
            .any(|call| same(&call.parsed_arguments(), arguments))
    }
}

/// Equality as JavaScript sees it, where `1` and `1.0` are one number.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .all(|(key, left)| right.get(key).is_some_and(|right| same(left, right)))
        }
        _ => left == right,
    }
}
