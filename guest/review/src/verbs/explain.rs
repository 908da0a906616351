//! `review "COMMAND"`: what would happen to one command.

use proctor_base::ports::Model;
use proctor_base::{Exit, Job, Reply, Result};
use serde_json::json;

use super::{hazard_lines, headline, spending};
use crate::call::Call;
use crate::{Permission, Request, tiers, totals};

/// Explains the decision on one command to a person.
///
/// No agent made the call, so it has no instructions behind it and is not logged. Only a model's tokens are counted.
pub fn explain(job: Job, model: Option<&dyn Model>, command: &str) -> Result<Reply> {
    let request = Request {
        cwd: job.context.cwd.to_string(),
        tool: "bash".into(),
        arguments: json!({ "command": command }),
        ..Request::default()
    };
    let finding = tiers::decide(job, model, &Call::new(job, &request));

    let mut lines = vec![
        headline(finding.outcome, finding.decided_by, finding.failed),
        format!("  {}", finding.reason),
    ];
    lines.extend(hazard_lines(&finding.hazards));
    if let Some(assessment) = &finding.assessment {
        let levels = format!(
            "  risk {:?}, authorization {:?}",
            assessment.risk_level, assessment.user_authorization
        );
        lines.push(levels.to_lowercase() + " (the model saw no instructions)");
    }
    if let Some(usage) = finding.usage() {
        job.records
            .transact(|batch| totals::change(job, batch, |totals| totals.charge(&usage)))?;
        lines.push(format!("  {}", spending(&usage)));
    }
    Ok(
        Reply::text(lines.join("\n")).exiting(match finding.outcome {
            _ if finding.failed => Exit::Error,
            Permission::Allow => Exit::Success,
            Permission::Deny => Exit::Failed,
            Permission::Ask => Exit::Inconclusive,
        }),
    )
}
