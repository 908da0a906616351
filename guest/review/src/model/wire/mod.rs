//! The wire protocols. The guest writes the whole body, so the budgeter counts exactly what is sent.
//!
//! No sampling setting is sent: current reasoning models refuse a request that names a temperature.

mod anthropic;
mod claude_program;
mod openai;
mod openai_responses;

use proctor_base::ports::{Protocol, Route};
use proctor_base::text;
use serde_json::Value;

use super::schemas::ToolCall;
use crate::Tokens;

pub(super) const MAX_ERROR_CHARS: usize = 200;

trait Wire {
    /// A request: the policy, the prompt, then the messages of earlier rounds.
    fn body(&self, opening: Opening, rounds: &[Value]) -> Value;
    /// A refusal that names one of these may be overcome by a plain request.
    fn refused_fields(&self) -> &'static [&'static str];
    fn said(&self, reply: &Value) -> Option<Said>;
    fn tokens(&self, usage: &Value) -> Option<Tokens>;
    /// The messages that answer tool calls, given as pairs of id and result.
    fn results(&self, results: Vec<(String, String)>) -> Vec<Value>;
}

#[derive(Clone, Copy)]
struct Opening<'a> {
    model: &'a str,
    policy: &'a str,
    prompt: &'a str,
    /// Asks for no schema and no reasoning, which not every server can combine with tools.
    is_plain: bool,
}

/// The body of a successful response.
pub(super) struct Reply {
    pub(super) said: Said,
    /// The provider's own count, if it gave one.
    pub(super) tokens: Option<Tokens>,
}

pub(super) enum Said {
    Text(String),
    Tools(ToolTurn),
    /// It reached a length limit, so what is there may be a draft.
    CutOff,
    /// The provider's filter, or the model itself, refused.
    Declined,
    /// The program that was to ask the model could not, and says why.
    Failed(String),
    /// The body is not a reply in this protocol.
    Nothing,
}

pub(super) struct ToolTurn {
    pub(super) calls: Vec<ToolCall>,
    /// What the model said, which the next request must repeat with its reasoning intact.
    messages: Vec<Value>,
}

/// One review's exchange with one route.
pub(super) struct Conversation {
    wire: &'static dyn Wire,
    model: String,
    policy: String,
    rounds: Vec<Value>,
    is_plain: bool,
}

impl Conversation {
    pub(super) fn new(route: Route, policy: String) -> Self {
        let wire: &dyn Wire = match route.protocol {
            Protocol::Openai => &openai::ChatCompletions,
            Protocol::OpenaiResponses => &openai_responses::Responses,
            Protocol::Anthropic => &anthropic::Messages,
            Protocol::ClaudeCode => &claude_program::Print,
        };
        Self {
            wire,
            model: route.name,
            policy,
            rounds: Vec::new(),
            is_plain: false,
        }
    }

    pub(super) fn body(&self, prompt: &str) -> String {
        let opening = Opening {
            model: &self.model,
            policy: &self.policy,
            prompt,
            is_plain: self.is_plain,
        };
        self.wire.body(opening, &self.rounds).to_string()
    }

    /// Makes all further requests plain, if that may overcome this refusal. It does so once.
    pub(super) fn simplify(&mut self, refusal: &str) -> bool {
        let may_help = self
            .wire
            .refused_fields()
            .iter()
            .any(|field| refusal.contains(field));
        may_help && !std::mem::replace(&mut self.is_plain, true)
    }

    pub(super) fn read(&self, body: &str) -> Reply {
        let reply: Value = serde_json::from_str(body).unwrap_or_default();
        Reply {
            said: self.wire.said(&reply).unwrap_or(Said::Nothing),
            tokens: self.wire.tokens(&reply["usage"]),
        }
    }

    /// Adds a round: the model's calls, and one result for each.
    pub(super) fn extend(&mut self, turn: ToolTurn, results: Vec<String>) {
        self.rounds.extend(turn.messages);
        self.rounds.extend(
            self.wire.results(
                turn.calls
                    .into_iter()
                    .map(|call| call.id)
                    .zip(results)
                    .collect(),
            ),
        );
    }

    pub(super) fn investigation_bytes(&self) -> usize {
        self.rounds
            .iter()
            .map(|message| message.to_string().len())
            .sum()
    }
}

/// `: ` and the provider's message, or nothing if the body holds none.
pub(super) fn error_detail(body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    // Gemini wraps its error in an array.
    let body = body.get(0).unwrap_or(&body);
    let message = [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str);
    message
        .map(|message| {
            format!(
                ": {}",
                text::label(message.trim_end_matches('.'), MAX_ERROR_CHARS)
            )
        })
        .unwrap_or_default()
}

/// The text blocks of a list of content blocks, joined. Several protocols write them alike.
fn text_of(blocks: &[Value]) -> String {
    blocks
        .iter()
        .filter(|block| block["type"] == "text")
        .filter_map(|block| block["text"].as_str())
        .collect()
}

/// A tool call's arguments, which OpenAI writes as JSON inside a string.
fn arguments_of(written: &Value) -> Value {
    match written {
        Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
        arguments => arguments.clone(),
    }
}
