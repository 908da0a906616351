//! OpenAI's chat completions, as DeepSeek, Ollama and llama.cpp also serve them.

use serde_json::{Map, Value, json};

use super::{Said, ToolCall, ToolTurn, Wire, text_of};
use crate::Tokens;
use crate::model::investigate;

/// What goes back of a message that called tools. DeepSeek refuses the next request without `reasoning_content`, even an
/// empty one, and other servers refuse the fields that only a response may have.
const REPEATED_FIELDS: [&str; 4] = [
    "content",
    "reasoning_content",
    "reasoning_details",
    "tool_calls",
];

pub(super) struct ChatCompletions;

impl Wire for ChatCompletions {
    fn body(&self, model: &str, policy: &str, prompt: &str, rounds: &[Value]) -> Value {
        let tools = investigate::tools().map(|tool| {
            let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
            json!({ "type": "function", "function": function })
        });
        let opening = [
            json!({ "role": "system", "content": policy }),
            json!({ "role": "user", "content": prompt }),
        ];
        let messages = [&opening[..], rounds].concat();
        json!({ "model": model, "tools": tools, "messages": messages })
    }

    fn said(&self, reply: &Value) -> Option<Said> {
        let choice = &reply["choices"][0];
        let message = choice
            .get("message")
            .filter(|message| message.is_object())?;
        let refuses = message["refusal"]
            .as_str()
            .is_some_and(|refusal| !refusal.is_empty());
        let calls = message["tool_calls"]
            .as_array()
            .filter(|calls| !calls.is_empty());
        Some(
            match (choice["finish_reason"].as_str(), calls, &message["content"]) {
                (Some("length" | "insufficient_system_resource" | "error"), ..) => Said::CutOff,
                (reason, ..) if refuses || reason == Some("content_filter") => Said::Declined,
                (_, Some(calls), _) => {
                    let calls = calls.iter().map(tool_call).collect::<Option<_>>()?;
                    Said::Tools(ToolTurn {
                        calls,
                        message: repeat(message),
                    })
                }
                (_, None, Value::Array(blocks)) => Said::Text(text_of(blocks)),
                (_, None, content) => Said::Text(content.as_str().unwrap_or_default().to_owned()),
            },
        )
    }

    fn tokens(&self, usage: &Value) -> Option<Tokens> {
        let cached = usage["prompt_tokens_details"]["cached_tokens"]
            .as_u64()
            .or(usage["prompt_cache_hit_tokens"].as_u64());
        Some(Tokens {
            input: usage["prompt_tokens"].as_u64()?,
            cached_input: cached.unwrap_or(0),
            output: usage["completion_tokens"].as_u64()?,
        })
    }

    fn results(&self, results: Vec<(String, String)>) -> Vec<Value> {
        results
            .into_iter()
            .map(|(id, result)| json!({ "role": "tool", "tool_call_id": id, "content": result }))
            .collect()
    }
}

fn tool_call(call: &Value) -> Option<ToolCall> {
    let arguments = match &call["function"]["arguments"] {
        Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
        arguments => arguments.clone(),
    };
    Some(ToolCall {
        id: call["id"].as_str()?.to_owned(),
        name: call["function"]["name"].as_str()?.to_owned(),
        arguments,
    })
}

fn repeat(message: &Value) -> Value {
    let fields = REPEATED_FIELDS
        .iter()
        .filter_map(|&name| Some((name.to_owned(), message.get(name)?.clone())));
    Value::Object(Map::from_iter(
        [("role".to_owned(), "assistant".into())]
            .into_iter()
            .chain(fields),
    ))
}
