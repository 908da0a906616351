//! The reviewer: rules, consent, the model and the breaker, in order.
//!
//! Start with [`review`], which turns a [`Request`] into a [`Decision`]. `tiers.rs` holds the order of the tiers,
//! and `policy/` the text that the model is given.

mod aftermath;
pub mod approvals;
mod assessment;
mod call;
mod failure;
mod finding;
mod instructions;
mod log;
mod model;
mod own_files;
mod request;
mod restrictions;
mod review;
mod shorten;
pub mod standing;
mod tiers;
mod totals;
mod turn;

pub use aftermath::{Reported, decisions_since, observe};
pub use approvals::{APPROVAL_LIFETIME_MS, MAX_APPROVALS, QUEUED_APPROVAL_LIFETIME_MS};
pub use assessment::{AnswerError, parse_assessment};
pub use finding::as_denial;
pub use instructions::{
    INSTRUCTIONS_LIFETIME_MS, MAX_INSTRUCTION_BYTES, record_instruction, record_instruction_files,
    recorded_turn,
};
pub use log::{Logged, MAX_LOGGED, flagged_decisions, recent_decisions};
pub use own_files::MAX_OWN_FILES;
pub use proctor_session::{
    Assessment, Authorization, DecidedBy, Decision, Diagnostics, FAILURE_CODE, Instruction,
    ModelDiagnostics, Permission, ReviewPoint, Risk, Source, Stage, Tokens,
};
pub use request::Request;
pub use restrictions::MAX_RESTRICTIONS;
pub use review::{Explanation, explain, review, unreviewed};
pub use standing::{MAX_PREFIX_BYTES, MAX_STANDING_RULES};
pub use totals::{Totals, Usage, totals};
pub use turn::HANDOVER_LIFETIME_MS;

/// The ids under which a job's rules, approvals and decisions lie. New ones go to the first, which is the repository's.
/// The second is a linked worktree's own, which older stores used.
fn owners(job: proctor_base::Job) -> Vec<String> {
    let mut owners = vec![job.repository_id(), job.context.workspace_id()];
    owners.dedup();
    owners
}
