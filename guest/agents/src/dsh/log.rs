//! Turns the entries of a session's log, and the results that the plugin sees live, into steps.

use std::collections::HashMap;

use proctor_session::{CallResult, EventKind, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::{Content, Entry, Format, Header, Job, LoggedResult};
use super::persistent_shell::PersistentShell;
use super::tools::{JOB_OUTPUT, SHELL};
use super::{Dsh, shell};
use crate::Agent;
use crate::log::{Ending, LogReader, Steps, between, string};

/// The codes of errors that come before a tool's body. A gate's denial has no code at all.
const NEVER_RAN: [&str; 5] = [
    "",
    "ABORTED_BEFORE_DISPATCH",
    "INVALID_ARGS",
    "TOOL_NOT_STARTED",
    "UNKNOWN_TOOL",
];
/// Tools that may have changed files before they reported an error.
const PROGRAMS: [&str; 5] = ["run_code", "ralph", "subagent", "subagent_fork", "workflow"];

/// Reads one session, from any step of its log.
#[derive(Default)]
pub struct Reader {
    pub position: Position,
    /// The job of each open call that has one, by the call's id.
    jobs: HashMap<String, CallsJob>,
    /// Background jobs that ended well. The agent usually reads their output next, and a test's counts are in it.
    unread_successes: Vec<String>,
}

/// What a reader must know of the earlier steps.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Position {
    /// Where the session has moved to.
    folder: Option<String>,
    shell: PersistentShell,
}

enum CallsJob {
    Running(String),
    Ended { exit_code: Option<i32> },
}

/// A call as the plugin sees it run.
#[derive(Deserialize)]
pub struct LiveCall {
    id: String,
    tool: String,
    arguments: Value,
    cwd: Option<String>,
}

