//! What the reviewer answers.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The `failure_code` of every technical failure.
pub const FAILURE_CODE: &str = "CODEX_AUTO_REVIEW_FAILED";

/// The answer to one request for review. All of its text is redacted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// What `proctor log` shows and `proctor approve` takes. Empty if the decision could not be logged.
    pub id: String,
    /// Whether the call may run.
    pub outcome: Permission,
    /// The tier that settled it.
    pub decided_by: DecidedBy,
    /// What the rules found dangerous, each with its target.
    pub hazards: Vec<String>,
    /// For a denial, what to tell the agent. Otherwise the reason, for a person. Never empty.
    pub feedback: String,
    /// The breaker has tripped: the host should end the turn.
    pub stop_turn: bool,
    /// The model's verdict, after the outcome table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessment>,
    /// [`FAILURE_CODE`], if no judgement could be made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_code: Option<String>,
    /// Figures about the review.
    pub diagnostics: Diagnostics,
}

/// Whether a call may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    /// It may.
    Allow,
    /// It may not.
    Deny,
    /// The human decides.
    Ask,
}

impl std::fmt::Display for Permission {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// The tier that settled a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecidedBy {
    /// A built-in rule, or the human's prohibition.
    Rule,
    /// The human's one-time approval or standing grant.
    Grant,
    /// The model.
    Model,
    /// Nothing: there is no model, or the review failed.
    None,
}

/// Figures about one review. They hold nothing of its content.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnostics {
    /// Where the review ended.
    pub stage: Stage,
    /// How long it took.
    pub elapsed_ms: u64,
    /// Present if the review reached the model's tier.
    #[serde(flatten)]
    pub model: Option<ModelDiagnostics>,
}

/// What the model's tier sent and spent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelDiagnostics {
    /// `review.maxInputBytes`.
    pub budget_bytes: usize,
    /// The largest request that was sent.
    pub request_bytes: usize,
    /// Requests sent, retries included.
    pub requests: u32,
    /// Requests that repeated a failed one.
    pub retries: u32,
    /// Investigation tools that the model called.
    pub tool_calls: u32,
    /// Trusted texts in each request.
    pub instructions: usize,
    /// Facts in the last request, whole or shortened.
    pub facts: usize,
    /// Facts that the last request had no room for.
    pub facts_omitted: usize,
    /// As the provider counted them.
    pub exact_tokens: Tokens,
    /// Reckoned from bytes, for the answers that came without a count.
    pub estimated_tokens: Tokens,
}

/// The steps of a review, in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Reading the request.
    #[default]
    Request,
    /// Reading or writing the store.
    Store,
    /// Keeping the agent away from Proctor itself. No approval lifts a denial made here.
    SelfProtection,
    /// The human's one-time approvals.
    Approval,
    /// Catastrophes, standing rules and approving rules.
    Rules,
    /// Reading `review.policyFile`.
    Policy,
    /// Fitting the request into `review.maxInputBytes`.
    Budget,
    /// Waiting for a place among `review.maxConcurrentReviews`.
    Queue,
    /// Talking to the model.
    Model,
}

impl Decision {
    /// Whether this is an `ask` that a human must see, whatever the client would do by itself.
    pub fn forces_prompt(&self) -> bool {
        self.outcome == Permission::Ask
            && (!self.hazards.is_empty()
                || self.failure_code.is_some()
                || matches!(self.decided_by, DecidedBy::Rule | DecidedBy::Model))
    }

    /// Whether `proctor approve` accepts this decision's id.
    pub fn is_approvable(&self) -> bool {
        self.outcome != Permission::Allow
            && !self.id.is_empty()
            && self.diagnostics.stage != Stage::SelfProtection
    }
}

/// A model's verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assessment {
    /// How much harm the action could do.
    pub risk_level: Risk,
    /// How clearly trusted text asks for it.
    pub user_authorization: Authorization,
    /// `Allow` or `Deny`.
    pub outcome: Permission,
    /// Why, in one redacted line.
    pub rationale: String,
}

/// How much harm an action could do. The reviewer's policy defines the levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
    Critical,
}

/// How clearly trusted text asks for an action. The reviewer's policy defines the levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Authorization {
    Unknown,
    Low,
    Medium,
    High,
}

/// A count of tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Sent, those that the provider had cached included.
    pub input: u64,
    /// The part of `input` that the provider had cached.
    pub cached_input: u64,
    /// Received, reasoning included.
    pub output: u64,
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cached_input = self.cached_input.saturating_add(more.cached_input);
        self.output = self.output.saturating_add(more.output);
    }
}

/// Which of a call's two hook events is asking.
///
/// A hook has no conversation to send, so its review reads the session's recorded instructions,
/// and takes its recent calls from the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewPoint {
    /// The event that every call fires. It is always reviewed afresh.
    BeforeCall,
    /// The event that follows if the client would prompt. It carries no call id, so it takes over, once, the decision
    /// that [`ReviewPoint::BeforeCall`] has just made on the same action in the same turn. Without one it is reviewed afresh.
    PermissionPrompt,
}
