//! No amount of later work changes a verdict, and no lost result does.

use proctor_base::Code;
use proctor_base::ports::Clock;
use proctor_evidence::Status::{Failed, Inconclusive, Passed};
use proctor_session::{Event, EventKind};

use crate::project::{BY_COUNTS, BY_EXIT, Project, SESSION, ended};

/// More than a verdict loads unasked.
const MANY: usize = 60;

fn lint_often(project: &Project) {
    for number in 0..MANY {
        project.pretend(&format!("ruff check --select E{}", number % 2), 0, "");
    }
}

fn rows(project: &Project, part: &str) -> usize {
    let rows = project.machine.store.rows.borrow();
    rows.keys().filter(|(_, key)| key.contains(part)).count()
}

#[test]
fn a_run_is_not_buried_by_later_ones() {
    for project in [Project::new(), Project::requiring(BY_EXIT)] {
        lint_often(project.play(&["pytest", "BREAK", "pytest"]));
        assert_eq!(project.status(), Failed);
        lint_often(project.play(&["echo more >> calc.py"]));
        assert_eq!(project.status(), Inconclusive);
        assert_eq!(project.play(&["FIX"]).status(), Passed);
        assert_eq!(project.play(&["BREAK"]).status(), Failed);
        assert!(rows(&project, "/index/") < 12);
    }
}

#[test]
fn the_index_is_rebuilt_from_the_runs() {
    let project = Project::new();
    lint_often(project.play(&["BREAK", "pytest"]));
    project.verb("repair");
    assert_eq!((rows(&project, "/index/"), project.status()), (0, Failed));
    project.pretend("ruff check", 0, "");
    assert!(rows(&project, "/index/") > 0);
    assert_eq!(project.status(), Failed);
}

#[test]
fn an_old_contract_is_guarded_like_a_new_one() {
    let project = Project::requiring(BY_COUNTS);
    let old = project.outcome().contract.unwrap().id;
    for number in 0..12 {
        project.verb(&format!("new Other {number}"));
    }
    let status = || {
        let outcome = proctor_ledger::outcome(project.machine.job("verify"), Some(&old));
        outcome.unwrap().status
    };
    project.play(&["pytest"]);
    assert_eq!(status(), Passed);
    project.play(&["BREAK", "pytest", "rm test_mul.py", "pytest"]);
    assert_eq!(status(), Inconclusive);
}

#[test]
fn an_earlier_sessions_check_holds_nothing_back() {
    let project = Project::new();
    project.pretend("mypy .", 1, "calc.py:1: error: x\n");
    project.tell(EventKind::TurnStarted);
    project.play(&["echo more >> calc.py", "pytest"]);
    assert_eq!(project.status(), Passed);
    project.pretend("mypy .", 1, "calc.py:1: error: x\n");
    project.play(&["echo more >> calc.py", "pytest"]);
    assert_eq!(project.status(), Inconclusive);
}

#[test]
fn only_the_loss_of_a_checks_result_is_reported_as_one() {
    let project = Project::new();
    let code = |line: &str| {
        let (call, result) = (project.call(line), ended(1, ""));
        let event = Event::live(SESSION, EventKind::CallEnded { call, result });
        // This job may read everything, and write no evidence.
        let lost = proctor_ledger::observe(project.machine.job("review"), &[event]);
        lost.unwrap_err().code
    };
    assert_eq!(code("pytest"), Code::EvidenceMissing);
    assert_eq!(code("touch calc.py"), Code::PermissionDenied);
}

#[test]
fn a_session_is_listed_with_its_tree_and_its_last_verdict() {
    let project = Project::new();
    let since = |time| proctor_ledger::sessions_since(project.machine.job("verb"), time).unwrap();
    project.play(&["BREAK", "pytest"]);
    assert!(since(0)[0].has_unjudged_work && since(0)[0].verdict.is_none());

    let outcome = project.outcome();
    proctor_ledger::note_verdict(project.machine.job("observe"), SESSION, &outcome).unwrap();
    let [session] = since(0).try_into().unwrap();
    assert_eq!(
        (session.tree.as_str(), session.has_unjudged_work),
        ("~/project", false)
    );
    assert_eq!(session.verdict.unwrap().status, Failed);
    assert_eq!(since(project.machine.clock.now_ms() + 1), []);
}
