//! Running totals, which outlive the bounded log.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::{Tokens, owners};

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

/// Every review in a repository, added up.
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

const TOTALS: &str = "totals/";

/// The totals of this repository.
pub fn totals(job: Job) -> Result<Totals> {
    let mut sum = Totals::default();
    for owner in owners(job) {
        if let Some(stored) = job.records.get(&format!("{TOTALS}{owner}"))? {
            sum.add(&stored.value);
        }
    }
    Ok(sum)
}

/// The id of every repository in which a call was reviewed.
pub(crate) fn all_owners(job: Job) -> Result<Vec<String>> {
    let stored = job.records.all::<Totals>(TOTALS)?;
    Ok(stored
        .into_iter()
        .map(|stored| stored.key[TOTALS.len()..].to_owned())
        .collect())
}

/// Adds a change of the totals to `batch`, which then fails if another review got there first. Returns the new totals.
pub(crate) fn change(
    job: Job,
    batch: &mut Batch,
    change: impl FnOnce(&mut Totals),
) -> Result<Totals> {
    let key = format!("{TOTALS}{}", job.repository_id());
    let stored = job.records.get::<Totals>(&key)?;
    batch.expect(&key, stored.as_ref());
    let mut totals = stored.map(|stored| stored.value).unwrap_or_default();
    change(&mut totals);
    batch.put(&key, &totals);
    Ok(totals)
}

impl Totals {
    pub(crate) fn add(&mut self, more: &Self) {
        self.calls += more.calls;
        self.settled_without_model += more.settled_without_model;
        self.allowed += more.allowed;
        self.denied += more.denied;
        self.asked += more.asked;
        self.failed += more.failed;
        self.flagged += more.flagged;
        more.routes.iter().for_each(|usage| self.charge(usage));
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
