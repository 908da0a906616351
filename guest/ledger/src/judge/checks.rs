//! The verdict with no contract: did the project's own checks pass after the last edit?

use super::commands::decisive;
use super::present::{GradedRun, Present};
use super::tampering;
use crate::tally::SuiteHistory;
use crate::{CheckKind, Expiry, Outcome, Status, Strength};
use proctor_evidence::model::run::Run;
use proctor_evidence::verdict::grade::{Expectation, Mark};

/// The commands that one verdict lists.
const MAX_CHECKS_LISTED: usize = 50;

/// Judges runs, newest first. With a `tally`, a suite that has shrunk does not pass.
pub(crate) fn judge(present: &Present, runs: &[Run], tally: Option<&SuiteHistory>) -> Outcome {
    let mut commands: Vec<Vec<GradedRun>> = Vec::new();
    for run in runs.iter().filter(|run| run.purpose.is_some()) {
        let staleness = present.staleness(run, Expiry::default());
        let weighed = GradedRun {
            run,
            grade: Expectation::usual(run).grade(run),
            staleness,
        };
        let is_same = |known: &Run| known.identity == run.identity && known.folder == run.folder;
        match commands.iter_mut().find(|command| is_same(command[0].run)) {
            Some(command) => command.push(weighed),
            None => commands.push(vec![weighed]),
        }
    }
    let last_word = |runs| {
        decisive(runs)
            .or(runs.iter().find(|it| it.grade.mark != Mark::Void))
            .unwrap_or(&runs[0])
    };
    let checks: Vec<&GradedRun> = commands.iter().map(Vec::as_slice).map(last_word).collect();
    let (status, summary, label_strength) = conclude(present, &checks, tally);
    let checks = checks
        .iter()
        .take(MAX_CHECKS_LISTED)
        .map(|check| check.evidence())
        .collect();
    Outcome {
        status,
        summary,
        label_strength,
        checks,
        ..Outcome::default()
    }
}

fn conclude(
    present: &Present,
    checks: &[&GradedRun],
    tally: Option<&SuiteHistory>,
) -> (Status, String, Strength) {
    let is_pass = |check: &&GradedRun| check.is_fresh() && check.grade.mark == Mark::Green;
    let (passes, others): (Vec<&GradedRun>, Vec<&GradedRun>) =
        checks.iter().copied().partition(is_pass);
    let open: Vec<_> = others
        .into_iter()
        .filter(|check| !passes.iter().any(|pass| outweighs(pass, check)))
        .collect();
    let said = |check: &GradedRun| format!("{}: {}", check.run.quoted(), check.grade.detail);
    let undecided = |summary| (Status::Inconclusive, summary, Strength::Unknown);
    let shrunk = passes.iter().find_map(|pass| {
        Some((
            pass,
            tampering::shortfall(tally?.suite(&SuiteHistory::name_of(pass.run))?, pass.run)?,
        ))
    });
    if let Some(red) = open
        .iter()
        .find(|check| check.is_fresh() && check.grade.mark == Mark::Red)
    {
        (
            Status::Failed,
            format!("{}.", said(red)),
            red.grade.strength,
        )
    } else if let Some(check) = open.first() {
        undecided(
            match check.staleness.filter(|_| check.grade.mark != Mark::Void) {
                Some(staleness) => format!(
                    "{}, but {}.",
                    said(check),
                    present.explain(check.run, staleness)
                ),
                None => format!("{}.", said(check)),
            },
        )
    } else if let Some((pass, change)) = shrunk {
        undecided(format!("{}, but {change}.", said(pass)))
    } else if let Some(pass) = passes
        .iter()
        .min_by_key(|pass| (pass.run.purpose != Some(CheckKind::Test), pass.run.subset))
    {
        let part = if pass.run.subset {
            " That was only part of the tests."
        } else {
            ""
        };
        let strength = passes
            .iter()
            .map(|pass| pass.grade.strength)
            .min()
            .unwrap_or_default();
        (
            Status::Passed,
            format!("{}, and nothing changed since.{part}", said(pass)),
            strength,
        )
    } else {
        (
            Status::NotRun,
            "No test, build or lint command has run.".into(),
            Strength::Unknown,
        )
    }
}

