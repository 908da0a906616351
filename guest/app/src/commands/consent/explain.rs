//! `review "COMMAND"`: what would happen to one command.

use proctor_base::ports::Model;
use proctor_base::{Exit, Job, Reply, Result};
use proctor_session::ToolCall;

use super::{hazard_lines, headline, spending};
use proctor_review::{Explanation, Permission, Request};

/// Explains the decision on one command to a person.
///
/// No agent made the call, so it has no instructions behind it and is not logged. Only a model's tokens are counted.
pub fn explain(job: Job, model: Option<&dyn Model>, command: &str) -> Result<Reply> {
    let request = Request {
        cwd: job.context.cwd.to_string(),
        ..Request::of(ToolCall::shell("", command))
    };
    let Explanation {
        decision,
        reason,
        usage,
    } = proctor_review::explain(job, model, &request, proctor_ledger::open_scopes(job))?;
    let failed = decision.failure_code.is_some();

    let mut lines = vec![
        headline(decision.outcome, decision.decided_by, failed),
        format!("  {reason}"),
    ];
    lines.extend(hazard_lines(&decision.hazards));
    if let Some(assessment) = &decision.assessment {
        let levels = format!(
            "  risk {:?}, authorization {:?}",
            assessment.risk_level, assessment.user_authorization
        );
        lines.push(levels.to_lowercase() + " (the model saw no instructions)");
    }
    if let Some(usage) = usage {
        lines.push(format!("  {}", spending(&usage)));
    }
    Ok(
        Reply::text(lines.join("\n")).exiting(match decision.outcome {
            _ if failed => Exit::Error,
            Permission::Allow => Exit::Success,
            Permission::Deny => Exit::Failed,
            Permission::Ask => Exit::Inconclusive,
        }),
    )
}
