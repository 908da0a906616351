use proctor_base::Exit;

use crate::{Human, token};

/// The text without its colours.
fn plain(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once('m').unwrap().1)
}

fn unittest(tests: u32) -> String {
    format!("Ran {tests} tests in 0.001s\n\nOK\n")
}

#[test]
fn the_exit_code_and_the_last_line_follow_the_verdict() {
    let human = Human::with_contract();
    let expect = |exit, word: &str| {
        for verb in ["status", "verify"] {
            let reply = human.types(verb);
            assert!(
                plain(&reply.stdout)
                    .lines()
                    .last()
                    .unwrap()
                    .starts_with(word),
                "{}",
                reply.stdout
            );
            assert_eq!(
                (reply.exit, human.types(&format!("{verb} --json")).exit),
                (exit, exit)
            );
        }
    };
    expect(Exit::Inconclusive, "NOT RUN");
    human.types("criterion add-command 'make check'");
    expect(Exit::Inconclusive, "INCONCLUSIVE");
    human.sees_run("make check", 2, "");
    expect(Exit::Failed, "FAILED");
    human.sees_run("make check", 0, "");
    expect(Exit::Success, "PASSED");
}

#[test]
fn each_row_that_did_not_pass_says_why_and_what_is_next() {
    let human = Human::with_contract();
    human.types("criterion add-file calc.py");
    human.types("criterion add-test --command pytest --optional");
    let (text, outcome) = (plain(&human.types("status").stdout), human.json("status"));
    assert!(text.contains("  1  pass     calc.py exists\n"), "{text}");
    assert!(
        text.contains("  2  unknown  The tests of `pytest` pass (optional)\n"),
        "{text}"
    );
    let [reason, remedy] =
        ["reason", "remedy"].map(|field| outcome["criteria"][1][field].as_str().unwrap());
    assert!(
        text.contains(reason) && text.contains(&format!("Next: {remedy}")),
        "{text}"
    );
}

#[test]
fn with_no_contract_status_lists_the_checks_and_marks_stale_ones() {
    let human = Human::default();
    human.sees_run("python3 -m unittest", 0, &unittest(3));
    assert!(plain(&human.types("status").stdout).contains("pass     python3 -m unittest"));
    human.write("calc.py", "");
    human.clock.advance(2 * 3_600_000);
    let text = plain(&human.types("status").stdout);
    assert!(
        text.contains("stale    python3 -m unittest") && text.contains("2 h ago"),
        "{text}"
    );
}

#[test]
fn rebaseline_names_what_the_human_agrees_to() {
    let human = Human::with_contract();
    human.types("criterion add-test");
    human.sees_run("python3 -m unittest", 0, &unittest(3));
    assert!(
        human
            .types("rebaseline")
            .stdout
            .contains("No change to the tests was holding")
    );
    human.write("calc.py", "");
    human.sees_run("python3 -m unittest", 0, &unittest(2));
    assert_eq!(human.types("status").exit, Exit::Inconclusive);
    let text = plain(&human.types("rebaseline").stdout);
    assert!(
        text.contains("down from 3") && text.contains("PASSED"),
        "{text}"
    );
}

#[test]
fn typed_text_reaches_the_terminal_as_text_with_its_secrets_masked() {
    let (human, planted) = (
        Human::default(),
        format!("{} \x07\u{9b}2J\u{202e}", token()),
    );
    let typed = [
        &["new", &planted][..],
        &["criterion", "add", &planted],
        &["criterion", "add-custom", &planted],
    ];
    for words in typed.into_iter().chain([
        &["list"][..],
        &["status"],
        &["accept"],
        &["export-contract"],
    ]) {
        for format in [&[][..], &["--json"]] {
            let reply = human.run(&[words, format].concat()).unwrap();
            let printed = reply.stdout + &reply.stderr;
            assert!(
                printed.contains("[REDACTED:") && !printed.contains(&token()),
                "{printed}"
            );
            assert!(
                !printed.contains(['\x07', '\u{9b}', '\u{202e}']),
                "{printed:?}"
            );
        }
    }
}

#[test]
fn an_output_file_that_makes_evidence_stale_says_so() {
    let human = Human::default();
    human.write(".gitignore", "ignored.json");
    human.types("new Ship it");
    assert!(
        human
            .types("export-contract --out counted.json")
            .stderr
            .contains("stale")
    );
    for path in ["ignored.json", "../outside.json"] {
        assert_eq!(
            human.types(&format!("export-contract --out {path}")).stderr,
            ""
        );
    }
}

#[test]
fn a_path_typed_in_a_subfolder_is_said_to_start_from_the_root() {
    let mut human = Human::with_contract();
    assert_eq!(human.types("criterion add-file core --absent").stderr, "");
    human.context.cwd = human.context.cwd.join("src");
    assert!(
        human
            .types("criterion add-file core --absent")
            .stderr
            .contains("workspace's root")
    );
}
