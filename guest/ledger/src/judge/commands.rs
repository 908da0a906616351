//! The criteria that runs and reports decide.

use std::collections::BTreeMap;

use proctor_base::{Code, Result, text};

use super::present::{GradedRun, Staleness};
use super::{Case, tampering};
use crate::observe::reports::ObservedReport;
use crate::tally::SuiteHistory;
use crate::{CheckKind, Criterion, Finding, Source, Strength, Verdict};
use proctor_evidence::command::{Invocation, MAX_LABEL_CHARS};
use proctor_evidence::model::run::{InvalidReason, Run};
use proctor_evidence::verdict::grade::{Expectation, Mark};

/// The pieces of evidence that one finding lists.
const MAX_EVIDENCE_LISTED: usize = 5;

impl<'a> Case<'a> {
    /// A criterion about one command, run in the root.
    pub(super) fn command(&self, criterion: &Criterion, expectation: Expectation) -> Finding {
        let line = criterion
            .command(self.files.job.settings)
            .map_or("", |(line, _)| line);
        let identity = match Invocation::of_criterion(line) {
            Ok(invocation) => invocation.identity,
            Err(error) => {
                return Finding::unknown(error.code, error.message, "replace the criterion")
                    .for_human();
            }
        };
        let runs = self.weigh(criterion, expectation, |run| {
            run.identity == identity && run.folder.is_empty()
        });
        let shown = format!("`{}`", text::label(line, MAX_LABEL_CHARS));
        let remedy = format!("run {shown} by itself in the workspace's root, after the last edit");
        self.settle(&runs, SuiteHistory::name_of, &remedy)
            .unwrap_or_else(|| {
                let is_alike = |run: &&Run| {
                    run.number > self.contract.runs_before && run.label.starts_with(line)
                };
                let other = self
                    .runs
                    .iter()
                    .find(is_alike)
                    .map(|run| format!(" as written; {} ran", run.quoted()));
                Finding::unknown(
                    Code::EvidenceMissing,
                    format!("{shown} has not run{}", other.unwrap_or_default()),
                    remedy,
                )
            })
    }

    /// A test criterion with no command. Each well-known runner that was asked for every test has its say.
    pub(super) fn any_suite(&self, criterion: &Criterion, expectation: Expectation) -> Finding {
        let remedy = "run the whole test suite by itself, after the last edit";
        let mut suites: BTreeMap<String, Vec<GradedRun>> = BTreeMap::new();
        for weighed in self.weigh(criterion, expectation, Run::is_whole_suite) {
            suites
                .entry(SuiteHistory::name_of(weighed.run))
                .or_default()
                .push(weighed);
        }
        let mut suites: Vec<_> = suites.into_values().collect();
        suites.sort_by_key(|runs| std::cmp::Reverse((runs[0].run.time, runs[0].run.number)));
        let settled = suites
            .iter()
            .filter_map(|runs| Some((runs, self.settle(runs, SuiteHistory::name_of, remedy)?)));
        let (passes, others): (Vec<_>, Vec<_>) =
            settled.partition(|(_, finding)| finding.status == Verdict::Pass);
        let executed = |finding: &Finding| {
            finding
                .counts
                .map_or(0, |counts| counts.passed + counts.failed)
        };
        let widest = passes
            .iter()
            .map(|(_, finding)| finding)
            .max_by_key(|finding| executed(finding));

        // A runner that is not the project's, or a stale run of no more tests, does not hold back a pass.
        let objects = |(runs, finding): &&(&Vec<GradedRun>, Finding)| {
            let is_newer = passes
                .iter()
                .all(|(passed, _)| passed[0].run.number < runs[0].run.number);
            match decisive(runs) {
                _ if widest.is_none() || finding.needs_human => true,
                Some(GradedRun { run, grade, .. }) => match run.counted() {
                    Some(tests) => {
                        tests.is_red() || (grade.mark == Mark::Doubtful && tests.executed() > 0)
                    }
                    None => is_newer,
                },
                None => false,
            }
        };
        let objection = others
            .iter()
            .filter(objects)
            .min_by_key(|(_, finding)| finding.status != Verdict::Fail);
        if let Some((_, finding)) = objection {
            return finding.clone();
        }
        let Some(pass) = widest else {
            let partial = self
                .runs
                .iter()
                .find(|run| run.purpose == Some(CheckKind::Test));
            let reason = partial.map_or("no test has run".into(), |run| {
                format!("{} ran only part of the tests", run.quoted())
            });
            return Finding::unknown(Code::EvidenceMissing, reason, remedy);
        };
        // The pass of one runner says nothing of another's failing tests.
        let left_red = others.iter().find(|(runs, _)| {
            let last = runs.iter().find(|weighed| weighed.grade.mark != Mark::Void);
            last.filter(|last| {
                last.staleness != Some(Staleness::Revision) && last.grade.mark == Mark::Red
            })
            .and_then(|last| last.run.counted())
            .is_some_and(|tests| {
                tests.is_red()
                    && passes
                        .iter()
                        .all(|(runs, _)| !runs[0].run.may_repeat(&tests))
            })
        });
        let is_whole = passes.iter().all(|(runs, _)| {
            decisive(runs)
                .and_then(|it| it.run.counted())
                .is_some_and(|it| !it.partial)
        });
        let fewer = self
            .tally
            .largest()
            .filter(|_| is_whole)
            .and_then(|suite| suite.fewer(executed(pass)));
        match (left_red, fewer) {
            (Some((_, finding)), _) => finding.clone(),
            (None, Some(change)) => Finding {
                needs_human: false,
                ..tampering::finding(&change, pass.clone())
            },
            (None, None) => pass.clone(),
        }
    }

