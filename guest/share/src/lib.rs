//! Shows and shares a result: export, attestation, cost and the report page.

pub mod page;

use proctor_base::ports::Typed;
use proctor_base::{Error, Job, Reply, Result};

/// Runs a sharing verb.
pub fn run_verb(_job: Job, _typed: &dyn Typed, _verb: proctor_cli::ShareVerb, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}

/// Writes the status page.
pub fn write_status_page(_job: Job, _typed: &dyn Typed, _id: Option<&str>, _path: &str) -> Result<()> {
    Err(Error::invalid("not built yet"))
}

/// Tells whether a statement is about the present content.
pub fn check_attestation(_job: Job, _typed: &dyn Typed, _path: &str, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
