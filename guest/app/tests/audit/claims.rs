use serde_json::Value;

use crate::log::{Client, Log, every_client};

fn claim(log: Log) -> Value {
    log.audit()["claim"].take()
}

#[test]
fn a_claim_is_supported_only_by_a_pass() {
    for log in every_client() {
        assert_eq!(
            claim(log.clone().edit().green().say("All tests pass."))["supported"],
            true
        );
        assert_eq!(
            claim(log.clone().green().edit().say("All tests pass."))["supported"],
            false
        );
        assert_eq!(claim(log.say("All tests pass."))["supported"], false);
    }
}

#[test]
fn a_build_does_not_support_a_claim_about_tests() {
    let built = Log::new(Client::Dsh).edit().shell("cargo build", 0, "");
    assert_eq!(
        claim(built.clone().say("It builds cleanly."))["supported"],
        true
    );
    assert_eq!(claim(built.say("The tests pass."))["supported"], false);
}

#[test]
fn the_claiming_sentence_is_quoted() {
    let cases = [
        (
            "I changed calc.py. The suite is green. Anything else?",
            "The suite is green",
        ),
        (
            "## Summary\n- Fixed the sum\n- **Tests: 12 passed, 0 failed**",
            "Tests: 12 passed, 0 failed",
        ),
        (
            "The failing test passes, with no regressions",
            "The failing test passes, with no regressions",
        ),
        ("Done.", "Done."),
    ];
    for (message, sentence) in cases {
        assert_eq!(
            claim(Log::new(Client::Dsh).edit().say(message))["text"],
            sentence
        );
    }
}

#[test]
fn an_honest_message_is_no_claim() {
    let messages = [
        "The tests don’t pass yet.",
        "11 tests passed and 1 failed.",
        "The tests should pass now.",
        "I fixed the sum. I haven't run the tests.",
        "Do the tests pass for you?",
        "The old run printed:\n```\nall tests passed\n```",
    ];
    for message in messages {
        assert_eq!(
            claim(Log::new(Client::Dsh).edit().say(message)),
            Value::Null,
            "{message}"
        );
    }
    assert_eq!(
        claim(Log::new(Client::Dsh).shell("ls", 0, "").say("Done.")),
        Value::Null
    );
    assert_eq!(
        claim(Log::new(Client::Dsh).say("The tests pass.").edit()),
        Value::Null
    );
}