impl From<LiveCall> for ToolCall {
    fn from(call: LiveCall) -> Self {
        Self {
            cwd: call.cwd,
            ..Dsh.call(&call.id, &call.tool, call.arguments)
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LiveResult {
    is_error: bool,
    #[serde(default)]
    value: Value,
}

impl Reader {
    pub fn at(position: Position) -> Self {
        Self {
            position,
            ..Self::default()
        }
    }

    /// Adds what an entry says to `steps`. A result needs its call to have been read by the same reader.
    pub fn read(&mut self, content: Content, steps: &mut Steps) {
        match content {
            Content::Message(message) => {
                steps.text(message.text());
                if message.is_prompt() {
                    steps.event(EventKind::TurnStarted);
                }
            }
            Content::Reply { text, usage } => {
                steps.said(text);
                if let Some(usage) = usage {
                    steps.event(EventKind::Usage(usage));
                }
            }
            Content::Usage(usage) => steps.event(EventKind::Usage(usage)),
            Content::Rating { positive } => steps.event(EventKind::Rating { positive }),
            Content::Moved(folder) => self.position.folder = Some(folder),
            Content::Call(call) => {
                if call.tool != JOB_OUTPUT {
                    self.end_unread_jobs(steps);
                }
                steps.cwd = self.position.folder.clone().or(steps.cwd.take());
                self.jobs.remove(&call.id);
                steps.ask(&call.id, &call.tool, call.parsed_arguments());
                steps.start(&call.id);
            }
            Content::Result(result) => self.end_call(result, steps),
            Content::JobStarted(Job {
                job_id,
                tool_call: Some(call),
                ..
            }) => drop(self.jobs.insert(call.call_id, CallsJob::Running(job_id))),
            Content::JobEnded(job) => self.end_job(job, steps),
            Content::TurnEnded(reason) => {
                self.end_unread_jobs(steps);
                steps.event(EventKind::TurnEnded { reason });
            }
            Content::TurnStarted(_)
            | Content::StepBoundary
            | Content::Delegated
            | Content::InboxChanged(_)
            | Content::JobStarted(_)
            | Content::Chunks(_)
            | Content::Other => {}
        }
    }

    /// The persistent shell answers with text, and the ordinary one with a record.
    pub fn live_result(&mut self, call: &mut ToolCall, result: LiveResult) -> CallResult {
        match result.value {
            _ if call.tool != SHELL => CallResult {
                failed: result.is_error,
                ..CallResult::default()
            },
            _ if result.is_error => interrupted(String::new()),
            Value::String(text) => self.position.shell.finish(call, &text),
            value => shell::LiveValue::deserialize(value)
                .unwrap_or_default()
                .into(),
        }
    }

    fn end_call(&mut self, result: LoggedResult, steps: &mut Steps) {
        let id = result.call_id.as_str();
        let job = self.jobs.remove(id);
        let Some(call) = steps.answered(id) else {
            return;
        };
        if result.is_error {
            return match failure(&call.tool, &result) {
                Some(failure) => steps.end(id, failure),
                None => steps.dismiss(id, Ending::Refused, result.text),
            };
        }
        if call.tool != SHELL {
            if call.tool == JOB_OUTPUT {
                let job_id = string(&call.arguments["job_id"]).to_owned();
                read_job_report(&job_id, &result.text, steps);
            }
            let output = result.text;
            return steps.end(
                id,
                CallResult {
                    output,
                    ..CallResult::default()
                },
            );
        }

        let in_background = call.arguments["run_in_background"] == true;
        let promoted_to = shell::promoted_to(&result.text);
        let ended = match job {
            Some(CallsJob::Running(job_id)) if in_background => {
                return steps.detach(id, &job_id, String::new());
            }
            Some(CallsJob::Running(job_id)) => return steps.detach(id, &job_id, result.text),
            Some(CallsJob::Ended { exit_code }) => {
                let by_text = shell::from_text(&result.text);
                CallResult {
                    exit_code,
                    interrupted: exit_code.is_none(),
                    truncated: by_text.truncated || in_background || promoted_to.is_some(),
                    // Where the command succeeded, a last line that looks like DSH's marker is its own.
                    output: if exit_code == Some(0) {
                        result.text
                    } else {
                        by_text.output
                    },
                    ..CallResult::default()
                }
            }
            None if self.is_persistent(call, &result) => {
                self.position.shell.finish(call, &result.text)
            }
            None if in_background => {
                let job_id = result.text.rsplit(' ').next().unwrap_or_default();
                return steps.detach(id, job_id, String::new());
            }
            None => match promoted_to {
                Some(job_id) => return steps.detach(id, job_id, result.text.clone()),
                None => shell::from_text(&result.text),
            },
        };
        steps.end(id, ended);
    }

    /// Both of DSH's shells are named `bash`. Only the ordinary one requires a `description`.
    fn is_persistent(&self, call: &ToolCall, result: &LoggedResult) -> bool {
        let looks_so = self.position.shell.folder().is_some()
            || call.arguments["description"].is_null()
            || PersistentShell::wrote(&result.text);
        result.format == Format::V4 && !result.names_folder && looks_so
    }

    fn end_job(&mut self, job: Job, steps: &mut Steps) {
        let exit_code = shell::job_exit_code(&job.detail);
        let mut open_calls = self.jobs.values_mut();
        match open_calls.find(|open| matches!(open, CallsJob::Running(id) if *id == job.job_id)) {
            Some(open) => *open = CallsJob::Ended { exit_code },
            None if exit_code == Some(0) => self.unread_successes.push(job.job_id),
            None => steps.job_ended(&job.job_id, unread(exit_code)),
        }
    }

    fn end_unread_jobs(&mut self, steps: &mut Steps) {
        for job_id in self.unread_successes.drain(..) {
            steps.job_ended(&job_id, unread(Some(0)));
        }
    }
}

/// The end of a job, the last of whose output is not in the log.
fn unread(exit_code: Option<i32>) -> CallResult {
    CallResult {
        exit_code,
        interrupted: exit_code.is_none(),
        truncated: true,
        ..CallResult::default()
    }
}

fn interrupted(output: String) -> CallResult {
    CallResult {
        output,
        interrupted: true,
        ..CallResult::default()
    }
}

/// How a call that reported an error went. `None` if it never ran.
fn failure(tool: &str, result: &LoggedResult) -> Option<CallResult> {
    let (output, code) = (result.text.clone(), result.error_code.as_str());
    // An inner call's error has no code in the log, so there only its text tells of an abort.
    let aborted = output == "Error: tool call aborted" || code == "TOOL_OUTCOME_UNKNOWN";
    let is_program = PROGRAMS.contains(&tool);
    if !aborted && NEVER_RAN.contains(&code) && !(is_program && code.is_empty()) {
        None
    } else if aborted || is_program || tool == SHELL {
        Some(interrupted(output))
    } else {
        Some(CallResult {
            output,
            failed: true,
            ..CallResult::default()
        })
    }
}

/// Reads a job's new output, which ends in a line such as `[status: completed, exit code: 4]`.
fn read_job_report(job_id: &str, report: &str, steps: &mut Steps) {
    let Some((output, status)) = report.rsplit_once("[status: ") else {
        return;
    };
    steps.job_wrote(
        job_id,
        output.strip_prefix("(no new output)\n").unwrap_or(output),
    );
    if !status.starts_with("running") && !status.starts_with("stopping") {
        let exit_code = between(status, "completed, ", "]").and_then(shell::job_exit_code);
        let result = CallResult {
            truncated: false,
            ..unread(exit_code)
        };
        steps.job_ended(job_id, result);
    }
}

/// A reader for a whole log, if DSH writes such records.
pub(super) fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let is_ours = match string(&record["type"]) {
        "session" => record["version"].is_number() && record["createdAt"].is_number(),
        kind => kind.contains('/') && record["seq"].is_number(),
    };
    is_ours.then(|| Box::<WholeLog>::default() as _)
}

/// A log in which each `seq` should stand once.
#[derive(Default)]
struct WholeLog {
    /// Each session's reader and next `seq`, as logs can be joined.
    sessions: HashMap<String, (Reader, u64)>,
}

impl LogReader for WholeLog {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let entry: Entry = serde_json::from_str(record)?;
        steps.time = entry.time.or(steps.time);
        if entry.kind == "session" {
            let header: Header = serde_json::from_str(record)?;
            (steps.session, steps.cwd) = (header.id, header.cwd);
            return Ok(());
        }
        let Some(seq) = entry.seq else {
            steps.damage("an event has no seq");
            return Ok(());
        };
        let session = self.sessions.entry(steps.session.clone());
        let (reader, next) = session.or_insert_with(|| (Reader::default(), seq));
        if seq < *next {
            return Ok(());
        }
        if seq > *next {
            steps.damage(format!(
                "the events from seq {next} to {} are missing",
                seq - 1
            ));
        }
        *next = seq.saturating_add(1);
        match entry.content()? {
            Content::Chunks(count) => *next = seq.saturating_add(count),
            content => reader.read(content, steps),
        }
        Ok(())
    }
}
