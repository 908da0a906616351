//! Reads DSH's calls and events, and serves its plugin.

use proctor_base::ports::{Model, Typed};
use proctor_base::{Error, Job, Result};

/// Reviews a call.
pub fn review(_job: Job, _model: Option<&dyn Model>, _request: &str) -> Result<String> {
    Err(Error::invalid("not built yet"))
}

/// Records events.
pub fn observe(_job: Job, _request: &str) -> Result<String> {
    Err(Error::invalid("not built yet"))
}

/// Serves the plugin's API.
pub fn api(_job: Job, _typed: &dyn Typed, _request: &str) -> Result<String> {
    Err(Error::invalid("not built yet"))
}
