//! Choices of design that a plugin notes beside a contract. They are no evidence, and change no verdict.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest, text};
use proctor_evidence::MAX_LABEL_CHARS;
use serde::{Deserialize, Serialize};

use crate::store::contracts;

/// The most that [`design_choices`] returns.
const MAX_LISTED: usize = 1000;

/// How a task meant to get some code, such as `reuse` of the candidate `lib/dates`, in dsh-outcome-loop's terms.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DesignChoice {
    source: String,
    decision_id: String,
    strategy: Strategy,
    candidate_ref: Option<String>,
    predicted_match: Option<f64>,
    predicted_effort: Option<PredictedEffort>,
    policy_digest: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Strategy {
    Reuse,
    Adapt,
    Dependency,
    Rewrite,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct PredictedEffort {
    files: u64,
    lines: String,
}

impl Record for DesignChoice {
    const TABLE: Table = Table::Evidence;
}

/// Stores `choice` with its text redacted, in place of one with the same source and id. Returns the record's id.
pub fn record_design_choice(job: Job, contract: &str, choice: &mut DesignChoice) -> Result<String> {
    let contract = contracts::get(job, Some(contract))?.id;
    let id = format!(
        "ole-{}",
        digest::id(&[&contract, &choice.source, &choice.decision_id])
    );
    let texts = [&mut choice.source, &mut choice.decision_id]
        .into_iter()
        .chain(&mut choice.candidate_ref)
        .chain(&mut choice.policy_digest)
        .chain(
            choice
                .predicted_effort
                .as_mut()
                .map(|effort| &mut effort.lines),
        );
    for written in texts {
        *written = text::label(written, MAX_LABEL_CHARS);
    }
    job.records.put(&(prefix(job, &contract) + &id), choice)?;
    Ok(id)
}

pub fn design_choices(job: Job, contract: &str) -> Result<Vec<DesignChoice>> {
    let stored = job.records.last(&prefix(job, contract), MAX_LISTED)?;
    Ok(stored.into_iter().map(|stored| stored.value).collect())
}

pub(crate) fn prefix(job: Job, contract: &str) -> String {
    format!("{}/ledger/choices/{contract}/", job.context.workspace_id())
}
