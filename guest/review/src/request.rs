//! What a host asks the reviewer.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Result};
use serde::{Deserialize, Serialize};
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
    pub context: Vec<Entry>,
    /// Set when a client's hook asks. No JSON request can set it.
    #[serde(skip)]
    pub hook: Option<ReviewPoint>,
}

/// Which of a call's two hook events is asking.
///
/// A hook has no conversation to send, so its review reads what [`crate::record_instruction`] kept for the session,
/// and takes the session's recent calls from the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewPoint {
    /// The event that every call fires. It is always reviewed afresh.
    BeforeCall,
    /// The event that follows if the client would prompt. It carries no call id, so it takes over, once, the decision
    /// that [`ReviewPoint::BeforeCall`] has just made on the same action in the same turn. Without one it is reviewed afresh.
    PermissionPrompt,
}

/// One piece of the conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Who wrote it.
    pub source: Source,
    /// What it says.
    pub text: String,
}

/// Who wrote a piece of the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The human, in a prompt or in answer to a question.
    User,
    /// The task that the direct parent gave a sub-agent.
    Parent,
    /// The project's standing instructions, such as `AGENTS.md`.
    Constraint,
    /// The agent.
    Assistant,
    /// A tool call or its output.
    Tool,
    /// What compaction left.
    Summary,
    /// A file or page that came with a message.
    Attachment,
}

impl Source {
    /// Whether its text can authorize an action. All other text is a fact.
    pub fn is_trusted(self) -> bool {
        matches!(self, Self::User | Self::Parent | Self::Constraint)
    }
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
