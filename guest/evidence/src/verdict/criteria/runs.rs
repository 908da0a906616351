//! What the criteria that runs decide have in common.

use proctor_base::Code;

use crate::model::{Contract, Criterion, Facts, Finding, Run, Suite, Verdict};
use crate::tampering::GreenRun;
use crate::verdict::freshness::{GradedRun, deciding, group};
use crate::verdict::grade::{Expectation, RunResult};
use crate::verdict::remedy;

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
        let run = graded.run;
        let listed = runs.iter().take(MAX_EVIDENCE_LISTED);
        let finding = Finding {
            counts: run.counted().map(|tests| tests.counts),
            evidence: listed.map(GradedRun::evidence).collect(),
            ..remedy::finding(self.facts, graded, command)
        };
        // A command that is expected to fail before it counts anything has no tests to lose.
        let is_green = run.exit.is_none_or(|code| code == 0) || run.tests.is_some();
        if finding.status != Verdict::Pass || !is_green {
            return Some(finding);
        }
        if let Some(failure) = self.later_failure(run) {
            return Some(Finding {
                counts: finding.counts,
                evidence: [&[failure.evidence()], finding.evidence.as_slice()].concat(),
                ..Finding::unknown(
                    Code::EvidenceConflict,
                    format!(
                        "{}, but then, with the same files, {}",
                        finding.reason,
                        failure.describe(self.facts)
                    ),
                    format!("find out why that failed, then run {command} again"),
                )
            });
        }
        let green = GreenRun {
            facts: self.facts,
            run,
            suite,
            stands_for_all: false,
        };
        Some(green.examine(finding))
    }

    /// Tests that `pass` ran and that have failed since, however they were asked for: `pytest`, then `pytest test_a.py`.
    fn later_failure(self, pass: &Run) -> Option<GradedRun<'a>> {
        let max_failed = match self.expectation {
            Expectation::Exit(0) => 0,
            Expectation::Tests { max_failed, .. } => max_failed,
            _ => return None,
        };
        let is_among_them = |run: &Run| match (run.counted(), pass.counted()) {
            (Some(then), Some(now)) if then.runner != now.runner && pass.kind.is_some() => false,
            // Nothing says what a script of the project runs, but its counts are this runner's.
            (Some(then), Some(now)) if pass.kind.is_none() => then.runner == now.runner,
            _ => {
                pass.covers(&run.folder)
                    || (run.suite == pass.identity && run.folder == pass.folder)
            }
        };
        let fails = |run: &Run| {
            run.counted()
                .is_some_and(|it| it.counts.failed > max_failed)
        };
        let is_later = |run: &Run| (run.time, run.number) > (pass.time, pass.number);
        let later = group(self.runs(|run| is_later(run) && is_among_them(run)));
        let mut deciding_runs = later.iter().filter_map(|runs| deciding(runs));
        deciding_runs
            .find(|it| it.is_fresh() && it.grade.result == RunResult::Failed && fails(it.run))
            .cloned()
    }
}
