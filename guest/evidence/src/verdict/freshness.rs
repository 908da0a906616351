//! Whether a run is still about the workspace as it is now.

use std::collections::HashMap;

use super::grade::{Expectation, Grade, RunResult};
use crate::model::{
    ContentVersion, Contract, Evidence, Facts, Run, Sensitivity, Source, VERIFIER_VERSION,
    name_files,
};

/// Why a run no longer counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Staleness {
    /// The contract was edited since.
    Revision,
    /// A release that read runs differently recorded it.
    Version,
    /// Part of the record since is missing.
    Gap,
    Age,
    /// It saw other content.
    Content,
    /// Nothing tells which content it saw.
    Unbound,
}

/// A run, held against what is expected of it and against the present content.
#[derive(Debug, Clone)]
pub struct GradedRun<'a> {
    pub run: &'a Run,
    pub grade: Grade,
    pub staleness: Option<Staleness>,
}

impl<'a> GradedRun<'a> {
    /// Grades a run that no criterion is about.
    pub fn new(facts: &Facts, run: &'a Run) -> Self {
        Self::under(facts, run, Expectation::usual(run), None, None)
    }

    pub(super) fn under(
        facts: &Facts,
        run: &'a Run,
        expectation: Expectation,
        contract: Option<&Contract>,
        max_age_ms: Option<u64>,
    ) -> Self {
        let age = facts.now_ms.saturating_sub(run.time);
        let staleness = if contract.is_some_and(|contract| predates(run, contract)) {
            Some(Staleness::Revision)
        } else if run.version != VERIFIER_VERSION {
            Some(Staleness::Version)
        } else if run.number <= facts.gap_after {
            Some(Staleness::Gap)
        } else if max_age_ms.is_some_and(|limit| age > limit) || run.time < facts.kept_since_ms {
            Some(Staleness::Age)
        } else {
            drift(facts, &run.content)
        };
        Self {
            run,
            grade: expectation.grade(run),
            staleness,
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.staleness.is_none()
    }

    pub fn is_fresh_pass(&self) -> bool {
        self.is_fresh() && self.grade.result == RunResult::Passed
    }

    /// "`pytest`: 3 tests passed", and then ", but calc.py changed since" if it is stale.
    pub fn describe(&self, facts: &Facts) -> String {
        let result = format!("{}: {}", self.run.quoted(), self.grade.detail);
        match self.staleness {
            Some(staleness) if self.grade.result != RunResult::Ignored => {
                format!("{result}, but {}", explain(facts, self.run, staleness))
            }
            _ => result,
        }
    }

    pub fn evidence(&self) -> Evidence {
        let run = self.run;
        Evidence {
            id: run.id.clone(),
            source: run.source,
            label: run.label.clone(),
            purpose: run.kind,
            time: run.time,
            verdict: self.grade.verdict(),
            detail: self.grade.detail.clone(),
            exit_code: run.exit,
            counts: run.counted().map(|tests| tests.counts),
            fresh: self.is_fresh(),
            strength: self.grade.strength,
            sandbox: run.sandbox.clone(),
            sensitivity: match run.source {
                _ if run.secret => Sensitivity::Secret,
                Source::Claim => Sensitivity::UnknownSensitive,
                _ => Sensitivity::Internal,
            },
        }
    }
}

/// Sorts runs, newest first, by their command. The command that ran last comes first.
pub fn group<'a>(runs: impl IntoIterator<Item = GradedRun<'a>>) -> Vec<Vec<GradedRun<'a>>> {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), HashMap::new());
    for graded in runs {
        let command = graded.run.command_id();
        let position = *positions.entry(command).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(graded);
    }
    groups
}

/// Among the runs of one command, newest first, the one that speaks for it: the newest of the present content, else
/// the newest that counts, else the newest. A run that may be of the present content counts only against a pass.
pub fn deciding<'r, 'a>(runs: &'r [GradedRun<'a>]) -> Option<&'r GradedRun<'a>> {
    let counting = || {
        runs.iter()
            .filter(|it| it.grade.result != RunResult::Ignored)
    };
    let is_present = |graded: &&GradedRun| match graded.staleness {
        Some(Staleness::Unbound) => graded.grade.result != RunResult::Passed,
        staleness => staleness.is_none(),
    };
    let present = counting().find(is_present);
    present.or(counting().next()).or(runs.first())
}

fn predates(run: &Run, contract: &Contract) -> bool {
    match run.source {
        Source::File => false,
        Source::Replayed if run.time < contract.updated_at => true,
        // Each tree numbers its own runs.
        _ if contract.inherited => run.time <= contract.updated_at,
        _ => run.number <= contract.runs_before,
    }
}

fn drift(facts: &Facts, content: &ContentVersion) -> Option<Staleness> {
    if content.edits.is_some_and(|it| it != facts.logged_edits) {
        return Some(Staleness::Content);
    }
    let workspace = facts.workspace.as_ref()?;
    match (workspace.version_of(content), &workspace.fingerprint) {
        (Some(then), Ok(now)) => (then != now).then_some(Staleness::Content),
        _ => Some(Staleness::Unbound),
    }
}

/// The rest of a sentence that starts "It passed, but".
fn explain(facts: &Facts, run: &Run, staleness: Staleness) -> String {
    match staleness {
        Staleness::Revision => "the contract was changed since".into(),
        Staleness::Version => "another release of Proctor recorded it".into(),
        Staleness::Gap => "part of the record since is missing".into(),
        Staleness::Age => "that is too long ago".into(),
        Staleness::Content => match facts.changed_since(&run.content) {
            Some(files @ [_, ..]) => format!("{} changed since", name_files(files)),
            _ if run.content.edits.is_some() => "a later step may have changed files".into(),
            _ => "files changed since".into(),
        },
        Staleness::Unbound => match facts.workspace.as_ref().map(|it| &it.fingerprint) {
            Some(Err(cause)) => cause.clone(),
            _ if run.source == Source::File => {
                "it is older than the last change to the files".into()
            }
            _ => "files may have changed since".into(),
        },
    }
}
