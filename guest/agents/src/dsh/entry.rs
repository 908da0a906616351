//! The one parser of DSH's log, for format 0 (DSH 0.1) and format 4 (DSH 0.2).

use proctor_session::{Source, TurnEnd, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::questions;

/// The first line of a log.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    pub cwd: Option<String>,
    parent_session: Option<String>,
    origin: Option<String>,
    /// A fork starts with this many entries copied from its source.
    #[serde(default)]
    seed_length: u64,
}

/// Any later line, such as `{"type": "turn/start", "seq": 4, "time": 1700000000000, "data": {"turn": 1}}`.
///
/// Its `data` stays unparsed until [`Entry::content`] knows that its type matters.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(alias = "seq0")]
    pub seq: Option<u64>,
    pub time: Option<u64>,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    surface_op: Option<Value>,
}

/// What an entry says.
pub enum Content {
    TurnStarted(u64),
    TurnEnded(TurnEnd),
    /// A step starts or ends. No call stays open across it.
    StepBoundary,
    /// An agent, and no person, gave this session its task.
    Delegated,
    InboxChanged(InboxChange),
    Message(Message),
    Reply {
        text: String,
        usage: Option<Usage>,
    },
    /// Tokens spent on a summary.
    Usage(Usage),
    Call(LoggedCall),
    Result(LoggedResult),
    JobStarted(Job),
    JobEnded(Job),
    /// The session's calls start in this folder from now on.
    Moved(String),
    Rating {
        positive: bool,
    },
    /// One row that stands for this many streamed chunks, each with a `seq` of its own.
    Chunks(u64),
    Other,
}

/// A message to the agent.
#[derive(Deserialize)]
pub struct Message {
    source: Sender,
    content: Vec<Block>,
}

/// A change to one queue of the messages that wait for the agent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InboxChange {
    pub target: String,
    pub start: usize,
    #[serde(default)]
    pub removed_count: usize,
    pub inserted: Vec<Message>,
}

/// A call by the model, or by one of its `run_code` programs.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedCall {
    pub id: String,
    /// The model's own call: this one, or the `run_code` that it is part of.
    pub root_id: String,
    pub tool: String,
    /// JSON, as the log has it.
    pub arguments: String,
}

pub struct LoggedResult {
    pub call_id: String,
    pub text: String,
    pub is_error: bool,
    pub(super) error_code: String,
    pub(super) format: Format,
    /// Only the ordinary `bash` of DSH 0.2 names the folder that it ran in.
    pub(super) names_folder: bool,
}

#[derive(PartialEq, Eq)]
pub(super) enum Format {
    V0,
    V4,
}

/// A process that a call started. DSH 0.2 runs each ordinary `bash` call as one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub(super) job_id: String,
    pub(super) tool_call: Option<CallId>,
    /// How it ended, such as `exit code: 3` or `signal: SIGTERM`.
    #[serde(default)]
    pub(super) detail: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallId {
    pub(super) call_id: String,
}

impl Header {
    pub fn is_subagent(&self) -> bool {
        self.origin.as_deref() == Some("subagent")
    }

    /// Whether a fork copied the entry from its source.
    pub fn inherits(&self, entry: &Entry) -> bool {
        entry.seq.is_some_and(|seq| seq < self.seed_length)
    }
}

impl<'a> Entry<'a> {
    /// Compaction and pruning write messages that stand in for earlier ones.
    pub fn is_rewrite(&self) -> bool {
        self.surface_op.as_ref().is_some_and(|op| op != "append")
    }

    /// An entry of a known type and an unknown shape is an error. One of an unknown type is [`Content::Other`].
    pub fn content(&self) -> serde_json::Result<Content> {
        Ok(match self.kind.as_str() {
            "turn/start" => Content::TurnStarted(self.data::<Turn>()?.turn),
            "turn/end" => {
                Content::TurnEnded(match self.data::<Value>()?["reason"]["kind"].as_str() {
                    Some("completed") => TurnEnd::Completed,
                    Some("blocked") => TurnEnd::Blocked,
                    _ => TurnEnd::Aborted,
                })
            }
            "step/start" | "step/end" | "session/end-seed" => Content::StepBoundary,
            "subagent/descriptor" => Content::Delegated,
            "agent/inbox/spliced" => Content::InboxChanged(self.data()?),
            "user/message" => Content::Message(self.data()?),
            "assistant/message" => {
                let Reply { message, usage } = self.data()?;
                Content::Reply {
                    text: text_of(&message.content),
                    usage: usage.map(|tokens| tokens.on(message.source)),
                }
            }
            "compaction/summary" => match self.data()? {
                Summary {
                    usage: Some(tokens),
                } => Content::Usage(tokens.on(self.data()?)),
                Summary { usage: None } => Content::Other,
            },
            "tool/call" => Content::Call(self.data::<ModelCall>()?.into()),
            "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
                Content::Call(self.data::<ProgramCall>()?.into())
            }
            "tool/result" if !self.is_rewrite() => {
                Content::Result(self.data::<ModelResult>()?.into())
            }
            "tool/code-dispatch" => Content::Result(self.data::<Output>()?.into_result(Format::V0)),
            "tool/ptc-dispatch" => Content::Result(self.data::<Output>()?.into_result(Format::V4)),
            "job/registered" => Content::JobStarted(self.data()?),
            "job/settled" => Content::JobEnded(self.data()?),
            "working-directory/change" => Content::Moved(self.data::<Folder>()?.cwd),
            "feedback/message-put" => Content::Rating {
                positive: self.data::<Value>()?["item"]["rating"] == "positive",
            },
            // The row lists the times between its chunks.
            kind if kind.ends_with("-chunks") => {
                Content::Chunks(crate::log::items(&self.data::<Value>()?["dt"]).len() as u64 + 1)
            }
            _ => Content::Other,
        })
    }

    fn data<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.data.map_or("null", RawValue::get))
    }
}

