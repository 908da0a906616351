//! The bounded log of decisions.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::{DecidedBy, Outcome, Stage, Usage};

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
    pub outcome: Outcome,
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

/// This workspace's latest decisions, newest first.
///
/// Denials, hazards and failures are kept apart from the rest, so a night of approved reads does not push them out.
pub fn recent_decisions(job: Job, limit: usize) -> Result<Vec<Logged>> {
    let prefix = format!("log/{}/", job.context.workspace_id());
    Ok(job.records.last(&prefix, limit)?.into_iter().map(|stored| stored.value).collect())
}
