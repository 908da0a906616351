//! The verdict on a contract: on each criterion, and then on them all.

mod any_suite;
mod claim;
mod command;
mod manual;
mod report;
mod runs;

use proctor_base::{Code, text};

use super::grade::Expectation;
use crate::model::{
    Contract, Criterion, CriterionOutcome, Facts, Finding, Outcome, Specification, Status,
    Strength, Verdict,
};
use runs::Judge;

pub(super) fn decide(contract: &Contract, facts: &Facts) -> Outcome {
    let judge = |criterion: &Criterion| {
        let judge = Judge {
            contract,
            criterion,
            facts,
            expectation: Expectation::of(&criterion.specification),
        };
        CriterionOutcome {
            id: criterion.id.clone(),
            description: criterion.description.clone(),
            kind: criterion.specification.kind(),
            required: criterion.required,
            severity: criterion.severity,
            finding: claim::weigh(judge, find(judge)),
        }
    };
    let criteria: Vec<_> = contract.criteria.iter().map(judge).collect();
    let (status, summary, label_strength) = conclude(&criteria, facts);
    Outcome {
        status,
        summary,
        label_strength,
        criteria,
        disposition: contract.disposition.clone(),
        contract: Some(contract.clone()),
        ..Outcome::default()
    }
}

fn find(judge: Judge) -> Finding {
    let Judge {
        criterion, facts, ..
    } = judge;
    let command = match facts.commands.get(&criterion.id) {
        Some(Err(error)) => {
            return Finding::unknown(error.code, &error.message, "replace the criterion")
                .for_human();
        }
        Some(Ok(command)) => Some(command),
        None => None,
    };
    match (&criterion.specification, criterion.report(), command) {
        (_, Some(path), _) => report::find(judge, &path, command),
        (_, _, Some(command)) => command::find(judge, command),
        (Specification::TestReport { .. }, ..) => any_suite::find(judge),
        (Specification::Manual { .. }, ..) => manual::find(judge),
        (Specification::Custom { provider_id, .. }, ..) => Finding::unknown(
            Code::EvidenceMissing,
            format!(
                "the settings name no verifier {}",
                text::harmless(provider_id)
            ),
            "add it under verification.verifiers",
        )
        .for_human(),
        _ => {
            let workspace = facts.workspace.as_ref();
            let found = workspace.and_then(|it| it.file_findings.get(&criterion.id));
            found.cloned().unwrap_or_else(|| {
                let remedy = format!("run {} in the workspace", facts.advise("status"));
                Finding::unknown(Code::EvidenceMissing, "its files were not read", remedy)
            })
        }
    }
}

fn conclude(criteria: &[CriterionOutcome], facts: &Facts) -> (Status, String, Strength) {
    let strengths = |verdict| {
        let counted = criteria.iter().filter(|it| it.counts());
        let with_verdict = counted.filter(move |it| it.finding.status == verdict);
        with_verdict.map(|it| it.finding.strength)
    };
    let [passed, failed, open] =
        [Verdict::Pass, Verdict::Fail, Verdict::Unknown].map(|it| strengths(it).count());
    let total = passed + failed + open;
    let noun = if total == 1 { "criterion" } else { "criteria" };
    let say = |some: usize, what: &str| format!("{some} of {total} {noun} {what}.");
    let undecided = |summary: String| (Status::Inconclusive, summary, Strength::Unknown);
    if criteria.is_empty() {
        let summary = "The contract has no criteria yet.".into();
        (Status::NotRun, summary, Strength::Unknown)
    } else if let Some(strength) = strengths(Verdict::Fail).max() {
        (Status::Failed, say(failed, "failed"), strength)
    } else if open > 0 {
        undecided(say(open, "could not be settled"))
    } else if let Some(rule) = &facts.broken_policy {
        undecided(text::harmless(rule))
    } else if let Some(strength) = strengths(Verdict::Pass).min() {
        (Status::Passed, say(passed, "passed"), strength)
    } else {
        undecided("None of the contract's criteria counts.".into())
    }
}
