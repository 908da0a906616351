//! What the criteria that runs decide have in common.

use proctor_base::Code;

use crate::model::{
    Contract, Criterion, Facts, Finding, InvalidReason, Run, Source, Suite, Verdict,
};
use crate::tampering::GreenRun;
use crate::verdict::freshness::{GradedRun, deciding};
use crate::verdict::grade::{Expectation, RunResult};

/// The pieces of evidence that one finding lists.
const MAX_EVIDENCE_LISTED: usize = 5;

/// One criterion, with all that it is judged by.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub contract: &'a Contract,
    pub criterion: &'a Criterion,
    pub facts: &'a Facts,
    pub expectation: Expectation,
}

impl<'a> Judge<'a> {
    /// The runs that bear on the criterion, newest first.
    pub(super) fn runs(self, bears: impl Fn(&Run) -> bool) -> Vec<GradedRun<'a>> {
        let runs = self.facts.runs.iter().filter(|run| bears(run));
        runs.map(|run| self.grade(run)).collect()
    }

    pub(super) fn grade(self, run: &Run) -> GradedRun<'_> {
        let (contract, max_age_ms) = (Some(self.contract), self.criterion.freshness.max_age_ms);
        GradedRun::under(self.facts, run, self.expectation, contract, max_age_ms)
    }

    /// What the runs of one `command` say, newest first. `None` if there are none.
    pub(super) fn settle(
        self,
        runs: &[GradedRun],
        suite: Option<&Suite>,
        command: &str,
    ) -> Option<Finding> {
        let graded = deciding(runs)?;
        let (run, reason) = (graded.run, graded.describe(self.facts));
        let finding = match (graded.grade.result, graded.staleness) {
            (RunResult::Ignored, _) | (RunResult::Unclear, None) => {
                unproven(run, reason, graded.remedy(command))
            }
            (_, Some(_)) => Finding {
                needs_human: (self.facts.workspace.iter()).any(|it| it.fingerprint.is_err()),
                ..Finding::unknown(Code::EvidenceStale, reason, graded.remedy(command))
            },
            (RunResult::Failed, None) => {
                let remedy = format!("fix the cause, then run {command} again");
                Finding::fail(reason, remedy, graded.grade.strength)
            }
            (RunResult::Passed, None) => Finding::pass(reason, graded.grade.strength),
        };
        let listed = runs.iter().take(MAX_EVIDENCE_LISTED);
        let finding = Finding {
            counts: run.counted().map(|tests| tests.counts),
            evidence: listed.map(GradedRun::evidence).collect(),
            ..finding
        };
        // A command that is expected to fail before it counts anything has no tests to lose.
        let is_green = run.exit.is_none_or(|code| code == 0) || run.tests.is_some();
        if finding.status != Verdict::Pass || !is_green {
            return Some(finding);
        }
        let green = GreenRun {
            facts: self.facts,
            run,
            suite,
            stands_for_all: false,
        };
        Some(green.examine(finding))
    }
}

/// Where running it again would end the same way, the remedy names what is in the way.
fn unproven(run: &Run, reason: String, remedy: String) -> Finding {
    let by_verify = run.source == Source::Verifier;
    let (code, remedy) = match &run.invalid {
        Some(InvalidReason::TimedOut) if by_verify => (
            Code::VerificationTimeout,
            format!("raise verification.commandTimeoutMs, or {remedy}"),
        ),
        Some(InvalidReason::SandboxedWrite(path)) => {
            let path = path.as_deref().unwrap_or("PATH");
            (
                Code::VerificationCommandFailed,
                format!("give the criterion `--writable {path}`, or {remedy}"),
            )
        }
        Some(InvalidReason::SandboxedNetwork) => (
            Code::VerificationCommandFailed,
            format!("fetch what it needs first, or {remedy}"),
        ),
        Some(InvalidReason::NotStarted) => (
            Code::VerificationCommandFailed,
            "install its program, then run it again".to_owned(),
        ),
        None if by_verify && !run.output_complete => (
            Code::VerificationOutputLimit,
            format!("raise verification.maxCommandOutputBytes, or {remedy}"),
        ),
        _ => (Code::EvidenceMissing, remedy),
    };
    Finding::unknown(code, reason, remedy)
}
