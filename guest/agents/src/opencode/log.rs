//! The parts of an OpenCode session's messages, as the query in its profile selects them from the database.
//!
//! A record is `{"sessionID", "timestamp", "part", "message", "directory", "subagent"}`. `opencode run --format json`
//! prints the first three of those fields, and is read too.

use proctor_session::{Action, CallResult, EventKind, TurnEnd, Usage};
use serde_json::Value;

use super::results;
use crate::log::{Ending, LogReader, Step, Steps, string};

/// How the error of a call that never ran starts.
const REFUSALS: [&str; 3] = [
    "Proctor",
    "The user rejected",
    "The user has specified a rule",
];

pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let is_part = record["sessionID"].is_string() && record["part"]["type"].is_string();
    is_part.then(|| Box::new(Parts) as _)
}

struct Parts;

impl LogReader for Parts {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = Value::Object(serde_json::from_str(record)?);
        let (part, message) = (&record["part"], &record["message"]);
        let is_main = record["subagent"] != 1;
        if steps.session.is_empty() {
            steps.session = string(&record["sessionID"]).to_owned();
        }
        steps.cwd = (record["directory"].as_str().map(str::to_owned)).or(steps.cwd.take());
        steps.time = record["timestamp"].as_u64().or(steps.time);
        let text = || string(&part["text"]).to_owned();
        match string(&part["type"]) {
            "text" if !is_main || part["synthetic"] == true => steps.text(text()),
            "text" if message["role"] == "user" => {
                steps.event(EventKind::TurnStarted);
                steps.prompt(text());
            }
            "text" => steps.said(text()),
            "tool" => called(part, steps),
            "step-finish" => {
                steps.used(usage(part, message));
                if is_main && part["reason"] == "stop" {
                    let reason = TurnEnd::Completed;
                    steps.event(EventKind::TurnEnded { reason });
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// One part holds a call and its result. Calls of one step may have run at once, so its start is dated back.
fn called(part: &Value, steps: &mut Steps) {
    let (id, state) = (string(&part["callID"]), &part["state"]);
    steps.ask(id, string(&part["tool"]), state["input"].clone());
    let error = string(&state["error"]).to_owned();
    if REFUSALS.iter().any(|refusal| error.starts_with(refusal)) {
        return steps.dismiss(id, Ending::Refused, error);
    }
    let Some(call) = steps.answered(id) else {
        return;
    };
    let is_file_tool = matches!(call.action, Action::Files(_));
    let result = match string(&state["status"]) {
        "completed" => results::completed(state),
        "error" => CallResult {
            output: error,
            failed: is_file_tool,
            interrupted: !is_file_tool,
            ..CallResult::default()
        },
        _ => return,
    };
    let started = state["time"]["start"].as_u64();
    steps.pending.extend(started.map(Step::Backdated));
    steps.start(id);
    steps.end(id, result);
}

fn usage<'a>(part: &'a Value, message: &Value) -> Option<(&'a str, Usage)> {
    let tokens = |pointer: &str| part["tokens"].pointer(pointer)?.as_u64();
    let usage = Usage {
        provider: message["providerID"].as_str()?.to_owned(),
        model: message["modelID"].as_str()?.to_owned(),
        estimated: false,
        input_tokens: tokens("/input")?,
        output_tokens: tokens("/output")?.saturating_add(tokens("/reasoning")?),
        cache_tokens: tokens("/cache/read")?.saturating_add(tokens("/cache/write")?),
    };
    Some((part["id"].as_str()?, usage))
}
