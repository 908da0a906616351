//! What became of the decisions that need attention: whether the call ran, and whether it waits for the user.

use std::collections::BTreeSet;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest};
use proctor_session::{DecidedBy, Event, EventKind, Permission};
use serde::{Deserialize, Serialize};

use crate::log::{self, Logged, MAX_LOGGED};
use crate::{approvals, call, own_files};

const RAN: &str = "ran/";
/// How far back the log is searched for a call that has ended.
const RECENT_CALLS: usize = 8;

/// A decision, and what followed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reported {
    #[serde(flatten)]
    pub logged: Logged,
    /// The client reported the call's end.
    pub ran: bool,
    /// It was queued, or stopped by the model or by a failure, and the user has not approved it since.
    pub waiting: bool,
}

/// Kept apart from the log, which only a review may write.
#[derive(Serialize, Deserialize)]
struct Ran {
    id: String,
}

impl Record for Ran {
    const TABLE: Table = Table::Reviews;
}

/// Tells the reviewer of an event in a session. It needs the observe job.
pub fn observe(job: Job, event: &Event) -> Result<()> {
    match &event.what {
        _ if event.replayed => Ok(()),
        EventKind::TurnStarted => own_files::turn_starts(job),
        EventKind::TurnEnded { .. } => own_files::turn_ends(job),
        EventKind::CallEnded { call, .. } => {
            let (repository, session) = (job.repository_id(), digest::id(&[&event.session]));
            let mut recent = log::flagged_rows(job, &repository, RECENT_CALLS)?.into_iter();
            let is_this_call = |logged: &Logged| {
                logged.session == session
                    && logged.tool == call.tool
                    && logged.label == call::label(&call.action)
            };
            match recent.find(|(_, logged)| is_this_call(logged)) {
                // The keys go round as the log does, which bounds them.
                Some((position, Logged { id, .. })) => job.records.put(
                    &format!("{RAN}{repository}/{}", position % MAX_LOGGED),
                    &Ran { id },
                ),
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// The denials, hazards, failures and used approvals of all repositories since a time, oldest first.
pub fn decisions_since(job: Job, since_ms: u64) -> Result<Vec<Reported>> {
    let ran: BTreeSet<String> = job
        .records
        .all::<Ran>(RAN)?
        .into_iter()
        .map(|stored| stored.value.id)
        .collect();
    let mut settled: BTreeSet<String> = approvals::approved_actions(job)?.collect();
    let mut decisions = log::all_flagged(job)?;
    decisions.retain(|logged| logged.at >= since_ms);
    // Newest first, so that only the last word on an action can be waiting.
    let mut reported: Vec<Reported> = decisions
        .into_iter()
        .rev()
        .map(|logged| {
            let is_last = settled.insert(logged.action.clone());
            let is_open = logged.queued
                || (logged.outcome == Permission::Deny && logged.decided_by != DecidedBy::Rule);
            Reported {
                ran: ran.contains(&logged.id),
                waiting: is_last && is_open,
                logged,
            }
        })
        .collect();
    reported.reverse();
    Ok(reported)
}
