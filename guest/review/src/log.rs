//! The bounded log of decisions.

use proctor_base::paths::AbsPath;
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result, digest};
use serde::{Deserialize, Serialize};

use crate::totals::{Totals, Usage};
use crate::{DecidedBy, Permission, Stage, owners};

/// A repository's log keeps this many denials, hazards and failures, and as many other decisions.
pub const MAX_LOGGED: u64 = 1000;

const LOG: &str = "log/";
/// An id starts like the id of its repository, so that `approve` finds it from any folder.
const REPOSITORY_DIGITS: usize = 4;
const OWN_DIGITS: usize = 8;

/// One decision, as the log keeps it. Its text is short, redacted and harmless in a terminal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// The decision's id.
    pub id: String,
    /// Its place among the repository's reviews, from 1.
    pub number: u64,
    /// When it was made, in epoch milliseconds.
    pub at: u64,
    /// `digest::id` of the session.
    pub session: String,
    /// The worktree that the call was made in.
    #[serde(default)]
    pub tree: AbsPath,
    pub tool: String,
    /// The start of the command, or the path that the tool would touch.
    pub label: String,
    /// The digest of session, tool, arguments and folder, which an approval is bound to.
    pub action: String,
    /// Whether the call could run.
    pub outcome: Permission,
    /// The tier that settled it.
    pub decided_by: DecidedBy,
    /// Where the review ended.
    pub stage: Stage,
    /// Why. For a failure, its cause and the setting that would help.
    pub reason: String,
    /// What the rules found dangerous.
    pub hazards: Vec<String>,
    /// The review failed technically.
    pub failed: bool,
    /// It was denied only because nobody was there to ask.
    #[serde(default)]
    pub queued: bool,
    /// The breaker tripped.
    pub stop_turn: bool,
    /// How long the review took.
    pub elapsed_ms: u64,
    /// What it spent, if it called a model.
    pub usage: Option<Usage>,
}

impl Record for Logged {
    const TABLE: Table = Table::Decisions;
}

/// The log's two halves, so that a night of approved reads does not push out what needs attention.
#[derive(Clone, Copy)]
pub(crate) enum LogPartition {
    Flagged,
    Plain,
}

impl LogPartition {
    fn prefix(self, owner: &str) -> String {
        let name = match self {
            Self::Flagged => "flagged",
            Self::Plain => "plain",
        };
        format!("{LOG}{owner}/{name}/")
    }

    /// Adds a decision that `totals` already counts, and drops the one that it displaces.
    pub(crate) fn append(self, job: Job, batch: &mut Batch, totals: &Totals, logged: &Logged) {
        let position = match self {
            Self::Flagged => totals.flagged,
            Self::Plain => totals.calls.saturating_sub(totals.flagged),
        };
        let prefix = self.prefix(&job.repository_id());
        let key = |position: u64| format!("{prefix}{position:012}");
        batch.put(&key(position), logged);
        if position > MAX_LOGGED {
            batch.delete(Table::Decisions, &key(position - MAX_LOGGED));
        }
    }
}

/// This repository's latest decisions, newest first. Denials, hazards and failures reach further back than the rest.
pub fn recent_decisions(job: Job, limit: usize) -> Result<Vec<Logged>> {
    latest(job, &[LogPartition::Flagged, LogPartition::Plain], limit)
}

/// This repository's latest denials, hazards and failures, newest first.
pub fn flagged_decisions(job: Job, limit: usize) -> Result<Vec<Logged>> {
    latest(job, &[LogPartition::Flagged], limit)
}

fn latest(job: Job, partitions: &[LogPartition], limit: usize) -> Result<Vec<Logged>> {
    let mut decisions = Vec::new();
    for owner in owners(job) {
        for partition in partitions {
            let stored = job
                .records
                .last::<Logged>(&partition.prefix(&owner), limit)?;
            decisions.extend(stored.into_iter().map(|stored| stored.value));
        }
    }
    decisions.sort_by_key(|logged| std::cmp::Reverse((logged.at, logged.number)));
    decisions.truncate(limit);
    Ok(decisions)
}

/// A repository's latest flagged decisions, newest first, each with its position in the log.
pub(crate) fn flagged_rows(job: Job, repository: &str, limit: usize) -> Result<Vec<(u64, Logged)>> {
    let prefix = LogPartition::Flagged.prefix(repository);
    let rows = job.records.last::<Logged>(&prefix, limit)?.into_iter();
    Ok(rows
        .map(|row| (row.key[prefix.len()..].parse().unwrap_or(0), row.value))
        .collect())
}

/// The flagged decisions of every repository, oldest first.
pub(crate) fn all_flagged(job: Job) -> Result<Vec<Logged>> {
    let mut decisions = Vec::new();
    for owner in crate::totals::all_owners(job)? {
        let stored = job
            .records
            .all::<Logged>(&LogPartition::Flagged.prefix(&owner))?;
        decisions.extend(stored.into_iter().map(|stored| stored.value));
    }
    decisions.sort_by_key(|logged| (logged.at, logged.number));
    Ok(decisions)
}

pub(crate) fn new_id(job: Job, action: &str, number: u64) -> String {
    let own = digest::id(&[action, &number.to_string()]);
    format!(
        "{}{}",
        &job.repository_id()[..REPOSITORY_DIGITS],
        &own[..OWN_DIGITS]
    )
}

/// The decisions with this id, each with the id of its workspace. More than one is a collision.
pub(crate) fn find(job: Job, id: &str) -> Result<Vec<(String, Logged)>> {
    let Some(start) = id.get(..REPOSITORY_DIGITS) else {
        return Ok(Vec::new());
    };
    let found = job
        .records
        .all::<Logged>(&format!("{LOG}{start}"))?
        .into_iter()
        .filter(|stored| stored.value.id == id);
    Ok(found
        .map(|stored| {
            (
                stored.key[LOG.len()..]
                    .chars()
                    .take_while(|&c| c != '/')
                    .collect(),
                stored.value,
            )
        })
        .collect())
}
