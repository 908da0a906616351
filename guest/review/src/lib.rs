//! The reviewer: rules, consent, the model and the breaker, in order.

use proctor_base::ports::{Model, Typed};
use proctor_base::{Error, Job, Reply, Result};

/// Answers one JSON request with one JSON decision.
pub fn review_json(_job: Job, _model: Option<&dyn Model>, _request: &[u8]) -> String {
    r#"{"outcome":"deny"}"#.into()
}

/// Explains the decision on one command to a person.
pub fn explain(_job: Job, _model: Option<&dyn Model>, _command: &str) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}

/// Runs a consent verb.
pub fn run_verb(_job: Job, _typed: &dyn Typed, _verb: proctor_cli::ConsentVerb, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
