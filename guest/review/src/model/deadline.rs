//! The one deadline that covers queueing, rounds and retries.

use proctor_base::Job;
use proctor_base::ports::{Clock, Model};

use crate::Stage;
use crate::failure::Failure;

#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    clock: &'a dyn Clock,
    allowed_ms: u32,
    /// In epoch milliseconds.
    pub(super) at: u64,
}

impl<'a> Deadline<'a> {
    pub(crate) fn after(job: Job<'a>, started_at: u64) -> Self {
        let allowed_ms = job.settings.review.review_timeout_ms.get();
        Self {
            clock: job.clock,
            allowed_ms,
            at: started_at + u64::from(allowed_ms),
        }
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
        Failure::new(
            stage,
            format!(
                "no verdict within review.reviewTimeoutMs ({}): {why}",
                self.allowed_ms
            ),
        )
    }
}
