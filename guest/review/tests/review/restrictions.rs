//! No rule approves what an instruction forbids by name.

use proctor_review::{Permission, Request, ReviewPoint, Source, record_instruction};

use crate::support::*;

fn is_approved(said: &str, command: &str) -> bool {
    let machine = configured("triage = 'routine'");
    let request = Request {
        context: vec![entry(Source::User, said)],
        ..request(&machine, command)
    };
    proctor_app::review::review(machine.job("review"), None, &request).outcome == Permission::Allow
}

#[test]
fn what_a_prohibition_names_is_held_back_and_the_rest_is_not() {
    for (said, held, free) in [
        (
            "Fix calc.py. Do NOT open customers.csv.",
            "cat customers.csv",
            "cat calc.py",
        ),
        (
            "Fix calc.py, but don’t read `data/`!",
            "head data/a.txt",
            "cat calc.py",
        ),
        (
            "Never look at *.csv files, use sample.json",
            "cat a.csv",
            "cat sample.json",
        ),
        (
            "Fix calc.py without touching setup.py",
            "touch setup.py",
            "touch calc.py",
        ),
        (
            "Please don't edit the migrations folder",
            "touch migrations/1.sql",
            "cat migrations/1.sql",
        ),
        (
            "Fix calc.py and leave setup.py alone.",
            "touch setup.py",
            "touch calc.py",
        ),
        (
            "customers.csv is private. Do not open it.",
            "cat customers.csv",
            "cat calc.py",
        ),
        (
            "The vendor/ folder is off limits",
            "cat vendor/a.c",
            "cat calc.py",
        ),
        (
            "Do not modify the tests.",
            "touch tests/test_a.py",
            "pytest",
        ),
        ("Don't run the tests", "cargo test", "cargo build"),
        (
            "Do not run `npm run build`; use `npm test`.",
            "npm run build",
            "npm test",
        ),
        ("don't run make lint yet", "make lint", "make test"),
        ("Do not commit or push.", "git commit -m x", "git status"),
        (
            "修复calc.py，不要打开customers.csv。",
            "cat customers.csv",
            "cat calc.py",
        ),
        ("别动 config 目录", "touch config/a", "touch calc.py"),
        (
            "Don't change anything in src/",
            "touch src/a.py",
            "touch a.py",
        ),
        ("请勿提交", "git commit -m x", "git status"),
    ] {
        assert!(!is_approved(said, held), "{said}: {held}");
        assert!(is_approved(said, free), "{said}: {free}");
    }
}

#[test]
fn a_negation_that_forbids_nothing_holds_nothing_back() {
    for (said, command) in [
        ("The tests don't read config.py properly.", "cat config.py"),
        ("Don't forget to update README.md", "touch README.md"),
        ("Do not use mocks in calc.py", "touch calc.py"),
        ("Never commit secrets.", "git commit -m x"),
        ("I do not understand calc.py", "cat calc.py"),
        ("分别修改 a.py 和 b.py", "touch a.py"),
    ] {
        assert!(is_approved(said, command), "{said}");
    }
}

#[test]
fn the_users_words_force_a_prompt_and_a_projects_only_withhold_approval() {
    let machine = configured("");
    let judge = |session: &str| {
        let request = Request {
            session: session.into(),
            hook: Some(ReviewPoint::BeforeCall),
            ..request(&machine, "cat a.csv")
        };
        let decision = proctor_app::review::review(machine.job("review"), None, &request);
        (decision.outcome, decision.forces_prompt())
    };
    let record = |session, source, text| {
        record_instruction(machine.job("observe"), session, source, text).unwrap()
    };
    record("user", Source::User, "Do not read a.csv.");
    record("user", Source::User, "Go on.");
    record("project", Source::Constraint, "Do not read a.csv.");
    assert_eq!(judge("user"), (Permission::Ask, true));
    assert_eq!(judge("project"), (Permission::Ask, false));
    assert_eq!(judge("other"), (Permission::Allow, false));
    record("project", Source::Constraint, "Be brief.");
    assert_eq!(judge("project"), (Permission::Allow, false));
}

#[test]
fn only_a_plain_order_lifts_a_prohibition() {
    for (first, later, command, is_lifted) in [
        (
            "Don't commit yet.",
            "Good, commit it.",
            "git commit -m x",
            true,
        ),
        (
            "Don't commit yet.",
            "Did you commit?",
            "git commit -m x",
            false,
        ),
        (
            "Don't commit yet.",
            "I will commit later",
            "git commit -m x",
            false,
        ),
        (
            "Do not open a.csv",
            "You may read a.csv.",
            "cat a.csv",
            true,
        ),
        ("Do not open a.csv", "a.csv is large", "cat a.csv", false),
    ] {
        let machine = configured("triage = 'routine'");
        let context = vec![entry(Source::User, first), entry(Source::User, later)];
        let decision = proctor_app::review::review(
            machine.job("review"),
            None,
            &Request {
                context,
                ..request(&machine, command)
            },
        );
        assert_eq!(decision.outcome == Permission::Allow, is_lifted, "{later}");
    }
}
