//! The ledger: contracts, evidence, freshness and verdicts.

mod contract;
pub mod contracts;
mod criterion;
mod event;
mod outcome;
mod upkeep;
mod verbs;

pub use contract::*;
pub use criterion::*;
pub use event::*;
pub use outcome::*;
use proctor_base::ports::Commands;
use proctor_base::{Context, Error, Job, Result};
pub use verbs::{run_verb, run_verify};

fn pending<T>() -> Result<T> {
    Err(Error::invalid("not built yet"))
}

/// Records events, each at most once.
pub fn observe(_job: Job, _events: &[Event]) -> Result<()> {
    Ok(())
}

/// Records one JSON event.
pub fn observe_json(_job: Job, _event: &str) -> Result<()> {
    pending()
}

/// The highest `seq` that was recorded for a session.
pub fn high_water_mark(_job: Job, _session: &str) -> Result<Option<u64>> {
    Ok(None)
}

/// What to tell an agent that wants to stop, if it should go on.
pub fn gate(_job: Job, _session: &str, _last_message: Option<&str>) -> Result<Option<String>> {
    Ok(None)
}

/// How each of the gate's messages starts.
pub const GATE_PREFIX: &str = "Proctor: the task is not finished yet.";

/// The scopes of the open contract. A path must be permitted by all.
pub fn open_scopes(_job: Job) -> Result<Vec<Scope>> {
    Ok(Vec::new())
}

/// Where a contract stands, by default the newest. It runs nothing.
pub fn outcome(_job: Job, _id: Option<&str>) -> Result<Outcome> {
    pending()
}

/// As [`outcome`], after running the checks that evidence cannot settle and the gates allow.
pub fn verify(_job: Job, _commands: Option<&dyn Commands>, _id: Option<&str>) -> Result<Outcome> {
    pending()
}

/// The workspace's edits and checks since a time, oldest first.
pub fn timeline(_job: Job, _since: u64) -> Result<Vec<Moment>> {
    pending()
}

/// What agents spent in this workspace, under any contract or none.
pub fn total_usage(_job: Job) -> Result<Vec<RouteTotal>> {
    pending()
}

/// Notes that a human approved an export of this contract.
pub fn mark_exported(_job: Job, _id: &str) -> Result<()> {
    pending()
}

/// Records a plugin's word on a criterion, and returns the evidence's id.
pub fn record_claim(_job: Job, _id: &str, _criterion: &str, _passed: bool, _label: &str) -> Result<String> {
    pending()
}

/// Judges a recorded session.
pub struct Replay;

impl Replay {
    /// A replay in `context.root`.
    pub fn new(_context: &Context) -> Self {
        Self
    }
    /// Applies the next event.
    pub fn feed(&mut self, _event: &Event) {}
    /// The verdict and the timeline.
    pub fn finish(self) -> (Outcome, Vec<Moment>) {
        Default::default()
    }
}
