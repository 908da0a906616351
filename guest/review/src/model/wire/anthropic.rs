//! Anthropic's messages.

use serde_json::{Value, json};

use super::{Opening, Said, ToolTurn, Wire, text_of};
use crate::Tokens;
use crate::model::schemas::{self, ToolCall};

/// The protocol demands a limit. A verdict is short, but a model's thinking counts too.
const MAX_OUTPUT_TOKENS: u32 = 8192;

pub(super) struct Messages;

impl Wire for Messages {
    fn body(
        &self,
        Opening {
            model,
            policy,
            prompt,
            is_plain,
        }: Opening,
        rounds: &[Value],
    ) -> Value {
        let tools = schemas::tools()
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters }));
        // This provider caches a prefix only up to a mark: here, the tools and the policy.
        let system =
            json!([{ "type": "text", "text": policy, "cache_control": { "type": "ephemeral" } }]);
        let messages = [&[json!({ "role": "user", "content": prompt })][..], rounds].concat();
        let mut body = json!({ "model": model, "max_tokens": MAX_OUTPUT_TOKENS, "tools": tools, "system": system, "messages": messages });
        if !is_plain {
            body["output_config"] =
                json!({ "format": { "type": "json_schema", "schema": schemas::verdict() } });
        }
        body
    }

    fn refused_fields(&self) -> &'static [&'static str] {
        &[
            "output_config",
            "output format",
            "output_format",
            "json_schema",
        ]
    }

    fn said(&self, reply: &Value) -> Option<Said> {
        let blocks = reply["content"].as_array()?;
        let calls = blocks
            .iter()
            .filter(|block| block["type"] == "tool_use")
            .map(tool_call)
            .collect::<Option<Vec<_>>>()?;
        Some(match reply["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Said::CutOff,
            Some("refusal") => Said::Declined,
            _ if calls.is_empty() => Said::Text(text_of(blocks)),
            // Thinking blocks are signed, and go back untouched.
            _ => Said::Tools(ToolTurn {
                calls,
                messages: vec![json!({ "role": "assistant", "content": blocks })],
            }),
        })
    }

    /// Here `input_tokens` leaves out what was read from the cache or written to it.
    fn tokens(&self, usage: &Value) -> Option<Tokens> {
        let [read, written] = ["cache_read_input_tokens", "cache_creation_input_tokens"]
            .map(|name| usage[name].as_u64().unwrap_or(0));
        Some(Tokens {
            input: usage["input_tokens"]
                .as_u64()?
                .saturating_add(read)
                .saturating_add(written),
            cached_input: read,
            output: usage["output_tokens"].as_u64()?,
        })
    }

    fn results(&self, results: Vec<(String, String)>) -> Vec<Value> {
        let block =
            |(id, result)| json!({ "type": "tool_result", "tool_use_id": id, "content": result });
        vec![
            json!({ "role": "user", "content": results.into_iter().map(block).collect::<Value>() }),
        ]
    }
}

fn tool_call(block: &Value) -> Option<ToolCall> {
    let (id, name) = (
        block["id"].as_str()?.to_owned(),
        block["name"].as_str()?.to_owned(),
    );
    Some(ToolCall {
        id,
        name,
        arguments: block["input"].clone(),
    })
}