impl Message {
    /// Whose word it is. `delegated` says that [`Content::Delegated`] came before it.
    ///
    /// A headless task and a parent's prompt to its child carry the same mark, so the session tells them apart.
    pub fn source(&self, header: &Header, delegated: bool) -> Source {
        let sender = &self.source;
        let from_parent =
            sender.sender_session_id.is_some() && sender.sender_session_id == header.parent_session;
        match sender.kind.as_str() {
            "user" if sender.rpc_id.is_none() && (header.is_subagent() || delegated) => {
                Source::Parent
            }
            "user" | questions::LATE_ANSWER => Source::User,
            "coordinator" | "agent-message" if from_parent => Source::Parent,
            "agent-instructions" => Source::Constraint,
            _ => Source::Attachment,
        }
    }

    pub fn text(&self) -> String {
        let text = text_of(&self.content);
        if self.source.kind == questions::LATE_ANSWER {
            questions::answers(&serde_json::from_str(&text).unwrap_or_default(), &text)
        } else {
            text
        }
    }

    /// Whether it is a task, and not context or a notice.
    pub(super) fn is_prompt(&self) -> bool {
        self.source.kind == "user"
    }
}

impl LoggedCall {
    /// As DSH hands them to the tool: no text is an empty object, and text that is not JSON stays text.
    pub fn parsed_arguments(&self) -> Value {
        match self.arguments.as_str() {
            "" => serde_json::json!({}),
            text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        }
    }

    /// What the user answered, if this call asked a question.
    pub fn users_answer(&self, result: &LoggedResult) -> Option<String> {
        (self.tool == questions::TOOL && !result.is_error)
            .then(|| questions::answers(&self.parsed_arguments(), &result.text))
    }
}

#[derive(Deserialize)]
struct Turn {
    turn: u64,
}

#[derive(Deserialize)]
struct Folder {
    cwd: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sender {
    kind: String,
    /// Only a message that a person sent from the web page has one.
    rpc_id: Option<String>,
    sender_session_id: Option<String>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type", default)]
    kind: String,
    text: Option<String>,
    /// In format 0, a tool's output is wrapped in one more block.
    #[serde(flatten)]
    wrapped: Output,
}

/// The visible text: hidden reasoning and images are left out.
fn text_of(blocks: &[Block]) -> String {
    let visible = blocks.iter().filter(|block| block.kind != "reasoning");
    let texts: Vec<&str> = visible.filter_map(|block| block.text.as_deref()).collect();
    texts.join("\n")
}

#[derive(Deserialize)]
struct Reply {
    message: ReplyMessage,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct ReplyMessage {
    #[serde(default)]
    source: Route,
    content: Vec<Block>,
}

#[derive(Deserialize)]
struct Summary {
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Route {
    provider: String,
    model: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

impl Tokens {
    fn on(self, Route { provider, model }: Route) -> Usage {
        Usage {
            provider,
            model,
            estimated: false,
            input_tokens: self.input_tokens,
            output_tokens: self.output_tokens,
            cache_tokens: self
                .cache_read_tokens
                .saturating_add(self.cache_write_tokens),
        }
    }
}

/// Its arguments are the text that the model wrote.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ModelCall {
    call_id: String,
    name: String,
    arguments: String,
}

impl From<ModelCall> for LoggedCall {
    fn from(call: ModelCall) -> Self {
        Self {
            root_id: call.call_id.clone(),
            id: call.call_id,
            tool: call.name,
            arguments: call.arguments,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProgramCall<'a> {
    root_call_id: String,
    sub_call_id: String,
    name: String,
    #[serde(borrow)]
    arguments: &'a RawValue,
}

impl From<ProgramCall<'_>> for LoggedCall {
    fn from(call: ProgramCall) -> Self {
        Self {
            id: call.sub_call_id,
            root_id: call.root_call_id,
            tool: call.name,
            arguments: call.arguments.get().to_owned(),
        }
    }
}

#[derive(Deserialize)]
struct ModelResult {
    message: Output,
    error: Option<ToolError>,
    #[serde(default)]
    meta: Value,
}

#[derive(Deserialize)]
struct ToolError {
    code: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    #[serde(alias = "subCallId")]
    tool_call_id: String,
    content: Vec<Block>,
    is_error: bool,
    meta: Value,
}

impl Output {
    fn into_result(self, format: Format) -> LoggedResult {
        LoggedResult {
            call_id: self.tool_call_id,
            text: text_of(&self.content),
            is_error: self.is_error,
            error_code: String::new(),
            format,
            names_folder: self.meta["cwd"].is_string(),
        }
    }
}

impl From<ModelResult> for LoggedResult {
    fn from(
        ModelResult {
            mut message,
            error,
            meta,
        }: ModelResult,
    ) -> Self {
        let wrapper = message
            .content
            .pop_if(|block| !block.wrapped.tool_call_id.is_empty());
        let result = match wrapper {
            Some(block) => block.wrapped.into_result(Format::V0),
            None => Output { meta, ..message }.into_result(Format::V4),
        };
        Self {
            error_code: error.and_then(|error| error.code).unwrap_or_default(),
            ..result
        }
    }
}
