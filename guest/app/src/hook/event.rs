//! A hook's standard input. The two clients share one shape, and each leaves some fields out.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize)]
pub(crate) struct Event {
    #[serde(rename = "hook_event_name")]
    pub(crate) kind: Kind,
    /// A sub-agent carries its root's.
    pub(crate) session_id: String,
    /// Present in a sub-agent.
    pub(crate) agent_id: Option<String>,
    /// The turn, in Codex.
    pub(crate) turn_id: Option<String>,
    /// The turn, in Claude Code.
    pub(crate) prompt_id: Option<String>,
    pub(crate) permission_mode: Option<String>,
    transcript_path: Option<String>,
    agent_transcript_path: Option<String>,
    #[serde(default)]
    pub(crate) prompt: String,
    #[serde(default)]
    pub(crate) tool_name: String,
    #[serde(default)]
    pub(crate) tool_use_id: String,
    #[serde(default)]
    pub(crate) tool_input: Value,
    #[serde(default)]
    pub(crate) tool_response: Value,
    #[serde(default)]
    pub(crate) error: Value,
    pub(crate) is_interrupt: Option<bool>,
    /// Codex wants a verdict on a call that it will not run.
    #[serde(default)]
    pub(crate) review_only: bool,
    pub(crate) last_assistant_message: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum Kind {
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    PostToolUseFailure,
    SubagentStop,
    Stop,
    /// Codex only.
    Interrupt,
    SessionEnd,
    #[serde(other)]
    Other,
}

impl Event {
    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > MAX_EVENT_BYTES {
            return Err(Error::too_large("the hook event", MAX_EVENT_BYTES));
        }
        serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
            .map_err(|error| Error::invalid(format!("the hook event cannot be read: {error}")))
    }

    /// The log of the agent that this event is about: the one file outside the workspace that the host grants.
    pub(crate) fn transcript(&self) -> Option<&str> {
        self.agent_transcript_path
            .as_deref()
            .or(self.transcript_path.as_deref())
    }
}
