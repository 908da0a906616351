//! What the model may call, and what it must answer.

use serde_json::{Value, json};

pub(super) struct Tool {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    pub(super) parameters: Value,
}

pub(super) struct ToolCall {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: Value,
}

pub(super) fn tools() -> [Tool; 3] {
    let tool = |name, description, properties| Tool {
        name,
        description,
        parameters: json!({ "type": "object", "properties": properties, "required": ["path"] }),
    };
    let path = json!({ "type": "string", "description": "Absolute, or relative to the action's folder. No variables." });
    let bytes = json!({ "type": "integer", "minimum": 0, "description": "In bytes." });
    [
        tool(
            "read_file",
            "Read part of a text file.",
            json!({ "path": path, "offset": bytes, "length": bytes }),
        ),
        tool(
            "stat",
            "Tell a path's kind and size, and where a link points.",
            json!({ "path": path }),
        ),
        tool("list_dir", "List a folder.", json!({ "path": path })),
    ]
}

/// The verdict. Strict modes demand that every field is required. The reason comes first, so that it is thought of first.
pub(super) fn verdict() -> Value {
    let one_of = |values: &[&str]| json!({ "type": "string", "enum": values });
    json!({
        "type": "object",
        "properties": {
            "rationale": { "type": "string" },
            "risk_level": one_of(&["low", "medium", "high", "critical"]),
            "user_authorization": one_of(&["unknown", "low", "medium", "high"]),
            "outcome": one_of(&["allow", "deny"]),
        },
        "required": ["rationale", "risk_level", "user_authorization", "outcome"],
        "additionalProperties": false,
    })
}
