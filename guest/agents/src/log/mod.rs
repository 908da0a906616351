//! An agent's recorded session, read into steps that belong to no agent.

mod edits;
mod fields;
mod steps;

use serde_json::Value;

pub(crate) use fields::Fields;
pub use steps::{Ending, JOB_SUFFIX, Step, Steps};

/// Reads the records of one agent's log, in order.
///
/// For example, a record in which the model asks for `cargo test` becomes [`Steps::ask`], and the later record with
/// its output becomes [`Steps::end`]. A reader also keeps the `session`, `cwd` and `time` of `steps` up to date.
pub trait LogReader {
    /// Adds what `record`, one JSON text, says to `steps`. An error marks the record as damaged.
    ///
    /// The record comes unparsed because most of a log is text that no reader needs.
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()>;
}

/// Parses a record that must be an object with a `type`.
pub(crate) fn typed_record(record: &str) -> serde_json::Result<Value> {
    let record: Value = serde_json::from_str(record)?;
    match record["type"] {
        Value::String(_) => Ok(record),
        _ => Err(serde::de::Error::missing_field("type")),
    }
}

/// An RFC 3339 time in epoch milliseconds.
pub(crate) fn timestamp(written: &str) -> Option<u64> {
    let time: jiff::Timestamp = written.parse().ok()?;
    time.as_millisecond().try_into().ok()
}

/// A string's text, and nothing for any other value.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a message's content, which is a string or a list of blocks.
pub(crate) fn text(content: &Value) -> String {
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
pub(crate) fn arguments(written: &Value) -> Value {
    written
        .as_str()
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_else(|| written.clone())
}

/// The text between two marks.
pub(crate) fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
