//! What is said as a turn starts, and as the agent wants to end it.

use proctor_agents::hook::{Directive, HookAnswer};
use proctor_base::{Job, Result, digest};

/// Enough of the workspace's decisions to find a session's last one among those of its neighbours.
const RECENT_DECISIONS: usize = 32;

/// The answer to a prompt of the user, once the ledger has started the turn.
pub(crate) fn starts(_job: Job, _session: &str) -> Result<HookAnswer> {
    Ok(HookAnswer::default())
}

/// The turn ends, unless the answer is [`Directive::KeepWorking`].
pub(crate) fn wants_to_end(
    job: Job,
    session: &str,
    last_message: Option<&str>,
    background_work: bool,
) -> Result<HookAnswer> {
    if job.settings.verification.finish_gate
        && !background_work
        && !breaker_tripped(job, session)?
        && let Some(reason) = proctor_ledger::gate(job, session, last_message)?
    {
        return Ok(Directive::KeepWorking(reason).into());
    }
    Ok(HookAnswer::default())
}

/// In some clients no hook can end a turn: the agent is told to stop, and the gate must then let it.
fn breaker_tripped(job: Job, session: &str) -> Result<bool> {
    let session = digest::id(&[session]);
    let recent = proctor_review::recent_decisions(job, RECENT_DECISIONS)?;
    let last = recent.iter().find(|decision| decision.session == session);
    Ok(last.is_some_and(|decision| decision.stop_turn))
}
