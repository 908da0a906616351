//! Running totals, which outlive the bounded log.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::{DecidedBy, Permission, Tokens};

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
    /// Calls with a denial, a hazard or a failure.
    pub flagged: u64,
    /// One entry for each model that was called.
    pub routes: Vec<Usage>,
}

impl Record for Totals {
    const TABLE: Table = Table::Decisions;
}

/// The totals of this workspace.
pub fn totals(job: Job) -> Result<Totals> {
    Ok(job
        .records
        .get(&key(job))?
        .map(|stored| stored.value)
        .unwrap_or_default())
}

/// Adds a change of the totals to `batch`, which then fails if another review got there first. Returns the new totals.
pub(crate) fn change(
    job: Job,
    batch: &mut Batch,
    change: impl FnOnce(&mut Totals),
) -> Result<Totals> {
    let key = key(job);
    let stored = job.records.get::<Totals>(&key)?;
    batch.expect(&key, stored.as_ref());
    let mut totals = stored.map(|stored| stored.value).unwrap_or_default();
    change(&mut totals);
    batch.put(&key, &totals);
    Ok(totals)
}

fn key(job: Job) -> String {
    format!("totals/{}", job.context.workspace_id())
}

impl Totals {
    pub(crate) fn count(&mut self, finding: &Finding) {
        self.calls += 1;
        self.settled_without_model += u64::from(matches!(
            finding.decided_by,
            DecidedBy::Rule | DecidedBy::Grant
        ));
        self.failed += u64::from(finding.failed);
        self.flagged += u64::from(finding.is_flagged());
        *match finding.outcome {
            Permission::Allow => &mut self.allowed,
            Permission::Deny => &mut self.denied,
            Permission::Ask => &mut self.asked,
        } += 1;
        if let Some(usage) = finding.usage() {
            self.charge(&usage);
        }
    }

    pub(crate) fn charge(&mut self, usage: &Usage) {
        match self
            .routes
            .iter_mut()
            .find(|route| route.provider == usage.provider && route.model == usage.model)
        {
            Some(route) => {
                route.requests += usage.requests;
                route.exact += usage.exact;
                route.estimated += usage.estimated;
            }
            None => self.routes.push(usage.clone()),
        }
    }
}
