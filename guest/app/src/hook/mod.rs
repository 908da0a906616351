//! Answers the hook events of Claude Code and Codex.
//!
//! [`review`] turns a tool call into a request for the reviewer, and its decision into the client's own words.
//! [`observe`] turns everything else into the ledger's events and the reviewer's record of what the user said.

mod answer;
mod authority;
mod constraints;
mod event;
mod observe;
mod questions;
mod transcript;

use proctor_base::ports::Model;
use proctor_base::{Error, Job, Reply, Result};
use proctor_cli::Client;
use proctor_review::{Request, ReviewPoint};

use crate::hook::event::{Event, Kind};

pub use authority::SCHEDULED_PROMPT_LIFETIME_MS;
pub use constraints::{MAX_CONSTRAINT_BYTES, MAX_TURN_MS};
pub use observe::observe;
pub use transcript::{MAX_LOOKBACK_BYTES, MAX_USAGE_BYTES};

/// Answers a `PreToolUse` or `PermissionRequest` event. The host blocks the call on an error.
pub fn review(job: Job, model: Option<&dyn Model>, client: Client, event: &[u8]) -> Result<Reply> {
    let event = Event::parse(event)?;
    let hook = match event.kind {
        Kind::PreToolUse => ReviewPoint::BeforeCall,
        Kind::PermissionRequest => ReviewPoint::PermissionPrompt,
        _ => {
            return Err(Error::invalid(
                "only PreToolUse and PermissionRequest events are reviewed",
            ));
        }
    };
    if event.tool_name.is_empty() || event.tool_input.is_null() {
        return Err(Error::invalid(
            "the hook event needs a tool_name and a tool_input",
        ));
    }
    if questions::is_for_the_user(&event.tool_name) {
        let forged =
            hook == ReviewPoint::BeforeCall && questions::answers_itself(&event.tool_input);
        return Ok(if forged {
            answer::deny(client, hook, questions::ANSWERS_ITSELF, false)
        } else {
            Reply::default()
        });
    }
    let request = Request {
        session: event.session_id.clone(),
        turn: turn(job, &event),
        cwd: job.context.cwd.to_string(),
        tool: event.tool_name.clone(),
        arguments: event.tool_input.clone(),
        hook: Some(hook),
        ..Request::default()
    };
    Ok(answer::to(
        client,
        hook,
        &event,
        &crate::review::review(job, model, &request),
    ))
}

fn turn(job: Job, event: &Event) -> String {
    let named = event.turn_id.as_ref().or(event.prompt_id.as_ref());
    // The review meets a broken store too, and still has catastrophes to deny.
    named.cloned().unwrap_or_else(|| {
        proctor_review::recorded_turn(job, &event.session_id).unwrap_or_default()
    })
}
