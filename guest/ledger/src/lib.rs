//! The ledger: contracts, evidence, freshness and verdicts.

use proctor_base::ports::{Commands, Typed};
use proctor_base::{Error, Job, Reply, Result};

/// Records one JSON event.
pub fn observe_json(_job: Job, _event: &str) -> Result<()> {
    Err(Error::invalid("not built yet"))
}

/// Runs the verify verb.
pub fn run_verify(_job: Job, _commands: Option<&dyn Commands>, _id: Option<&str>, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}

/// Runs a ledger verb.
pub fn run_verb(_job: Job, _typed: &dyn Typed, _verb: proctor_cli::LedgerVerb, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
