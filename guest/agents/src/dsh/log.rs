//! DSH's session events, from a log or from the running program.

use std::collections::HashMap;

use proctor_session::{CallResult, Event, EventKind, TurnEnd, Usage};
use serde_json::Value;

use crate::log::{
    Ending, LogReader, Step, Steps, arguments, between, items, string, text, typed_record,
};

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

/// Turns one session's events into the ledger's.
pub struct Reader(Steps);

impl Reader {
    /// A reader for the session with this id and folder.
    pub fn new(session: &str, cwd: &str) -> Self {
        let mut steps = Steps::new(&super::Dsh);
        (steps.session, steps.cwd) = (session.to_owned(), Some(cwd.to_owned()));
        Self(steps)
    }

    /// The ledger's events for one `{type, seq, time, data}`, marked as replayed.
    ///
    /// There is at least one, and the last carries the `seq`. A result needs its call to have been read by the
    /// same reader, and is a gap otherwise. Missing and repeated `seq`s are the caller's to notice.
    pub fn read(&mut self, event: &Value) -> Vec<Event> {
        read_event(event, &mut self.0);
        let happenings = self.0.pending.drain(..).filter_map(|entry| match entry {
            Step::Event(what) => Some(what),
            Step::Damage(_) => Some(EventKind::Gap),
            _ => None,
        });
        let (session, time) = (&self.0.session, event["time"].as_u64());
        let replayed = |what| Event {
            session: session.clone(),
            seq: None,
            time,
            replayed: true,
            what,
        };
        let mut events: Vec<Event> = happenings.map(replayed).collect();
        let last = events.pop().unwrap_or_else(|| replayed(EventKind::Other));
        events.push(Event {
            seq: event["seq"].as_u64(),
            ..last
        });
        events
    }
}

/// A reader, if DSH writes such records.
pub fn reader(record: &Value) -> Option<Box<dyn LogReader>> {
    let is_ours = match string(&record["type"]) {
        "session" => record["version"].is_number() && record["createdAt"].is_number(),
        kind => kind.contains('/') && record["seq"].is_number(),
    };
    is_ours.then(|| Box::<Log>::default() as _)
}

/// A whole log, in which each `seq` should stand once.
#[derive(Default)]
struct Log {
    /// By session, as logs can be joined.
    next_seq: HashMap<String, u64>,
}

impl LogReader for Log {
    fn read(&mut self, record: &str, steps: &mut Steps) -> serde_json::Result<()> {
        let record = typed_record(record)?;
        steps.time = record["time"].as_u64().or(steps.time);
        self.read_record(&record, steps);
        Ok(())
    }
}

impl Log {
    fn read_record(&mut self, record: &Value, steps: &mut Steps) {
        if record["type"] == "session" {
            steps.session = string(&record["id"]).to_owned();
            steps.cwd = record["cwd"].as_str().map(str::to_owned);
            return;
        }
        let Some(seq) = record["seq"].as_u64().or(record["seq0"].as_u64()) else {
            return steps.damage("an event has no seq");
        };
        let next = self.next_seq.entry(steps.session.clone()).or_insert(seq);
        if seq < *next {
            return;
        }
        if seq > *next {
            steps.damage(format!(
                "the events from seq {next} to {} are missing",
                seq - 1
            ));
        }
        // A packed row stands for a run of events, and lists the times between them.
        let packed = if record["seq0"].is_null() {
            0
        } else {
            items(&record["data"]["dt"]).len()
        };
        *next = seq.saturating_add(packed as u64 + 1);
        read_event(record, steps);
    }
}

fn read_event(event: &Value, steps: &mut Steps) {
    let data = &event["data"];
    match string(&event["type"]) {
        "user/message" => {
            steps.text(text(&data["content"]));
            if data["source"]["kind"] == "user" {
                steps.event(EventKind::TurnStarted);
            }
        }
        "assistant/message" => {
            steps.said(text(&data["message"]["content"]));
            used(&data["message"]["source"], &data["usage"], steps);
        }
        "compaction/summary" => used(data, &data["usage"], steps),
        "tool/call" => called(string(&data["callId"]), data, steps),
        "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
            called(string(&data["subCallId"]), data, steps)
        }
        "tool/result" => {
            let result = &data["message"]["content"][0];
            answered(
                string(&result["toolCallId"]),
                result,
                string(&data["error"]["code"]),
                steps,
            );
        }
        "tool/code-dispatch" | "tool/ptc-dispatch" => {
            answered(string(&data["subCallId"]), data, "", steps)
        }
        "turn/end" => {
            let reason = match string(&data["reason"]["kind"]) {
                "completed" => TurnEnd::Completed,
                "blocked" => TurnEnd::Blocked,
                _ => TurnEnd::Aborted,
            };
            steps.event(EventKind::TurnEnded { reason });
        }
        _ => {}
    }
}

