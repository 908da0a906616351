//! Codex's rollouts.
//!
//! A call and its output are `response_item`s. Recent versions also log each finished command and patch as an
//! `item_completed` event, which is the only trace of those that a code-mode program makes.

use proctor_session::{CallResult, EventKind, TurnEnd};
use serde_json::{Value, json};

use super::results;
use crate::log::{
    Ending, LogReader, Step, Steps, arguments, between, string, text, timestamp, typed_record,
};

/// Tools whose output is a command's.
const COMMANDS: [&str; 7] = [
    "apply_patch",
    "container.exec",
    "exec_command",
    "local_shell",
    "shell",
    "shell_command",
    "write_stdin",
];
const TIMEOUT_CODE: i32 = 124;

/// A reader, if Codex writes such records.
pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let kinds = ["session_meta", "turn_context", "response_item", "event_msg"];
    (kinds.contains(&string(&record["type"])) && record["payload"].is_object())
        .then(|| Box::<Rollout>::default() as _)
}

#[derive(Default)]
struct Rollout {
    /// Whether every command is logged as an item.
    itemised: bool,
}

impl LogReader for Rollout {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = typed_record(record)?;
        steps.time = timestamp(string(&record["timestamp"])).or(steps.time);
        self.read_record(&record, steps);
        Ok(())
    }
}

impl Rollout {
    fn read_record(&mut self, record: &Value, steps: &mut Steps) {
        let payload = &record["payload"];
        let id = string(&payload["call_id"]);
        match (string(&record["type"]), string(&payload["type"])) {
            (kind @ ("session_meta" | "turn_context"), _) => {
                steps.cwd = payload["cwd"]
                    .as_str()
                    .map(str::to_owned)
                    .or(steps.cwd.take());
                if kind == "session_meta" && steps.session.is_empty() {
                    steps.session = string(&payload["id"]).to_owned();
                    self.itemised = payload["history_mode"] == "paginated";
                }
            }
            ("response_item", "function_call") => {
                called(
                    id,
                    string(&payload["name"]),
                    arguments(&payload["arguments"]),
                    steps,
                );
            }
            ("response_item", "custom_tool_call") => {
                called(
                    id,
                    string(&payload["name"]),
                    json!({ "input": payload["input"] }),
                    steps,
                );
            }
            ("response_item", "local_shell_call") => {
                called(id, "local_shell", payload["action"].clone(), steps)
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.answered(id, text(&payload["output"]), steps);
            }
            ("response_item", "message") if payload["role"] == "assistant" => {
                steps.said(text(&payload["content"]))
            }
            ("response_item", "message") if payload["role"] == "user" => {
                steps.text(text(&payload["content"]))
            }
            ("event_msg", "item_completed") => completed(record, steps),
            ("token_usage_record", _) => steps.used(results::usage(record)),
            ("event_msg", "task_started") => steps.event(EventKind::TurnStarted),
            ("event_msg", "task_complete") => steps.event(EventKind::TurnEnded {
                reason: TurnEnd::Completed,
            }),
            ("event_msg", "turn_aborted") => steps.event(EventKind::TurnEnded {
                reason: TurnEnd::Aborted,
            }),
            ("response_item" | "event_msg", "") => steps.damage("a record has no payload"),
            _ => {}
        }
    }

    fn answered(&self, id: &str, reply: String, steps: &mut Steps) {
        let Some(call) = steps.answered(id) else {
            return;
        };
        let (tool, polled) = (call.tool.clone(), call.arguments["session_id"].to_string());
        let other = |output| CallResult {
            output,
            ..CallResult::default()
        };
        if !COMMANDS.contains(&tool.as_str()) {
            // A code-mode program has no files of its own: it changes only what its logged commands change.
            let only_calls_tools = self.itemised && tool == "exec";
            return if only_calls_tools {
                steps.dismiss(id, Ending::Ran, reply)
            } else {
                steps.end(id, other(reply))
            };
        }
        let result = command_result(&reply);
        match (result.exit_code, result.background) {
            (None, false) if was_refused(&reply) => steps.dismiss(id, Ending::Refused, reply),
            (code, _) if tool == "write_stdin" => {
                steps.job_wrote(&polled, &result.output);
                steps.end(id, other(result.output));
                if code.is_some() {
                    steps.job_ended(
                        &polled,
                        CallResult {
                            output: String::new(),
                            ..result
                        },
                    );
                }
            }
            (_, true) => steps.detach(
                id,
                between(&reply, "session ID ", "\n").unwrap_or(id),
                result.output,
            ),
            (_, false) => steps.end(id, result),
        }
    }
}

