//! Decides which of the verifiers that other plugins registered may run, and records what they find.

use proctor_base::{Code, Error, Job, Result};
use proctor_evidence::{Criterion, Specification, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Verifier {
    id: String,
    /// It says that it runs commands or uses the network, which it does inside DSH's own process.
    needs_sandbox: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Plan {
    #[serde(flatten)]
    subject: Subject,
    workspace_root: String,
    due: Vec<Due>,
}

/// What the verifiers are about to judge. Their results count only if it is still the same afterwards.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Subject {
    contract_id: String,
    revision: u64,
    fingerprint: Option<String>,
}

#[derive(Serialize)]
struct Due {
    criterion: Criterion,
    /// The gate that is closed, if one is.
    refusal: Option<String>,
}

/// A verifier's answer, as dsh-outcome-loop defines it.
#[derive(Deserialize)]
pub(super) struct Fact {
    verdict: Option<String>,
    #[serde(default)]
    detail: String,
}

/// The criteria that have not passed, and that one of `verifiers` decides. `None` if there is no contract.
pub(super) fn plan(job: Job, id: Option<&str>, verifiers: &[Verifier]) -> Result<Option<Plan>> {
    let outcome = proctor_ledger::outcome(job, id)?;
    let Some(contract) = &outcome.contract else {
        return Ok(None);
    };
    let mut due = Vec::new();
    for (criterion, judged) in contract.criteria.iter().zip(&outcome.criteria) {
        // A verifier that the settings name wins over a registered one.
        if let Specification::Custom { provider_id, .. } = &criterion.specification
            && let Some(verifier) = verifiers
                .iter()
                .find(|verifier| verifier.id == *provider_id)
            && criterion.command(job.settings).is_none()
            && judged.finding.status != Verdict::Pass
        {
            let unconfined = verifier.needs_sandbox && !job.settings.verification.allow_unsandboxed;
            let needs_waiver = "it runs commands or uses the network with no sandbox, which needs verification.allowUnsandboxed";
            let refusal = proctor_ledger::closed_gate(job, contract, criterion);
            due.push(Due {
                criterion: criterion.clone(),
                refusal: refusal.or_else(|| unconfined.then(|| needs_waiver.to_owned())),
            });
        }
    }
    Ok(Some(Plan {
        workspace_root: job.context.require_root()?.to_string(),
        subject: Subject {
            contract_id: contract.id.clone(),
            revision: contract.revision,
            fingerprint: outcome.fingerprint,
        },
        due,
    }))
}

/// Returns the evidence's id.
pub(super) fn record(job: Job, subject: &Subject, criterion: &str, fact: Fact) -> Result<String> {
    let passed = match fact.verdict.as_deref() {
        Some("pass") => true,
        Some("fail") => false,
        _ => {
            return Err(Error::invalid(
                "its fact has neither the verdict `pass` nor `fail`",
            ));
        }
    };
    let now = plan(job, Some(&subject.contract_id), &[])?;
    if now.is_none_or(|now| now.subject != *subject) {
        let cause = "the files or the contract changed while it ran";
        return Err(Error::new(Code::EvidenceStale, cause));
    }
    proctor_ledger::record_claim(job, &subject.contract_id, criterion, passed, &fact.detail)
}
