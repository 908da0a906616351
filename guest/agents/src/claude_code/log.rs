//! Claude Code's transcripts.

use proctor_session::{CallResult, EventKind, ToolCall, TurnEnd};
use serde_json::{Value, json};

use super::results;
use crate::log::{Ending, Fields, LogReader, Steps, between, items, string, text, timestamp};

const RECORD: Fields = Fields {
    whole: &[
        "type",
        "timestamp",
        "sessionId",
        "cwd",
        "agentId",
        "isMeta",
        "isCompactSummary",
        "isSidechain",
    ],
    partly: &[
        (
            "message",
            Fields {
                whole: &["id", "model", "content", "stop_reason", "usage"],
                partly: &[],
            },
        ),
        (
            "attachment",
            Fields {
                whole: &["type", "prompt"],
                partly: &[],
            },
        ),
        ("toolUseResult", RESULT),
    ],
};
const RESULT: Fields = Fields {
    whole: &[
        "stdout",
        "stderr",
        "interrupted",
        "backgroundTaskId",
        "returnCodeInterpretation",
        "persistedOutputPath",
    ],
    partly: &[],
};
/// The built-in sub-agents that have no tool to edit with.
const READING_AGENTS: [&str; 3] = ["Explore", "Plan", "claude-code-guide"];
/// Tools that may have changed files before they reported an error.
const PROGRAMS: [&str; 3] = ["Agent", "Task", "Workflow"];
/// What an error without an exit code says of a command that did start.
const STOPPED: [&str; 4] = [
    "Command timed out",
    "Command was aborted",
    "Interrupted by user",
    "Request interrupted",
];
const DETACHED: [&str; 3] = [
    "in background with ID",
    "moved to the background (ID",
    "backgrounded by user with ID",
];

/// A reader, if Claude Code writes such records.
pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let is_message =
        matches!(string(&record["type"]), "user" | "assistant") && record["message"].is_object();
    is_message.then(|| Box::<Transcript>::default() as _)
}

#[derive(Default)]
struct Transcript {
    /// Commands that the user ran with `!`, which have no id of their own.
    typed_commands: usize,
    /// The newest job to have ended, whose output the agent may yet read: the name of its file, and its result.
    ended_job: Option<(String, CallResult)>,
}

impl LogReader for Transcript {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = RECORD.of_record(record)?;
        steps.time = timestamp(string(&record["timestamp"])).or(steps.time);
        self.read_record(&record, steps);
        Ok(())
    }
}

impl Transcript {
    fn read_record(&mut self, record: &Value, steps: &mut Steps) {
        let content = &record["message"]["content"];
        let cwd = record["cwd"].as_str().map(str::to_owned);
        if steps.session.is_empty() {
            steps.session = string(&record["sessionId"]).to_owned();
        }
        if steps.cwd.is_none() {
            steps.cwd.clone_from(&cwd);
        }
        match string(&record["type"]) {
            "assistant" | "user" if !content.is_string() && !content.is_array() => {
                return steps.damage("a message has no content");
            }
            "assistant" => {
                steps.cwd = cwd.or(steps.cwd.take());
                return replied(record, steps);
            }
            "user" => {
                let mut results = items(content)
                    .iter()
                    .filter(|block| block["type"] == "tool_result")
                    .peekable();
                if results.peek().is_none() {
                    self.prompted(record, text(content), steps);
                }
                for result in results {
                    self.note_job_output(result, steps);
                    answered(result, &record["toolUseResult"], steps);
                }
            }
            "attachment" if record["attachment"]["type"] == "queued_command" => {
                return self.prompted(record, text(&record["attachment"]["prompt"]), steps);
            }
            _ => return,
        }
        // A result's folder is the one that its command left behind, and so the next command's.
        steps.cwd = cwd.or(steps.cwd.take());
    }