/// A command's result from the text that the model saw, which older versions wrap in JSON.
fn command_result(reply: &str) -> CallResult {
    let response = match serde_json::from_str::<Value>(reply) {
        Ok(older) => {
            json!({ "output": older["output"], "exit_code": older["metadata"]["exit_code"] })
        }
        Err(_) => reply.into(),
    };
    // Here the header is always Codex's own, so the command has no bearing on whether to believe it.
    let mut result = results::result("", &response);
    let timed_out =
        result.exit_code == Some(TIMEOUT_CODE) && result.output.contains("command timed out");
    result.interrupted = result
        .exit_code
        .take_if(|code| *code < 0 || timed_out)
        .is_some();
    result
}

fn was_refused(reply: &str) -> bool {
    let first_line = reply
        .lines()
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    [
        "rejected",
        "blocked by",
        "failed to parse function arguments",
        "verification failed",
    ]
    .iter()
    .any(|cause| first_line.contains(cause))
}

fn called(id: &str, tool: &str, arguments: Value, steps: &mut Steps) {
    if !steps.is_repeat(id, tool, &arguments) {
        steps.ask(id, tool, arguments);
        if tool != "exec" {
            steps.start(id);
        }
    }
}

fn completed(record: &Value, steps: &mut Steps) {
    let item = &record["payload"]["item"];
    let (id, execution) = (string(&item["id"]), results::execution(record));
    let never_ran =
        item["status"] == "declined" || (execution.is_some() && item["exit_code"].is_null());
    if steps.knows(id) {
        // The model's own call. Its item has more of the output, and tells how a background job ended.
        if let Some((_, result)) = execution.filter(|_| !never_ran) {
            steps.end(id, result.clone());
            steps.job_ended(string(&item["process_id"]), result);
        }
        return;
    }
    let (tool, arguments, result) = match (execution, string(&item["type"])) {
        (Some((call, result)), _) => (
            "exec_command",
            json!({ "cmd": call.arguments["command"], "workdir": call.cwd }),
            result,
        ),
        (_, "FileChange") => (
            "apply_patch",
            json!({ "input": outline(&item["changes"]) }),
            CallResult::default(),
        ),
        (_, "McpToolCall") => (
            string(&item["tool"]),
            item["arguments"].clone(),
            CallResult::default(),
        ),
        (_, "CommandExecution") => return steps.damage("a command has no line or no folder"),
        _ => return,
    };
    steps.ask(id, tool, arguments);
    if never_ran {
        return steps.dismiss(id, Ending::Refused, result.output);
    }
    steps.pending.extend(
        record["payload"]["started_at_ms"]
            .as_u64()
            .map(Step::Backdated),
    );
    steps.start(id);
    steps.end(id, result);
}

/// The headings of the patch that made these changes, which are all that rules and ledger read of one.
fn outline(changes: &Value) -> String {
    let heading = |(path, change): (&String, &Value)| match (
        string(&change["type"]),
        change["move_path"].as_str(),
    ) {
        ("delete", _) => format!("*** Delete File: {path}\n"),
        (_, Some(target)) => format!("*** Update File: {path}\n*** Move to: {target}\n"),
        (_, None) => format!("*** Update File: {path}\n"),
    };
    changes
        .as_object()
        .into_iter()
        .flatten()
        .map(heading)
        .collect()
}
