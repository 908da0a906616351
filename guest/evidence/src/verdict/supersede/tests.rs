use super::*;
use crate::model::{Counts, Strength, Tests};
use crate::verdict::grade::Grade;
use CheckKind::{Build, Lint, Test};
use RunResult::{Failed, Ignored, Passed, Unclear};

const FRESH: Option<Staleness> = None;
const STALE: Option<Staleness> = Some(Staleness::Content);

/// One run of each sort, by a command that stands for it.
fn samples(failed: u64) -> [(&'static str, Run); 8] {
    let run = |kind, subset, counted: Option<(&str, u64)>| Run {
        kind: Some(kind),
        subset,
        selects: subset,
        tests: counted.map(|(runner, executed)| Tests {
            counts: Counts {
                passed: executed - failed,
                failed,
                skipped: 0,
            },
            runner: serde_json::from_value(runner.into()).unwrap(),
            trusted: true,
            ..Tests::default()
        }),
        number: 2,
        ..Run::default()
    };
    [
        ("tests", run(Test, false, Some(("pytest", 3)))),
        ("more-tests", run(Test, false, Some(("pytest", 9)))),
        ("other-runner", run(Test, false, Some(("go", 3)))),
        ("uncounted", run(Test, false, None)),
        ("subset", run(Test, true, Some(("pytest", 1)))),
        ("uncounted-subset", run(Test, true, None)),
        ("build", run(Build, false, None)),
        ("lint", run(Lint, false, None)),
    ]
}

fn sample(name: &str, result: RunResult) -> Run {
    let mut all = samples(u64::from(result == Failed)).into_iter();
    all.find(|(known, _)| *known == name).unwrap().1
}

fn supersedes(old: (&str, RunResult, Option<Staleness>), pass: &Run) -> Option<Reason> {
    let graded = |run, result, staleness| GradedRun {
        run,
        grade: Grade {
            result,
            detail: String::new(),
            strength: Strength::Strong,
        },
        staleness,
    };
    let run = sample(old.0, old.1);
    superseded_by(&graded(&run, old.1, old.2), &graded(pass, Passed, FRESH))
}

fn pass(name: &str, number: u64) -> Run {
    Run {
        number,
        ..sample(name, Passed)
    }
}

fn later(name: &str) -> Run {
    pass(name, 3)
}

fn earlier(name: &str) -> Run {
    pass(name, 1)
}

#[test]
fn a_subset_or_a_lint_replaces_no_test_run() {
    for by in ["subset", "lint", "build"] {
        assert_eq!(supersedes(("tests", Passed, STALE), &later(by)), None);
    }
}

#[test]
fn a_stale_pass_or_a_void_run_holds_nothing_back() {
    for old in [
        ("other-runner", Passed, STALE),
        ("lint", Unclear, STALE),
        ("tests", Ignored, FRESH),
    ] {
        assert_eq!(
            supersedes(old, &earlier("tests")),
            Some(Reason::NeverFailed)
        );
    }
}

#[test]
fn an_unclear_run_holds_back_only_if_it_was_a_whole_suite() {
    for name in ["subset", "lint", "build"] {
        assert_eq!(
            supersedes((name, Unclear, FRESH), &earlier("tests")),
            Some(Reason::NeverFailed)
        );
    }
    assert_eq!(
        supersedes(("other-runner", Unclear, FRESH), &later("tests")),
        None
    );
}

#[test]
fn a_command_that_counted_no_test_yields_to_a_later_one_that_did() {
    let wrong_runner = ("uncounted", Failed, FRESH);
    assert_eq!(
        supersedes(wrong_runner, &later("tests")),
        Some(Reason::NoTestsRan)
    );
    assert_eq!(supersedes(wrong_runner, &earlier("tests")), None);
}

#[test]
fn a_failing_subset_yields_to_a_later_pass_of_its_own_suite() {
    let red = ("subset", Failed, FRESH);
    assert_eq!(supersedes(red, &later("tests")), Some(Reason::CheckedAgain));
    assert_eq!(supersedes(red, &earlier("tests")), None);
    assert_eq!(supersedes(red, &later("other-runner")), None);
}

#[test]
fn a_stale_failure_yields_to_a_pass_that_covers_it() {
    for (old, by) in [
        ("tests", "more-tests"),
        ("subset", "tests"),
        ("build", "tests"),
        ("lint", "lint"),
    ] {
        assert_eq!(
            supersedes((old, Failed, STALE), &later(by)),
            Some(Reason::CheckedAgain)
        );
    }
    for (old, by) in [
        ("more-tests", "tests"),
        ("other-runner", "tests"),
        ("lint", "tests"),
    ] {
        assert_eq!(supersedes((old, Failed, STALE), &later(by)), None);
    }
}

#[test]
fn an_earlier_sessions_failure_holds_back_only_on_the_same_content() {
    let next_day = Run {
        runs_before_session: 2,
        ..later("tests")
    };
    assert_eq!(
        supersedes(("lint", Failed, STALE), &next_day),
        Some(Reason::EarlierSession)
    );
    assert_eq!(supersedes(("lint", Failed, FRESH), &next_day), None);
}

#[test]
fn every_combination() {
    let mut table = String::new();
    for result in [Passed, Failed, Unclear, Ignored] {
        for (name, _) in samples(0) {
            for (age, staleness) in [("fresh", FRESH), ("stale", STALE)] {
                table += &format!("{name}, {result:?}, {age}:");
                for (by, _) in samples(0) {
                    let by_pass = |pass| supersedes((name, result, staleness), &pass).is_some();
                    if by_pass(earlier(by)) {
                        table += &format!(" {by}");
                    } else if by_pass(later(by)) {
                        table += &format!(" later:{by}");
                    }
                }
                table += "\n";
            }
        }
    }
    insta::assert_snapshot!(table);
}
