//! The two wire protocols. The guest writes the whole body, so the budgeter counts exactly what is sent.
//!
//! No sampling setting is sent: current reasoning models refuse a request that names a temperature.

mod anthropic;
mod openai;

use proctor_base::ports::{Protocol, Route};
use proctor_base::text;
use serde_json::Value;

use crate::Tokens;

const MAX_ERROR_CHARS: usize = 200;

trait Wire {
    /// A request: the policy, the prompt, then the messages of earlier rounds.
    fn body(&self, model: &str, policy: &str, prompt: &str, rounds: &[Value]) -> Value;
    fn said(&self, reply: &Value) -> Option<Said>;
    fn tokens(&self, usage: &Value) -> Option<Tokens>;
    /// The messages that answer tool calls, given as pairs of id and result.
    fn results(&self, results: Vec<(String, String)>) -> Vec<Value>;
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
    /// The body is not a reply in this protocol.
    Nothing,
}

pub(super) struct ToolTurn {
    pub(super) calls: Vec<ToolCall>,
    /// The model's message, which the next request must repeat with its reasoning intact.
    message: Value,
}

pub(super) struct ToolCall {
    id: String,
    pub(super) name: String,
    pub(super) arguments: Value,
}

/// One review's exchange with one route.
pub(super) struct Conversation {
    wire: &'static dyn Wire,
    model: String,
    policy: String,
    rounds: Vec<Value>,
}

impl Conversation {
    pub(super) fn new(route: Route, policy: String) -> Self {
        let wire: &dyn Wire = match route.protocol {
            Protocol::Openai => &openai::ChatCompletions,
            Protocol::Anthropic => &anthropic::Messages,
        };
        Self {
            wire,
            model: route.name,
            policy,
            rounds: Vec::new(),
        }
    }

    pub(super) fn body(&self, prompt: &str) -> String {
        self.wire
            .body(&self.model, &self.policy, prompt, &self.rounds)
            .to_string()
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
        self.rounds.push(turn.message);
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

/// The text blocks of a list of content blocks, joined. Both protocols write them alike.
fn text_of(blocks: &[Value]) -> String {
    blocks
        .iter()
        .filter(|block| block["type"] == "text")
        .filter_map(|block| block["text"].as_str())
        .collect()
}
