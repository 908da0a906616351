//! A criterion that only a person can judge. Their decision is about one revision and one content.

use proctor_base::{Code, text};

use super::runs::Judge;
use crate::model::{
    DispositionStatus, Evidence, Finding, Run, Sensitivity, Source, Strength, Verdict,
};

pub(super) fn find(judge: Judge) -> Finding {
    let [accept, reject] = ["accept", "reject"].map(|word| judge.facts.advise(word));
    let remedy = format!("look at the work, then run {accept} or {reject}");
    let decision = &judge.contract.disposition;
    let (reason, verdict) = match decision.status {
        DispositionStatus::None => {
            let reason = "only a person can judge it";
            return Finding::unknown(Code::EvidenceMissing, reason, remedy).for_human();
        }
        DispositionStatus::Abandoned => {
            return Finding {
                status: Verdict::NotApplicable,
                reason: "the task was abandoned".into(),
                ..Finding::default()
            };
        }
        DispositionStatus::Accepted => ("the work was accepted", Verdict::Pass),
        DispositionStatus::Rejected => ("the work was rejected", Verdict::Fail),
        DispositionStatus::Revised => ("the work was sent back", Verdict::Fail),
    };
    let outdated = why_outdated(judge);
    let evidence = Evidence {
        id: Run::blank(&[&judge.contract.id, &text::json(decision)]).id,
        source: Source::Human,
        label: reason.into(),
        time: decision.updated_at,
        verdict,
        fresh: outdated.is_none(),
        strength: Strength::Medium,
        sensitivity: Sensitivity::Confidential,
        ..Evidence::default()
    };
    let finding = match (outdated, verdict) {
        (Some(cause), _) => Finding::unknown(
            Code::EvidenceStale,
            format!("{reason}, but {cause}"),
            remedy,
        ),
        (None, Verdict::Pass) => Finding::pass(reason, Strength::Medium),
        (None, _) => Finding::fail(reason, remedy, Strength::Medium),
    };
    Finding {
        needs_human: finding.status != Verdict::Pass,
        evidence: vec![evidence],
        ..finding
    }
}

fn why_outdated(judge: Judge) -> Option<&'static str> {
    let (decision, facts) = (&judge.contract.disposition, judge.facts);
    let age = facts.now_ms.saturating_sub(decision.updated_at);
    let now = (facts.workspace.as_ref()).and_then(|it| it.fingerprint.as_ref().ok());
    if decision.revision != judge.contract.revision {
        Some("the contract was changed since")
    } else if (judge.criterion.freshness.max_age_ms).is_some_and(|limit| age > limit) {
        Some("that is too long ago")
    } else if now.is_none() || now != decision.fingerprint.as_ref() {
        Some("files changed since")
    } else {
        None
    }
}
