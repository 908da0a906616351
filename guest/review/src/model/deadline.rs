//! The one deadline that covers queueing, rounds and retries.

use proctor_base::Job;
use proctor_base::ports::{Clock, Model};

use crate::Stage;
use crate::failure::Failure;

pub(super) const QUEUE_IS_FULL: &str = "other reviews held all of review.maxConcurrentReviews";

#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    clock: &'a dyn Clock,
    allowed_ms: u32,
    /// In epoch milliseconds.
    pub(super) at: u64,
    /// How much of the time went to waiting in the queue.
    queued_ms: u32,
}

impl<'a> Deadline<'a> {
    pub(crate) fn after(job: Job<'a>, started_at: u64) -> Self {
        let allowed_ms = job.settings.review.review_timeout_ms.get();
        Self {
            clock: job.clock,
            allowed_ms,
            at: started_at + u64::from(allowed_ms),
            queued_ms: 0,
        }
    }

    pub(super) fn after_queueing(self, queued_ms: u32) -> Self {
        Self { queued_ms, ..self }
    }

    /// Never more than was allowed, even if the clock is set back.
    pub(super) fn remaining_ms(self) -> u32 {
        self.at
            .saturating_sub(self.clock.now_ms())
            .min(self.allowed_ms.into()) as u32
    }

    /// Waits, or fails at once if the wait would use up the time. `why` is the reason for waiting.
    pub(super) fn pause(
        self,
        model: &dyn Model,
        wait_ms: u32,
        stage: Stage,
        why: &str,
    ) -> Result<(), Failure> {
        if wait_ms >= self.remaining_ms() {
            return Err(self.missed(stage, why));
        }
        model.pause(wait_ms).map_err(|error| match error {
            proctor_base::ports::ModelError::Cancelled => Failure::cancelled(stage),
            _ => self.missed(stage, why),
        })
    }

    pub(super) fn missed(self, stage: Stage, why: &str) -> Failure {
        let (stage, why) = if self.queued_ms > self.allowed_ms / 2 {
            (Stage::Queue, QUEUE_IS_FULL)
        } else {
            (stage, why)
        };
        Failure::new(
            stage,
            format!(
                "no verdict within review.reviewTimeoutMs ({}): {why}",
                self.allowed_ms
            ),
        )
    }
}
