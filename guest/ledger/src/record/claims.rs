//! What a plugin says of a criterion.

use proctor_base::{Code, Error, Job, Result, text};
use proctor_evidence::{MAX_LABEL_CHARS, Run, Source, Strength};

use crate::store::{LedgerTransaction, contracts, runs};
use crate::workspace::{ActiveContracts, CurrentContent};

/// Records a plugin's claim about a criterion, and returns the evidence's id.
pub fn record_claim(
    job: Job,
    id: &str,
    criterion: &str,
    passed: bool,
    label: &str,
) -> Result<String> {
    let contract = contracts::get(job, Some(id))?;
    if contract.criteria.iter().all(|known| known.id != criterion) {
        let message = format!("the contract {id} has no criterion {criterion}");
        return Err(Error::new(Code::CriterionNotFound, message));
    }
    let active = ActiveContracts::load(job, Some(&contract))?;
    let content = CurrentContent::new(job, &active)?.version();
    let origin = text::json(&(id, contract.revision, criterion, passed, label, &content));
    let claim = Run {
        contract: Some(contract.id),
        time: job.clock.now_ms(),
        source: Source::Claim,
        label: text::label(label, MAX_LABEL_CHARS),
        identity: criterion.to_owned(),
        exit: Some(i32::from(!passed)),
        content,
        strength: Strength::Weak,
        ..Run::blank(&[&origin])
    };
    LedgerTransaction::change(job, |ledger| {
        runs::add(ledger, &mut claim.clone())?;
        Ok(claim.id.clone())
    })
}
