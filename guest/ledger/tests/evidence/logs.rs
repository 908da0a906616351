//! A log has no fingerprints.

use proctor_base::ports::Clock;
use proctor_evidence::Status::{Failed, Inconclusive, NotRun, Passed};
use proctor_evidence::{Outcome, Replay, Strength};
use proctor_session::{Event, EventKind};
use proctor_testkit::Machine;

use crate::project::{BY_EXIT, Project, SESSION, bash, ended};

const GREEN: (&str, i32, &str) = ("pytest", 0, "=== 3 passed in 0.01s ===\n");
const RED: (&str, i32, &str) = ("pytest", 1, "=== 1 failed, 2 passed in 0.01s ===\n");
const EDIT: (&str, i32, &str) = ("sed -i s/a/b/ calc.py", 0, "");

fn logged(what: EventKind) -> Event {
    Event {
        replayed: true,
        ..Event::live(SESSION, what)
    }
}

fn end(id: usize, (line, exit_code, output): (&str, i32, &str)) -> EventKind {
    EventKind::CallEnded {
        call: bash(&id.to_string(), line),
        result: ended(exit_code, output),
    }
}

fn audit(log: impl IntoIterator<Item = EventKind>) -> Outcome {
    let mut replay = Replay::new(&Machine::default().context);
    log.into_iter().for_each(|what| replay.feed(&logged(what)));
    replay.finish().0
}

#[test]
fn any_later_step_that_may_write_makes_a_pass_stale() {
    for (calls, expected) in [
        (&[EDIT][..], NotRun),
        (&[RED, EDIT, GREEN], Passed),
        (
            &[
                GREEN,
                ("git status && git add -A && git commit -m done", 0, ""),
            ],
            Passed,
        ),
        (&[("sed -i s/a/b/ calc.py && pytest", 0, GREEN.2)], Passed),
        (&[GREEN, EDIT, RED], Failed),
        (&[("cargo test --unheard-of", 0, "")], Inconclusive),
        (&[GREEN, EDIT], Inconclusive),
        (&[GREEN, ("./unknown", 0, "")], Inconclusive),
        (&[GREEN, EDIT, ("ruff check", 0, "")], Inconclusive),
        (
            &[("pytest && sed -i s/a/b/ calc.py", 0, GREEN.2)],
            Inconclusive,
        ),
        (
            &[
                RED,
                EDIT,
                ("pytest -k add", 0, "=== 1 passed in 0.01s ===\n"),
            ],
            Inconclusive,
        ),
        (
            &[RED, EDIT, ("pytest", 0, "=== 2 passed in 0.01s ===\n")],
            Inconclusive,
        ),
    ] {
        assert_eq!(
            audit(calls.iter().enumerate().map(|(id, call)| end(id, *call))).status,
            expected,
            "{calls:?}"
        );
    }
    assert_eq!(audit([end(0, GREEN)]).label_strength, Strength::Weak);
}

#[test]
fn gaps_repeats_and_overlapping_edits_make_no_pass() {
    let start = EventKind::CallStarted {
        call: bash("0", GREEN.0),
    };
    assert_eq!(audit([start.clone(), end(0, GREEN)]).status, Passed);
    assert_eq!(
        audit([start, end(1, EDIT), end(0, GREEN)]).status,
        Inconclusive
    );
    assert_eq!(audit([end(0, GREEN), EventKind::Gap]).status, Inconclusive);
    assert_eq!(
        audit([end(0, GREEN), end(1, EDIT), end(0, GREEN)]).status,
        Inconclusive
    );
}

/// Runs a line unobserved, and gives the entry that a log would hold of it.
pub(crate) fn missed(project: &Project, line: &str) -> Event {
    let what = EventKind::CallEnded {
        call: project.call(line),
        result: project.shell(line),
    };
    Event {
        time: Some(project.machine.clock.now_ms()),
        ..logged(what)
    }
}

#[test]
fn a_missed_run_counts_only_if_no_file_or_folder_changed_since() {
    for (meanwhile, expected) in [
        ("ls", Passed),
        ("BREAK", Inconclusive),
        ("rm docs/notes.md", Inconclusive),
    ] {
        let project = Project::requiring(BY_EXIT);
        let entry = missed(&project, "pytest");
        project.shell(meanwhile);
        project.observe(&[entry]);
        assert_eq!(project.status(), expected, "{meanwhile}");
    }
}

#[test]
fn a_missed_pass_does_not_outweigh_a_later_failure() {
    let project = Project::requiring(BY_EXIT);
    let entry = missed(&project, "pytest");
    project
        .play(&["touch build/crash", "pytest"])
        .observe(&[entry]);
    assert_eq!(project.status(), Failed);
}
