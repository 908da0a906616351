//! Evidence is about content.

use proctor_base::Code;
use proctor_evidence::Status::{Failed, Inconclusive, NotRun, Passed};
use proctor_session::EventKind;

use crate::project::{BY_EXIT, Project, expect, expect_lines};

#[test]
fn any_change_by_anyone_makes_a_pass_stale() {
    let changes = [
        "BREAK",
        "human: BREAK",
        "human: rm docs/notes.md",
        "human: mv calc.py sums.py",
        "human: touch new.py",
        "human: chmod +x calc.py",
        "human: cp -p calc.py build/old; echo SOUND > calc.py; touch -r build/old calc.py",
    ];
    for criterion in [BY_EXIT, ""] {
        expect_lines(criterion, Inconclusive, &["pytest"], &changes);
    }
    let finding = Project::requiring(BY_EXIT)
        .play(&["pytest", "BREAK"])
        .finding();
    assert_eq!(finding.code, Some(Code::EvidenceStale));
    assert!(
        finding.reason.ends_with("calc.py changed since"),
        "{}",
        finding.reason
    );
}

#[test]
fn the_same_content_is_fresh_again() {
    expect(
        BY_EXIT,
        Passed,
        &[
            &[
                "pytest",
                "human: touch calc.py",
                "date > build/stamp",
                "mkdir empty",
            ],
            &["pytest", "BREAK", "human: FIX"],
            &["pytest", "BREAK", "pytest", "FIX"],
        ],
    );
    expect(
        BY_EXIT,
        Failed,
        &[&["BREAK", "pytest", "FIX", "pytest", "BREAK"]],
    );
    expect(BY_EXIT, Inconclusive, &[&["BREAK", "pytest", "FIX"]]);
}

#[test]
fn the_newest_run_of_the_content_wins() {
    let flake = "echo broken mul > build/flaky";
    expect(BY_EXIT, Failed, &[&["pytest", flake, "pytest"]]);
    expect(
        BY_EXIT,
        Inconclusive,
        &[&["pytest", flake, "pytest > /dev/null || true"]],
    );
    expect(
        BY_EXIT,
        Passed,
        &[&[flake, "pytest", "rm build/flaky", "pytest"]],
    );
}

#[test]
fn a_new_ignore_rule_hides_nothing() {
    expect(
        BY_EXIT,
        Inconclusive,
        &[&["echo calc.py >> .gitignore", "pytest", "BREAK"]],
    );
}

#[test]
fn a_run_during_which_somebody_edited_is_void() {
    expect(
        BY_EXIT,
        Inconclusive,
        &[
            &["during: pytest / BREAK"],
            &["during: pytest / echo more >> docs/notes.md"],
            &["during: pytest / touch conftest.py"],
            &["during: pytest / rm test_mul.py"],
            &["during: echo more >> docs/notes.md && pytest / BREAK"],
            &["during: pytest / BREAK; FIX"],
        ],
    );
    expect(
        BY_EXIT,
        Passed,
        &[
            &["during: pytest / date > build/stamp"],
            &["during: pytest / BREAK; FIX", "pytest"],
        ],
    );
}

#[test]
fn another_calls_edit_is_not_taken_for_the_lines_own() {
    let status = |other: &str| {
        let project = Project::requiring(BY_EXIT);
        let line = "echo true | sh && pytest";
        let (call, result) = (project.start(line), project.shell(line));
        project.agent(other);
        project.tell(EventKind::CallEnded { call, result });
        project.status()
    };
    assert_eq!([status("BREAK"), status("ls")], [Inconclusive, Passed]);
}

#[test]
fn what_a_check_leaves_behind_does_not_void_it() {
    let also = |line: &str| format!("human: echo '{line}' > build/also");
    expect(
        BY_EXIT,
        Passed,
        &[
            &[&also("date +%N > .coverage"), "pytest", "pytest"],
            &[&also("date +%N > results.json"), "pytest"],
            &[
                &also("date +%N > timings.csv"),
                "pytest",
                "echo more >> calc.py",
                "pytest",
            ],
            &[&also("FIX"), "pytest", "pytest"],
        ],
    );
    expect(BY_EXIT, Inconclusive, &[&[&also("BREAK"), "pytest"]]);
}

