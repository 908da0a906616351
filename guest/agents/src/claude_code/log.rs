//! Claude Code's transcripts.

use proctor_session::{Call, CallResult, EventKind, TurnEnd};
use serde_json::{Value, json};

use super::results;
use crate::log::{Ending, LogReader, Steps, between, items, string, text, timestamp, typed_record};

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
}

impl LogReader for Transcript {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = typed_record(record)?;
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
                results.for_each(|result| answered(result, &record["toolUseResult"], steps));
            }
            "attachment" if record["attachment"]["type"] == "queued_command" => {
                return self.prompted(record, text(&record["attachment"]["prompt"]), steps);
            }
            _ => return,
        }
        // A result's folder is the one that its command left behind, and so the next command's.
        steps.cwd = cwd.or(steps.cwd.take());
    }

    /// Text under the user's role, much of which no human wrote.
    fn prompted(&mut self, record: &Value, prompt: String, steps: &mut Steps) {
        if prompt.starts_with("<task-notification>") {
            job_reported(&prompt, steps);
        } else if let Some(command) = prompt.strip_prefix("<bash-input>") {
            self.typed_commands += 1;
            let line = command.trim_end().trim_end_matches("</bash-input>");
            let call = Call {
                cwd: steps.cwd.clone(),
                ..Call::shell(&format!("typed-{}", self.typed_commands), line)
            };
            steps.event(EventKind::CallEnded {
                call,
                result: CallResult::default(),
            });
        } else if prompt.starts_with("[Request interrupted") {
            steps.event(EventKind::TurnEnded {
                reason: TurnEnd::Aborted,
            });
        } else if !prompt.starts_with('<')
            && ["isMeta", "isCompactSummary", "isSidechain"]
                .iter()
                .all(|flag| record[flag] != true)
        {
            steps.event(EventKind::TurnStarted);
        }
        steps.text(prompt);
    }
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
    let (is_shell, is_program) = (call.tool == "Bash", PROGRAMS.contains(&call.tool.as_str()));
    let (output, is_error) = (text(&result["content"]), result["is_error"] == true);
    let stopped = |output| CallResult {
        output,
        interrupted: true,
        ..CallResult::default()
    };
    match (is_shell, is_error) {
        (false, true) if is_program => steps.end(id, stopped(output)),
        (false, failed) => steps.end(
            id,
            CallResult {
                output,
                failed,
                ..CallResult::default()
            },
        ),
        (true, true) if output.starts_with("Exit code ") => {
            steps.end(id, results::failure(&output))
        }
        (true, true) if mentions(&output, &STOPPED) => steps.end(id, stopped(output)),
        (true, true) => steps.dismiss(id, Ending::Refused, output),
        (true, false) => {
            // A sub-agent's transcript may have only the text that the model saw.
            let from_text = || results::success(&json!({ "stdout": output }));
            let result = if detail["stdout"].is_string() {
                results::success(detail)
            } else {
                from_text()
            };
            if result.background || mentions(&output, &DETACHED) {
                steps.detach(id, id, String::new());
            } else {
                steps.end(
                    id,
                    CallResult {
                        truncated: result.truncated || output.starts_with("<persisted-output>"),
                        ..result
                    },
                );
            }
        }
    }
}

fn mentions(output: &str, notices: &[&str]) -> bool {
    output
        .lines()
        .next()
        .is_some_and(|first| notices.iter().any(|notice| first.contains(notice)))
}

/// A background command's notice. Its output is in another file.
fn job_reported(notice: &str, steps: &mut Steps) {
    let field =
        |name| between(notice, &format!("<{name}>"), &format!("</{name}>")).unwrap_or_default();
    // The summary quotes the agent's description of the command first, and gives the exit code last.
    let code = field("summary")
        .rsplit_once("exit code ")
        .and_then(|(_, code)| code.trim_end_matches(')').parse().ok());
    let exit_code = match field("status") {
        "completed" => code,
        "failed" => code.filter(|&code| code != 0),
        _ => None,
    };
    let result = CallResult {
        exit_code,
        truncated: true,
        interrupted: exit_code.is_none(),
        ..CallResult::default()
    };
    steps.job_ended(field("tool-use-id"), result);
}
