//! Tells the user's prompts from the other text that a client submits as one.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result, digest};
use proctor_ledger::GATE_PREFIX;
use serde::{Deserialize, Serialize};

use crate::hook::event::Event;

/// How long a prompt that an agent scheduled is known as its own. A cron expression reaches a year ahead.
pub const SCHEDULED_PROMPT_LIFETIME_MS: u64 = 400 * 24 * 60 * 60 * 1000;

/// The tags around what a client relays from tasks, tools, hooks and other agents.
const RELAYED: [&str; 12] = [
    "agent-message",
    "bash-stdout",
    "channel",
    "codex_internal_context",
    "cross-session-message",
    "goal_context",
    "heartbeat",
    "hook_prompt",
    "local-command-stdout",
    "subagent_notification",
    "task-notification",
    "teammate-message",
];

/// Claude Code submits the `prompt` of these tools later, with nothing to tell it from a typed one.
const SCHEDULERS: [&str; 2] = ["CronCreate", "ScheduleWakeup"];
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

pub(crate) fn note_scheduled_prompt(job: Job, call: &Event) -> Result<()> {
    let prompt = call.tool_input["prompt"]
        .as_str()
        .filter(|_| SCHEDULERS.contains(&call.tool_name.as_str()));
    let Some(longest) = prompt.and_then(|prompt| lines(prompt).max_by_key(|line| line.len()))
    else {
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

/// Whether a submitted prompt is the user's own.
pub(crate) fn is_from_the_user(job: Job, event: &Event) -> Result<bool> {
    let prompt = &event.prompt;
    if event.agent_id.is_some() || prompt.contains(GATE_PREFIX) || lines(prompt).any(is_relayed) {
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

fn is_relayed(line: &str) -> bool {
    let tag = line
        .strip_prefix('<')
        .and_then(|rest| rest.split([' ', '>']).next());
    tag.is_some_and(|tag| RELAYED.contains(&tag))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn key(line: &str) -> String {
    format!("{SCHEDULED}{}", digest::id(&[line]))
}
