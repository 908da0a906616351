//! What a client is told of a decision, given what it can do.

use proctor_agents::hook::{Dialog, Directive, HookAnswer, ProposedCall};
use proctor_base::Job;
use proctor_base::settings::Autonomy;
use proctor_session::{Decision, Permission, ReviewPoint};

pub(crate) const NOBODY_HERE: &str = "Proctor: this needs the user's answer, and nobody is here, as the repository runs \
    unattended. Go on with other work, and say in your closing message what is waiting.";
const TURN_ENDED: &str = "Proctor ended the turn after repeated denials. `proctor log` lists them.";

/// An answer with no directive leaves the call to the client's own flow.
pub(super) fn to_call(job: Job, proposed: &ProposedCall, decision: Decision) -> HookAnswer {
    // At the client's own prompt, the user is about to be asked anyway.
    let must_ask = decision.forces_prompt() && proposed.point == ReviewPoint::BeforeCall;
    match decision.outcome {
        Permission::Deny if decision.stop_turn => HookAnswer {
            directive: Some(Directive::DenyAndStop(decision.feedback)),
            line_for_person: Some(TURN_ENDED.to_owned()),
        },
        Permission::Deny => Directive::Deny(decision.feedback).into(),
        Permission::Allow if proposed.can_approve => {
            Directive::Allow(format!("Proctor: {}", decision.feedback)).into()
        }
        Permission::Ask if must_ask && proposed.can_prompt => {
            Directive::Ask(question(&decision)).into()
        }
        Permission::Ask if must_ask => {
            Directive::Deny(proctor_review::as_denial(&decision, &job.context.command)).into()
        }
        // The client asks although Proctor would not, as under one of the user's own `ask` rules.
        _ if proposed.point == ReviewPoint::PermissionPrompt
            && job.settings.autonomy == Autonomy::Unattended =>
        {
            Directive::Deny(NOBODY_HERE.to_owned()).into()
        }
        Permission::Allow | Permission::Ask => HookAnswer::default(),
    }
}

/// A client with no terminal turns its prompt into a denial, so the text ends with the way through.
fn question(decision: &Decision) -> String {
    let question = format!("Proctor asks you to check this call. {}", decision.feedback);
    if decision.is_approvable() {
        format!(
            "{question} To allow it later: `proctor approve {}`.",
            decision.id
        )
    } else {
        question
    }
}

pub(super) fn to_dialog(dialog: Dialog, autonomy: Autonomy) -> HookAnswer {
    let reason = match dialog {
        Dialog::AnswersItself => {
            "Proctor denied this question because it carries its own answer. Ask again without one."
        }
        Dialog::Waits if autonomy == Autonomy::Unattended => NOBODY_HERE,
        Dialog::Waits | Dialog::Informs => return HookAnswer::default(),
    };
    Directive::Deny(reason.to_owned()).into()
}
