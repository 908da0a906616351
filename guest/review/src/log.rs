//! The bounded log of decisions.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result, digest};
use serde::{Deserialize, Serialize};

use crate::{DecidedBy, Permission, Stage, Totals, Usage};

/// A workspace's log keeps this many denials, hazards and failures, and as many other decisions.
pub const MAX_LOGGED: u64 = 1000;

const LOG: &str = "log/";
/// An id starts like the id of its workspace, so that `approve` finds it from any folder.
const WORKSPACE_DIGITS: usize = 4;
const OWN_DIGITS: usize = 8;

/// One decision, as the log keeps it. Its text is short, redacted and harmless in a terminal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    /// The decision's id.
    pub id: String,
    /// Its place among the workspace's reviews, from 1.
    pub number: u64,
    /// When it was made, in epoch milliseconds.
    pub at: u64,
    /// `digest::id` of the session.
    pub session: String,
    /// The tool.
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
    fn prefix(self, job: Job) -> String {
        let name = match self {
            Self::Flagged => "flagged",
            Self::Plain => "plain",
        };
        format!("{LOG}{}/{name}/", job.context.workspace_id())
    }

    /// Newest first.
    pub(crate) fn recent(self, job: Job, limit: usize) -> Result<Vec<Logged>> {
        Ok(job
            .records
            .last(&self.prefix(job), limit)?
            .into_iter()
            .map(|stored| stored.value)
            .collect())
    }

    /// Adds a decision that `totals` already counts, and drops the one that it displaces.
    pub(crate) fn append(self, job: Job, batch: &mut Batch, totals: &Totals, logged: &Logged) {
        let position = match self {
            Self::Flagged => totals.flagged,
            Self::Plain => totals.calls.saturating_sub(totals.flagged),
        };
        let prefix = self.prefix(job);
        let key = |position: u64| format!("{prefix}{position:012}");
        batch.put(&key(position), logged);
        if position > MAX_LOGGED {
            batch.delete(Table::Decisions, &key(position - MAX_LOGGED));
        }
    }
}

/// This workspace's latest decisions, newest first. Denials, hazards and failures reach further back than the rest.
pub fn recent_decisions(job: Job, limit: usize) -> Result<Vec<Logged>> {
    let mut decisions = LogPartition::Flagged.recent(job, limit)?;
    decisions.extend(LogPartition::Plain.recent(job, limit)?);
    decisions.sort_by_key(|logged| std::cmp::Reverse(logged.number));
    decisions.truncate(limit);
    Ok(decisions)
}

/// This workspace's latest denials, hazards and failures, newest first.
pub fn flagged_decisions(job: Job, limit: usize) -> Result<Vec<Logged>> {
    LogPartition::Flagged.recent(job, limit)
}

pub(crate) fn new_id(job: Job, action: &str, number: u64) -> String {
    let own = digest::id(&[action, &number.to_string()]);
    format!(
        "{}{}",
        &job.context.workspace_id()[..WORKSPACE_DIGITS],
        &own[..OWN_DIGITS]
    )
}

/// The decisions with this id, each with the id of its workspace. More than one is a collision.
pub(crate) fn find(job: Job, id: &str) -> Result<Vec<(String, Logged)>> {
    let Some(start) = id.get(..WORKSPACE_DIGITS) else {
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
