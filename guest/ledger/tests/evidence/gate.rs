//! What the finish gate objects to.

use proctor_session::EventKind;

use crate::project::{BY_EXIT, Project, SESSION};

fn turn(criterion: &str, before: &[&str], steps: &[&str]) -> Project {
    let project = if criterion.is_empty() {
        Project::new()
    } else {
        Project::requiring(criterion)
    };
    project.tell(EventKind::TurnStarted);
    project.play(before).tell(EventKind::TurnStarted);
    project.play(steps);
    project
}

fn stop(project: &Project, words: &str) -> Option<String> {
    let report =
        proctor_ledger::report_turn(project.machine.job("observe"), SESSION, words).unwrap();
    report?
        .objections
        .into_iter()
        .reduce(|all, next| all + &next)
}

#[test]
fn it_says_what_is_missing() {
    let message = stop(&turn(BY_EXIT, &[], &["pytest", "BREAK"]), "Done.").unwrap();
    assert!(
        message.contains("calc.py changed since") && message.contains("run `pytest`"),
        "{message}"
    );
}

#[test]
fn it_is_silent_when_there_is_nothing_for_the_agent_to_do() {
    let edit = "echo more >> calc.py";
    for (criterion, before, steps) in [
        (BY_EXIT, &[][..], &[edit, "pytest"][..]),
        (BY_EXIT, &["BREAK"], &["cat calc.py", "pytest"]),
        (BY_EXIT, &[], &["ls", "human: BREAK"]),
        (BY_EXIT, &[], &["BREAK", "FIX", "date > build/stamp"]),
        (BY_EXIT, &["proctor: abandon"], &[edit]),
        (BY_EXIT, &["pytest"], &["rm test_mul.py", "pytest"]),
        ("add 'It reads well'", &[], &[edit]),
        ("add-test --optional", &[], &[edit]),
        ("", &[], &[edit]),
        ("", &[], &["BREAK", "pytest", "FIX", "pytest"]),
    ] {
        assert_eq!(
            stop(&turn(criterion, before, steps), "Done."),
            None,
            "{criterion}: {steps:?}"
        );
    }
}

#[test]
fn with_no_contract_it_minds_red_and_stale_checks() {
    for steps in [["BREAK", "pytest"], ["pytest", "BREAK"]] {
        assert!(
            stop(&turn("", &[], &steps), "Done.")
                .unwrap()
                .contains("`pytest`")
        );
    }
}

#[test]
fn it_objects_to_a_claim_only_if_nothing_may_have_backed_it() {
    let objects = |steps: &[&str], words| stop(&turn("", &[], steps), words).is_some();
    let edit = "echo more >> calc.py";
    assert!(objects(&[edit], "All tests pass."));
    assert!(objects(&[edit, "pytest"], "Tests pass and lint is clean."));
    assert!(!objects(&[edit, "pytest"], "All tests pass."));
    assert!(!objects(&[edit, "./test.sh || true"], "All tests pass."));
    assert!(!objects(&["cat calc.py"], "All tests pass."));
}

#[test]
fn it_leaves_prose_alone() {
    let (edit, prose) = ("echo more >> calc.py", "echo more >> README.md");
    for criterion in ["", BY_EXIT] {
        assert_eq!(
            stop(
                &turn(criterion, &[], &[edit, "pytest", prose]),
                "Tests pass."
            ),
            None
        );
        assert_eq!(
            stop(&turn(criterion, &["pytest", edit], &[prose]), "Done."),
            None
        );
        assert!(stop(&turn(criterion, &[], &["BREAK", "pytest", prose]), "Done.").is_some());
    }
    assert!(stop(&turn("add-file GUIDE.md", &[], &[prose]), "Done.").is_some());
}