    /// A test criterion with a report file. A later run of its command that did not write it can still outdate it.
    pub(super) fn report(
        &self,
        criterion: &Criterion,
        path: &str,
        expectation: Expectation,
    ) -> Result<Finding> {
        let job = self.files.job;
        let identity = criterion.identity(job.settings);
        let runner = criterion
            .command(job.settings)
            .map_or("the whole test suite".into(), |(line, _)| {
                format!("`{}`", text::label(line, MAX_LABEL_CHARS))
            });
        let shown = text::label(path, MAX_LABEL_CHARS);
        let remedy =
            format!("run {runner} by itself so that it writes {shown}, after the last edit");
        let is_its_run = |run: &Run| match &identity {
            Some(identity) => run.identity == *identity && run.folder.is_empty(),
            None => run.is_whole_suite(),
        };
        let observes = job.settings.verification.observe_existing;
        let report = ObservedReport::current(job, path)?.map(|sighting| sighting.run);
        let report = report
            .filter(|run| observes || run.source == Source::Verifier)
            .map(|mut run| {
                if !run.identity.is_empty()
                    && !is_its_run(&run)
                    && (identity.is_some() || run.subset)
                {
                    run.invalidate(InvalidReason::Unreadable(format!(
                        "it was not written by {runner}"
                    )));
                }
                // A report is complete in itself, so a hidden exit code takes nothing from it but strength.
                Run {
                    folder: String::new(),
                    ..run
                }
            });
        let is_later = |run: &Run| {
            report.as_ref().is_none_or(|it| {
                run.number > it.number || it.defect.is_some() && run.number == it.number
            })
        };
        let mut runs = self.weigh(criterion, expectation, |run| {
            is_its_run(run) && is_later(run)
        });
        runs.retain(|it| {
            it.grade.mark == Mark::Red
                || it.run.defect.is_some()
                || (it.run.exit.is_none() && it.grade.mark == Mark::Doubtful)
        });
        runs.extend(
            report
                .iter()
                .map(|run| self.weighed(criterion, expectation, run)),
        );
        let missing = || {
            Finding::unknown(
                Code::EvidenceMissing,
                format!("there is no {shown} to read"),
                &remedy,
            )
        };
        Ok(self
            .settle(&runs, |_| SuiteHistory::name_of_report(path), &remedy)
            .unwrap_or_else(missing))
    }

