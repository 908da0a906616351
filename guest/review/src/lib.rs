//! The reviewer: rules, consent, the model and the breaker, in order.

mod assessment;
mod decision;
mod instructions;
mod log;
mod request;
mod totals;

use proctor_base::ports::{Model, Typed};
use proctor_base::{Error, Job, Reply, Result, text};

pub use assessment::{AnswerError, Assessment, Authorization, Risk};
pub use decision::{DecidedBy, Decision, Diagnostics, FAILURE_CODE, ModelDiagnostics, Outcome, Stage};
pub use instructions::{INSTRUCTIONS_LIFETIME_MS, MAX_INSTRUCTION_BYTES, record_instruction, recorded_turn};
pub use log::{Logged, recent_decisions};
pub use request::{Entry, Hook, Request, Source};
pub use totals::{Tokens, Totals, Usage, totals};

/// Reviews one call. It never fails: every fault is an explicit `deny` or `ask` with a failure code.
pub fn review(_job: Job, _model: Option<&dyn Model>, _request: &Request) -> Decision {
    Decision::unreviewed("not built yet")
}

/// Answers one JSON request with one JSON decision.
pub fn review_json(job: Job, model: Option<&dyn Model>, request: &[u8]) -> String {
    text::json(&match Request::parse(request) {
        Ok(request) => review(job, model, &request),
        Err(error) => Decision::unreviewed(&error.message),
    })
}

/// Explains the decision on one command to a person.
pub fn explain(_job: Job, _model: Option<&dyn Model>, _command: &str) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}

/// Runs a consent verb.
pub fn run_verb(_job: Job, _typed: &dyn Typed, _verb: proctor_cli::ConsentVerb, _json: bool) -> Result<Reply> {
    Err(Error::invalid("not built yet"))
}
