//! The human's ledger verbs.

use proctor_base::ports::{Commands, Typed};
use proctor_base::{Job, Reply, Result};

use crate::pending;

/// Runs the verify verb.
pub fn run_verify(_job: Job, _commands: Option<&dyn Commands>, _id: Option<&str>, _json: bool) -> Result<Reply> {
    pending()
}

/// Runs a ledger verb.
pub fn run_verb(_job: Job, _typed: &dyn Typed, _verb: proctor_cli::LedgerVerb, _json: bool) -> Result<Reply> {
    pending()
}
