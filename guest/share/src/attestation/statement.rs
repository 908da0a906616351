//! Makes a statement, or refuses to say more than the evidence does.

use proctor_base::{Code, Error, Job, Result, digest, text};
use proctor_content::{ChangeKind, Snapshot};
use proctor_evidence::{Contract, Criterion, Outcome, Status, Verdict};
use serde_json::{Value, json};

use super::{PREDICATE_TYPE, STATEMENT_TYPE, SUBJECT_NAME, commit, portable_snapshot};
use crate::scrub::Scrubber;
use crate::{shown, word};

pub(crate) fn statement(
    job: Job,
    contract: &Contract,
    outcome: &Outcome,
    scrubber: &mut Scrubber,
) -> Result<Value> {
    if !matches!(outcome.status, Status::Passed | Status::Failed) {
        let status = word(outcome.status);
        return Err(refusal(format!(
            "the result is {status}; `{} status` says what would settle it",
            job.context.command
        )));
    }
    let subject = portable_snapshot(job, &outcome.left_out)?;
    check_coverage(job, &subject, outcome)?;

    let (mut passed, mut warned, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (criterion, judged) in contract.criteria.iter().zip(&outcome.criteria) {
        let list = match judged.finding.status {
            Verdict::Pass if criterion.freshness.invalidate_on_workspace_change => &mut passed,
            Verdict::Fail if criterion.counts() => &mut failed,
            // A pass that outlives edits may be about other content, and this failure holds nothing back.
            Verdict::Pass | Verdict::Fail => &mut warned,
            Verdict::Unknown | Verdict::NotApplicable => continue,
        };
        list.push(scrubber.clean(&criterion.description));
    }
    let counts: Vec<_> = (outcome.criteria.iter())
        .filter_map(|it| Some((&it.description, it.finding.counts?)))
        .map(|(name, it)| json!({ "criterion": scrubber.clean(name), "passed": it.passed, "failed": it.failed, "skipped": it.skipped }))
        .collect();
    let left_out: Value = outcome
        .left_out
        .iter()
        .map(|path| scrubber.clean(path))
        .collect();
    Ok(json!({
        "_type": STATEMENT_TYPE,
        "subject": [{
            "name": SUBJECT_NAME,
            "digest": { "sha256": subject.fingerprint },
            "annotations": { "gitCommit": commit::head(job), "files": subject.files, "leftOut": left_out },
        }],
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "result": match outcome.status {
                Status::Passed if warned.is_empty() => "PASSED",
                Status::Passed => "WARNED",
                _ => "FAILED",
            },
            "configuration": [{
                "name": contract.id,
                "digest": { "sha256": criteria_digest(&contract.criteria) },
                "annotations": {
                    "revision": contract.revision,
                    "labelStrength": outcome.label_strength,
                    "counts": counts,
                    "testChanges": outcome.test_changes.len(),
                },
            }],
            "passedTests": passed,
            "warnedTests": warned,
            "failedTests": failed,
        },
    }))
}

/// Every file of the subject must be one that the verdict is about.
fn check_coverage(job: Job, subject: &Snapshot, outcome: &Outcome) -> Result<()> {
    if subject.unread > 0 {
        return Err(refusal(format!(
            "{} cannot be read, or named in UTF-8",
            text::count(subject.unread, "file")
        )));
    }
    let changes = outcome
        .fingerprint
        .as_ref()
        .and_then(|judged| subject.changes_since(job, judged));
    let changes =
        changes.ok_or_else(|| refusal("the content that was judged is not known; try again"))?;
    match changes
        .iter()
        .find(|change| change.kind != ChangeKind::Removed)
    {
        None => Ok(()),
        Some(change) => Err(refusal(format!(
            "the evidence does not cover {}, which has just changed or was ignored when the contract was made",
            shown(job, &change.path)
        ))),
    }
}

/// Equal for equal criteria in any contract, so that a policy can pin it.
fn criteria_digest(criteria: &[Criterion]) -> String {
    let terms: Vec<_> = criteria
        .iter()
        .map(|it| (it.required, it.severity, &it.specification, it.freshness))
        .collect();
    digest::sha256(text::json(&terms))
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::PolicyDenied,
        format!("no statement can be made: {cause}"),
    )
}
