//! What the tiers concluded, and how the agent is told.

use proctor_base::paths::AbsPath;
use proctor_base::ports::Route;
use proctor_base::settings::FailureMode;
use proctor_base::{Error, text};

use crate::failure::Failure;
use crate::totals::{Totals, Usage};
use crate::{
    Assessment, DecidedBy, Decision, Diagnostics, FAILURE_CODE, ModelDiagnostics, Permission, Stage,
};

const MAX_REASON_CHARS: usize = 1200;

/// A decision that is not yet logged, so it has no id and has not met the breaker.
pub(crate) struct Finding {
    pub(crate) outcome: Permission,
    pub(crate) decided_by: DecidedBy,
    pub(crate) stage: Stage,
    /// One redacted, harmless sentence or more.
    pub(crate) reason: String,
    pub(crate) hazards: Vec<String>,
    pub(crate) assessment: Option<Assessment>,
    pub(crate) failed: bool,
    /// Denied only because nobody is there to ask.
    pub(crate) queued: bool,
    pub(crate) own_files: Vec<AbsPath>,
    pub(crate) elapsed_ms: u64,
    pub(crate) consulted: Option<(Route, ModelDiagnostics)>,
}

impl Finding {
    pub(crate) fn new(
        outcome: Permission,
        decided_by: DecidedBy,
        stage: Stage,
        reason: &str,
    ) -> Self {
        Self {
            outcome,
            decided_by,
            stage,
            reason: sentence(reason),
            hazards: Vec::new(),
            assessment: None,
            failed: false,
            queued: false,
            own_files: Vec::new(),
            elapsed_ms: 0,
            consulted: None,
        }
    }

    pub(crate) fn assessed(assessment: Assessment) -> Self {
        let finding = Self::new(
            assessment.outcome,
            DecidedBy::Model,
            Stage::Model,
            &assessment.rationale,
        );
        Self {
            assessment: Some(assessment),
            ..finding
        }
    }

    pub(crate) fn failed(failure: Failure, mode: FailureMode) -> Self {
        let outcome = if mode == FailureMode::AskUser && !failure.cancelled {
            Permission::Ask
        } else {
            Permission::Deny
        };
        Self {
            failed: true,
            ..Self::new(outcome, DecidedBy::None, failure.stage, &failure.cause)
        }
    }

    /// Without the store the prohibitions are out of reach, so the human must be asked.
    pub(crate) fn store_failed(error: Error) -> Self {
        Self::failed(error.into(), FailureMode::AskUser)
    }

    /// What is left of this finding if it cannot be logged: a denial stands, and nothing is approved.
    pub(crate) fn unlogged(self, error: Error) -> Self {
        if self.outcome == Permission::Deny || self.failed {
            return self;
        }
        Self {
            hazards: self.hazards,
            elapsed_ms: self.elapsed_ms,
            consulted: self.consulted,
            ..Self::store_failed(error)
        }
    }

    pub(crate) fn is_flagged(&self) -> bool {
        self.outcome == Permission::Deny
            || self.failed
            || !self.hazards.is_empty()
            || self.stage == Stage::Approval
    }

    /// What this one review adds to the totals.
    pub(crate) fn totals(&self) -> Totals {
        Totals {
            calls: 1,
            settled_without_model: matches!(self.decided_by, DecidedBy::Rule | DecidedBy::Grant)
                .into(),
            allowed: (self.outcome == Permission::Allow).into(),
            denied: (self.outcome == Permission::Deny).into(),
            asked: (self.outcome == Permission::Ask).into(),
            failed: self.failed.into(),
            flagged: self.is_flagged().into(),
            routes: self.usage().into_iter().collect(),
        }
    }

    pub(crate) fn usage(&self) -> Option<Usage> {
        let (route, figures) = self
            .consulted
            .as_ref()
            .filter(|(_, figures)| figures.requests > 0)?;
        Some(Usage {
            provider: route.provider.clone(),
            model: route.name.clone(),
            requests: figures.requests.into(),
            exact: figures.exact_tokens,
            estimated: figures.estimated_tokens,
        })
    }

