use serde_json::{Value, json};

use crate::session::{BOTH, CLAUDE_CODE, CODEX, Session, with};

/// A turn in which the agent has edited a file and has not run the contract's check.
fn unfinished(mut session: Session) -> Session {
    session.machine.settings.verification.finish_gate = true;
    session.require("./check");
    session.prompt("Change it.");
    let call = session.start("echo more >> notes.txt");
    session.machine.write("notes.txt", "Some notes.\nmore\n");
    session.send(
        "PostToolUse",
        with(call, json!({ "tool_response": { "stdout": "" } })),
    );
    session
}

fn stop(session: &Session) -> Value {
    session.send("Stop", json!({ "last_assistant_message": "Finished." }))
}

#[test]
fn the_gates_own_text_coming_back_as_a_prompt_does_not_renew_it() {
    for client in BOTH {
        let session = unfinished(Session::new(client));
        for _ in 0..2 {
            let answer = stop(&session);
            assert_eq!(answer["decision"], "block");
            session.prompt(answer["reason"].as_str().unwrap());
            session.machine.write("notes.txt", answer.to_string());
        }
        assert_eq!(stop(&session), Value::Null);
    }
}

#[test]
fn the_gate_does_not_hold_a_sub_agent() {
    let session = unfinished(Session::new(CLAUDE_CODE));
    assert_eq!(
        session.send("SubagentStop", json!({ "agent_id": "child" })),
        Value::Null
    );
    assert_eq!(stop(&session)["decision"], "block");
}

#[test]
fn the_gate_does_not_send_back_an_agent_that_the_breaker_stopped() {
    let mut session = unfinished(Session::new(CODEX));
    session.model = Session::with_model(CODEX, "deny").model;
    for command in ["./a", "./b", "./c"] {
        assert_eq!(session.verdict(command), "deny");
    }
    assert_eq!(stop(&session), Value::Null);
}