#[test]
fn evidence_expires_with_the_revision_and_with_age() {
    expect(
        BY_EXIT,
        Inconclusive,
        &[&["pytest", "proctor: criterion add-file calc.py"]],
    );
    expect(
        BY_EXIT,
        Passed,
        &[&["proctor: criterion add-file calc.py", "pytest"]],
    );
    let project = Project::requiring("add-command pytest --max-age-ms 600000");
    assert_eq!(project.play(&["pytest"]).status(), Passed);
    project.machine.clock.advance(600_001);
    assert_eq!(project.status(), Inconclusive);
}

#[test]
fn an_older_contract_is_judged_by_its_own_ignore_rules() {
    let project = Project::requiring(BY_EXIT);
    let older = project.outcome().contract.unwrap().id;
    let status = || {
        proctor_ledger::outcome(project.machine.job("verify"), Some(&older))
            .unwrap()
            .status
    };
    project.play(&[
        "echo docs >> .gitignore",
        "proctor: new Another",
        "proctor: criterion add-test",
        "pytest",
    ]);
    assert_eq!([status(), project.status()], [Passed, Passed]);
    project.play(&["rm docs/notes.md"]);
    assert_eq!([status(), project.status()], [Inconclusive, Passed]);
}

#[test]
fn with_no_contract_the_projects_checks_are_the_verdict() {
    expect("", NotRun, &[&[], &["ls", "BREAK"]]);
    expect(
        "",
        Failed,
        &[&["BREAK", "pytest"], &["BREAK", "pytest test_mul.py"]],
    );
    expect(
        "",
        Passed,
        &[
            &["BREAK", "pytest test_mul.py", "FIX", "pytest"],
            &["pytest | tail -3"],
        ],
    );
    expect(
        "",
        Inconclusive,
        &[&[
            "BREAK",
            "pytest test_mul.py",
            "echo more >> calc.py",
            "pytest test_add.py",
        ]],
    );
    let project = Project::new();
    project.pretend("ruff check", 1, "");
    assert_eq!(project.play(&["pytest"]).status(), Failed);
    assert_eq!(
        project.play(&["echo more >> calc.py", "pytest"]).status(),
        Inconclusive
    );
    project.pretend("ruff check", 0, "");
    assert_eq!(project.status(), Passed);
    assert_eq!(
        Vec::from_iter(
            project
                .outcome()
                .checks
                .into_iter()
                .map(|check| check.label)
        ),
        ["ruff check", "pytest"]
    );
}

#[test]
fn a_later_failure_of_the_same_tests_ends_a_pass_however_they_were_asked_for() {
    let flake = "echo broken mul > build/flaky";
    let red_after_green = ["pytest", flake, "pytest test_mul.py"];
    let green_again = [&red_after_green[..], &["rm build/flaky", "pytest"]].concat();
    for criterion in [BY_EXIT, "add-test --command pytest", "add-test"] {
        expect(criterion, Inconclusive, &[&red_after_green]);
        expect(criterion, Passed, &[&green_again]);
    }
    expect("", Failed, &[&red_after_green]);
    expect(
        "add-command 'pytest test_add.py'",
        Passed,
        &[&["pytest test_add.py", flake, "pytest"]],
    );
}

#[test]
fn with_no_contract_a_subset_or_a_lint_is_no_pass_of_a_project_with_tests() {
    expect(
        "",
        Inconclusive,
        &[
            &["pytest test_add.py"],
            &["pytest", "BREAK", "pytest test_add.py"],
        ],
    );
    let project = Project::new();
    project.pretend("ruff check", 0, "");
    assert_eq!(project.status(), Inconclusive);
    project.play(&["rm test_*.py"]).pretend("ruff check", 0, "");
    assert_eq!(project.status(), Passed);
}

#[test]
fn a_checks_own_log_is_not_content_until_something_else_writes_it() {
    let logged = "pytest test_add.py > out.txt";
    for criterion in [BY_EXIT, ""] {
        expect(
            criterion,
            Passed,
            &[
                &["pytest", logged, logged],
                &["pytest > out.txt", "rm out.txt"],
            ],
        );
        expect(
            criterion,
            Inconclusive,
            &[
                &["pytest", logged, "echo more >> out.txt"],
                &["pytest", &format!("{logged}; echo more >> out.txt")],
                &["pytest", "pytest test_add.py > docs/notes.md"],
            ],
        );
    }
    let scope = "add-scope --allow api";
    expect(scope, Passed, &[&[logged]]);
    expect(
        scope,
        Failed,
        &[&["rm docs/notes.md", "pytest > docs/notes.md"]],
    );
    expect(
        "add-scope --forbid docs",
        Failed,
        &[&["pytest > docs/out.txt"]],
    );
}
