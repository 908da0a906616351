//! Tells the ledger what a session did.
//!
//! A call that the plugin sees live has a real exit code and a fingerprint of the files, so only the calls that it
//! missed are read from the log. Turns and token usage always are.

use proctor_agents::Agent;
use proctor_agents::dsh::Dsh;
use proctor_agents::dsh::log::Reader;
use proctor_base::{Error, Job, Result, text};
use proctor_ledger::{Call, CallResult, Event, EventKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dsh::entry::{Header, Wrapped, text_of};

/// The types of the log's entries about calls start so.
const CALL_ENTRY: &str = "tool/";
const SHELL: &str = "bash";

#[derive(Deserialize)]
struct Request {
    header: Header,
    /// The place of the first entry among those that the plugin reads. It skips streamed chunks, so to the ledger
    /// DSH's own `seq` would be full of gaps.
    #[serde(default)]
    start: u64,
    /// The plugin was not there when these entries were logged.
    #[serde(default)]
    replay: bool,
    /// An earlier request failed, and what it told is lost.
    #[serde(default)]
    missed: bool,
    /// What is happening now, after the entries.
    now: Option<Now>,
}

#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
enum Now {
    CallStarted { call: Call },
    CallEnded { call: Call, result: ToolResult },
    Stopping { last_message: Option<Wrapped> },
    Rated { items: Vec<Rating> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult {
    is_error: bool,
    #[serde(default)]
    value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rating {
    rating: String,
    updated_at: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    /// This many entries are recorded, and need not be sent again.
    recorded: u64,
    /// What the finish gate tells the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    go_on: Option<String>,
}

/// Records `entries` of a session's log, and then what `request` says is happening now.
pub fn observe(job: Job, request: &str, entries: &[String]) -> Result<String> {
    let Request {
        header,
        start,
        replay,
        missed,
        now,
    } = serde_json::from_str(request)
        .map_err(|error| Error::invalid(format!("the event cannot be read: {error}")))?;
    let session = header.id.as_str();
    let recorded = || {
        proctor_ledger::high_water_mark(job, session).map(|mark| mark.map_or(0, |mark| mark + 1))
    };

    let mut events = Vec::from_iter(missed.then(|| Event::live(session, EventKind::Gap)));
    let known = recorded()?.saturating_sub(start);
    let fresh = entries.get(known as usize..).unwrap_or_default();
    events.extend(logged(
        &header,
        &job.context.cwd,
        fresh,
        start + known,
        replay,
    ));
    let mut stopping = None;
    match now {
        Some(Now::CallStarted { call }) => {
            let call = with_action(call);
            events.push(Event::live(session, EventKind::CallStarted { call }))
        }
        Some(Now::CallEnded { call, result }) => {
            let (result, call) = (result.of(&call.tool), with_action(call));
            events.push(Event::live(session, EventKind::CallEnded { call, result }));
        }
        Some(Now::Rated { items }) => events.extend(ratings(session, items)),
        Some(Now::Stopping { last_message }) if !header.is_subagent() => {
            stopping = Some(last_message.map(|last| text_of(&last.message.content)));
        }
        Some(Now::Stopping { .. }) | None => {}
    }
    proctor_ledger::observe(job, &events)?;

    let go_on = stopping
        .map(|said| proctor_ledger::gate(job, session, said.as_deref()))
        .transpose()?
        .flatten();
    Ok(text::json(&Answer {
        recorded: recorded()?,
        go_on,
    }))
}

fn logged(header: &Header, cwd: &str, entries: &[String], start: u64, replay: bool) -> Vec<Event> {
    let mut reader = Reader::new(&header.id, cwd);
    let mut events = Vec::new();
    for (place, entry) in (start..).zip(entries) {
        let Ok(mut entry) = serde_json::from_str::<Value>(entry) else {
            events.push(Event {
                seq: Some(place),
                ..Event::live(&header.id, EventKind::Gap)
            });
            continue;
        };
        // A fork's first entries were recorded under the session that they were copied from.
        if entry["seq"]
            .as_u64()
            .is_some_and(|seq| seq < header.seed_length)
        {
            continue;
        }
        entry["seq"] = place.into();
        if !replay
            && entry["type"]
                .as_str()
                .is_some_and(|kind| kind.starts_with(CALL_ENTRY))
        {
            entry["type"] = Value::Null;
        }
        events.extend(reader.read(&entry));
    }
    for event in &mut events {
        event.replayed = replay;
        match &mut event.what {
            // The reader keeps apart the ids that a provider reuses, but only within one batch.
            EventKind::CallStarted { call } | EventKind::CallEnded { call, .. } => {
                call.id = format!("{}@{start}", call.id);
            }
            // A sub-agent's turn is only a part of its parent's.
            EventKind::TurnStarted | EventKind::TurnEnded { .. } if header.is_subagent() => {
                event.what = EventKind::Other;
            }
            _ => {}
        }
    }
    events
}

/// The plugin sends a call in DSH's own names.
fn with_action(call: Call) -> Call {
    Call {
        cwd: call.cwd,
        folder_uncertain: call.folder_uncertain,
        ..Dsh.call(&call.id, &call.tool, call.arguments)
    }
}

/// DSH reports all of a session's ratings at each change. Their times serve as a `seq`, so each counts once.
fn ratings(session: &str, mut items: Vec<Rating>) -> impl Iterator<Item = Event> {
    items.sort_by_key(|item| item.updated_at);
    items
        .into_iter()
        .map(move |Rating { rating, updated_at }| Event {
            seq: Some(updated_at),
            ..Event::live(
                format!("ratings-{session}"),
                EventKind::Rating {
                    positive: rating == "positive",
                },
            )
        })
}

impl ToolResult {
    fn of(self, tool: &str) -> CallResult {
        let Self { is_error, value } = self;
        if tool != SHELL {
            return CallResult {
                failed: is_error,
                ..CallResult::default()
            };
        }
        let streams = [&value["stdout"], &value["stderr"]];
        let stopped =
            value["timedOut"] == true || value["aborted"] == true || value["signal"].is_string();
        // A command that the sandbox could not start, or made fail, says nothing about the work.
        let sandbox = &value["sandbox"];
        let hindered = sandbox["runnerFailed"] == true
            || (sandbox["denied"] == true && value["exitCode"] != 0);
        let exit_code = value["exitCode"]
            .as_i64()
            .and_then(|code| code.try_into().ok());
        CallResult {
            exit_code: exit_code.filter(|_| !hindered),
            output: streams
                .map(|stream| stream["text"].as_str().unwrap_or_default())
                .join("\n"),
            truncated: streams.iter().any(|stream| stream["truncated"] == true),
            interrupted: is_error || stopped,
            background: value["kind"] == "background",
            failed: false,
        }
    }
}
