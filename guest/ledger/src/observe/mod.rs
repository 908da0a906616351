//! Applies a host's events to the ledger, each at most once.

mod calls;
mod disturbance;
pub(crate) mod reports;

use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::ports::FileKind;
use proctor_base::{Error, Job, Result};

pub(crate) use calls::{CallRecord, Ending, Start};

use crate::book::LedgerTransaction;
use crate::effort::{Arrival, Session, Turn, Work};
use crate::watch::ActiveContracts;
use crate::{Event, EventKind, Moment, timeline, upkeep};
use proctor_evidence::command::{AnalysisContext, CallAnalysis};
use proctor_evidence::model::run::ContentVersion;

/// Events in one write to the store, so that a long replay lets other writers in.
const EVENTS_PER_CHANGE: usize = 256;

/// Records events, each at most once.
pub fn observe(job: Job, events: &[Event]) -> Result<()> {
    job.context.require_root()?;
    let watch = ActiveContracts::load(job)?;
    for events in events.chunks(EVENTS_PER_CHANGE) {
        // The files are looked at once, and not again if another writer comes first.
        let seen: Vec<_> = events
            .iter()
            .map(|event| Seen::of(job, &watch, event))
            .collect::<Result<_>>()?;
        LedgerTransaction::change(job, |book| {
            events
                .iter()
                .zip(&seen)
                .try_for_each(|(event, seen)| apply(book, &watch, event, seen))?;
            upkeep::prune(book)
        })?;
    }
    Ok(())
}

/// Records one JSON event.
pub fn observe_json(job: Job, event: &str) -> Result<()> {
    if event.len() > MAX_EVENT_BYTES {
        return Err(Error::too_large("the event", MAX_EVENT_BYTES));
    }
    let event = serde_json::from_str(event)
        .map_err(|error| Error::invalid(format!("not an event: {error}")))?;
    observe(job, &[event])
}

/// Hands `read` what a live call is read against.
pub(crate) fn with_surroundings<T>(
    job: Job,
    watch: &ActiveContracts,
    read: impl FnOnce(&AnalysisContext) -> T,
) -> T {
    let exists = |folder: &str| {
        job.workspace
            .stat(folder)
            .is_ok_and(|found| found.kind == FileKind::Directory)
    };
    read(&AnalysisContext {
        context: job.context,
        wanted: &watch.wanted,
        exists: &exists,
    })
}

/// What an event's call means, and what the workspace looked like at the event.
enum Seen {
    Nothing,
    Delegation,
    Turn(ContentVersion),
    Start(Start),
    End(Box<Ending>),
}

impl Seen {
    fn of(job: Job, watch: &ActiveContracts, event: &Event) -> Result<Self> {
        let call = match &event.what {
            EventKind::CallStarted { call } | EventKind::CallEnded { call, .. } => call,
            EventKind::TurnStarted if job.settings.verification.finish_gate && !event.replayed => {
                let lens = watch.lens(job)?;
                return Ok(Self::Turn(
                    lens.snapshot(job)
                        .map(|snapshot| lens.bind(&snapshot))
                        .unwrap_or_default(),
                ));
            }
            _ => return Ok(Self::Nothing),
        };
        let start = match &event.what {
            EventKind::CallEnded { .. } => CallRecord::start_of(job, &event.session, call)?,
            _ => None,
        };
        // A client whose shell keeps its folder tells, at a call's end, where the call left it.
        let began_in = start.as_ref().and_then(|start| start.folder(job));
        let cwd = call
            .cwd
            .as_deref()
            .or(began_in.as_deref())
            .unwrap_or(&job.context.cwd);
        let reading = with_surroundings(job, watch, |around| CallAnalysis::of(call, cwd, around));
        Ok(match &event.what {
            _ if reading.delegates => Self::Delegation,
            _ if !reading.matters() => Self::Nothing,
            EventKind::CallEnded { result, .. } if result.failed => Self::Nothing,
            EventKind::CallEnded { result, .. } => Self::End(Box::new(Ending::see(
                job,
                watch,
                event,
                (call, result),
                reading,
                start.as_ref(),
            )?)),
            _ => Self::Start(Start::see(job, watch, event, &reading)?),
        })
    }
}

fn apply(
    book: &mut LedgerTransaction,
    watch: &ActiveContracts,
    event: &Event,
    seen: &Seen,
) -> Result<()> {
    let job = book.job;
    let key = Session::key(job, &event.session);
    let arrival = book.edit(&key, |session: &mut Session| session.admit(event))?;
    if arrival == Arrival::Repeat {
        return Ok(());
    }
    let contract = watch.contract_of(&event.session);
    if arrival == Arrival::AfterGap || event.what == EventKind::Gap {
        book.journal.gap_after = book.journal.runs;
        let gap = Moment::gap(event.time.unwrap_or_else(|| job.clock.now_ms()));
        timeline::add(book, gap, contract.map(|contract| contract.id.clone()));
    }
    let acted = match (&event.what, seen) {
        (EventKind::TurnStarted, _) => {
            let start = if let Seen::Turn(start) = seen {
                start.clone()
            } else {
                ContentVersion::default()
            };
            let runs = book.journal.runs;
            book.edit(&key, |session: &mut Session| {
                session.runs_before.get_or_insert(runs);
                session.turn = Turn {
                    start,
                    ..Turn::default()
                };
            })?;
            false
        }
        (EventKind::CallStarted { call }, Seen::Start(start)) => {
            start.record(book, watch, &CallRecord::key(job, &event.session, call))?;
            false
        }
        (EventKind::CallEnded { call, .. }, Seen::End(ending)) => {
            let key = CallRecord::key(job, &event.session, call);
            let record: CallRecord = book.get(&key)?.unwrap_or_default();
            if record.ended {
                return Ok(());
            }
            ending.record(book, watch, record.start.as_ref())?;
            if call.id.is_empty() {
                book.delete::<CallRecord>(&key);
            } else {
                book.put(
                    &key,
                    &CallRecord {
                        start: None,
                        ended: true,
                    },
                );
            }
            ending.reading.edits
        }
        (_, seen) => matches!(seen, Seen::Delegation),
    };
    if acted {
        book.edit(&key, |session: &mut Session| session.turn.acted = true)?;
    }
    Work::count(book, contract, event)
}
