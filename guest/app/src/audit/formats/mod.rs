//! Each client's log, read into entries that belong to no client.

mod claude;
mod codex;
pub mod dsh;
mod steps;

use serde::Serialize;
use serde_json::Value;

pub(crate) use steps::{Ending, Entry, JOB_SUFFIX, Steps};

/// Whose log it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Client {
    Dsh,
    ClaudeCode,
    Codex,
}

/// Reads one client's records in order.
pub(crate) trait Format {
    /// Adds what `record` says to `steps`.
    fn read(&mut self, record: &Value, steps: &mut Steps);
}

impl Client {
    /// The client that writes such records. Many records, such as a Claude Code summary, do not tell.
    pub(crate) fn detect(record: &Value) -> Option<Self> {
        match record["type"].as_str()? {
            "session" if record["version"].is_number() && record["createdAt"].is_number() => {
                Some(Self::Dsh)
            }
            kind if kind.contains('/') && record["seq"].is_number() => Some(Self::Dsh),
            "session_meta" | "turn_context" | "response_item" | "event_msg"
                if record["payload"].is_object() =>
            {
                Some(Self::Codex)
            }
            "user" | "assistant" if record["message"].is_object() => Some(Self::ClaudeCode),
            _ => None,
        }
    }

    pub(crate) fn format(self) -> Box<dyn Format> {
        match self {
            Self::Dsh => Box::new(dsh::Log::default()),
            Self::ClaudeCode => Box::new(claude::Transcript::default()),
            Self::Codex => Box::new(codex::Rollout::default()),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dsh => "DSH",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }
}

/// When a record was written, in epoch milliseconds.
pub(crate) fn time(record: &Value) -> Option<u64> {
    let written = || {
        record["timestamp"]
            .as_str()?
            .parse::<jiff::Timestamp>()
            .ok()?
            .as_millisecond()
            .try_into()
            .ok()
    };
    record["time"].as_u64().or_else(written)
}

/// A string's text, and nothing for any other value.
fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a message's content, which is a string or a list of blocks.
fn text(content: &Value) -> String {
    let blocks = items(content)
        .iter()
        .filter(|block| block["type"] != "reasoning");
    content
        .as_str()
        .into_iter()
        .chain(blocks.filter_map(|block| block["text"].as_str()))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Arguments as the model wrote them: JSON in a string. What does not parse stays a string.
fn arguments(written: &Value) -> Value {
    written
        .as_str()
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_else(|| written.clone())
}

/// The text between two marks.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
