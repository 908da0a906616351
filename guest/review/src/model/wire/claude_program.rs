//! The user's own `claude` program. It runs with no tools, so the model asks for ours in its structured answer.

use serde_json::{Value, json};

use super::{Opening, Said, ToolTurn, Wire, anthropic};
use crate::Tokens;
use crate::model::lines::line;
use crate::model::schemas::{self, ToolCall};

const HOW_TO_LOOK: &str = include_str!("../../../policy/looking-without-tools.md");

pub(super) struct Print;

impl Wire for Print {
    fn body(&self, opening: Opening, rounds: &[Value]) -> Value {
        let mut input = opening.prompt.to_owned();
        if !rounds.is_empty() {
            input += "\n\n# INVESTIGATION\n";
            input.extend(rounds.iter().map(line));
        }
        json!({ "schema": schema(), "system": format!("{}\n\n{HOW_TO_LOOK}", opening.policy), "input": input })
    }

    fn refused_fields(&self) -> &'static [&'static str] {
        &[]
    }

    fn said(&self, reply: &Value) -> Option<Said> {
        let text = reply["result"].as_str();
        if reply["is_error"] == true {
            let cause = text.or(reply["subtype"].as_str());
            return Some(Said::Failed(
                cause.unwrap_or("it gave no reason").to_owned(),
            ));
        }
        let Some(mut answer) = reply["structured_output"].as_object().cloned() else {
            return Some(Said::Text(text?.to_owned()));
        };
        Some(match (answer.remove("calls"), answer.get("outcome")) {
            (Some(Value::Array(calls)), Some(outcome)) if outcome == "look" => {
                Said::Tools(ToolTurn {
                    calls: calls.iter().enumerate().map(tool_call).collect(),
                    messages: vec![json!({ "your_calls": calls })],
                })
            }
            _ => Said::Text(Value::Object(answer).to_string()),
        })
    }

    fn tokens(&self, usage: &Value) -> Option<Tokens> {
        anthropic::Messages.tokens(usage)
    }

    fn results(&self, results: Vec<(String, String)>) -> Vec<Value> {
        let entry = |(id, result): (String, String)| json!({ "call": id, "result": result.parse::<Value>().ok() });
        results.into_iter().map(entry).collect()
    }
}

/// A verdict, or the outcome `look` with the calls to make.
fn schema() -> Value {
    let tools = schemas::tools();
    let mut call = tools[0].parameters.clone();
    call["properties"]["tool"] = json!({ "type": "string", "enum": tools.map(|tool| tool.name) });
    call["required"] = json!(["tool", "path"]);
    let mut schema = schemas::verdict();
    schema["properties"]["outcome"]["enum"] = json!(["allow", "deny", "look"]);
    schema["properties"]["calls"] = json!({ "type": "array", "items": call });
    schema["required"] = json!(["outcome"]);
    schema
}

fn tool_call((index, call): (usize, &Value)) -> ToolCall {
    ToolCall {
        id: (index + 1).to_string(),
        name: call["tool"].as_str().unwrap_or_default().to_owned(),
        arguments: call.clone(),
    }
}
