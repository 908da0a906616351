//! What people and plugins say of a criterion.

use proctor_base::{Code, Error, Job, Result, text};

use super::Case;
use super::commands::decisive;
use crate::book::LedgerTransaction;
use crate::watch::FingerprintScope;
use crate::{
    Criterion, DispositionStatus, Evidence, Finding, Sensitivity, Source, Specification, Strength,
    Verdict, contracts,
};
use proctor_evidence::command::MAX_LABEL_CHARS;
use proctor_evidence::model::run::Run;
use proctor_evidence::verdict::grade::{Expectation, Mark};

/// Records a plugin's word on a criterion, and returns the evidence's id.
///
/// It can settle a `custom` criterion that the settings have no command for. Of any other it can only dispute a pass.
pub fn record_claim(
    job: Job,
    id: &str,
    criterion: &str,
    passed: bool,
    label: &str,
) -> Result<String> {
    let contract = contracts::get(job, Some(id))?;
    if contract.criteria.iter().all(|known| known.id != criterion) {
        return Err(Error::new(
            Code::CriterionNotFound,
            format!("the contract {id} has no criterion {criterion}"),
        ));
    }
    let lens = FingerprintScope::of(job, Some(&contract))?;
    let binding = lens
        .snapshot(job)
        .map(|snapshot| lens.bind(&snapshot))
        .unwrap_or_default();
    let origin = text::json(&(id, contract.revision, criterion, passed, label, &binding));
    let claim = Run {
        contract: Some(contract.id),
        time: job.clock.now_ms(),
        source: Source::Claim,
        label: text::label(label, MAX_LABEL_CHARS),
        identity: criterion.to_owned(),
        exit: Some(i32::from(!passed)),
        binding,
        strength: Strength::Weak,
        ..Run::blank(&[&origin])
    };
    LedgerTransaction::change(job, |book| {
        book.add_run(&mut claim.clone());
        Ok(claim.id.clone())
    })
}

impl Case<'_> {
    /// A person's word is about one revision and one content.
    pub(super) fn manual(&self, criterion: &Criterion) -> Finding {
        let remedy = "look at the work, then run `proctor accept` or `proctor reject`";
        let word = &self.contract.disposition;
        let (said, verdict) = match word.status {
            DispositionStatus::None => {
                return Finding::unknown(
                    Code::EvidenceMissing,
                    "only a person can judge it",
                    remedy,
                )
                .for_human();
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
        let now = self
            .files
            .snapshot
            .as_ref()
            .ok()
            .map(|snapshot| &snapshot.fingerprint);
        let age = self
            .files
            .job
            .clock
            .now_ms()
            .saturating_sub(word.updated_at);
        let outdated = if word.revision != self.contract.revision {
            Some("the contract was changed since")
        } else if criterion
            .freshness
            .max_age_ms
            .is_some_and(|limit| age > limit)
        {
            Some("that is too long ago")
        } else {
            let changed = now.is_none() || now != word.fingerprint.as_ref();
            (changed && criterion.freshness.invalidate_on_workspace_change)
                .then_some("files changed since")
        };
        let evidence = Evidence {
            id: Run::blank(&[&self.contract.id, &text::json(word)]).id,
            source: Source::Human,
            label: said.into(),
            time: word.updated_at,
            verdict,
            fresh: outdated.is_none(),
            strength: Strength::Medium,
            sensitivity: Sensitivity::Confidential,
            ..Evidence::default()
        };
        let finding = match (outdated, verdict) {
            (Some(cause), _) => {
                Finding::unknown(Code::EvidenceStale, format!("{said}, but {cause}"), remedy)
            }
            (None, Verdict::Pass) => Finding::pass(said, Strength::Medium),
            (None, _) => Finding::fail(said, remedy, Strength::Medium),
        };
        Finding {
            needs_human: finding.status != Verdict::Pass,
            evidence: vec![evidence],
            ..finding
        }
    }

    pub(super) fn with_claims(&self, criterion: &Criterion, finding: Finding) -> Finding {
        let is_claim = |run: &Run| run.source == Source::Claim && run.identity == criterion.id;
        let claims = self.weigh(criterion, Expectation::Exit(0), is_claim);
        let Some(claim) = decisive(&claims).filter(|claim| claim.is_fresh()) else {
            return finding;
        };
        let is_theirs = matches!(criterion.specification, Specification::Custom { .. })
            && criterion.command(self.files.job.settings).is_none();
        let (said, holds) = (
            format!("a plugin says: {}", claim.run.label),
            claim.grade.mark == Mark::Green,
        );
        let remedy = "settle what the plugin reports";
        let evidence = [claim.evidence()]
            .into_iter()
            .chain(finding.evidence.clone())
            .collect();
        let finding = match (is_theirs, holds) {
            (true, true) => Finding::pass(said, Strength::Weak),
            (true, false) => Finding::fail(said, remedy, Strength::Weak),
            (false, false) if finding.status == Verdict::Pass => Finding::unknown(
                Code::EvidenceConflict,
                format!("{}, but {said}", finding.reason),
                remedy,
            )
            .for_human(),
            (false, _) => finding,
        };
        Finding {
            evidence,
            ..finding
        }
    }
}
