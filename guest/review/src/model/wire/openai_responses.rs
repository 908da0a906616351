//! OpenAI's responses. Its reasoning models take tools only here, unless their reasoning is turned off.

use serde_json::{Value, json};

use super::{Opening, Said, ToolTurn, Wire, arguments_of};
use crate::Tokens;
use crate::model::schemas::{self, ToolCall};

pub(super) struct Responses;

impl Wire for Responses {
    fn body(&self, opening: Opening, rounds: &[Value]) -> Value {
        let tools = schemas::tools().map(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false })
        });
        let input = [
            &[json!({ "role": "user", "content": opening.prompt })][..],
            rounds,
        ]
        .concat();
        // Nothing stays with the provider: a reasoning item comes back encrypted, and is sent again with the next round.
        let mut body = json!({ "model": opening.model, "store": false, "tools": tools, "instructions": opening.policy, "input": input });
        if !opening.is_plain {
            body["text"] = json!({ "format": { "type": "json_schema", "name": "verdict", "strict": true, "schema": schemas::verdict() } });
        }
        body
    }

    fn refused_fields(&self) -> &'static [&'static str] {
        &["text.format", "json_schema"]
    }

    fn said(&self, reply: &Value) -> Option<Said> {
        let items = reply["output"].as_array()?;
        let of_type = |kind: &'static str| items.iter().filter(move |item| item["type"] == kind);
        let parts = || {
            of_type("message")
                .filter_map(|message| message["content"].as_array())
                .flatten()
        };
        let calls = of_type("function_call")
            .map(tool_call)
            .collect::<Option<Vec<_>>>()?;
        let is_filtered = reply["incomplete_details"]["reason"] == "content_filter";
        Some(
            if is_filtered || parts().any(|part| part["type"] == "refusal") {
                Said::Declined
            } else if reply["status"] != "completed" {
                Said::CutOff
            } else if calls.is_empty() {
                Said::Text(parts().filter_map(|part| part["text"].as_str()).collect())
            } else {
                Said::Tools(ToolTurn {
                    calls,
                    messages: items.clone(),
                })
            },
        )
    }

    fn tokens(&self, usage: &Value) -> Option<Tokens> {
        Some(Tokens {
            input: usage["input_tokens"].as_u64()?,
            cached_input: usage["input_tokens_details"]["cached_tokens"]
                .as_u64()
                .unwrap_or(0),
            output: usage["output_tokens"].as_u64()?,
        })
    }

    fn results(&self, results: Vec<(String, String)>) -> Vec<Value> {
        let item = |(id, result)| json!({ "type": "function_call_output", "call_id": id, "output": result });
        results.into_iter().map(item).collect()
    }
}

fn tool_call(item: &Value) -> Option<ToolCall> {
    Some(ToolCall {
        id: item["call_id"].as_str()?.to_owned(),
        name: item["name"].as_str()?.to_owned(),
        arguments: arguments_of(&item["arguments"]),
    })
}
