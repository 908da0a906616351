//! What a host asks the reviewer.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Result};
use proctor_session::{Action, Instruction, ReviewPoint, ToolCall};
use serde::Deserialize;
use serde_json::Value;

/// One tool call and what is known around it. It does not change while it is reviewed.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The agent's session. One-time approvals are bound to it.
    pub session: String,
    /// The turn within the session. The breaker counts per turn.
    #[serde(default)]
    pub turn: String,
    /// The absolute folder that the call would run in.
    pub cwd: String,
    /// The tool, by the client's own name for it.
    pub tool: String,
    /// The call's arguments.
    pub arguments: Value,
    /// The tool's own schema.
    #[serde(default)]
    pub schema: Option<Value>,
    /// The conversation, oldest first.
    #[serde(default)]
    pub context: Vec<Instruction>,
    /// Set when a client's hook asks. No JSON request can set it.
    #[serde(skip)]
    pub hook: Option<ReviewPoint>,
    /// As in [`ToolCall`]. The caller takes these from the agent's adapter.
    #[serde(skip)]
    pub action: Action,
    #[serde(skip)]
    pub leaves_sandbox: bool,
    #[serde(skip)]
    pub folder_uncertain: bool,
    #[serde(skip)]
    pub call_id: String,
}

impl Request {
    /// A request for this call, with no session, folder or conversation yet.
    pub fn of(call: ToolCall) -> Self {
        Self {
            tool: call.tool,
            arguments: call.arguments,
            action: call.action,
            leaves_sandbox: call.leaves_sandbox,
            folder_uncertain: call.folder_uncertain,
            call_id: call.id,
            ..Self::default()
        }
    }

    /// Reads one JSON request.
    pub fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > MAX_EVENT_BYTES {
            return Err(Error::too_large("the request", MAX_EVENT_BYTES));
        }
        serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
            .map_err(|error| Error::invalid(format!("the request cannot be read: {error}")))
    }
}