/// Whether a fresh pass makes another command's last word unimportant.
fn outweighs(pass: &GradedRun, other: &GradedRun) -> bool {
    let (ran, mark) = (other.run, other.grade.mark);
    let is_later = (pass.run.time, pass.run.number) > (ran.time, ran.number);
    let tests_passed = pass.run.purpose == Some(CheckKind::Test);
    match ran.purpose {
        Some(CheckKind::Test) if !tests_passed => false,
        Some(CheckKind::Test) if ran.subset && mark != Mark::Red => true,
        Some(CheckKind::Test) if ran.subset && pass.run.subset => {
            is_later && !other.is_fresh() && ran.counted().is_none()
        }
        Some(CheckKind::Test) if ran.subset => {
            is_later || ran.counted().is_none_or(|tests| !tests.is_red())
        }
        Some(CheckKind::Test) if pass.run.subset => false,
        Some(CheckKind::Test) => match ran.counted().filter(|tests| tests.executed() > 0) {
            Some(tests) => mark == Mark::Void || (!other.is_fresh() && pass.run.may_repeat(&tests)),
            None => is_later || mark == Mark::Void,
        },
        // Tests that pass were built, and one linter's pass replaces another spelling's stale result.
        Some(CheckKind::Build) if mark == Mark::Red => {
            !other.is_fresh() && pass.run.purpose != Some(CheckKind::Lint)
        }
        _ if mark == Mark::Red => !other.is_fresh() && pass.run.purpose == ran.purpose,
        _ => tests_passed || pass.run.purpose == ran.purpose,
    }
}

#[cfg(test)]
mod tests {
    use proctor_evidence::Counts;
    use proctor_evidence::model::run::Tests;
    use proctor_evidence::verdict::grade::Grade;
    use proctor_reports::Format;

    use super::super::present::Staleness;
    use super::*;

    fn run(kind: CheckKind, subset: bool, tests: Option<(Format, u64, u64)>) -> Run {
        let tests = tests.map(|(runner, passed, failed)| Tests {
            counts: Counts { passed, failed, skipped: 0 },
            runner: Some(runner),
            trusted: true,
            ..Tests::default()
        });
        Run { purpose: Some(kind), subset, tests, number: 2, ..Run::default() }
    }

    fn graded(run: &Run, mark: Mark, stale: bool) -> GradedRun<'_> {
        let grade = Grade { mark, detail: String::new(), strength: Strength::Strong };
        GradedRun { run, grade, staleness: stale.then_some(Staleness::Content) }
    }

    #[test]
    fn which_passes_outweigh_which_runs() {
        use CheckKind::{Build, Lint, Test};
        let checks = |failed| {
            [
                ("tests", run(Test, false, Some((Format::Pytest, 3 - failed, failed)))),
                ("more-tests", run(Test, false, Some((Format::Pytest, 9, failed)))),
                ("other-runner", run(Test, false, Some((Format::Go, 3, failed)))),
                ("uncounted", run(Test, false, None)),
                ("subset", run(Test, true, Some((Format::Pytest, 1, failed)))),
                ("uncounted-subset", run(Test, true, None)),
                ("build", run(Build, false, None)),
                ("lint", run(Lint, false, None)),
            ]
        };
        let mut table = String::new();
        for mark in [Mark::Green, Mark::Red, Mark::Doubtful, Mark::Void] {
            for (name, old) in checks(u64::from(mark == Mark::Red)) {
                for stale in [false, true] {
                    table += &format!("{name}, {mark:?}, {}:", if stale { "stale" } else { "fresh" });
                    for (by, pass) in checks(0) {
                        let [earlier, later] = [1, 3].map(|number| {
                            let pass = Run { number, ..pass.clone() };
                            outweighs(&graded(&pass, Mark::Green, false), &graded(&old, mark, stale))
                        });
                        table += &match (earlier, later) {
                            (true, _) => format!(" {by}"),
                            (false, true) => format!(" later:{by}"),
                            (false, false) => String::new(),
                        };
                    }
                    table += "\n";
                }
            }
        }
        insta::assert_snapshot!(table);
    }
}
