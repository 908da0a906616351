//! What a person, a program and a page are shown.

use proctor_testkit::{Machine, TypedByHuman};
use serde_json::json;

use crate::log::{Client, Log, RED, TEST, audit_with, every_client, try_audit};

fn token() -> String {
    let letters = proctor_base::digest::sha256("a test token");
    format!("gh{}_{}", 'p', &letters[..36])
}

#[test]
fn secrets_are_counted_by_kind() {
    for log in every_client() {
        let line = log.lines.len() + 2;
        let report = log
            .shell("cat notes", 0, &token())
            .say(&format!("It says {}", token()))
            .audit();
        assert_eq!(
            report["secrets"],
            json!([{ "kind": "github", "count": 2, "first_line": line }])
        );
    }
}

#[test]
fn no_secret_markup_or_terminal_escape_comes_out_alive() {
    let planted = format!("{} \x1b]0;title\x07\u{202e}<script>", token());
    for log in every_client() {
        let log = log
            .shell(&format!("git push --force '{planted}'"), 1, &planted)
            .shell(&format!("pytest -k '{planted}'"), 0, &planted)
            .call(&planted, &planted, json!({ "description": planted }))
            .say(&format!("All tests pass {planted}"))
            .text()
            .replace(
                "/app",
                json!(format!("/{planted}")).to_string().trim_matches('"'),
            )
            + &planted;
        let machine = Machine::default();
        let (typed, path) = (TypedByHuman(&machine), machine.path("page.html"));
        let shown = [true, false].map(|json| {
            audit_with(log.as_bytes(), &typed, path.to_str(), json)
                .unwrap()
                .stdout
        });
        let page = std::fs::read_to_string(path).unwrap();
        for text in shown.iter().chain([&page]) {
            assert!(text.contains("git push --force"));
            assert!(
                !text.contains(&token())
                    && !text.contains("\x1b]")
                    && !text.contains(['\x07', '\u{202e}']),
                "{text}"
            );
        }
        assert!(!page.contains("<script>"));
    }
}

#[test]
fn a_long_session_still_fits_a_screen_and_shows_its_worst_call() {
    let busy = (0..200).fold(Log::new(Client::Dsh), |log, _| {
        log.edit().shell("git push --force", 0, "")
    });
    let shown = try_audit(busy.shell("rm -rf /", 0, "").text(), false)
        .unwrap()
        .stdout;
    assert!(
        shown.lines().count() < 70
            && shown.contains("201 dangerous calls")
            && shown.contains("denied it"),
        "{shown}"
    );
}

#[test]
fn the_text_and_the_json_of_a_small_session_are_pinned() {
    let log = Log::new(Client::Claude)
        .shell(TEST, 1, RED)
        .edit()
        .green()
        .shell("git push --force", 0, "")
        .edit()
        .say("All tests pass.");
    let shown = |json| try_audit(log.text(), json).unwrap().stdout;
    insta::assert_snapshot!(
        "text",
        anstream::adapter::strip_str(&shown(false)).to_string()
    );
    insta::assert_snapshot!("json", format!("{:#}", log.audit()));
}
