//! Answers the hook events of any agent that has hooks.
//!
//! [`review`] turns a proposed call into a request for the reviewer, and its decision into an answer.
//! [`observe`] turns everything else into the ledger's events and the reviewer's record of what the user said.

pub(crate) mod answer;
mod authority;
mod constraints;
mod observe;
mod transcript;
pub(crate) mod turn;

use proctor_agents::hook::{HookEvent, HookEventKind};
use proctor_base::ports::Model;
use proctor_base::{Error, Job, Reply, Result};
use proctor_review::Request;

use crate::hook::transcript::GrantedFiles;

pub use authority::SCHEDULED_PROMPT_LIFETIME_MS;
pub use constraints::{MAX_CONSTRAINT_BYTES, MAX_TURN_MS};
pub use observe::observe;
pub use transcript::MAX_USAGE_BYTES;
pub use turn::GATE_PREFIX;

/// Answers an event that proposes a call. The host blocks the call on an error.
pub fn review(job: Job, model: Option<&dyn Model>, agent: &str, event: &[u8]) -> Result<Reply> {
    let protocol = proctor_agents::hooks_of(agent)?;
    let event = protocol.parse(event, &GrantedFiles(job))?;
    let HookEventKind::CallProposed(proposed) = &event.kind else {
        let name = &event.name;
        return Err(Error::invalid(format!("{name} proposes no call to review")));
    };
    if let Some(dialog) = proposed.dialog {
        let answer = answer::to_dialog(dialog, job.settings.autonomy);
        return Ok(protocol.answer(&event, answer));
    }
    let request = Request {
        session: event.session.clone(),
        turn: turn(job, &event),
        cwd: job.context.cwd.to_string(),
        hook: Some(proposed.point),
        ..Request::of(proposed.call.clone())
    };
    let decision = crate::review::review(job, model, &request);
    Ok(protocol.answer(&event, answer::to_call(job, proposed, decision)))
}

fn turn(job: Job, event: &HookEvent) -> String {
    // The review meets a broken store too, and still has catastrophes to deny.
    let recorded = || proctor_review::recorded_turn(job, &event.session).unwrap_or_default();
    event.turn.clone().unwrap_or_else(recorded)
}
