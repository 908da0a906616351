//! OpenAI's chat completions, as DeepSeek, Ollama and llama.cpp also serve them.

use serde_json::{Map, Value, json};

use super::{Opening, Said, ToolTurn, Wire, arguments_of, text_of};
use crate::Tokens;
use crate::model::schemas::{self, ToolCall};

/// What goes back of a message that called tools. DeepSeek refuses the next request without `reasoning_content`, even an
/// empty one, Ollama calls it `reasoning`, and other servers refuse the fields that only a response may have.
const REPEATED_FIELDS: [&str; 5] = [
    "content",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "tool_calls",
];

pub(super) struct ChatCompletions;

impl Wire for ChatCompletions {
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
        let tools = schemas::tools().map(|tool| {
            let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
            json!({ "type": "function", "function": function })
        });
        let opening = [
            json!({ "role": "system", "content": policy }),
            json!({ "role": "user", "content": prompt }),
        ];
        let messages = [&opening[..], rounds].concat();
        // No schema is asked for: DeepSeek refuses one, and on a local server it keeps the model from calling tools.
        let mut body = json!({ "model": model, "tools": tools, "messages": messages });
        if is_plain {
            body["reasoning_effort"] = "none".into();
        }
        body
    }

    /// A gateway to one of OpenAI's reasoning models passes on its refusal of tools.
    fn refused_fields(&self) -> &'static [&'static str] {
        &["reasoning_effort"]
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
                        messages: vec![repeat(message)],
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
    Some(ToolCall {
        id: call["id"].as_str()?.to_owned(),
        name: call["function"]["name"].as_str()?.to_owned(),
        arguments: arguments_of(&call["function"]["arguments"]),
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
