//! The reviewer: rules, consent, the model and the breaker, in order.
//!
//! Start with [`review`], which turns a [`Request`] into a [`Decision`]. `tiers.rs` holds the order of the tiers,
//! and `policy/` the text that the model is given.

pub mod approvals;
mod assessment;
mod call;
mod failure;
mod finding;
mod instructions;
mod log;
mod model;
mod request;
mod review;
pub mod standing;
mod tiers;
mod totals;
mod turn;

pub use approvals::{APPROVAL_LIFETIME_MS, MAX_APPROVALS};
pub use assessment::{AnswerError, parse_assessment};
pub use instructions::{
    INSTRUCTIONS_LIFETIME_MS, MAX_INSTRUCTION_BYTES, record_instruction, recorded_turn,
};
pub use log::{Logged, MAX_LOGGED, flagged_decisions, recent_decisions};
pub use proctor_session::{
    Assessment, Authorization, DecidedBy, Decision, Diagnostics, FAILURE_CODE, Instruction,
    ModelDiagnostics, Permission, ReviewPoint, Risk, Source, Stage, Tokens,
};
pub use request::Request;
pub use review::{Explanation, explain, review, unreviewed};
pub use standing::{MAX_PREFIX_BYTES, MAX_STANDING_RULES};
pub use totals::{Totals, Usage, totals};
pub use turn::HANDOVER_LIFETIME_MS;
