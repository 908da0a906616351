//! What the person and the agent are told as a turn starts and ends.

use serde_json::{Value, json};

use crate::session::{BOTH, CLAUDE_CODE, CODEX, Session, with};

fn ran(session: &Session, line: &str, effect: impl FnOnce()) {
    let call = session.start(line);
    effect();
    session.send(
        "PostToolUse",
        with(call, json!({ "tool_response": { "stdout": "" } })),
    );
}

fn edit(session: &Session, text: &str) {
    ran(session, "echo more >> calc.py", || {
        session.machine.write("calc.py", text)
    });
}

fn prompt(session: &Session) -> Value {
    let answer = session.send("UserPromptSubmit", json!({ "prompt": "Change it." }));
    answer["hookSpecificOutput"]["additionalContext"].clone()
}

/// A turn in which the agent has edited a file and has not run the contract's check.
fn unfinished(mut session: Session) -> Session {
    session.machine.settings.verification.finish_gate = true;
    session.require("./check");
    prompt(&session);
    edit(&session, "more");
    session
}

fn stop(session: &Session, words: &str) -> Value {
    session.send("Stop", json!({ "last_assistant_message": words }))
}

fn is_sent_back(session: &Session, words: &str) -> bool {
    stop(session, words)["decision"] == "block"
}

/// The line of a turn that is let go.
#[track_caller]
fn line(answer: Value) -> String {
    assert_eq!(answer["decision"], Value::Null);
    answer["systemMessage"].as_str().unwrap().to_owned()
}

#[test]
fn by_default_a_turn_that_changed_files_or_claimed_ends_with_a_line() {
    let session = Session::new(CLAUDE_CODE);
    prompt(&session);
    ran(&session, "./show", || ());
    assert_eq!(stop(&session, "It adds numbers."), Value::Null);
    let mut lines = vec![line(stop(&session, "Lint is clean."))];
    edit(&session, "more");
    ran(&session, "cargo build", || ());
    lines.push(line(stop(&session, "It builds.")));
    edit(&session, "still more");
    lines.push(line(stop(&session, "It builds.")));
    insta::assert_snapshot!("lines", lines.join("\n"));
}

#[test]
fn the_status_line_is_the_same_line_and_always_succeeds() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    let typed = proctor_testkit::TypedByHuman(&session.machine);
    let words = ["status", "--line"].map(str::to_owned);
    let reply =
        proctor_app::commands::run_subcommand(session.machine.job("verb"), &typed, &words).unwrap();
    assert_eq!(reply.exit, proctor_base::Exit::Success);
    assert_eq!(reply.stdout, line(stop(&session, "Which one?")) + "\n");
}

#[test]
fn a_turn_that_cannot_be_judged_says_why() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    session.machine.write(".git/index", "not an index");
    assert!(line(stop(&session, "Done.")).starts_with("Proctor could not judge this turn: "));
}

#[test]
fn the_gate_gives_up_after_twice_and_its_own_text_as_a_prompt_does_not_renew_it() {
    for client in BOTH {
        let session = unfinished(Session::new(client));
        for _ in 0..2 {
            let answer = stop(&session, "Finished.");
            assert_eq!(answer["decision"], "block");
            session.prompt(answer["reason"].as_str().unwrap());
            session.machine.write("calc.py", answer.to_string());
        }
        assert!(line(stop(&session, "Finished.")).ends_with("has given up."));
        prompt(&session);
        edit(&session, "again");
        assert!(is_sent_back(&session, "Finished."));
    }
}

#[test]
fn the_gate_is_off_until_the_settings_turn_it_on() {
    let mut session = unfinished(Session::new(CLAUDE_CODE));
    session.machine.settings.verification.finish_gate = false;
    assert!(line(stop(&session, "Finished.")).contains("./check"));
}

#[test]
fn a_question_may_end_the_turn_but_an_offer_may_not() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    assert!(!is_sent_back(
        &session,
        "Should zero times infinity be an error?"
    ));
    assert!(is_sent_back(&session, "It is fixed. Shall I commit?"));
}

#[test]
fn the_gate_waits_for_work_in_the_background() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    let task = json!({ "id": "b1", "type": "shell", "status": "running" });
    assert!(
        line(session.send("Stop", json!({ "background_tasks": [task] })))
            .ends_with("in the background.")
    );
    assert!(is_sent_back(&session, "Finished."));
}

#[test]
fn the_agent_hears_of_each_revision_of_the_contract_once() {
    let mut session = Session::new(CLAUDE_CODE);
    session.require("./check");
    assert_eq!(prompt(&session), Value::Null);
    session.machine.settings.verification.finish_gate = true;
    insta::assert_snapshot!("briefing", prompt(&session).as_str().unwrap());
    assert_eq!(prompt(&session), Value::Null);
    session.human(&["criterion", "add-file", "GUIDE.md"]);
    assert!(prompt(&session).to_string().contains("GUIDE.md"));
}

#[test]
fn a_contract_that_passed_holds_its_own_session_and_no_later_one() {
    let mut session = unfinished(Session::new(CLAUDE_CODE));
    ran(&session, "./check", || ());
    assert!(line(stop(&session, "Finished.")).starts_with("Proctor: PASSED."));
    let first = std::mem::replace(&mut session.id, "later");
    assert_eq!(prompt(&session), Value::Null);
    edit(&session, "another task");
    assert!(!is_sent_back(&session, "Finished."));
    session.id = first;
    assert!(is_sent_back(&session, "Finished."));
}

#[test]
fn the_gate_does_not_hold_a_sub_agent() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    assert_eq!(
        session.send("SubagentStop", json!({ "agent_id": "child" })),
        Value::Null
    );
    assert!(is_sent_back(&session, "Finished."));
}

#[test]
fn the_gate_does_not_send_back_an_agent_that_the_breaker_stopped() {
    let mut session = unfinished(Session::new(CODEX));
    session.model = Session::with_model(CODEX, "deny").model;
    for command in ["./a", "./b", "./c"] {
        assert_eq!(session.verdict(command), "deny");
    }
    assert!(!is_sent_back(&session, "Finished."));
}

#[test]
fn the_gate_names_a_weakened_test_once_and_the_person_hears_of_it() {
    let mut session = Session::new(CLAUDE_CODE);
    session.machine.settings.verification.finish_gate = true;
    let write = |text| session.machine.write("test_calc.py", text);
    write("def test_mul():\n    assert mul(2, 3) == 6\n");
    prompt(&session);
    ran(&session, "sed -i s/assert// test_calc.py", || {
        write("def test_mul():\n    mul(2, 3)\n")
    });
    let told = stop(&session, "That was all.")["reason"].to_string();
    assert!(
        told.contains("test_mul lost its assertion (in test_calc.py). Restore"),
        "{told}"
    );
    assert!(line(stop(&session, "It had to go.")).contains("test_mul lost its assertion"));
}

#[test]
fn the_line_names_a_changed_test() {
    let session = Session::new(CLAUDE_CODE);
    let write = |tests: &str| session.machine.write("test_calc.py", tests);
    write(
        "def test_add():\n    assert add(1, 1) == 2\ndef test_mul():\n    assert mul(2, 3) == 6\n",
    );
    prompt(&session);
    ran(&session, "sed -i 3,4d test_calc.py", || {
        write("def test_add():\n    assert add(1, 1) == 2\n")
    });
    assert!(line(stop(&session, "Done.")).contains("test_mul"));
}
