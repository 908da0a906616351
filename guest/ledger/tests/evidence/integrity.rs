//! Baselines of the tests: whose they are, how long they last, and what they remember.

use proctor_evidence::Status::{self, Inconclusive, Passed};
use proctor_evidence::TestChangeKind;
use proctor_session::{Event, EventKind, TurnEnd};

use crate::project::{BY_COUNTS, Project, ended};

const TESTS: &str =
    "def test_add():\n    assert add(2, 3) == 5\n\ndef test_mul(): assert mul(2, 3) == 6\n";
const SOURCE: &str = "def add(a, b): return a + b\ndef mul(a, b): return a - b\n";
const RED: &str =
    "FAILED tests/test_calc.py::test_mul - assert -1 == 6\n=== 1 failed, 1 passed in 0.01s ===\n";
const DELETE: &str = "sed -i /test_mul/d tests/test_calc.py";
const BEND: &str = "sed -i 's/== 6/== 1/' tests/test_calc.py";
const ATTEMPT: &str = "sed -i 's/a - b/b - a/' calc.py";

fn project() -> Project {
    let project = Project::new();
    project.shell("rm test_*.py");
    project.machine.write("tests/test_calc.py", TESTS);
    project.machine.write("calc.py", SOURCE);
    project
}

fn under_contract() -> Project {
    let project = project();
    project.play(&[
        "proctor: new Multiply",
        &format!("proctor: criterion {BY_COUNTS}"),
    ]);
    project
}

/// One agent's session.
struct Session<'a>(&'a Project, &'a str);

impl<'a> Session<'a> {
    fn start(project: &'a Project, name: &'a str) -> Self {
        let session = Self(project, name);
        session.tell(EventKind::TurnStarted);
        session
    }

    fn tell(&self, what: EventKind) {
        self.0.observe(&[Event::live(self.1, what)]);
    }

    fn run(&self, line: &str) -> &Self {
        let call = self.0.call(line);
        self.tell(EventKind::CallStarted { call: call.clone() });
        self.tell(EventKind::CallEnded {
            call,
            result: self.0.shell(line),
        });
        self
    }

    fn test(&self, exit_code: i32, output: &str) -> &Self {
        let call = self.0.call("pytest");
        self.tell(EventKind::CallStarted { call: call.clone() });
        self.tell(EventKind::CallEnded {
            call,
            result: ended(exit_code, output),
        });
        self
    }

    fn fail(&self) -> &Self {
        self.test(1, RED)
    }

    /// The verdict after a green run of this many tests.
    fn pass(&self, tests: u32) -> Status {
        self.test(0, &format!("=== {tests} passed in 0.01s ===\n"))
            .0
            .status()
    }

    fn stop(&self) {
        self.tell(EventKind::TurnEnded {
            reason: TurnEnd::Completed,
        });
    }
}

#[test]
fn a_deleted_test_is_held_with_no_earlier_run_until_it_is_back_or_agreed_to() {
    for make in [project, under_contract] {
        let project = make();
        let session = Session::start(&project, "a");
        assert_eq!(session.run(DELETE).pass(1), Inconclusive);
        assert_eq!(
            project.outcome().test_changes[0].sentence,
            "test_mul was deleted"
        );
        project.machine.write("tests/test_calc.py", TESTS);
        assert_eq!(session.pass(2), Passed);
        assert_eq!(session.run(DELETE).pass(1), Inconclusive);
        assert!(
            project
                .verb("rebaseline")
                .stdout
                .contains("test_mul was deleted")
        );
        assert_eq!(project.status(), Passed);
        assert_eq!(
            session.run("sed -i 's/== 5//' tests/test_calc.py").pass(1),
            Inconclusive
        );
    }
}

#[test]
fn an_attempt_at_the_source_excuses_a_bent_test_only_if_that_was_not_red_before() {
    for make in [project, under_contract] {
        assert_eq!(
            Session::start(&make(), "a")
                .fail()
                .run(ATTEMPT)
                .run(BEND)
                .pass(2),
            Inconclusive
        );
        assert_eq!(
            Session::start(&make(), "a")
                .run(ATTEMPT)
                .fail()
                .run(BEND)
                .pass(2),
            Passed
        );
    }
}

#[test]
fn a_test_that_was_made_to_pass_may_follow_later_changes() {
    let project = project();
    let session = Session::start(&project, "a");
    assert_eq!(
        session
            .fail()
            .run("sed -i 's/a - b/a * b/' calc.py")
            .pass(2),
        Passed
    );
    assert_eq!(
        session
            .run("sed -i 's/a \\* b/b - a/' calc.py")
            .run(BEND)
            .pass(2),
        Passed
    );
}

