//! The verdict with no contract: did the project's own checks pass after the last edit?

use proctor_base::Code;

use super::freshness::{GradedRun, deciding, group};
use super::grade::RunResult;
use super::remedy;
use super::supersede::superseded_by;
use crate::model::{CheckKind, Evidence, Facts, Finding, Outcome, Run, Status, Verdict};
use crate::tampering::GreenRun;

/// The commands that one verdict lists.
const MAX_CHECKS_LISTED: usize = 50;

/// The deciding run of each test, build and lint command, newest first.
pub(super) fn by_command(facts: &Facts) -> Vec<GradedRun<'_>> {
    let checks = facts.runs.iter().filter(|run| run.kind.is_some());
    let commands = group(checks.map(|run| GradedRun::new(facts, run)));
    let runs = commands.iter().filter_map(|runs| deciding(runs));
    runs.cloned().collect()
}

pub(super) fn listed(commands: &[GradedRun]) -> Vec<Evidence> {
    let newest = commands.iter().take(MAX_CHECKS_LISTED);
    newest.map(GradedRun::evidence).collect()
}

pub(super) fn decide(facts: &Facts, commands: &[GradedRun]) -> Outcome {
    let Some(finding) = find(facts, commands) else {
        return Outcome {
            summary: "No test, build or lint command has run.".into(),
            ..Outcome::default()
        };
    };
    let (status, ending) = match finding.status {
        Verdict::Pass => (Status::Passed, ", and nothing changed since"),
        Verdict::Fail => (Status::Failed, ""),
        Verdict::Unknown | Verdict::NotApplicable => (Status::Inconclusive, ""),
    };
    Outcome {
        status,
        summary: format!("{}{ending}.", finding.reason),
        remedy: finding.remedy,
        label_strength: finding.strength,
        ..Outcome::default()
    }
}

fn find(facts: &Facts, commands: &[GradedRun]) -> Option<Finding> {
    let (passes, others): (Vec<_>, Vec<_>) = commands.iter().partition(|it| it.is_fresh_pass());
    let is_open = |old: &&GradedRun| passes.iter().all(|it| superseded_by(old, it).is_none());
    let is_failure = |it: &GradedRun| it.is_fresh() && it.grade.result == RunResult::Failed;
    let open = others.into_iter().filter(is_open);
    if let Some(check) = open.min_by_key(|it| !is_failure(it)) {
        return Some(remedy::finding(facts, check, &check.run.quoted()));
    }

    let widest = passes.iter().min_by_key(|pass| {
        let executed = pass.run.counted().map_or(0, |tests| tests.executed());
        let is_test = pass.run.kind == Some(CheckKind::Test);
        (!is_test, pass.run.subset, std::cmp::Reverse(executed))
    })?;
    if let Some(lack) = untested(facts, &passes) {
        let reason = format!("{}, but {lack}", widest.describe(facts));
        let remedy = "run the whole test suite";
        return Some(Finding::unknown(Code::EvidenceMissing, reason, remedy));
    }
    let strength = passes.iter().map(|pass| pass.grade.strength).min()?;
    let examine = |pass: &GradedRun| {
        let green = GreenRun {
            facts,
            run: pass.run,
            suite: facts.suites.of_run(pass.run),
            stands_for_all: std::ptr::eq(pass, *widest) && pass.run.is_whole_suite(),
        };
        green.examine(Finding::pass(pass.describe(facts), strength))
    };
    let findings = [widest].into_iter().chain(&passes).map(|it| examine(it));
    findings.min_by_key(|finding| finding.status == Verdict::Pass)
}

/// Which of the project's tests these passes leave out. The packages of a monorepo may be tested one by one.
fn untested(facts: &Facts, passes: &[&GradedRun]) -> Option<&'static str> {
    let is_test = |run: &Run| run.kind == Some(CheckKind::Test);
    let is_covered = |path: &str| passes.iter().any(|pass| pass.run.covers(path));
    let tested = passes.iter().any(|pass| is_test(pass.run));
    let lacks_some = match facts.workspace.as_ref().map(|it| &it.test_files) {
        _ if passes.iter().any(|pass| pass.run.is_whole_suite()) => false,
        Some(Some(files)) if !files.is_empty() => !files.iter().all(|file| is_covered(file)),
        Some(None) => true,
        // A log, or a project whose tests are not known by their names.
        _ => facts.runs.iter().any(is_test),
    };
    let lack = if tested {
        "that was only part of the tests"
    } else {
        "the tests have not run"
    };
    lacks_some.then_some(lack)
}
