//! Answers the hook events of Claude Code and Codex.

use proctor_base::ports::Model;
use proctor_base::{Error, Job, Reply, Result};
use proctor_cli::Client;

/// Answers a review event.
pub fn review(_job: Job, _model: Option<&dyn Model>, _client: Client, _event: &[u8]) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}

/// Records an event.
pub fn observe(_job: Job, _client: Client, _event: &[u8]) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
