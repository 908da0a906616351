//! Reviews one of DSH's calls, and says what the plugin is to do about it.

use proctor_agents::Agent;
use proctor_agents::dsh::Dsh;
use proctor_base::paths::AbsPath;
use proctor_base::ports::Model;
use proctor_base::settings::{Autonomy, Triage};
use proctor_base::{Error, Job, Result, text};
use proctor_review::{Assessment, DecidedBy, Decision, Diagnostics, Permission, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dsh::conversation;
use crate::dsh::index::Index;
use crate::hook::answer::NOBODY_HERE;

/// DSH drops a denial's own code, so this one leads its reason.
const DENIAL_CODE: &str = "CODEX_AUTO_DENIED";
/// The tools that wait for the user.
const DIALOGS: [&str; 2] = ["ask_user_question", "exit_plan_mode"];

/// A call as DSH is about to run it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    call_id: String,
    root_call_id: String,
    name: String,
    arguments: Value,
    schema: Option<Value>,
    /// Where the session has moved to. The job's own folder, if absent.
    cwd: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReviewResponse {
    /// The reason for a denial or a question.
    reason: String,
    /// The sandbox mode that this one call may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    escalation: Option<String>,
    stop_turn: bool,
    /// Where nobody is there to answer: the denial that takes the place of another plugin's question.
    instead_of_asking: Option<&'static str>,
    decision: Announcement,
}

/// What other plugins may know of a decision. Hazards are left out, as they quote the arguments.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Announcement {
    id: String,
    outcome: Permission,
    decided_by: DecidedBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    assessment: Option<Assessment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_code: Option<String>,
    diagnostics: Diagnostics,
}

/// Reviews a call by the last session of `indexes`, under the identity of the first: a sub-agent shares its root's
/// one-time approvals and breaker, so delegating is no way around either.
pub fn review(
    job: Job,
    model: Option<&dyn Model>,
    call: &str,
    indexes: &[String],
) -> Result<String> {
    let call: Call = serde_json::from_str(call)
        .map_err(|error| Error::invalid(format!("the call cannot be read: {error}")))?;
    let lineage = indexes
        .iter()
        .map(|index| Index::read(index))
        .collect::<Result<Vec<_>>>()?;
    let (Some(root), Some(caller)) = (lineage.first(), lineage.last()) else {
        return Err(Error::invalid("the call belongs to no session"));
    };
    if !caller.open_calls.holds(
        &call.call_id,
        &call.root_call_id,
        &call.name,
        &call.arguments,
    ) {
        let decision = proctor_review::unreviewed(
            "the call is not part of the current step of the session's log",
        );
        return Ok(text::json(&ReviewResponse::new(decision, None)));
    }

    let escalation = call.arguments["sandbox_permissions"]
        .as_str()
        .map(str::to_owned);
    let mut settings = job.settings.clone();
    if call.is_in_persistent_shell() {
        settings.review.triage = Triage::Off;
    }
    // The workspace stays the session's, so a folder outside it is judged as outside.
    let mut context = job.context.clone();
    if let Some(cwd) = &call.cwd {
        context.cwd = AbsPath::new(cwd);
    }
    let nobody_to_ask = caller.header.is_subagent();
    let request = Request {
        session: root.header.id.clone(),
        turn: root.turn.to_string(),
        cwd: context.cwd.to_string(),
        schema: call.schema,
        context: conversation::context(
            lineage
                .into_iter()
                .map(|index| index.conversation)
                .collect(),
        ),
        ..Request::of(Dsh.call(&call.call_id, &call.name, call.arguments))
    };
    let mut decision = crate::review::review(
        Job {
            context: &context,
            settings: &settings,
            ..job
        },
        model,
        &request,
    );
    // DSH would refuse a sub-agent's question itself, and tell it that the user had said no.
    if decision.outcome == Permission::Ask && nobody_to_ask {
        decision.feedback = proctor_review::as_denial(&decision, &job.context.command);
        decision.outcome = Permission::Deny;
    }
    let unattended = job.settings.autonomy == Autonomy::Unattended;
    if unattended
        && decision.outcome == Permission::Allow
        && DIALOGS.contains(&request.tool.as_str())
    {
        (decision.outcome, decision.feedback) = (Permission::Deny, NOBODY_HERE.to_owned());
    }
    Ok(text::json(&ReviewResponse {
        instead_of_asking: unattended.then_some(NOBODY_HERE),
        ..ReviewResponse::new(decision, escalation)
    }))
}

impl Call {
    /// Of DSH's two tools named `bash`, the one without a `workdir` keeps its folder and functions between calls.
    /// There even `ls` may do anything, so no rule approves it.
    fn is_in_persistent_shell(&self) -> bool {
        let has_workdir = |schema: &Value| !schema["parameters"]["properties"]["workdir"].is_null();
        self.name == "bash" && !self.schema.as_ref().is_some_and(has_workdir)
    }
}

impl ReviewResponse {
    fn new(decision: Decision, escalation: Option<String>) -> Self {
        let Decision {
            id,
            outcome,
            decided_by,
            feedback,
            stop_turn,
            assessment,
            failure_code,
            diagnostics,
            ..
        } = decision;
        let reason = match failure_code
            .as_deref()
            .or((outcome == Permission::Deny).then_some(DENIAL_CODE))
        {
            Some(code) if !feedback.starts_with(code) => format!("{code}: {feedback}"),
            _ => feedback,
        };
        let weighed = outcome == Permission::Allow
            && matches!(decided_by, DecidedBy::Grant | DecidedBy::Model);
        Self {
            reason,
            escalation: if weighed { escalation } else { None },
            stop_turn,
            instead_of_asking: None,
            decision: Announcement {
                id,
                outcome,
                decided_by,
                assessment,
                failure_code,
                diagnostics,
            },
        }
    }
}
