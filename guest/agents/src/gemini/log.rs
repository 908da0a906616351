//! Gemini CLI's chat records. A message is written again, under the same id, each time one of its calls moves on.

use std::collections::HashSet;

use proctor_session::{Action, CallResult, EventKind, TurnEnd};
use serde_json::Value;

use super::results;
use crate::log::{Ending, LogReader, Steps, between, items, string, text, timestamp};

/// What the error of a call that never ran says.
const REFUSALS: [&str; 3] = [
    "Tool execution blocked",
    "denied by policy",
    "User denied execution",
];

pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let is_header = record["sessionId"].is_string() && record["projectHash"].is_string();
    is_header.then(|| Box::new(Chat::default()) as _)
}

#[derive(Default)]
struct Chat {
    messages: HashSet<String>,
    in_turn: bool,
}

impl LogReader for Chat {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = Value::Object(serde_json::from_str(record)?);
        if let Some(session) = record["sessionId"].as_str() {
            session.clone_into(&mut steps.session);
        }
        steps.time = steps.time.max(timestamp(string(&record["timestamp"])));
        let is_new = self.messages.insert(string(&record["id"]).to_owned());
        match string(&record["type"]) {
            "user" if is_new => self.prompted(text(&record["content"]), steps),
            "gemini" => {
                if is_new {
                    steps.said(text(&record["content"]));
                }
                steps.used(results::usage(&record));
                items(&record["toolCalls"])
                    .iter()
                    .for_each(|it| called(it, steps));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Chat {
    /// The results of calls are the user's messages too, and have no text.
    fn prompted(&mut self, prompt: String, steps: &mut Steps) {
        if prompt.starts_with("<session_context>") {
            let folder = between(&prompt, "**Workspace Directories:**\n  - ", "\n");
            steps.cwd = folder.map(str::to_owned).or(steps.cwd.take());
        } else if !prompt.is_empty() {
            // Nothing but the next prompt shows that a turn is over.
            if std::mem::replace(&mut self.in_turn, true) {
                let reason = TurnEnd::Completed;
                steps.event(EventKind::TurnEnded { reason });
            }
            steps.event(EventKind::TurnStarted);
            steps.prompt(prompt);
        }
    }
}

fn called(record: &Value, steps: &mut Steps) {
    let (id, status) = (string(&record["id"]), string(&record["status"]));
    if !steps.knows(id) {
        steps.ask(id, string(&record["name"]), record["args"].clone());
    }
    if !matches!(status, "success" | "error" | "cancelled") {
        return;
    }
    steps.time = steps.time.max(timestamp(string(&record["timestamp"])));
    let Some(call) = steps.answered(id) else {
        return;
    };
    let is_shell = matches!(call.action, Action::Shell { .. });
    let response = &record["result"][0]["functionResponse"]["response"];
    let (output, error) = (string(&response["output"]), string(&response["error"]));
    let first_line = error.lines().next().unwrap_or_default();
    if REFUSALS.iter().any(|refusal| first_line.contains(refusal)) {
        return steps.dismiss(id, Ending::Refused, error.to_owned());
    }
    let result = match status {
        "success" if is_shell => results::command(output),
        _ => CallResult {
            output: format!("{output}{error}"),
            failed: status == "error" && !is_shell,
            interrupted: status == "cancelled" || is_shell,
            ..CallResult::default()
        },
    };
    if result.background {
        // The log never tells how it ends.
        steps.detach(id, id, String::new());
    } else {
        steps.end(id, result);
    }
}
