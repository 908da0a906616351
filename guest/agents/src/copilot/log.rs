//! Copilot's `events.jsonl`. The records of sub-agents stand among their parent's.

use proctor_session::{Action, CallResult, EventKind, TurnEnd};
use serde_json::Value;

use super::results;
use crate::log::{Ending, LogReader, Steps, items, string, timestamp, typed_record};

pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let starts = record["type"] == "session.start" && record["data"]["sessionId"].is_string();
    starts.then(|| Box::new(Events) as _)
}

struct Events;

impl LogReader for Events {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = typed_record(record)?;
        let (data, is_main) = (&record["data"], record["agentId"].is_null());
        let id = string(&data["toolCallId"]);
        steps.time = timestamp(string(&record["timestamp"])).or(steps.time);
        match string(&record["type"]) {
            "session.start" | "session.resume" | "session.context_changed" if is_main => {
                if steps.session.is_empty() {
                    steps.session = string(&data["sessionId"]).to_owned();
                }
                let cwd = data["context"]["cwd"].as_str().or(data["cwd"].as_str());
                steps.cwd = cwd.map(str::to_owned).or(steps.cwd.take());
            }
            "user.message" if is_main => {
                steps.event(EventKind::TurnStarted);
                steps.prompt(string(&data["content"]).to_owned());
            }
            "assistant.message" if is_main => {
                steps.said(string(&data["content"]).to_owned());
                if items(&data["toolRequests"]).is_empty() {
                    let reason = TurnEnd::Completed;
                    steps.event(EventKind::TurnEnded { reason });
                }
            }
            "abort" if is_main => {
                let reason = TurnEnd::Aborted;
                steps.event(EventKind::TurnEnded { reason });
            }
            "tool.execution_start" => {
                steps.ask(id, string(&data["toolName"]), data["arguments"].clone())
            }
            "tool.execution_complete" => completed(id, data, steps),
            "session.usage_record" => steps.used(results::usage(&record)),
            _ => {}
        }
        Ok(())
    }
}

fn completed(id: &str, data: &Value, steps: &mut Steps) {
    let Some(call) = steps.answered(id) else {
        return;
    };
    let is_shell = matches!(call.action, Action::Shell { .. });
    let polls_a_shell = matches!(&*call.tool, "read_bash" | "write_bash");
    let failed = data["success"] != true;
    let output = match failed {
        true => string(&data["error"]["message"]).to_owned(),
        false => string(&data["result"]["content"]).to_owned(),
    };
    if matches!(string(&data["error"]["code"]), "denied" | "rejected") {
        return steps.dismiss(id, Ending::Refused, output);
    }
    let (command, job) = (results::command(&output), results::shell_id(&output));
    match job {
        Some(job) if is_shell && command.background => {
            return steps.detach(id, job, command.output);
        }
        _ if is_shell && !failed => return steps.end(id, command),
        Some(job) if polls_a_shell && command.exit_code.is_some() => {
            steps.job_wrote(job, &command.output);
            let output = String::new();
            steps.job_ended(job, CallResult { output, ..command });
        }
        Some(job) if polls_a_shell => steps.job_wrote(job, &command.output),
        _ => {}
    }
    let result = CallResult {
        output,
        failed: failed && !is_shell,
        interrupted: failed && is_shell,
        ..CallResult::default()
    };
    steps.end(id, result);
}
