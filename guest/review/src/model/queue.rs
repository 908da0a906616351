//! `review.maxConcurrentReviews`, across processes: one first-come queue in the store.
//!
//! A place is a lease. A process that is killed cannot give its place back, so the lease runs out by itself.

use proctor_base::ports::Model;
use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use super::Deadline;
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
}

impl Record for Queue {
    const TABLE: Table = Table::Reviews;
}

/// A place in the queue, given back when dropped.
pub(super) struct Place<'a> {
    job: Job<'a>,
    ticket: Option<u64>,
}

/// Waits until this review may talk to the model.
pub(super) fn enter<'a>(
    job: Job<'a>,
    model: &dyn Model,
    deadline: Deadline,
) -> Result<Place<'a>, Failure> {
    let mut place = Place { job, ticket: None };
    while !place.try_to_run(deadline.at)? {
        deadline.pause(
            model,
            POLL_MS,
            Stage::Queue,
            "other reviews held all of review.maxConcurrentReviews",
        )?;
    }
    Ok(place)
}

impl Place<'_> {
    fn try_to_run(&mut self, deadline: u64) -> Result<bool> {
        let (ticket, may_run) = self.change(|queue, now| {
            let position = queue
                .leases
                .iter()
                .position(|lease| Some(lease.ticket) == self.ticket);
            let position = position.unwrap_or_else(|| queue.join(now));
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

    /// Changes the queue, less its expired leases. A poll that changes nothing writes nothing.
    fn change<T>(&self, change: impl Fn(&mut Queue, u64) -> T) -> Result<T> {
        self.job.records.transact(|batch| {
            let (stored, now) = (self.job.records.get::<Queue>(KEY)?, self.job.clock.now_ms());
            let mut queue = stored
                .as_ref()
                .map(|stored| stored.value.clone())
                .unwrap_or_default();
            queue.leases.retain(|lease| lease.expires_at > now);
            let outcome = change(&mut queue, now);
            if stored.as_ref().is_none_or(|stored| stored.value != queue) {
                batch.expect(KEY, stored.as_ref()).put(KEY, &queue);
            }
            Ok(outcome)
        })
    }
}

impl Queue {
    fn join(&mut self, now: u64) -> usize {
        self.issued += 1;
        self.leases.push(Lease {
            ticket: self.issued,
            expires_at: now,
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
