//! Hook events and their answers, in terms that belong to no agent.

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Reply, Result};
use proctor_session::{CallResult, ReviewPoint, ToolCall, Usage};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The end of a transcript that is searched for a closing message.
const RECENT_BYTES: usize = 256 * 1024;

/// How one client talks to its hooks.
pub trait HookProtocol {
    /// Reads a hook's standard input. What an event leaves out, such as an exit code, may be in the client's `files`.
    fn parse(&self, event: &[u8], files: &dyn ClientFiles) -> Result<HookEvent>;

    /// Puts `answer` in the client's own words. What the client cannot be told at this event is left out.
    fn answer(&self, event: &HookEvent, answer: HookAnswer) -> Reply;

    /// The id and tokens of the model call behind one record of the client's transcript.
    fn usage(&self, record: &str) -> Option<(String, Usage)>;
}

/// The transcript that an event names, and the files that the client keeps beside it.
pub trait ClientFiles {
    /// The last `bytes` of a file, or all of a shorter one.
    fn end_of(&self, path: &str, bytes: usize) -> Option<String>;
}

/// One event that a client sends to its hooks.
///
/// For example, Claude Code's `PreToolUse` is a [`HookEventKind::CallProposed`] that can be approved and can prompt.
/// Codex's event of the same name is one that can do neither.
#[derive(Debug, Clone, PartialEq)]
pub struct HookEvent {
    /// The client's own name for the event, which some answers must repeat.
    pub name: String,
    /// Where the client tells, a sub-agent carries its root's.
    pub session: String,
    pub turn: Option<String>,
    /// The log of the agent that this event is about.
    pub transcript: Option<String>,
    pub kind: HookEventKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum HookEventKind {
    Prompt {
        text: String,
        /// False for what the client relays, such as a task's notification or a sub-agent's task.
        from_user: bool,
    },
    CallProposed(ProposedCall),
    CallEnded {
        call: ToolCall,
        result: CallResult,
        /// What the user answered, if the call was a question.
        user_answers: Vec<String>,
    },
    /// The main agent wants to end its turn.
    Stopping {
        last_message: Option<String>,
        /// A command or a sub-agent that it started is still running.
        background_work: bool,
    },
    SubagentStopped,
    /// The user interrupted the turn, or an error ended it.
    TurnAborted,
    SessionEnded,
    /// Nothing that Proctor uses.
    Other,
}

/// A call that has not run yet, and what the client lets a hook do about it.
#[derive(Debug, Clone, PartialEq)]
pub struct ProposedCall {
    pub call: ToolCall,
    pub point: ReviewPoint,
    /// The client runs it unless it is stopped, and reports its end.
    pub reports_end: bool,
    /// An approval would skip the client's prompt, and would overrule no choice of the user, such as plan mode.
    pub can_approve: bool,
    /// The client can be made to ask the user.
    pub can_prompt: bool,
    pub dialog: Option<Dialog>,
    /// Text that the client will submit later, with nothing to tell it from a prompt that the user typed.
    pub scheduled_prompt: Option<String>,
}

/// A call that is addressed to the user. To approve it would answer in the user's place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialog {
    /// The agent waits for the answer.
    Waits,
    /// The agent goes on.
    Informs,
    /// The agent has filled in the answer itself.
    AnswersItself,
}

/// What Proctor says to one event. The default says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HookAnswer {
    pub directive: Option<Directive>,
    /// Shown to the person, and kept out of the agent's context.
    pub line_for_person: Option<String>,
}

/// What the client is to do, with the reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Directive {
    /// Run the call without a prompt. Only where [`ProposedCall::can_approve`].
    Allow(String),
    /// Ask the user. Only where [`ProposedCall::can_prompt`].
    Ask(String),
    Deny(String),
    /// Deny the call and, if the client can, end the turn.
    DenyAndStop(String),
    /// Send a stopping agent back to work.
    KeepWorking(String),
    /// Tell the agent this along with the user's prompt.
    AddContext(String),
}

impl From<Directive> for HookAnswer {
    fn from(directive: Directive) -> Self {
        Self {
            directive: Some(directive),
            line_for_person: None,
        }
    }
}

impl ProposedCall {
    /// A call that is about to run, and that a hook can do no more than deny.
    pub(crate) fn new(call: ToolCall) -> Result<Self> {
        if call.tool.is_empty() || call.arguments.is_null() {
            return Err(Error::invalid(
                "the hook event needs a tool_name and a tool_input",
            ));
        }
        Ok(Self {
            call,
            point: ReviewPoint::BeforeCall,
            reports_end: true,
            can_approve: false,
            can_prompt: false,
            dialog: None,
            scheduled_prompt: None,
        })
    }
}

pub(crate) fn read_payload<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    if json.len() > MAX_EVENT_BYTES {
        return Err(Error::too_large("the hook event", MAX_EVENT_BYTES));
    }
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
        .map_err(|error| Error::invalid(format!("the hook event cannot be read: {error}")))
}

/// Whether a line of `prompt` opens with one of the tags that a client puts around what it relays.
pub(crate) fn is_relayed(prompt: &str, tags: &[&str]) -> bool {
    let tagged = prompt
        .lines()
        .filter_map(|line| line.trim().strip_prefix('<'));
    tagged
        .filter_map(|rest| rest.split([' ', '>']).next())
        .any(|tag| tags.contains(&tag))
}

/// A user's answer as trusted text. The question is quoted, as it is the agent's.
pub(crate) fn exchange(question: &str, answer: &str) -> Option<String> {
    let question = Value::from(question);
    (!answer.is_empty())
        .then(|| format!("The agent asked: {question}\nThe user answered: {answer}"))
}

/// A transcript's record, if its text has `key`. Most have not, and are not worth parsing.
pub(crate) fn record_with(key: &str, record: &str) -> Option<Value> {
    if record.contains(key) {
        serde_json::from_str(record).ok()
    } else {
        None
    }
}

/// What `read` makes of the last record that it knows, near the end of a transcript.
pub(crate) fn last_record<T>(
    files: &dyn ClientFiles,
    transcript: Option<&str>,
    read: impl Fn(&Value) -> Option<T>,
) -> Option<T> {
    let end = files.end_of(transcript?, RECENT_BYTES)?;
    let mut records = end.lines().rev().flat_map(serde_json::from_str);
    records.find_map(|record| read(&record))
}
