//! Where a task stands: record the reports that have appeared, load the facts, and decide.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use proctor_base::paths::WorkspacePath;
use proctor_base::{Job, Result};
use proctor_evidence::command::criterion::command_of;
use proctor_evidence::command::layout;
use proctor_evidence::{
    Contract, Criterion, Eligibility, Facts, Outcome, Run, Source, TimelineEntry, WorkspaceFacts,
    decide,
};

use crate::record::reports::{self, ObservedReport};
use crate::store::{self, Counters, RecordKind, contracts, usage};
use crate::workspace::{ActiveContracts, CurrentContent, files};
use crate::{enterprise, integrity, retention};

/// The earlier contents whose differences a verdict can name. Of others it says only that files changed.
const MAX_CONTENTS_COMPARED: usize = 12;

/// Where a contract stands, by default the newest. It runs nothing.
pub fn outcome(job: Job, id: Option<&str>) -> Result<Outcome> {
    job.context.require_root()?;
    let contract = contracts::find(job, id)?;
    let active = ActiveContracts::load(job, contract.as_ref())?;
    judge(&CurrentContent::new(job, &active)?, contract.as_ref())
}

/// The workspace's edits and checks since a time, oldest first.
pub fn timeline(job: Job, since: u64) -> Result<Vec<TimelineEntry>> {
    store::timeline::since(job, since.max(retention::kept_since(job)))
}

/// The verdict on the first active contract or, with `None`, on the workspace's own checks.
pub(crate) fn judge(now: &CurrentContent, contract: Option<&Contract>) -> Result<Outcome> {
    reports::record_unseen(now)?;
    let work = usage::read(now.job, contract)?;
    let eligibility = match contract {
        Some(contract) if work.exported == Some(contract.revision) => Eligibility::Exportable,
        _ => Eligibility::PrivateOnly,
    };
    Ok(Outcome {
        execution: work.execution,
        effort: work.effort,
        eligibility,
        ..decide(contract, &load_facts(now, contract)?)
    })
}

pub(crate) fn load_facts(now: &CurrentContent, contract: Option<&Contract>) -> Result<Facts> {
    let job = now.job;
    let fingerprint = now.snapshot().ok().map(|it| it.fingerprint.as_str());
    let mut runs = store::runs::load(job, fingerprint)?;
    runs.retain(|run| is_admitted(job, run));
    // Read after the runs, so that a concurrent writer can only make them look older.
    let counters = Counters::read(job)?;
    let criteria = contract.map_or(&[][..], |contract| &contract.criteria);
    let command = |it: &Criterion| Some((it.id.clone(), command_of(it, job.settings)?));
    let tests = integrity::load(now, contract)?;
    let suites = store::read(job, &RecordKind::Suites.of(job, contract))?;
    let mut facts = Facts {
        own_command: Some(job.context.command.clone()),
        now_ms: job.clock.now_ms(),
        kept_since_ms: retention::kept_since(job),
        runs,
        gap_after: counters.gap_after,
        logged_edits: counters.logged_edits,
        suites: if tests.counts_are_outdated {
            Default::default()
        } else {
            suites.unwrap_or_default()
        },
        test_changes: tests.changes,
        base_commit: now.base.as_ref().map(|base| base.commit.clone()),
        workspace: None,
        commands: criteria.iter().filter_map(command).collect(),
        broken_policy: contract.and_then(|it| enterprise::shortfall(job.settings, it)),
    };
    facts.workspace = Some(read_workspace(now, criteria, &facts)?);
    Ok(facts)
}

fn is_admitted(job: Job, run: &Run) -> bool {
    job.settings.verification.observe_existing || run.source == Source::Verifier
}

fn read_workspace(
    now: &CurrentContent,
    criteria: &[Criterion],
    facts: &Facts,
) -> Result<WorkspaceFacts> {
    let (job, snapshot) = (now.job, now.snapshot());
    let mut workspace = WorkspaceFacts {
        scope_id: now.scope.id.clone(),
        left_out: now.left_out(now.scope),
        fingerprint: snapshot
            .map(|it| it.fingerprint.clone())
            .map_err(ToString::to_string),
        changed_since: BTreeMap::new(),
        tests_changed_since: BTreeMap::new(),
        test_files: None,
        file_findings: BTreeMap::new(),
        reports: BTreeMap::new(),
    };
    for criterion in criteria {
        if let Some(finding) = files::find(now, &criterion.specification)? {
            workspace
                .file_findings
                .insert(criterion.id.clone(), finding);
        }
        if let Some(path) = criterion.report()
            && let Some(report) = ObservedReport::current(job, &path)?
            && is_admitted(job, &report.run)
        {
            workspace.reports.insert(path, report.run);
        }
    }
    let Ok(snapshot) = snapshot else {
        return Ok(workspace);
    };

    let changed_since = |fingerprint: &str| {
        let changes = snapshot.changes_since(job, fingerprint)?.into_iter();
        Some(Vec::from_iter(
            changes.map(|it| WorkspacePath::from(it.path)),
        ))
    };
    let is_present = |run: &&Run| workspace.version_of(&run.content) == Some(&snapshot.fingerprint);
    let present = Vec::from_iter(facts.runs.iter().filter(is_present));

    // Each comparison reads trees from the cache, so only those are made that a verdict may mention.
    let mut commands = HashSet::<_>::from_iter(present.iter().map(|run| run.command_id()));
    let stale = facts
        .runs
        .iter()
        .filter(|run| run.invalid.is_none() && commands.insert(run.command_id()));
    let contents = workspace
        .reports
        .values()
        .chain(stale)
        .filter_map(|run| workspace.version_of(&run.content));
    let contents = BTreeSet::from_iter(contents.take(MAX_CONTENTS_COMPARED).cloned());
    for then in contents {
        workspace
            .changed_since
            .extend(changed_since(&then).map(|files| (then, files)));
    }
    let cut_short = present.iter().filter(|run| !run.output_complete);
    for suite in cut_short.filter_map(|run| facts.suites.of_run(run)) {
        if let Some(then) = workspace.version_of(&suite.content)
            && let Some(mut files) = changed_since(then)
        {
            files.retain(|path| layout::selects_tests(path));
            workspace.tests_changed_since.insert(then.clone(), files);
        }
    }
    // Listing every file is slow in a large tree, so it is done only where the answer matters.
    if criteria.is_empty() && !present.is_empty() && !present.iter().any(|run| run.is_whole_suite())
    {
        let tests = |all: Vec<String>| all.into_iter().filter(|it| layout::is_test(it));
        workspace.test_files = snapshot
            .paths(job)
            .map(|all| tests(all).map(Into::into).collect());
    }
    Ok(workspace)
}