    /// If a call only shows the output of the job that has ended, that completes the job's result.
    fn note_job_output(&mut self, result: &Value, steps: &mut Steps) {
        let Some(((file, ending), call)) = self
            .ended_job
            .as_ref()
            .zip(steps.open_call(string(&result["tool_use_id"])))
        else {
            return;
        };
        let (arguments, shown) = (&call.arguments, || text(&result["content"]));
        let command = Vec::from_iter(string(&arguments["command"]).split(' '));
        let (output, truncated) = match command[..] {
            _ if string(&arguments["file_path"]).ends_with(file)
                && arguments["limit"].is_null() =>
            {
                let unnumbered =
                    |line: &str| Some(format!("{}\n", line.split_once(['\t', '→'])?.1));
                (
                    shown().lines().filter_map(unnumbered).collect(),
                    !arguments["offset"].is_null(),
                )
            }
            ["cat", path] if path.ends_with(file) => (shown(), false),
            ["tail", _, path] | ["tail", "-n", _, path] if path.ends_with(file) => (shown(), true),
            _ => return,
        };
        steps.job_ended(
            file,
            CallResult {
                output,
                truncated,
                ..ending.clone()
            },
        );
    }

    /// Text under the user's role, much of which no human wrote.
    fn prompted(&mut self, record: &Value, prompt: String, steps: &mut Steps) {
        if prompt.starts_with("<task-notification>") {
            if record["type"] == "user" {
                let reason = TurnEnd::Completed;
                steps.event(EventKind::TurnEnded { reason });
            }
            self.ended_job = Some(job_notified(&prompt, steps));
        } else if record["isCompactSummary"] == true && steps.has_no_calls() {
            // The session goes on from one that is in another file.
            steps.event(EventKind::Gap);
        } else if let Some(command) = prompt.strip_prefix("<bash-input>") {
            self.typed_commands += 1;
            let line = command.trim_end().trim_end_matches("</bash-input>");
            let call = ToolCall {
                cwd: steps.cwd.clone(),
                ..ToolCall::shell(&format!("typed-{}", self.typed_commands), line)
            };
            steps.event(EventKind::CallEnded {
                call,
                result: CallResult::default(),
            });
        } else if prompt.starts_with("[Request interrupted") {
            steps.event(EventKind::TurnEnded {
                reason: TurnEnd::Aborted,
            });
        } else if !is_the_clients(&prompt)
            && ["isMeta", "isCompactSummary", "isSidechain"]
                .iter()
                .all(|flag| record[flag] != true)
        {
            steps.event(EventKind::TurnStarted);
            return steps.prompt(prompt);
        }
        steps.text(prompt);
    }
}

/// Text that is all in tags is the client's own, but for a slash command. An editor puts tags before the user's words.
fn is_the_clients(prompt: &str) -> bool {
    prompt.starts_with('<') && prompt.trim_end().ends_with('>') && !prompt.starts_with("<command-")
}

fn replied(record: &Value, steps: &mut Steps) {
    let message = &record["message"];
    if record["isSidechain"] != true || record["agentId"].is_string() {
        steps.said(text(&message["content"]));
    }
    for call in items(&message["content"])
        .iter()
        .filter(|block| block["type"] == "tool_use")
    {
        let (id, tool) = (string(&call["id"]), string(&call["name"]));
        // The calls of one reply are logged together, but those that write run in turn: none has started yet.
        if !steps.is_repeat(id, tool, &call["input"]) {
            steps.ask(id, tool, call["input"].clone());
        }
    }
    steps.used(results::usage(record));
    if message["stop_reason"] == "end_turn" {
        steps.event(EventKind::TurnEnded {
            reason: TurnEnd::Completed,
        });
    }
}

fn answered(result: &Value, detail: &Value, steps: &mut Steps) {
    let (id, cwd) = (string(&result["tool_use_id"]), steps.cwd.clone());
    let Some(call) = steps.answered(id) else {
        return;
    };
    call.cwd = cwd;
    let (tool, task) = (call.tool.clone(), &call.arguments);
    let only_reads = READING_AGENTS.contains(&string(&task["subagent_type"]));
    let job = string(&task["task_id"]).to_owned() + string(&task["bash_id"]);
    let is_program = PROGRAMS.contains(&tool.as_str());
    let (output, failed) = (text(&result["content"]), result["is_error"] == true);
    match tool.as_str() {
        "Bash" | "PowerShell" | "Monitor" if failed => command_failed(id, output, steps),
        "Bash" | "PowerShell" => command_returned(id, output, detail, steps),
        "Monitor" => steps.detach(id, id, String::new()),
        _ if only_reads && !failed => steps.dismiss(id, Ending::Ran, output),
        _ if is_program && failed => steps.end(id, stopped(output)),
        _ if is_program && output.starts_with("Async agent launched") => {
            steps.detach(
                id,
                word_after(&output, "agentId: ").unwrap_or(id),
                String::new(),
            );
        }
        _ => {
            if matches!(tool.as_str(), "TaskOutput" | "BashOutput") {
                job_polled(&job, &output, tool == "TaskOutput", steps);
            }
            steps.end(
                id,
                CallResult {
                    output,
                    failed,
                    ..CallResult::default()
                },
            );
        }
    }
}

