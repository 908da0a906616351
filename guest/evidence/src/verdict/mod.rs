//! From facts to a verdict.

mod checks;
mod criteria;
pub mod freshness;
pub mod grade;
mod remedy;
pub mod supersede;

use crate::model::{Contract, Facts, Outcome};

/// The verdict on a contract or, with none, on the workspace's own checks. It reads and writes nothing.
///
/// How the turn ended, what it cost and whether it may be exported are left for the caller to fill in.
pub fn decide(contract: Option<&Contract>, facts: &Facts) -> Outcome {
    let commands = checks::by_command(facts);
    let verdict = match contract {
        Some(contract) => criteria::decide(contract, facts),
        None => checks::decide(facts, &commands),
    };
    let workspace = facts.workspace.as_ref();
    Outcome {
        checks: checks::listed(&commands),
        test_changes: facts.test_changes.clone(),
        base_commit: facts.base_commit.clone(),
        fingerprint: workspace.and_then(|it| it.fingerprint.clone().ok()),
        left_out: workspace.map(|it| it.left_out.clone()).unwrap_or_default(),
        ..verdict
    }
}
