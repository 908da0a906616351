//! Applies a host's events to the ledger, each at most once.

mod calls;
mod claims;
mod disturbance;
pub(crate) mod reports;

use proctor_base::ports::FileKind;
use proctor_base::{Code, Error, Job, Result};
use proctor_evidence::claims::EndedCall;
use proctor_evidence::command::{AnalysisContext, CallAnalysis};
use proctor_evidence::{ContentVersion, TimelineEntry};
use proctor_session::{Action, Event, EventKind};

pub(crate) use calls::{CallRecord, Ending, Start};
pub use claims::record_claim;
pub(crate) use disturbance::NO_SANDBOX;

use crate::store::sessions::{Arrival, Session, Turn};
use crate::store::{LedgerTransaction, session_index, timeline, usage};
use crate::workspace::{ActiveContracts, CurrentContent};
use crate::{integrity, retention};

/// Events in one write to the store, so that a long replay lets other writers in.
const EVENTS_PER_CHANGE: usize = 256;

/// Records events, each at most once.
///
/// If a check's result is lost, the error has the code [`Code::EvidenceMissing`]. A host that will not offer the event
/// again must then report a gap before the next verdict, or an earlier green run would stand in for a red one.
pub fn observe(job: Job, events: &[Event]) -> Result<()> {
    job.context.require_root()?;
    record(job, events).map_err(|error| {
        if !events.iter().any(|event| may_end_a_check(job, event)) {
            return error;
        }
        let message = format!("a check's result was not recorded, so it has to run again: {error}");
        Error::new(Code::EvidenceMissing, message)
    })
}

fn may_end_a_check(job: Job, event: &Event) -> bool {
    let EventKind::CallEnded { call, .. } = &event.what else {
        return false;
    };
    // With the contracts out of reach, any command may be one that they name.
    let Ok(active) = ActiveContracts::load(job, None) else {
        return matches!(call.action, Action::Shell { .. });
    };
    let cwd = call.cwd.as_deref().unwrap_or(&job.context.cwd);
    let analysis = with_context(job, &active, |around| CallAnalysis::of(call, cwd, around));
    !event.replayed && !analysis.checks.is_empty()
}

fn record(job: Job, events: &[Event]) -> Result<()> {
    let active = ActiveContracts::load(job, None)?;
    for events in events.chunks(EVENTS_PER_CHANGE) {
        // The files are looked at once, and not again if another writer comes first.
        let seen: Vec<_> = events
            .iter()
            .map(|event| Seen::of(job, &active, event))
            .collect::<Result<_>>()?;
        LedgerTransaction::change(job, |ledger| {
            events
                .iter()
                .zip(&seen)
                .try_for_each(|(event, seen)| apply(ledger, &active, event, seen))?;
            retention::prune(ledger)
        })?;
    }
    // The events are safe by now, and a cache that stays only takes room.
    let _ = retention::free_unused_caches(job);
    Ok(())
}

/// Hands `read` what a live call is read against.
pub(crate) fn with_context<T>(
    job: Job,
    active: &ActiveContracts,
    read: impl FnOnce(&AnalysisContext) -> T,
) -> T {
    let exists = |folder: &str| {
        job.workspace
            .stat(folder)
            .is_ok_and(|found| found.kind == FileKind::Directory)
    };
    read(&AnalysisContext {
        context: job.context,
        wanted: &active.wanted,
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
    fn of(job: Job, active: &ActiveContracts, event: &Event) -> Result<Self> {
        integrity::observe(job, active, event)?;
        let call = match &event.what {
            EventKind::CallStarted { call } | EventKind::CallEnded { call, .. } => call,
            EventKind::TurnStarted if !event.replayed => {
                return Ok(Self::Turn(CurrentContent::new(job, active)?.version()));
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
        let analysis = with_context(job, active, |around| CallAnalysis::of(call, cwd, around));
        Ok(match &event.what {
            _ if analysis.delegates => Self::Delegation,
            _ if !analysis.matters() => Self::Nothing,
            EventKind::CallEnded { result, .. } if result.failed => Self::Nothing,
            EventKind::CallEnded { result, .. } => Self::End(Box::new(Ending::see(
                job,
                active,
                event,
                (call, result),
                analysis,
                start.as_ref(),
            )?)),
            _ => Self::Start(Start::see(job, active, event, &analysis)?),
        })
    }
}

fn apply(
    ledger: &mut LedgerTransaction,
    active: &ActiveContracts,
    event: &Event,
    seen: &Seen,
) -> Result<()> {
    let job = ledger.job;
    let key = Session::key(job, &event.session);
    let arrival = ledger.edit(&key, |session: &mut Session| session.admit(event))?;
    if arrival == Arrival::Repeat {
        return Ok(());
    }
    let contract = active.contract_of(&event.session);
    if arrival == Arrival::AfterGap || event.what == EventKind::Gap {
        ledger.counters.gap_after = ledger.counters.runs;
        let gap = TimelineEntry::gap(event.time.unwrap_or_else(|| job.clock.now_ms()));
        timeline::add(ledger, gap, contract.map(|contract| contract.id.clone()));
    }
    let acted = match (&event.what, seen) {
        (EventKind::TurnStarted, _) => {
            let start = if let Seen::Turn(start) = seen {
                start.clone()
            } else {
                ContentVersion::default()
            };
            let runs = ledger.counters.runs;
            ledger.edit(&key, |session: &mut Session| {
                session.runs_before.get_or_insert(runs);
                session.turn = Turn {
                    start,
                    runs_before: runs,
                    ..Turn::default()
                };
            })?;
            false
        }
        (EventKind::CallStarted { call }, Seen::Start(start)) => {
            start.record(ledger, active, &CallRecord::key(job, &event.session, call))?;
            false
        }
        (EventKind::CallEnded { call, result }, Seen::End(ending)) => {
            ledger.edit(&key, |session: &mut Session| {
                let analysis = &ending.analysis;
                EndedCall {
                    call,
                    result,
                    analysis,
                }
                .note_unread_checks(&mut session.unread_checks);
            })?;
            let key = CallRecord::key(job, &event.session, call);
            let record: CallRecord = ledger.get(&key)?.unwrap_or_default();
            if record.ended {
                return Ok(());
            }
            ending.record(ledger, active, record.start.as_ref())?;
            if call.id.is_empty() {
                ledger.delete::<CallRecord>(&key);
            } else {
                ledger.put(
                    &key,
                    &CallRecord {
                        start: None,
                        ended: true,
                    },
                );
            }
            ending.analysis.edits
        }
        (_, seen) => matches!(seen, Seen::Delegation),
    };
    if acted {
        ledger.edit(&key, |session: &mut Session| session.turn.acted = true)?;
    }
    let worked = matches!(seen, Seen::End(_));
    if worked
        || matches!(
            event.what,
            EventKind::TurnStarted | EventKind::TurnEnded { .. }
        )
    {
        let time = event.time.unwrap_or_else(|| job.clock.now_ms());
        session_index::note_activity(ledger, &event.session, time, worked)?;
    }
    usage::count(ledger, contract, event)
}
