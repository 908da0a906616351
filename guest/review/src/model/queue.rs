//! `review.maxConcurrentReviews`, across processes: one first-come queue in the store.
//!
//! A place is a lease. A process that is killed cannot give its place back, so a lease ends with its process, or at
//! the latest with its deadline.

use proctor_base::ports::Model;
use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use super::deadline::{Deadline, QUEUE_IS_FULL};
use crate::Stage;
use crate::failure::Failure;

const KEY: &str = "queue";
const POLL_MS: u32 = 50;
/// A waiting review renews its lease when half of this is left. A running one holds it until its deadline.
const WAITING_LEASE_MS: u64 = 4000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Queue {
    issued: u64,
    /// The first `maxConcurrentReviews` of these may run.
    leases: Vec<Lease>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Lease {
    ticket: u64,
    expires_at: u64,
    #[serde(default)]
    process_id: Option<u32>,
}

impl Record for Queue {
    const TABLE: Table = Table::Reviews;
}

/// A place in the queue, given back when dropped.
pub(super) struct Place<'a> {
    job: Job<'a>,
    model: &'a dyn Model,
    ticket: Option<u64>,
}

/// Waits until this review may talk to the model. The deadline that comes back knows how long that took.
pub(super) fn enter<'a>(
    job: Job<'a>,
    model: &'a dyn Model,
    deadline: Deadline<'a>,
) -> Result<(Place<'a>, Deadline<'a>), Failure> {
    let (mut place, left_ms) = (
        Place {
            job,
            model,
            ticket: None,
        },
        deadline.remaining_ms(),
    );
    while !place.try_to_run(deadline.at)? {
        deadline.pause(model, POLL_MS, Stage::Queue, QUEUE_IS_FULL)?;
    }
    Ok((
        place,
        deadline.after_queueing(left_ms.saturating_sub(deadline.remaining_ms())),
    ))
}

impl Place<'_> {
    fn try_to_run(&mut self, deadline: u64) -> Result<bool> {
        let (ticket, may_run) = self.change(|queue, now| {
            let position = queue
                .leases
                .iter()
                .position(|lease| Some(lease.ticket) == self.ticket);
            let position = position.unwrap_or_else(|| queue.join(now, self.model.process_id()));
            let may_run = position < self.job.settings.review.max_concurrent_reviews.get();
            let lease = &mut queue.leases[position];
            if may_run {
                lease.expires_at = deadline;
            } else if lease.expires_at < now + WAITING_LEASE_MS / 2 {
                lease.expires_at = now + WAITING_LEASE_MS;
            }
            (lease.ticket, may_run)
        })?;
        self.ticket = Some(ticket);
        Ok(may_run)
    }

    /// Changes the queue, less the leases that have ended. A poll that changes nothing writes nothing.
    fn change<T>(&self, change: impl Fn(&mut Queue, u64) -> T) -> Result<T> {
        self.job.records.transact(|batch| {
            let (stored, now) = (self.job.records.get::<Queue>(KEY)?, self.job.clock.now_ms());
            let mut queue = stored
                .as_ref()
                .map(|stored| stored.value.clone())
                .unwrap_or_default();
            queue.leases.retain(|lease| {
                lease.expires_at > now
                    && lease.process_id.is_none_or(|id| self.model.is_running(id))
            });
            let outcome = change(&mut queue, now);
            if stored.as_ref().is_none_or(|stored| stored.value != queue) {
                batch.expect(KEY, stored.as_ref()).put(KEY, &queue);
            }
            Ok(outcome)
        })
    }
}

impl Queue {
    fn join(&mut self, now: u64, process_id: u32) -> usize {
        self.issued += 1;
        self.leases.push(Lease {
            ticket: self.issued,
            expires_at: now,
            process_id: Some(process_id),
        });
        self.leases.len() - 1
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        // If the store fails here, the lease runs out.
        let _ = self.change(|queue, _| {
            queue
                .leases
                .retain(|lease| Some(lease.ticket) != self.ticket)
        });
    }
}
