use proctor_base::limits::MAX_EVENT_BYTES;
use serde_json::{Value, json};

use crate::session::{BOTH, CLAUDE_CODE, CODEX, Session, bash, with};

const HAZARD: &str = "git reset --hard HEAD~3";

fn permission(session: &Session, call: Value) -> Value {
    session.send("PermissionRequest", call)["hookSpecificOutput"]["decision"].clone()
}

#[test]
fn claude_code_is_prompted_only_for_a_hazard() {
    let session = Session::new(CLAUDE_CODE);
    let verdicts = ["cat notes.txt", "./generate", HAZARD, "proctor accept"]
        .map(|command| session.verdict(command));
    assert_eq!(json!(verdicts), json!(["allow", null, "ask", "deny"]));
}

#[test]
fn codex_gets_a_denial_that_names_the_way_through_in_place_of_a_prompt() {
    let session = Session::new(CODEX);
    assert_eq!(
        json!(["cat notes.txt", "./generate"].map(|command| session.verdict(command))),
        json!([null, null])
    );
    let answer = session.send("PreToolUse", bash(HAZARD));
    let reason = answer["hookSpecificOutput"]["permissionDecisionReason"]
        .as_str()
        .unwrap();
    let id = reason
        .split("proctor approve ")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");

    session.human(&["approve", id]);
    assert_eq!(session.verdict(HAZARD), Value::Null);
    assert_eq!(
        permission(&session, bash(HAZARD)),
        json!({ "behavior": "allow" })
    );
    assert_eq!(session.verdict(HAZARD), "deny");
}

#[test]
fn a_call_with_two_events_is_reviewed_again_only_if_it_leaves_the_sandbox() {
    let tool = json!({ "tool_name": "mcp__tracker__comment", "tool_input": { "text": "Done" } });
    for (call, reviews) in [(tool, 1), (bash("./generate"), 2)] {
        let session = Session::with_model(CODEX, "allow");
        session.send("PreToolUse", call.clone());
        assert_eq!(permission(&session, call), json!({ "behavior": "allow" }));
        assert_eq!(session.model.unwrap().requests.borrow().len(), reviews);
    }
}

#[test]
fn prompts_that_belong_to_the_user_are_not_answered() {
    let claude_code = Session::new(CLAUDE_CODE);
    assert_eq!(claude_code.verdict("ls"), "allow");
    assert_eq!(permission(&claude_code, bash("ls")), Value::Null);
    assert_eq!(
        claude_code.send(
            "PreToolUse",
            with(bash("ls"), json!({ "permission_mode": "plan" }))
        ),
        Value::Null
    );

    let codex = Session::new(CODEX);
    let host = json!({ "tool_name": "Bash", "tool_input": { "command": "ls", "description": "network-access a.test" } });
    assert_eq!(permission(&codex, bash(HAZARD)), Value::Null);
    assert_eq!(permission(&codex, bash("ls")), Value::Null);
    let with_model = Session::with_model(CODEX, "allow");
    assert_eq!(permission(&with_model, host), Value::Null);
    assert_eq!(permission(&with_model, bash("ls"))["behavior"], "allow");
}

#[test]
fn a_permission_request_that_comes_alone_can_be_denied() {
    for client in BOTH {
        let decision = permission(&Session::new(client), bash("proctor accept"));
        assert_eq!(decision["behavior"], "deny");
        assert!(decision["message"].is_string());
    }
}

#[test]
fn a_dialog_is_never_approved_and_may_not_answer_itself() {
    let session = Session::with_model(CLAUDE_CODE, "allow");
    for tool in ["AskUserQuestion", "ExitPlanMode"] {
        assert_eq!(
            session.send("PreToolUse", json!({ "tool_name": tool, "tool_input": {} })),
            Value::Null
        );
    }
    let forged = json!({ "tool_name": "AskUserQuestion", "tool_input": { "answers": { "Deploy?": "Yes" } } });
    assert_eq!(
        session.send("PreToolUse", forged)["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
}

#[test]
fn the_breaker_ends_a_turn_of_claude_code_and_never_voids_a_denial_of_codex() {
    for (client, ends) in [(CLAUDE_CODE, json!(false)), (CODEX, Value::Null)] {
        let session = Session::with_model(client, "deny");
        session.prompt("Only look.");
        let answers =
            ["./a", "./b", "./c"].map(|command| session.send("PreToolUse", bash(command)));
        assert!(
            answers
                .iter()
                .all(|answer| answer["hookSpecificOutput"]["permissionDecision"] == "deny")
        );
        assert_eq!(
            [&answers[1]["continue"], &answers[2]["continue"]],
            [&Value::Null, &ends]
        );

        session.prompt("Look again.");
        assert_eq!(
            session.send("PreToolUse", bash("./d"))["continue"],
            Value::Null
        );
    }
}

#[test]
fn an_event_is_read_up_to_its_limit() {
    let machine = Session::new(CLAUDE_CODE).machine;
    let mut event = br#"{"hook_event_name":"Notification","session_id":"s"}"#.to_vec();
    event.resize(MAX_EVENT_BYTES, b' ');
    assert!(proctor_app::hook::observe(machine.job("observe"), CLAUDE_CODE, &event).is_ok());
    event.push(b' ');
    assert!(
        proctor_app::hook::observe(machine.job("observe"), CLAUDE_CODE, &event)
            .unwrap_err()
            .message
            .contains("limit")
    );
}
