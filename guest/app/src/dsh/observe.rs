//! Tells the ledger what a session did.
//!
//! A call that the plugin sees live has a real exit code and a fingerprint of the files, so only the calls that it
//! missed are read from the log. Turns and token usage always are.

use proctor_agents::dsh::entry::{Content, Entry, Header};
use proctor_agents::dsh::{Dsh, LiveCall, LiveResult, Position, Reader};
use proctor_agents::hook::{Directive, HookAnswer};
use proctor_agents::log::{Step, Steps};
use proctor_base::{Error, Job, Result, text};
use proctor_session::{Event, EventKind, ToolCall};
use serde::{Deserialize, Serialize};

use crate::hook::turn;

#[derive(Deserialize)]
struct Request {
    header: Header,
    /// The place of the first entry among those that the plugin reads. It skips streamed chunks, so to the ledger
    /// DSH's own `seq` would be full of gaps.
    #[serde(default)]
    start: u64,
    /// From the last answer.
    #[serde(default)]
    position: Position,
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
    CallStarted {
        call: LiveCall,
    },
    CallEnded {
        call: LiveCall,
        result: LiveResult,
    },
    /// `last_reply` is the log's last `assistant/message` entry.
    Stopping {
        last_reply: Option<String>,
        #[serde(default)]
        background_work: bool,
    },
    Rated {
        items: Vec<Rating>,
    },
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
    position: Position,
    /// What the finish gate tells the agent. At the end of a turn, it makes the agent go on.
    for_agent: Option<String>,
    /// The verdict on the turn, for the person.
    for_person: Option<String>,
}

/// Records `entries` of a session's log, and then what `request` says is happening now.
pub fn observe(job: Job, request: &str, entries: &[String]) -> Result<String> {
    let mut request: Request = serde_json::from_str(request)
        .map_err(|error| Error::invalid(format!("the event cannot be read: {error}")))?;
    let mut reader = Reader::at(std::mem::take(&mut request.position));
    let session = request.header.id.as_str();
    let live = |what| Event::live(session, what);

    let mut events = Vec::from_iter(request.missed.then(|| live(EventKind::Gap)));
    events.extend(logged(job, &request, &mut reader, entries)?);
    let turn_started = events
        .iter()
        .any(|event| event.what == EventKind::TurnStarted);
    let (mut first_call, mut stopping) = (false, None);
    match request.now {
        Some(Now::CallStarted { call }) => {
            first_call = turn_started;
            events.push(live(EventKind::CallStarted { call: call.into() }));
        }
        Some(Now::CallEnded { call, result }) => {
            let mut call = ToolCall::from(call);
            let result = reader.live_result(&mut call, result);
            events.push(live(EventKind::CallEnded { call, result }));
        }
        Some(Now::Rated { items }) => events.extend(ratings(session, items)),
        Some(Now::Stopping {
            last_reply,
            background_work,
        }) if !request.header.is_subagent() => {
            stopping = Some((
                last_reply.and_then(|entry| text_of(&entry)),
                background_work,
            ));
        }
        Some(Now::Stopping { .. }) | None => {}
    }
    proctor_ledger::observe(job, &events)?;
    events
        .iter()
        .try_for_each(|event| proctor_review::observe(job, event))?;

    let HookAnswer {
        directive,
        line_for_person,
    } = match stopping {
        Some((said, background_work)) => {
            turn::wants_to_end(job, session, said.as_deref(), background_work)
        }
        None if first_call => turn::starts(job, session)?,
        None => HookAnswer::default(),
    };
    Ok(text::json(&Answer {
        position: reader.position,
        for_agent: match directive {
            Some(Directive::KeepWorking(text) | Directive::AddContext(text)) => Some(text),
            _ => None,
        },
        for_person: line_for_person,
    }))
}

/// The events of the entries that the ledger has not seen. The others are read too, as they may hold a result's call.
fn logged(
    job: Job,
    request: &Request,
    reader: &mut Reader,
    entries: &[String],
) -> Result<Vec<Event>> {
    let Request {
        header,
        start,
        replay,
        ..
    } = request;
    let recorded = proctor_ledger::high_water_mark(job, &header.id)?;
    let mut steps = Steps::new(&Dsh);
    steps.cwd = Some(job.context.cwd.to_string());
    let mut events = Vec::new();
    for (place, line) in (*start..).zip(entries) {
        let entry = serde_json::from_str::<Entry>(line).ok();
        match entry.as_ref().map(Entry::content) {
            Some(Ok(Content::Call(_) | Content::Result(_))) if !replay => {}
            Some(Ok(content)) => reader.read(content, &mut steps),
            Some(Err(_)) | None => steps.event(EventKind::Gap),
        }
        let mut happened: Vec<_> = steps
            .pending
            .drain(..)
            .filter_map(|step| for_ledger(step, request))
            .collect();
        // A fork's first entries were recorded under the session that they were copied from.
        let inherited = entry.as_ref().is_some_and(|entry| header.inherits(entry));
        if inherited || recorded.is_some_and(|recorded| place <= recorded) {
            continue;
        }
        // An entry's last event carries its place, so that the ledger takes all of them or none.
        let last = (Some(place), happened.pop().unwrap_or(EventKind::Other));
        let earlier = happened.into_iter().map(|what| (None, what));
        events.extend(earlier.chain([last]).map(|(seq, what)| Event {
            seq,
            time: entry.as_ref().and_then(|entry| entry.time),
            replayed: *replay,
            ..Event::live(&header.id, what)
        }));
    }
    Ok(events)
}

fn for_ledger(step: Step, request: &Request) -> Option<EventKind> {
    let mut what = match step {
        Step::Event(what) => what,
        Step::Damage(_) => EventKind::Gap,
        _ => return None,
    };
    match &mut what {
        // The reader keeps apart the ids that a provider reuses, but only within one batch.
        EventKind::CallStarted { call } | EventKind::CallEnded { call, .. } => {
            call.id = format!("{}@{}", call.id, request.start);
        }
        // A sub-agent's turn is only a part of its parent's.
        EventKind::TurnStarted | EventKind::TurnEnded { .. } if request.header.is_subagent() => {
            return None;
        }
        _ => {}
    }
    Some(what)
}

fn text_of(reply: &str) -> Option<String> {
    match serde_json::from_str::<Entry>(reply).ok()?.content() {
        Ok(Content::Reply { text, .. }) => Some(text),
        _ => None,
    }
}

/// DSH 0.1 reports all of a session's ratings at each change. Their times serve as a `seq`, so each counts once.
fn ratings(session: &str, mut items: Vec<Rating>) -> impl Iterator<Item = Event> {
    items.sort_by_key(|item| item.updated_at);
    let session = format!("ratings-{session}");
    items.into_iter().map(move |item| {
        let positive = item.rating == "positive";
        Event {
            seq: Some(item.updated_at),
            ..Event::live(&session, EventKind::Rating { positive })
        }
    })
}
