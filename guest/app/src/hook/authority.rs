//! Tells the user's prompts from the other text that a client submits as one.

use super::turn::GATE_PREFIX;
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result, digest};
use serde::{Deserialize, Serialize};

/// How long a prompt that an agent scheduled is known as its own. A cron expression reaches a year ahead.
pub const SCHEDULED_PROMPT_LIFETIME_MS: u64 = 400 * 24 * 60 * 60 * 1000;

const SCHEDULED: &str = "scheduled/";

/// A prompt that an agent wrote, under the digest of its longest line, which survives any wrapping.
/// It belongs to no session, as a schedule can outlive one.
#[derive(Serialize, Deserialize)]
struct Scheduled {
    expires_at: u64,
}

impl Record for Scheduled {
    const TABLE: Table = Table::Instructions;
}

pub(crate) fn note_scheduled_prompt(job: Job, prompt: &str) -> Result<()> {
    let Some(longest) = lines(prompt).max_by_key(|line| line.len()) else {
        return Ok(());
    };
    let (now, mut batch) = (job.clock.now_ms(), Batch::default());
    for old in job
        .records
        .all::<Scheduled>(SCHEDULED)?
        .iter()
        .filter(|old| old.value.expires_at <= now)
    {
        batch.delete(Scheduled::TABLE, &old.key);
    }
    batch.put(
        &key(longest),
        &Scheduled {
            expires_at: now + SCHEDULED_PROMPT_LIFETIME_MS,
        },
    );
    job.records.commit(&batch).map(drop)
}

/// Whether a prompt that the client gives as the user's is neither the finish gate's nor one that an agent scheduled.
pub(crate) fn is_from_the_user(job: Job, prompt: &str) -> Result<bool> {
    if prompt.contains(GATE_PREFIX) {
        return Ok(false);
    }
    let mut scheduled = job.records.all::<Scheduled>(SCHEDULED)?;
    scheduled.retain(|known| known.value.expires_at > job.clock.now_ms());
    let is_scheduled = |key: String| {
        scheduled
            .binary_search_by(|known| known.key.cmp(&key))
            .is_ok()
    };
    Ok(scheduled.is_empty() || !lines(prompt).map(key).any(is_scheduled))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn key(line: &str) -> String {
    format!("{SCHEDULED}{}", digest::id(&[line]))
}
