//! Tools that no agent's adapter knows, such as those of MCP servers. They are never approved by rule.

use serde_json::Value;

use super::{Judge, Use};
use crate::HazardKind::DestroysData;
use crate::languages::{queries, wording};
use crate::patterns::List;

/// Arguments that hold prose or a file's text, in which a statement is only spoken of.
const PROSE: List =
    List("*description title *text content* *message comment* prompt summary note* plan *_string");

impl Judge<'_> {
    pub(super) fn unknown_tool(&mut self, name: &str) {
        // In `mcp__db__query` the server's name comes first, and says nothing of what this call does.
        if let Some(kind) = wording::hazard(name.rsplit("__").take(1)) {
            self.found.hazard(kind, name);
        }
    }

    /// Looks for paths, addresses, commands and statements, at any depth. `key` is in lower case.
    pub(super) fn unknown_arguments(&mut self, key: &str, value: &Value, cwd: &str) {
        let text = match value {
            Value::Object(fields) => {
                return fields.iter().for_each(|(key, value)| {
                    self.unknown_arguments(&key.to_lowercase(), value, cwd)
                });
            }
            Value::Array(items) => {
                return items
                    .iter()
                    .for_each(|item| self.unknown_arguments(key, item, cwd));
            }
            Value::String(text) if !PROSE.has(key) && self.spend(text.len()) => text,
            _ => return,
        };
        if List("*path *paths file* source destination").has(key) {
            self.touch(&self.tool_path(cwd, text), &Use::Unknown);
        } else if List("url uri").has(key) {
            self.protect_local_api(text);
        } else if List("*command cmd script code").has(key) {
            self.program_text(text, self.tool_path(cwd, "."));
            self.guess_line_in(text, self.tool_path(cwd, "."));
        } else if List("*method action operation op verb").has(key) {
            if let Some(kind) = wording::hazard([text.as_str()]) {
                self.found.hazard(kind, format_args!("{key} {text}"));
            }
        } else if (key != "body" || text.contains("mutation")) && queries::destroys_data(text) {
            self.found.hazard(DestroysData, text);
        }
    }
}
