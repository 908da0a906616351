//! Codex's rollouts.
//!
//! A call and its output are `response_item`s. Recent versions also log each finished command and patch as an
//! `item_completed` event, which tells what a code-mode script did. In other versions the script itself is read.

use std::collections::HashMap;

use proctor_session::{Action, CallResult, EventKind, TurnEnd};
use serde_json::{Value, json};

use super::results;
use super::script::Script;
use super::tools::without_namespace;
use crate::log::{
    Ending, Fields, LogReader, Step, Steps, arguments, between, string, text, timestamp,
};

const RECORD: Fields = Fields {
    whole: &["type", "timestamp"],
    partly: &[("payload", PAYLOAD)],
};
#[rustfmt::skip]
const PAYLOAD: Fields = Fields {
    whole: &[
        "type", "id", "cwd", "history_mode", "role", "content", "call_id", "name", "arguments", "input", "action",
        "output", "item", "started_at_ms", "process_id", "exit_code", "aggregated_output", "model", "response_id",
        "usage",
    ],
    partly: &[],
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
    /// The code-mode scripts that have not ended, by the id of their call and then by that of their cell.
    scripts: HashMap<String, RunningScript>,
    /// A sub-agent that can edit has been started.
    has_workers: bool,
}

struct RunningScript {
    /// The ids given to the calls in it, and whether each is a command.
    calls: Vec<(String, bool)>,
    prints_only_results: bool,
    printed: String,
}

impl LogReader for Rollout {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = RECORD.of_record(record)?;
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
                if payload["name"] == "exec" && !self.itemised {
                    self.script_started(id, string(&payload["input"]), steps);
                }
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
                // Codex gives its own context and the project's instructions under this role too.
                match text(&payload["content"]) {
                    context if context.starts_with(['<', '#']) => steps.text(context),
                    prompt => steps.prompt(prompt),
                }
            }
            ("event_msg", "item_completed") => completed(record, steps),
            // It tells how a job ended, even if the agent never asks.
            ("event_msg", "exec_command_end") => {
                let ended = json!({ "output": payload["aggregated_output"], "exit_code": payload["exit_code"] });
                steps.job_ended(string(&payload["process_id"]), finished(&ended));
            }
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

    fn answered(&mut self, id: &str, reply: String, steps: &mut Steps) {
        let Some(call) = steps.answered(id) else {
            return;
        };
        let (tool, cell) = (without_namespace(&call.tool), &call.arguments["cell_id"]);
        match tool {
            _ if COMMANDS.contains(&tool) => match command_result(&reply) {
                CallResult {
                    exit_code: None,
                    background: false,
                    ..
                } if was_refused(&reply) => {
                    steps.dismiss(id, Ending::Refused, reply);
                }
                result => command_ended(id, result, between(&reply, "session ID ", "\n"), steps),
            },
            // A script has no files of its own: it changes only what its calls change.
            "exec" if self.itemised || self.scripts.contains_key(id) => {
                self.script_printed(id, &reply, steps);
                steps.dismiss(id, Ending::Ran, reply);
            }
            "wait" if cell.is_string() => {
                let cell = string(cell).to_owned();
                self.script_printed(&cell, &reply, steps);
                steps.dismiss(id, Ending::Ran, reply);
            }
            "spawn_agent" if call.arguments["agent_type"] == "explorer" => {
                steps.dismiss(id, Ending::Ran, reply)
            }
            _ => {
                self.has_workers |= tool == "spawn_agent";
                match tool {
                    "exec" => {
                        call.action = Action::Code(string(&call.arguments["input"]).to_owned())
                    }
                    // A sub-agent works until it has been waited for.
                    "wait_agent" if self.has_workers => call.action = Action::Delegation,
                    _ => {}
                }
                steps.end(id, printed(reply));
            }
        }
    }

    fn script_started(&mut self, id: &str, source: &str, steps: &mut Steps) {
        let Some(Script {
            calls,
            prints_only_results,
        }) = Script::read(source)
        else {
            return;
        };
        let ask = |(index, (tool, arguments)): (usize, (String, Value))| {
            let id = format!("{id}/{index}");
            if !steps.is_repeat(&id, &tool, &arguments) {
                steps.ask(&id, &tool, arguments);
            }
            (
                id,
                tool != "apply_patch" && COMMANDS.contains(&tool.as_str()),
            )
        };
        let calls = calls.into_iter().enumerate().map(ask).collect();
        let script = RunningScript {
            calls,
            prints_only_results,
            printed: String::new(),
        };
        self.scripts.insert(id.to_owned(), script);
    }

    fn script_printed(&mut self, id: &str, reply: &str, steps: &mut Steps) {
        let Some(mut script) = self.scripts.remove(id) else {
            return;
        };
        let (header, output) = reply.split_once("\nOutput:\n").unwrap_or((reply, ""));
        let status = header.lines().next().unwrap_or_default();
        script.printed += output;
        if let Some(cell) = status.strip_prefix("Script running with cell ID ") {
            self.scripts.insert(cell.to_owned(), script);
            return;
        }
        let completed = status == "Script completed";
        let commands = script
            .calls
            .iter()
            .filter(|(_, is_command)| *is_command)
            .count();
        let mut responses = script.responses(commands).unwrap_or_default().into_iter();
        for (id, is_command) in &script.calls {
            match is_command.then(|| responses.next()).flatten() {
                Some(response) => {
                    let job = response["session_id"].as_u64().map(|job| job.to_string());
                    let result = CallResult {
                        background: job.is_some(),
                        ..finished(&response)
                    };
                    command_ended(id, result, job.as_deref(), steps);
                }
                None => steps.end(
                    id,
                    CallResult {
                        interrupted: !completed,
                        truncated: true,
                        ..CallResult::default()
                    },
                ),
            }
        }
    }
}

