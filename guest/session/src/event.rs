//! What a host tells the ledger, in words that belong to no client.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Action;

/// One thing that happened in a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The client's id for the session.
    pub session: String,
    /// Its place in the session's log. An event at or below the session's high-water mark is dropped.
    #[serde(default)]
    pub seq: Option<u64>,
    /// When it happened, in epoch milliseconds. The present, if absent.
    #[serde(default)]
    pub time: Option<u64>,
    /// It is read from a log, so the workspace's present content says nothing about it.
    #[serde(default)]
    pub replayed: bool,
    /// What it was.
    #[serde(flatten)]
    pub what: EventKind,
}

impl Event {
    /// An event that is happening now.
    pub fn live(session: impl Into<String>, what: EventKind) -> Self {
        Self {
            session: session.into(),
            seq: None,
            time: None,
            replayed: false,
            what,
        }
    }
}

/// The kinds of event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum EventKind {
    /// The human gave an instruction. The finish gate's own message, coming back as a prompt, is not one.
    TurnStarted,
    /// The agent stopped.
    TurnEnded {
        /// Why.
        reason: TurnEnd,
    },
    /// A tool call is about to run.
    CallStarted { call: ToolCall },
    /// A tool call ran. One that was denied has no end.
    CallEnded {
        /// The call, as at its start.
        call: ToolCall,
        /// How it went.
        result: CallResult,
    },
    /// One model call of the agent. Give it a `seq`, or a repeat counts twice.
    Usage(Usage),
    /// The human rated a message.
    Rating {
        /// Thumbs up.
        positive: bool,
    },
    /// Something is missing or unreadable here. It may have been an edit or a red run.
    Gap,
    /// Nothing that the ledger reads. It only moves the high-water mark.
    Other,
}

/// Why a turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TurnEnd {
    /// The agent chose to stop.
    Completed,
    /// It was interrupted, or hit an error or a limit.
    Aborted,
    /// It could not go on.
    Blocked,
}

/// One use of a tool by an agent.
///
/// `tool` and `arguments` are the agent's own, and serve to show the call and to bind an approval to it.
/// Decisions rest on `action`: for `Bash` with `{"command": "ls"}`, that is the shell line `ls`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    /// Unique in its session: a call that has ended once is not applied again. Empty if the client gives none.
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    #[serde(skip)]
    pub action: Action,
    /// It asks to run outside the client's sandbox, or with more rights than that gives.
    #[serde(skip)]
    pub leaves_sandbox: bool,
    /// The absolute folder in which the call started. The job's own, if absent.
    pub cwd: Option<String>,
    /// The client may have run it in another folder without saying so.
    pub folder_uncertain: bool,
}

impl ToolCall {
    /// A call with no `action` is [`Action::Unknown`].
    pub fn new(id: &str, tool: &str, arguments: Value, action: Option<Action>) -> Self {
        Self {
            id: id.to_owned(),
            tool: tool.to_owned(),
            action: action.unwrap_or_else(|| Action::Unknown(arguments.clone())),
            arguments,
            ..Self::default()
        }
    }

    /// A call that runs this line in the session's folder.
    pub fn shell(id: &str, line: &str) -> Self {
        let arguments = serde_json::json!({ "command": line });
        Self::new(id, "bash", arguments, Some(Action::shell(line)))
    }
}

/// How a tool call went.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallResult {
    /// A shell command's exit code, if the client told it.
    pub exit_code: Option<i32>,
    /// Standard output and standard error. Only counts are kept.
    pub output: String,
    /// Part of the output is missing.
    pub truncated: bool,
    /// It was cancelled, killed or timed out.
    pub interrupted: bool,
    /// It goes on in the background.
    pub background: bool,
    /// A tool other than the shell reported an error, so it changed nothing.
    pub failed: bool,
    /// What a file tool changed. Only a log's calls have it, since no files stand behind a log.
    #[serde(skip)]
    pub edits: Vec<TextEdit>,
}

/// One piece of a file, before and after a file tool changed it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextEdit {
    /// As the agent gave it.
    pub path: String,
    /// `None` if the whole file was written or deleted, and `new` is all that it holds.
    pub old: Option<String>,
    pub new: String,
}

/// Tokens spent on one route: by one model call in an event, by all of them in a total.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Who serves the model.
    pub provider: String,
    /// The model.
    pub model: String,
    /// The numbers are a guess, and not the provider's own.
    pub estimated: bool,
    /// Input tokens, without those from or for the cache.
    pub input_tokens: u64,
    /// Output tokens.
    pub output_tokens: u64,
    /// Tokens read from or written to the provider's cache.
    pub cache_tokens: u64,
}
