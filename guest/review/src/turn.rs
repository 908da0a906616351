//! What outlives one review within a turn: the breaker, and decisions that await a call's second hook event.

use std::collections::VecDeque;

use proctor_base::records::{Batch, Record, Table};
use proctor_base::settings::{Autonomy, Settings};
use proctor_base::{Job, Result, digest};
use serde::{Deserialize, Serialize};

use crate::{Decision, Permission, Request};

const TURNS: &str = "turn/";
/// A turn in which nothing has changed for this long is forgotten.
const TURN_LIFETIME_MS: u64 = 24 * 60 * 60 * 1000;
/// Each new turn looks at this many others, and deletes the forgotten ones. That bounds the table at a constant cost.
const SWEPT_PER_TURN: usize = 8;
/// A second hook event that comes later than this is reviewed afresh.
pub const HANDOVER_LIFETIME_MS: u64 = 60_000;
/// A stopped turn costs a whole night, so an agent that runs unattended gets this many times the denials in a row.
const UNATTENDED_PATIENCE: usize = 5;
/// Clients announce several calls at once.
const MAX_HANDOVERS: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// Denials in a row.
    streak: usize,
    /// For each denial in the window, how many reviews ago it was.
    denial_ages: Vec<usize>,
    handovers: VecDeque<Handover>,
    expires_at: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Handover {
    action: String,
    expires_at: u64,
    decision: Decision,
}

impl Record for Turn {
    const TABLE: Table = Table::Reviews;
}

impl Turn {
    /// Adds a change of the request's turn to `batch`. A turn with nothing to remember is never written.
    pub(crate) fn change<T>(
        job: Job,
        batch: &mut Batch,
        request: &Request,
        change: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        let (key, now) = (
            format!("{TURNS}{}", digest::id(&[&request.session, &request.turn])),
            job.clock.now_ms(),
        );
        let stored = job.records.get::<Self>(&key)?;
        let mut before = stored
            .as_ref()
            .map(|stored| stored.value.clone())
            .filter(|turn| turn.expires_at > now)
            .unwrap_or_default();
        before
            .handovers
            .retain(|handover| handover.expires_at > now);
        let mut turn = before.clone();
        let outcome = change(&mut turn);
        if turn != before {
            turn.expires_at = now + TURN_LIFETIME_MS;
            batch.expect(&key, stored.as_ref()).put(&key, &turn);
            if stored.is_none() {
                sweep(job, batch, &key)?;
            }
        }
        Ok(outcome)
    }

    /// Counts a judgement, which a technical failure is not. True if it trips the breaker.
    ///
    /// A queued call broke no policy. It counts only in a row, where it shows that the agent is stuck.
    pub(crate) fn count(
        &mut self,
        outcome: Permission,
        is_queued: bool,
        settings: &Settings,
    ) -> bool {
        let patience = if settings.autonomy == Autonomy::Unattended {
            UNATTENDED_PATIENCE
        } else {
            1
        };
        let settings = &settings.review;
        self.denial_ages.iter_mut().for_each(|age| *age += 1);
        self.denial_ages
            .retain(|&age| age < settings.denial_window_size.get());
        if outcome != Permission::Deny {
            self.streak = 0;
            return false;
        }
        self.streak += 1;
        if !is_queued {
            self.denial_ages.push(0);
        }
        self.streak
            >= settings
                .max_consecutive_denials
                .get()
                .saturating_mul(patience)
            || self.denial_ages.len() >= settings.max_recent_denials.get()
    }

    /// Keeps a first event's decision for the second, in place of any earlier one. No event follows a denial.
    pub(crate) fn hand_over(&mut self, action: &str, decision: &Decision, now: u64) {
        self.take_over(action);
        if decision.outcome != Permission::Deny {
            let expires_at = now + HANDOVER_LIFETIME_MS;
            self.handovers.push_front(Handover {
                action: action.to_owned(),
                expires_at,
                decision: decision.clone(),
            });
            self.handovers.truncate(MAX_HANDOVERS);
        }
    }

    pub(crate) fn take_over(&mut self, action: &str) -> Option<Decision> {
        let position = self
            .handovers
            .iter()
            .position(|handover| handover.action == action)?;
        self.handovers
            .remove(position)
            .map(|handover| handover.decision)
    }
}

/// Keys are digests, so the turns that follow a new key are a fair sample.
fn sweep(job: Job, batch: &mut Batch, after: &str) -> Result<()> {
    for turn in job
        .records
        .scan::<Turn>(TURNS, Some(after), false, SWEPT_PER_TURN)?
    {
        if turn.value.expires_at <= job.clock.now_ms() {
            batch
                .expect(&turn.key, Some(&turn))
                .delete(Table::Reviews, &turn.key);
        }
    }
    Ok(())
}
