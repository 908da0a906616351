//! What a host asks the reviewer.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Result};
use proctor_session::{Instruction, ReviewPoint};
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
}

impl Request {
    /// Reads one JSON request.
    pub fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > MAX_EVENT_BYTES {
            return Err(Error::too_large("the request", MAX_EVENT_BYTES));
        }
        serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
            .map_err(|error| Error::invalid(format!("the request cannot be read: {error}")))
    }
}
