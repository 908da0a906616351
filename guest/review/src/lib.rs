//! The reviewer: rules, consent, the model and the breaker, in order.
//!
//! Start with [`review`], which turns a [`Request`] into a [`Decision`]. `tiers.rs` holds the order of the tiers,
//! and `policy/` the text that the model is given.

mod approvals;
mod assessment;
mod call;
mod decision;
mod failure;
mod finding;
mod instructions;
mod log;
mod model;
mod request;
mod review;
mod standing;
mod tiers;
mod totals;
mod turn;
mod verbs;

pub use approvals::{APPROVAL_LIFETIME_MS, MAX_APPROVALS};
pub use assessment::{AnswerError, Assessment, Authorization, Risk};
pub use decision::{
    DecidedBy, Decision, Diagnostics, FAILURE_CODE, ModelDiagnostics, Permission, Stage,
};
pub use instructions::{
    INSTRUCTIONS_LIFETIME_MS, MAX_INSTRUCTION_BYTES, record_instruction, recorded_turn,
};
pub use log::{Logged, MAX_LOGGED, recent_decisions};
pub use request::{Entry, Request, ReviewPoint, Source};
pub use review::{review, review_json};
pub use standing::{MAX_PREFIX_BYTES, MAX_STANDING_RULES};
pub use totals::{Tokens, Totals, Usage, totals};
pub use turn::HANDOVER_LIFETIME_MS;
pub use verbs::{explain, run_verb};