impl RunningScript {
    /// What each of its commands returned, if what it printed tells.
    fn responses(&self, commands: usize) -> Option<Vec<Value>> {
        let objects = self
            .printed
            .lines()
            .filter(|line| line.starts_with("{\"chunk_id\""));
        let objects: Vec<Value> = objects
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        match (objects.len(), commands) {
            _ if !self.prints_only_results => None,
            (0, 1) => Some(vec![json!({ "output": self.printed })]),
            (found, _) => (found == commands).then_some(objects),
        }
    }
}

/// Ends a command, or a look at one that goes on as `job`.
fn command_ended(id: &str, result: CallResult, job: Option<&str>, steps: &mut Steps) {
    let Some(call) = steps.answered(id) else {
        return;
    };
    if call.tool == "write_stdin" {
        let polled = call.arguments["session_id"].to_string();
        steps.job_wrote(&polled, &result.output);
        steps.end(id, printed(result.output.clone()));
        if result.exit_code.is_some() || result.interrupted {
            steps.job_ended(
                &polled,
                CallResult {
                    output: String::new(),
                    ..result
                },
            );
        }
    } else if result.background {
        steps.detach(id, job.unwrap_or(id), result.output);
    } else {
        steps.end(id, result);
    }
}

fn printed(output: String) -> CallResult {
    CallResult {
        output,
        ..CallResult::default()
    }
}

/// A command's result from the text that the model saw, which older versions wrap in JSON.
fn command_result(reply: &str) -> CallResult {
    let response = match serde_json::from_str::<Value>(reply) {
        Ok(older) => {
            json!({ "output": older["output"], "exit_code": older["metadata"]["exit_code"] })
        }
        // Some versions repeat the command above the header.
        Err(_) => match reply.find("\nChunk ID: ") {
            Some(header) if reply.starts_with("Command: ") => reply[header + 1..].into(),
            _ => reply.into(),
        },
    };
    finished(&response)
}

fn finished(response: &Value) -> CallResult {
    // Here the header is always Codex's own, so the command has no bearing on whether to believe it.
    let mut result = results::result("", response);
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
        if !never_ran && let Some((_, result)) = execution {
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
            json!({ "input": patch_of(&item["changes"]) }),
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

/// A patch that makes these changes.
fn patch_of(changes: &Value) -> String {
    let mut patch = String::new();
    for (path, change) in changes.as_object().into_iter().flatten() {
        let verb = match string(&change["type"]) {
            "add" => "Add",
            "delete" => "Delete",
            _ => "Update",
        };
        patch += &format!("*** {verb} File: {path}\n");
        if let Some(target) = change["move_path"].as_str() {
            patch += &format!("*** Move to: {target}\n");
        }
        let content = if verb == "Add" {
            string(&change["content"])
        } else {
            ""
        };
        let added = content.lines().map(|line| ("+", line));
        let changed = string(&change["unified_diff"])
            .lines()
            .map(|line| ("", line));
        let lines = added.chain(changed);
        // A line of the file must not be taken for a heading.
        for (mark, line) in lines.filter(|(_, line)| !line.trim_start().starts_with("*** ")) {
            patch.extend([mark, line, "\n"]);
        }
    }
    patch
}
