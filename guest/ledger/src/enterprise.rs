//! What an organisation demands of every contract, under `mode = "enterprise"`.

use proctor_base::settings::{Enterprise, Mode};
use proctor_base::{Code, Error, Result, Settings};
use proctor_evidence::{Contract, Criterion, Specification};

/// The first rule that the contract breaks. Such a contract never passes.
pub fn shortfall(settings: &Settings, contract: &Contract) -> Option<String> {
    broken_rule(rules(settings)?, &contract.criteria)
}

pub(crate) fn require(settings: &Settings, criteria: &[Criterion]) -> Result<()> {
    refuse(rules(settings).and_then(|rules| broken_rule(rules, criteria)))
}

pub(crate) fn require_verifier(settings: &Settings, criterion: &Criterion) -> Result<()> {
    refuse(rules(settings).and_then(|rules| unlisted_verifier(rules, &criterion.specification)))
}

fn rules(settings: &Settings) -> Option<&Enterprise> {
    (settings.mode == Mode::Enterprise).then_some(&settings.enterprise)
}

fn refuse(broken_rule: Option<String>) -> Result<()> {
    broken_rule.map_or(Ok(()), |rule| Err(Error::new(Code::PolicyDenied, rule)))
}

/// An optional criterion meets no demand, or `--optional` would be a way around each.
fn broken_rule(rules: &Enterprise, criteria: &[Criterion]) -> Option<String> {
    let kinds: Vec<_> = criteria
        .iter()
        .filter(|it| it.counts())
        .map(|it| it.specification.kind())
        .collect();
    let (found, least) = (kinds.len(), rules.min_criteria);
    if rules.require_criteria && found < least {
        return Some(format!(
            "enterprise.minCriteria asks for {least} or more required criteria, not {found}"
        ));
    }
    if let Some(kind) = rules
        .must_include_kinds
        .iter()
        .find(|kind| !kinds.contains(kind))
    {
        return Some(format!(
            "enterprise.mustIncludeKinds asks for a required {kind} criterion"
        ));
    }
    criteria
        .iter()
        .find_map(|criterion| unlisted_verifier(rules, &criterion.specification))
}

/// Only a criterion that can run something has a verifier.
fn unlisted_verifier(rules: &Enterprise, specification: &Specification) -> Option<String> {
    let runs =
        specification.command().is_some() || matches!(specification, Specification::Custom { .. });
    let (id, allowed) = (specification.verifier_id(), &rules.allowed_verifier_ids);
    (runs && !allowed.is_empty() && !allowed.contains(&id))
        .then(|| format!("enterprise.allowedVerifierIds does not list the verifier {id}"))
}
