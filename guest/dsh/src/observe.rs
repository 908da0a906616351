use proctor_base::{Error, Job, Result};

/// Records events.
pub fn observe(_job: Job, _request: &str, _entries: &[String]) -> Result<String> {
    Err(Error::invalid("not built yet"))
}
