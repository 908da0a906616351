//! Running totals, which outlive the bounded log.

use std::ops::AddAssign;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

/// A count of tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Sent, those that the provider had cached included.
    pub input: u64,
    /// The part of `input` that the provider had cached.
    pub cached_input: u64,
    /// Received, reasoning included.
    pub output: u64,
}

/// What was spent on one model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The route's provider, as a price table names it.
    pub provider: String,
    /// The model's name.
    pub model: String,
    /// Requests sent, retries included.
    pub requests: u64,
    /// As the provider counted them.
    pub exact: Tokens,
    /// Reckoned from bytes, for the answers that came without a count.
    pub estimated: Tokens,
}

/// Every review in a workspace, added up.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Calls reviewed. One that fired two hook events counts once.
    pub calls: u64,
    /// Calls that a rule or the human's consent settled, with no model.
    pub settled_without_model: u64,
    /// Calls allowed.
    pub allowed: u64,
    /// Calls denied, by policy or by a failure.
    pub denied: u64,
    /// Calls left to the human.
    pub asked: u64,
    /// Reviews that failed technically.
    pub failed: u64,
    /// One entry for each model that was called.
    pub routes: Vec<Usage>,
}

impl Record for Totals {
    const TABLE: Table = Table::Decisions;
}

/// The totals of this workspace.
pub fn totals(job: Job) -> Result<Totals> {
    Ok(job.records.get(&key(job))?.map(|stored| stored.value).unwrap_or_default())
}

fn key(job: Job) -> String {
    format!("totals/{}", job.context.workspace_id())
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cached_input = self.cached_input.saturating_add(more.cached_input);
        self.output = self.output.saturating_add(more.output);
    }
}