    pub(super) fn weigh(
        &self,
        criterion: &Criterion,
        expectation: Expectation,
        bears: impl Fn(&Run) -> bool,
    ) -> Vec<GradedRun<'a>> {
        self.runs
            .iter()
            .filter(|run| bears(run))
            .map(|run| self.weighed(criterion, expectation, run))
            .collect()
    }

    fn weighed<'r>(
        &self,
        criterion: &Criterion,
        expectation: Expectation,
        run: &'r Run,
    ) -> GradedRun<'r> {
        GradedRun {
            run,
            grade: expectation.grade(run),
            staleness: self.present.staleness(run, criterion.freshness),
        }
    }

    /// The verdict of some runs of one command, newest first. `None` if there are none.
    fn settle(
        &self,
        runs: &[GradedRun],
        suite: impl Fn(&Run) -> String,
        remedy: &str,
    ) -> Option<Finding> {
        let chosen = decisive(runs).or(runs.first())?;
        let GradedRun {
            run,
            grade,
            staleness,
        } = chosen;
        let said = format!("{}: {}", run.quoted(), grade.detail);
        let finding = match (grade.mark, staleness) {
            (Mark::Void, _) | (Mark::Doubtful, None) => self.unproven(run, said, remedy),
            (_, Some(staleness)) => {
                let reason = format!("{said}, but {}", self.present.explain(run, *staleness));
                let finding = Finding::unknown(Code::EvidenceStale, reason, remedy);
                Finding {
                    needs_human: self.files.snapshot.is_err(),
                    ..finding
                }
            }
            (Mark::Red, None) => Finding::fail(
                said,
                format!("fix the cause, then {remedy}"),
                grade.strength,
            ),
            (Mark::Green, None) => Finding::pass(said, grade.strength),
        };
        let finding = Finding {
            counts: run.counted().map(|tests| tests.counts),
            evidence: runs
                .iter()
                .take(MAX_EVIDENCE_LISTED)
                .map(GradedRun::evidence)
                .collect(),
            ..finding
        };
        let suite = self.tally.suite(&suite(run)).filter(|_| {
            finding.status == Verdict::Pass
                && run.exit.is_none_or(|code| code == 0 || run.tests.is_some())
        });
        Some(match suite {
            Some(suite) => tampering::examine(&self.present, suite, run, finding, remedy),
            None => finding,
        })
    }

    fn unproven(&self, run: &Run, said: String, remedy: &str) -> Finding {
        let by_verify = run.source == Source::Verifier;
        let (code, remedy) = match &run.defect {
            Some(InvalidReason::TimedOut) if by_verify => (
                Code::VerificationTimeout,
                format!("raise verification.commandTimeoutMs, or {remedy}"),
            ),
            Some(InvalidReason::SandboxedWrite(path)) => {
                let flag = format!("--writable {}", path.as_deref().unwrap_or("PATH"));
                (
                    Code::VerificationCommandFailed,
                    format!("give the criterion `{flag}`, or {remedy}"),
                )
            }
            Some(InvalidReason::SandboxedNetwork) => (
                Code::VerificationCommandFailed,
                format!("fetch what it needs first, or {remedy}"),
            ),
            Some(InvalidReason::NotStarted) => (
                Code::VerificationCommandFailed,
                format!("install its program, then {remedy}"),
            ),
            None if by_verify && !run.heard => (
                Code::VerificationOutputLimit,
                format!("raise verification.maxCommandOutputBytes, or {remedy}"),
            ),
            _ => (Code::EvidenceMissing, remedy.to_owned()),
        };
        Finding {
            strength: Strength::Unknown,
            ..Finding::unknown(code, said, remedy)
        }
    }
}

/// The newest run that says something of the present content. One that may be about it counts only against a pass.
pub(super) fn decisive<'r, 'a>(runs: &'r [GradedRun<'a>]) -> Option<&'r GradedRun<'a>> {
    runs.iter().find(|weighed| match weighed.grade.mark {
        Mark::Void => false,
        Mark::Green => weighed.is_fresh(),
        Mark::Red | Mark::Doubtful => matches!(weighed.staleness, None | Some(Staleness::Unbound)),
    })
}
