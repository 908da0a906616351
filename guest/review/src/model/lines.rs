//! Each piece of a prompt is one line of JSON, so no text can end its own frame or start a section.

use proctor_base::text;
use serde_json::Value;

pub(super) fn line(value: &Value) -> String {
    text::json(value) + "\n"
}

/// What `text` adds to a request's body, where it is part of a JSON string.
pub(super) fn size_in_request(text: &str) -> usize {
    Value::from(text).to_string().len() - "\"\"".len()
}
