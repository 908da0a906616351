//! Replays a recorded agent session.

use proctor_base::ports::Typed;
use proctor_base::{Context, Error, Reply, Result, Settings};

/// Runs the audit verb.
pub fn run(
    _context: &Context,
    _settings: &Settings,
    _log: impl std::io::Read,
    _typed: &dyn Typed,
    _arguments: &proctor_cli::Audit,
    _json: bool,
) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
