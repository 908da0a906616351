//! Gives the reviewer the one thing that it needs from the ledger: the open contract's scopes.

use proctor_base::ports::Model;
use proctor_base::{Job, text};
use proctor_review::Request;
use proctor_session::Decision;

/// Reviews one call, in the folder of the job's context.
pub fn review(job: Job, model: Option<&dyn Model>, request: &Request) -> Decision {
    proctor_review::review(job, model, request, proctor_ledger::open_scopes(job))
}

/// Answers one JSON request with one JSON decision. A request that cannot be read is denied.
pub fn review_json(job: Job, model: Option<&dyn Model>, request: &[u8]) -> String {
    text::json(&match Request::parse(request) {
        Ok(request) => review(job, model, &with_action(request)),
        Err(error) => proctor_review::unreviewed(&error.message),
    })
}

/// Fills in what the call of a request that names no agent would do.
pub fn with_action(request: Request) -> Request {
    let call = proctor_agents::generic::call("", &request.tool, request.arguments);
    Request {
        arguments: call.arguments,
        action: call.action,
        leaves_sandbox: call.leaves_sandbox,
        ..request
    }
}
