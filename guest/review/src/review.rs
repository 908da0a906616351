//! One review from start to end: decide, then count, log and meet the breaker in a single commit.

use proctor_base::ports::Model;
use proctor_base::settings::{Autonomy, FailureMode};
use proctor_base::{Job, Result, digest};
use proctor_session::Scope;

use crate::call::Call;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::log::{self, LogPartition};
use crate::turn::Turn;
use crate::{
    Decision, Logged, Permission, Request, ReviewPoint, Stage, Usage, call, own_files, tiers,
    totals,
};

/// Reviews one call, in the folder of the job's context.
///
/// `scopes` are those of the open contract. If they could not be read, nothing is approved.
/// It never fails: every fault is an explicit `deny` or `ask` with a failure code.
pub fn review(
    job: Job,
    model: Option<&dyn Model>,
    request: &Request,
    scopes: Result<Vec<Scope>>,
) -> Decision {
    if !request.cwd.starts_with('/') {
        return unreviewed("the request's cwd must be an absolute path");
    }
    let call = Call::new(job, request);
    // If the store fails here, it fails again below, where that is reported.
    if let Ok(Some(decision)) = take_over(job, &call) {
        return decision;
    }
    let finding = queued_if_unattended(job, request, tiers::decide(job, model, &call, scopes));
    record(job, &call, &finding).unwrap_or_else(|error| {
        queued_if_unattended(job, request, finding.unlogged(error)).without_id()
    })
}

/// With nobody to answer, what would prompt is denied. The log keeps it for `proctor approve`.
fn queued_if_unattended(job: Job, request: &Request, finding: Finding) -> Finding {
    if job.settings.autonomy != Autonomy::Unattended || finding.outcome != Permission::Ask {
        return finding;
    }
    // Before a call, the client's own rules may still let it run. If they do not, its prompt comes here too.
    if request.hook == Some(ReviewPoint::BeforeCall) && !finding.without_id().forces_prompt() {
        return finding;
    }
    Finding {
        outcome: Permission::Deny,
        queued: true,
        ..finding
    }
}

/// A denial for a call that could not be reviewed at all. No setting turns it into a question.
pub fn unreviewed(cause: &str) -> Decision {
    Finding::failed(Failure::new(Stage::Request, cause), FailureMode::Deny).without_id()
}

/// What would happen to a call that no agent has made.
pub struct Explanation {
    pub decision: Decision,
    /// The reason alone, without the advice that an agent would get.
    pub reason: String,
    pub usage: Option<Usage>,
}

/// Like [`review`], but nothing is logged. Only a model's tokens are counted.
pub fn explain(
    job: Job,
    model: Option<&dyn Model>,
    request: &Request,
    scopes: Result<Vec<Scope>>,
) -> Result<Explanation> {
    let finding = tiers::decide(job, model, &Call::new(job, request), scopes);
    let usage = finding.usage();
    if let Some(usage) = &usage {
        job.records
            .transact(|batch| totals::change(job, batch, |totals| totals.charge(usage)))?;
    }
    Ok(Explanation {
        decision: finding.without_id(),
        reason: finding.reason,
        usage,
    })
}

fn take_over(job: Job, call: &Call) -> Result<Option<Decision>> {
    if call.request.hook != Some(ReviewPoint::PermissionPrompt) {
        return Ok(None);
    }
    let earlier = job.records.transact(|batch| {
        Turn::change(job, batch, call.request, |turn| {
            turn.take_over(&call.digest)
        })
    })?;
    // That review knew nothing of a request to leave the sandbox. Only the user's own approval needs no second look.
    let still_holds = |decision: &Decision| match decision.outcome {
        Permission::Ask if job.settings.autonomy == Autonomy::Unattended => false,
        _ => !call.request.leaves_sandbox || decision.diagnostics.stage == Stage::Approval,
    };
    Ok(earlier.filter(still_holds))
}

fn record(job: Job, call: &Call, finding: &Finding) -> Result<Decision> {
    job.records.transact(|batch| {
        let now = job.clock.now_ms();
        let totals = totals::change(job, batch, |totals| totals.add(&finding.totals()))?;
        let decision = Turn::change(job, batch, call.request, |turn| {
            let stop_turn =
                !finding.failed && turn.count(finding.outcome, finding.queued, job.settings);
            let decision = finding.decision(
                log::new_id(job, &call.digest, totals.calls),
                stop_turn,
                &job.context.command,
            );
            if call.request.hook == Some(ReviewPoint::BeforeCall) {
                turn.hand_over(&call.digest, &decision, now);
            }
            decision
        })?;
        let logged = Logged {
            id: decision.id.clone(),
            number: totals.calls,
            at: now,
            session: digest::id(&[&call.request.session]),
            tree: job
                .context
                .root
                .as_ref()
                .unwrap_or(&job.context.cwd)
                .clone(),
            tool: call.tool(),
            label: call::label(&call.request.action),
            action: call.digest.clone(),
            outcome: finding.outcome,
            decided_by: finding.decided_by,
            stage: finding.stage,
            reason: finding.reason.clone(),
            hazards: finding.hazards.clone(),
            failed: finding.failed,
            queued: finding.queued,
            stop_turn: decision.stop_turn,
            elapsed_ms: finding.elapsed_ms,
            usage: finding.usage(),
        };
        let partition = if finding.is_flagged() {
            LogPartition::Flagged
        } else {
            LogPartition::Plain
        };
        partition.append(job, batch, &totals, &logged);
        if finding.outcome != Permission::Deny {
            own_files::add(job, batch, &finding.own_files)?;
        }
        Ok(decision)
    })
}