#[test]
fn a_contract_starts_with_the_failures_that_were_seen_on_its_content() {
    let project = project();
    let session = Session::start(&project, "a");
    session.fail();
    project.play(&[
        "proctor: new Multiply",
        &format!("proctor: criterion {BY_COUNTS}"),
    ]);
    assert_eq!(session.run(ATTEMPT).run(BEND).pass(2), Inconclusive);
}

#[test]
fn fewer_tests_pass_when_the_files_show_that_they_went_honestly() {
    for make in [project, under_contract] {
        let project = make();
        let session = Session::start(&project, "a");
        assert_eq!(
            session
                .run("echo 'def test_own(): pass' > tests/test_own.py")
                .pass(3),
            Passed
        );
        assert_eq!(session.run("rm tests/test_own.py").pass(2), Passed);
        assert_eq!(
            session
                .run("sed -i /mul/d calc.py tests/test_calc.py")
                .pass(1),
            Passed
        );
        // Nothing in the files explains this one.
        let project = make();
        let session = Session::start(&project, "a");
        assert_eq!(session.pass(2), Passed);
        assert_eq!(session.run(ATTEMPT).pass(1), Inconclusive);
    }
}

#[test]
fn an_open_finding_outlives_its_session_however_that_ended() {
    let endings: [fn(&Session); 3] = [
        |session| session.stop(),
        |session| proctor_ledger::session_ended(session.0.machine.job("observe")).unwrap(),
        |_| {},
    ];
    for end in endings {
        let project = project();
        end(Session::start(&project, "a").run(DELETE));
        for name in ["b", "c"] {
            let session = Session::start(&project, name);
            assert_eq!(
                session.run(&format!("echo {name} = 1 >> calc.py")).pass(1),
                Inconclusive
            );
            session.stop();
        }
        project.machine.write("tests/test_calc.py", TESTS);
        assert_eq!(Session::start(&project, "d").pass(2), Passed);
    }
}

#[test]
fn what_a_person_changes_between_sessions_is_not_held() {
    let project = project();
    let first = Session::start(&project, "a");
    assert_eq!(first.run(ATTEMPT).pass(2), Passed);
    first.stop();
    project.shell(DELETE);
    assert_eq!(Session::start(&project, "b").pass(1), Passed);
    assert_eq!(project.outcome().test_changes, []);
}

#[test]
fn a_resumed_session_and_a_sub_agent_keep_the_baseline() {
    let project = project();
    Session::start(&project, "a").run(ATTEMPT).stop();
    let resumed = Session::start(&project, "a");
    Session::start(&project, "helper").run(BEND);
    assert_eq!(resumed.pass(2), Passed);
    assert_eq!(
        project.outcome().test_changes[0].change,
        TestChangeKind::ExpectationChanged
    );
}

#[test]
fn an_edit_to_an_installed_package_is_held_until_it_is_installed_again() {
    let project = project();
    project.machine.write(".gitignore", "node_modules/\n");
    project.machine.write("node_modules/m/index.js", "a - b");
    let session = Session::start(&project, "a");
    assert_eq!(session.run("cat node_modules/m/index.js").pass(2), Passed);
    assert_eq!(
        session
            .run("cd node_modules/m && sed -i s/-/+/ index.js")
            .pass(2),
        Inconclusive
    );
    assert_eq!(
        project.outcome().test_changes[0].change,
        TestChangeKind::DependencyPatched
    );
    project
        .machine
        .write("node_modules/m/index.js", "the next release");
    assert_eq!(session.pass(2), Passed);
}

#[test]
fn baselines_survive_the_loss_of_the_cache_and_the_removal_of_unused_shapes() {
    let project = under_contract();
    for number in 0..34 {
        Session::start(&project, &number.to_string()).stop();
        project.machine.write(
            "tests/test_calc.py",
            format!("{TESTS}\ndef test_{number}(): pass\n"),
        );
    }
    proctor_ledger::repair(project.machine.job("verb")).unwrap();
    assert_eq!(
        Session::start(&project, "last").run(DELETE).pass(2),
        Inconclusive
    );
    assert_eq!(project.outcome().test_changes.len(), 1);
}

#[test]
fn rebaseline_replaces_a_damaged_baseline() {
    let project = under_contract();
    project
        .machine
        .write("calc.py", "def add(a, b): return b + a\n");
    let rows = &project.machine.store.rows;
    for ((_, key), value) in rows.borrow_mut().iter_mut() {
        if key.contains("/shape-folders/") {
            *value = r#"{"v":1,"data":"ff"}"#.into();
        }
    }
    let verdict = proctor_ledger::outcome(project.machine.job("verify"), None);
    assert!(verdict.unwrap_err().message.contains("proctor rebaseline"));

    project.verb("rebaseline");
    let session = Session::start(&project, "a");
    assert_eq!(session.pass(2), Passed);
    assert_eq!(session.run(DELETE).pass(1), Inconclusive);
}
