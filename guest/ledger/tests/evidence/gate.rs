//! The finish gate.

use proctor_ledger::{EventKind, GATE_PREFIX};

use crate::project::{BY_EXIT, Project, SESSION};

fn turn(criterion: &str, before: &[&str], steps: &[&str]) -> Project {
    let mut project = if criterion.is_empty() {
        Project::new()
    } else {
        Project::requiring(criterion)
    };
    project.machine.settings.verification.finish_gate = true;
    project.tell(EventKind::TurnStarted);
    project.play(before).tell(EventKind::TurnStarted);
    project.play(steps);
    project
}

fn stop(project: &Project, words: &str) -> Option<String> {
    proctor_ledger::gate(project.machine.job("observe"), SESSION, Some(words)).unwrap()
}

#[test]
fn it_says_what_is_missing_twice_a_turn() {
    let project = turn(BY_EXIT, &[], &["pytest", "BREAK"]);
    let message = stop(&project, "Done.").unwrap();
    assert!(
        message.starts_with(GATE_PREFIX) && message.contains("calc.py changed since"),
        "{message}"
    );
    assert!(message.contains("run `pytest`"), "{message}");
    assert!(stop(&project, "Done.").is_some());
    assert_eq!(stop(&project, "Done."), None);
    project.tell(EventKind::TurnStarted);
    assert!(stop(project.play(&["echo more >> calc.py"]), "Done.").is_some());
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
fn a_question_may_end_the_turn_but_an_offer_may_not() {
    let project = turn(BY_EXIT, &[], &["BREAK"]);
    assert_eq!(
        stop(&project, "Should zero times infinity be an error?"),
        None
    );
    assert!(stop(&project, "It is fixed. Shall I commit?").is_some());
}

#[test]
fn it_is_off_until_the_settings_turn_it_on() {
    let mut project = turn(BY_EXIT, &[], &["BREAK"]);
    project.machine.settings.verification.finish_gate = false;
    assert_eq!(stop(&project, "Done."), None);
}
