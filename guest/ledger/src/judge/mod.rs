//! Verdicts: on each criterion, and on the task.

pub(crate) mod checks;
mod commands;
mod files;
mod present;
mod tampering;
mod words;

pub(crate) use present::{Files, Present};
use proctor_base::{Code, Job, Result, text};
pub use words::record_claim;

use crate::book::{self, Counters, LedgerTransaction, RecordKind};
use crate::effort::Work;
use crate::observe::reports;
use crate::tally::SuiteHistory;
use crate::watch::ActiveContracts;
use crate::{
    Contract, Criterion, CriterionOutcome, Eligibility, Finding, Outcome, Source, Specification,
    Status, Strength, Verdict, contracts,
};
use proctor_evidence::model::run::Run;
use proctor_evidence::verdict::grade::Expectation;

/// Where a contract stands, by default the newest. It runs nothing.
pub fn outcome(job: Job, id: Option<&str>) -> Result<Outcome> {
    job.context.require_root()?;
    judge(job, contracts::find(job, id)?.as_ref())
}

/// The verdict on a contract or, in a workspace that has none, on its checks.
pub(crate) fn judge(job: Job, contract: Option<&Contract>) -> Result<Outcome> {
    let watch = ActiveContracts::led_by(job, contract)?;
    let sightings = reports::unseen(job, &watch)?;
    if !sightings.is_empty() {
        LedgerTransaction::change(job, |book| {
            sightings
                .iter()
                .try_for_each(|sighting| sighting.record(book, &watch))
        })?;
    }
    let lens = watch.lens(job)?;
    let snapshot = lens.snapshot(job);
    let mut runs = book::recent_runs(job)?;
    // Read after the runs, so that a concurrent writer can only make them look older.
    let journal = Counters::read(job)?;
    let observes = job.settings.verification.observe_existing;
    runs.retain(|run| observes || run.source == Source::Verifier);

    let files = Files {
        job,
        lens,
        snapshot: &snapshot,
    };
    let mut outcome = checks::judge(
        &Present {
            journal: &journal,
            contract: None,
            files: Some(files),
        },
        &runs,
        None,
    );
    let work = Work::read(job, contract)?;
    if let Some(contract) = contract {
        let tally =
            book::read(job, &RecordKind::Tallies.named(job, &[&contract.id]))?.unwrap_or_default();
        let present = Present {
            journal: &journal,
            contract: Some(contract),
            files: Some(files),
        };
        outcome = Case {
            files,
            contract,
            present,
            runs: &runs,
            tally,
        }
        .decide(outcome)?;
        if work.exported == Some(contract.revision) {
            outcome.eligibility = Eligibility::Exportable;
        }
    }
    Ok(Outcome {
        execution: work.execution,
        effort: work.effort,
        fingerprint: snapshot.ok().map(|snapshot| snapshot.fingerprint),
        left_out: lens.left_out.clone(),
        ..outcome
    })
}

/// A contract, with all the evidence that bears on it.
struct Case<'a> {
    files: Files<'a>,
    contract: &'a Contract,
    present: Present<'a>,
    /// Newest first.
    runs: &'a [Run],
    tally: SuiteHistory,
}

impl Case<'_> {
    fn decide(&self, workspace: Outcome) -> Result<Outcome> {
        let judged = |criterion: &Criterion| {
            Ok(CriterionOutcome {
                id: criterion.id.clone(),
                description: criterion.description.clone(),
                kind: criterion.specification.kind(),
                required: criterion.required,
                severity: criterion.severity,
                finding: self.with_claims(criterion, self.find(criterion)?),
            })
        };
        let criteria: Vec<_> = self
            .contract
            .criteria
            .iter()
            .map(judged)
            .collect::<Result<_>>()?;
        let counted = self
            .contract
            .criteria
            .iter()
            .zip(&criteria)
            .filter(|(criterion, _)| criterion.counts());
        let counted: Vec<_> = counted.map(|(_, judged)| &judged.finding).collect();
        let (status, summary, label_strength) = self.conclude(&counted);
        Ok(Outcome {
            status,
            summary,
            label_strength,
            criteria,
            disposition: self.contract.disposition.clone(),
            contract: Some(self.contract.clone()),
            ..workspace
        })
    }

    fn conclude(&self, counted: &[&Finding]) -> (Status, String, Strength) {
        let strengths = |verdict| {
            counted
                .iter()
                .filter(move |it| it.status == verdict)
                .map(|it| it.strength)
        };
        let [passed, failed, open] =
            [Verdict::Pass, Verdict::Fail, Verdict::Unknown].map(|it| strengths(it).count());
        let total = passed + failed + open;
        let of_all = |some: usize| {
            format!(
                "{some} of {total} {}",
                if total == 1 { "criterion" } else { "criteria" }
            )
        };
        let undecided = |summary: String| (Status::Inconclusive, summary, Strength::Unknown);
        if self.contract.criteria.is_empty() {
            (
                Status::NotRun,
                "The contract has no criteria yet.".into(),
                Strength::Unknown,
            )
        } else if let Some(strength) = strengths(Verdict::Fail).max() {
            (
                Status::Failed,
                format!("{} failed.", of_all(failed)),
                strength,
            )
        } else if open > 0 {
            undecided(format!("{} could not be settled.", of_all(open)))
        } else if let Some(shortfall) =
            contracts::enterprise_shortfall(self.files.job.settings, self.contract)
        {
            undecided(text::harmless(&shortfall))
        } else if let Some(strength) = strengths(Verdict::Pass).min() {
            (
                Status::Passed,
                format!("{} passed.", of_all(passed)),
                strength,
            )
        } else {
            undecided("None of the contract's criteria counts.".into())
        }
    }

    fn find(&self, criterion: &Criterion) -> Result<Finding> {
        let job = self.files.job;
        Ok(match &criterion.specification {
            Specification::CommandExit {
                expect_exit_code, ..
            } => self.command(criterion, Expectation::Exit(*expect_exit_code)),
            &Specification::TestReport {
                min_passed,
                max_failed,
                ref command,
                ..
            } => {
                let expectation = Expectation::Tests {
                    min_passed,
                    max_failed,
                };
                match (criterion.report(), command) {
                    (Some(path), _) => self.report(criterion, &path, expectation)?,
                    (None, Some(_)) => self.command(criterion, expectation),
                    (None, None) => self.any_suite(criterion, expectation),
                }
            }
            &Specification::DiagnosticCount {
                max_errors,
                max_warnings,
                ..
            } => self.command(
                criterion,
                Expectation::Diagnostics {
                    max_errors,
                    max_warnings,
                },
            ),
            Specification::Custom { .. } if criterion.command(job.settings).is_some() => {
                self.command(criterion, Expectation::Exit(0))
            }
            Specification::Custom { provider_id, .. } => {
                let reason = format!(
                    "the settings name no verifier {}",
                    text::harmless(provider_id)
                );
                Finding::unknown(
                    Code::EvidenceMissing,
                    reason,
                    "add it under verification.verifiers",
                )
                .for_human()
            }
            Specification::FileExists { path } => files::presence(job, path, true),
            Specification::FileAbsent { path } => files::presence(job, path, false),
            Specification::FileDigest { path, digest, .. } => files::digest(job, path, digest),
            Specification::JsonSchema { path, schema } => files::schema(job, path, schema),
            Specification::GitScope(scope) => files::scope(self.files, scope)?,
            Specification::Manual { .. } => self.manual(criterion),
        })
    }
}