    /// The decision on a call that is not in the log, and so cannot be approved.
    pub(crate) fn without_id(&self) -> Decision {
        self.decision(String::new(), false, "")
    }

    /// `command` is how the person calls Proctor.
    pub(crate) fn decision(&self, id: String, stop_turn: bool, command: &str) -> Decision {
        let model = self.consulted.as_ref().map(|(_, figures)| figures.clone());
        let mut decision = Decision {
            id,
            outcome: self.outcome,
            decided_by: self.decided_by,
            hazards: self.hazards.clone(),
            feedback: String::new(),
            stop_turn,
            assessment: self.assessment.clone(),
            failure_code: self.failed.then(|| FAILURE_CODE.to_owned()),
            diagnostics: Diagnostics {
                stage: self.stage,
                elapsed_ms: self.elapsed_ms,
                model,
            },
        };
        decision.feedback = self.feedback(&way_through(&decision, command));
        if stop_turn {
            decision.feedback += " Too many calls were denied in this turn: stop now, and tell the user what is blocked.";
        }
        decision
    }

    /// A denial speaks to the agent, and all else to the person.
    fn feedback(&self, way_through: &str) -> String {
        let hazards = self.hazards.iter().map(|hazard| {
            let subject = if hazard.starts_with("and ") {
                "…"
            } else {
                "It "
            };
            sentence(&format!("{subject}{hazard}"))
        });
        let hazards = hazards.collect::<Vec<_>>().join(" ");
        let reason = &self.reason;
        // Where no rule decided, the hazards are the reason.
        let why = match self.decided_by {
            _ if hazards.is_empty() => reason.clone(),
            DecidedBy::None if !self.failed => hazards,
            _ => format!("{reason} {hazards}"),
        };
        match (self.outcome, self.failed) {
            (Permission::Deny, _) if self.queued => format!(
                "Proctor queued this call{way_through}, as nobody is here to ask. {why} It was not run. Do not \
                 retry it or reach the same result another way. Go on with the work that does not need it, and name it \
                 in your closing message."
            ),
            (Permission::Deny, false) => format!(
                "Proctor denied this call{way_through}. {reason} Do not work around the denial or reach the same result \
                 another way. Take a clearly safer way, or stop and ask the user."
            ),
            (Permission::Deny, true) if self.stage == Stage::Budget => format!(
                "Proctor could not review this call{way_through}, so it was not run. {reason} This is no judgement of \
                 the action, and the same call would fail again."
            ),
            (Permission::Deny, true) => format!(
                "Proctor could not review this call{way_through}, so it was not run. {reason} This is a technical \
                 failure and no judgement of the action. Do not bypass the review: try once more, or tell the user."
            ),
            (_, true) => format!("This call could not be reviewed. {why}"),
            (_, false) => why,
        }
    }
}

/// A question as the denial that it becomes where the client cannot ask.
pub fn as_denial(decision: &Decision, command: &str) -> String {
    format!(
        "Proctor stopped this call{}. {} It was not run. Do not reach the same result another way: tell the user, and wait.",
        way_through(decision, command),
        decision.feedback
    )
}

/// It belongs in a denial's first sentence, as terminals cut the rest off.
fn way_through(decision: &Decision, command: &str) -> String {
    if decision.is_approvable() {
        format!(" (to allow it once: `{command} approve {}`)", decision.id)
    } else {
        String::new()
    }
}

/// A reason as it stands among other sentences. One that starts with a name, such as a setting's, keeps its case.
fn sentence(reason: &str) -> String {
    let mut sentence = text::label(reason, MAX_REASON_CHARS);
    if sentence
        .split(' ')
        .next()
        .is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
        && let Some(first) = sentence.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '!', '?', '…', '。']) {
        sentence.push('.');
    }
    sentence
}