fn used(route: &Value, usage: &Value, steps: &mut Steps) {
    let tokens = |name| usage[name].as_u64().unwrap_or_default();
    if usage.is_object() {
        steps.event(EventKind::Usage(Usage {
            provider: string(&route["provider"]).to_owned(),
            model: string(&route["model"]).to_owned(),
            estimated: false,
            input_tokens: tokens("inputTokens"),
            output_tokens: tokens("outputTokens"),
            cache_tokens: tokens("cacheReadTokens").saturating_add(tokens("cacheWriteTokens")),
        }));
    }
}

fn called(id: &str, data: &Value, steps: &mut Steps) {
    steps.ask(id, string(&data["name"]), arguments(&data["arguments"]));
    steps.start(id);
}

fn answered(id: &str, result: &Value, error_code: &str, steps: &mut Steps) {
    let Some(call) = steps.answered(id) else {
        return;
    };
    let (tool, job) = (
        call.tool.clone(),
        string(&call.arguments["job_id"]).to_owned(),
    );
    let in_background = call.arguments["run_in_background"] == true;
    let output = text(&result["content"]);
    if result["isError"] == true {
        // An inner call's error has no code in the log, so there only its text tells of an abort.
        let aborted = output == "Error: tool call aborted" || error_code == "TOOL_OUTCOME_UNKNOWN";
        let is_program = PROGRAMS.contains(&tool.as_str());
        if !aborted && NEVER_RAN.contains(&error_code) && !(is_program && error_code.is_empty()) {
            return steps.dismiss(id, Ending::Refused, output);
        }
        let interrupted = aborted || is_program || tool == "bash";
        return steps.end(
            id,
            CallResult {
                output,
                interrupted,
                failed: !interrupted,
                ..CallResult::default()
            },
        );
    }
    match tool.as_str() {
        "bash" if in_background => steps.detach(
            id,
            output.rsplit(' ').next().unwrap_or_default(),
            String::new(),
        ),
        "bash" if result["content"].is_array() => steps.end(id, shell_result(&output)),
        "job_output" => {
            job_reported(&job, &output, steps);
            steps.end(
                id,
                CallResult {
                    output,
                    ..CallResult::default()
                },
            );
        }
        _ => steps.end(
            id,
            CallResult {
                output,
                ..CallResult::default()
            },
        ),
    }
}

/// Reads new output that ends in a line such as `[status: completed, exit code: 4]`.
fn job_reported(job: &str, report: &str, steps: &mut Steps) {
    let Some((output, status)) = report.rsplit_once("[status: ") else {
        return;
    };
    steps.job_wrote(
        job,
        output.strip_prefix("(no new output)\n").unwrap_or(output),
    );
    if !status.starts_with("running") && !status.starts_with("stopping") {
        let exit_code =
            between(status, "completed, exit code: ", "]").and_then(|code| code.parse().ok());
        steps.job_ended(
            job,
            CallResult {
                exit_code,
                interrupted: exit_code.is_none(),
                ..CallResult::default()
            },
        );
    }
}

/// How a foreground `bash` call went, from the text that the model saw.
///
/// The log has no exit code. DSH adds a last line such as `[exit code: 3]`, with no newline after it, to anything
/// but a success. A command can print such a line itself, but cannot remove the real one: so a lookalike can make a
/// success read as a failure or as unknown, and never a failure as a success.
pub fn shell_result(text: &str) -> CallResult {
    let code = |line: &str| {
        line.strip_prefix("[exit code: ")?
            .strip_suffix(']')?
            .parse::<i32>()
            .ok()
    };
    let is_stop = |line: &str| {
        ["[timed out after ", "[killed by signal: ", "[shell "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_marker = |line: &str| is_stop(line) || code(line).is_some_and(|code| code != 0);

    let (mut output, mut exit_code, mut interrupted) = (text, None, false);
    while let (before, last) = output.rsplit_once('\n').unwrap_or(("", output))
        && is_marker(last)
    {
        (output, exit_code, interrupted) = (
            before,
            exit_code.or(code(last)),
            interrupted || is_stop(last),
        );
    }
    let unmarked = output.len() == text.len();
    // A plugin may have added a note after the real marker. Text that ends in a newline is the command's own.
    if unmarked && (text.ends_with('\n') || !text.lines().any(is_marker)) {
        exit_code = Some(0);
    }
    let truncated = output.contains("[output truncated; ")
        || output.contains("Full formatted result stored at");
    CallResult {
        exit_code,
        output: output.to_owned(),
        truncated,
        interrupted,
        ..CallResult::default()
    }
}