fn command_failed(id: &str, error: String, steps: &mut Steps) {
    if error.starts_with("Exit code ") {
        steps.end(id, results::failure(&error));
    } else if mentions(&error, &STOPPED) {
        steps.end(id, stopped(error));
    } else {
        steps.dismiss(id, Ending::Refused, error);
    }
}

fn command_returned(id: &str, shown: String, detail: &Value, steps: &mut Steps) {
    // A sub-agent's transcript may have only the text that the model saw.
    let mut result = if detail["stdout"].is_string() {
        results::success(detail)
    } else {
        results::success(&json!({ "stdout": shown }))
    };
    if result.background || mentions(&shown, &DETACHED) {
        let job = detail["backgroundTaskId"]
            .as_str()
            .or(word_after(&shown, "ID: "));
        let job = job.unwrap_or(id);
        steps.detach(id, job, String::new());
        return steps.copy_job(job, output_file(job));
    }
    result.truncated |= shown.starts_with("<persisted-output>");
    steps.end(id, result);
}

fn stopped(output: String) -> CallResult {
    CallResult {
        output,
        interrupted: true,
        ..CallResult::default()
    }
}

fn mentions(output: &str, notices: &[&str]) -> bool {
    let first_line = output.lines().next().unwrap_or_default();
    notices.iter().any(|notice| first_line.contains(notice))
}

fn word_after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(mark)?;
    rest.split(|letter: char| !letter.is_ascii_alphanumeric())
        .next()
}

/// The text of the first `<name>` element.
fn element<'a>(text: &'a str, name: &str) -> &'a str {
    between(text, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default()
}

/// A job's output and status, as the agent asked for them. One tool gives all the output each time, and the other
/// only what is new.
fn job_polled(job: &str, report: &str, is_whole: bool, steps: &mut Steps) {
    let status = element(report, "status");
    let code = element(report, "exit_code").parse().ok();
    if !is_whole {
        steps.job_wrote(
            job,
            &[element(report, "stdout"), element(report, "stderr")].concat(),
        );
    }
    if !["", "running", "pending"].contains(&status) {
        let output = report
            .split_once("<output>\n")
            .map(|(_, output)| output)
            .unwrap_or_default();
        let output = output.trim_end().trim_end_matches("</output>").to_owned();
        let truncated = output.starts_with("[Truncated");
        steps.job_ended(
            job,
            CallResult {
                output,
                truncated,
                ..job_result(status, code)
            },
        );
    }
}

/// The client's notice that a job has ended. Its output is in another file.
fn job_notified(notice: &str, steps: &mut Steps) -> (String, CallResult) {
    // The summary quotes the agent's description of the command first, and gives the exit code last.
    let code = element(notice, "summary")
        .rsplit_once("exit code ")
        .and_then(|(_, code)| code.trim_end_matches(')').parse().ok());
    let result = CallResult {
        truncated: true,
        ..job_result(element(notice, "status"), code)
    };
    for name in ["task-id", "tool-use-id"] {
        steps.job_ended(element(notice, name), result.clone());
    }
    (output_file(element(notice, "task-id")), result)
}

fn output_file(job: &str) -> String {
    format!("/tasks/{job}.output")
}

fn job_result(status: &str, code: Option<i32>) -> CallResult {
    let exit_code = match status {
        "completed" => code,
        "failed" => code.filter(|&code| code != 0),
        _ => None,
    };
    CallResult {
        exit_code,
        interrupted: exit_code.is_none(),
        ..CallResult::default()
    }
}
