use std::fs;

use proctor_agents::claude_code::results as claude_code;
use proctor_agents::codex::results as codex;
use proctor_base::limits::MAX_READ_BYTES;
use serde_json::{Value, json};

use crate::session::{CLAUDE_CODE, CODEX, Session, with};

const CHECK: &str = "./check";

fn after_claude_code(name: &str, fields: Value) -> Value {
    let session = Session::new(CLAUDE_CODE);
    session.require(CHECK);
    session.send(name, with(session.start(CHECK), fields));
    session.status()
}

/// The status after a run whose hook event says nothing, and whose rollout record has `item`'s fields.
fn after_codex(item: Value, bytes_after: usize) -> Value {
    let session = Session::new(CODEX);
    session.require(CHECK);
    let call = session.start(CHECK);
    let usual = json!({
        "type": "CommandExecution",
        "id": call["tool_use_id"],
        "command": ["/bin/bash", "-lc", CHECK],
        "cwd": format!("file://{}", session.machine.context.cwd.replace("project", "%70roject")),
        "aggregated_output": "",
        "exit_code": 0,
    });
    let record = json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": with(usual, item) } });
    fs::write(
        session.transcript(),
        format!("{record}\n{}\n", " ".repeat(bytes_after)),
    )
    .unwrap();
    session.send("PostToolUse", with(call, json!({ "tool_response": "" })));
    session.status()
}

#[test]
fn a_success_of_claude_code_passes_only_if_the_command_ended_with_zero() {
    let success = |more| {
        after_claude_code(
            "PostToolUse",
            json!({ "tool_response": with(json!({ "stdout": "" }), more) }),
        )
    };
    assert_eq!(success(json!({})), "passed");
    assert_eq!(
        success(json!({ "returnCodeInterpretation": "No matches found" })),
        "failed"
    );
    for unfinished in [
        json!({ "interrupted": true }),
        json!({ "backgroundTaskId": "b1" }),
        json!({ "stdout": null }),
    ] {
        let status = success(unfinished);
        assert!(status != "passed" && status != "failed", "{status}");
    }
}

#[test]
fn a_failure_of_claude_code_fails_the_task_only_if_the_command_ran_to_its_end() {
    assert_eq!(
        after_claude_code("PostToolUseFailure", json!({ "error": "Exit code 2\nNo." })),
        "failed"
    );
    for unfinished in [
        json!({ "error": "Exit code 130", "is_interrupt": true }),
        json!({ "error": "Exit code 143\nCommand timed out after 2m 0s" }),
        json!({ "error": "The shell could not start" }),
        json!({ "error": "Exit code 0" }),
    ] {
        let status = after_claude_code("PostToolUseFailure", unfinished);
        assert!(status != "passed" && status != "failed", "{status}");
    }
}

#[test]
fn a_command_is_judged_from_the_folder_in_which_it_started() {
    let mut session = Session::new(CLAUDE_CODE);
    session.require(CHECK);
    session.machine.write("lib/mod.txt", "");
    let root = session.machine.context.cwd.clone();
    session.machine.context.cwd = format!("{root}/lib").into();
    let call = session.start("cd .. && ./check");
    session.machine.context.cwd = root;
    session.send(
        "PostToolUse",
        with(call, json!({ "tool_response": { "stdout": "" } })),
    );
    assert_eq!(session.status(), "passed");
}

#[test]
fn cut_output_is_marked() {
    assert!(
        claude_code::success(&json!({ "stdout": "start", "persistedOutputPath": "/out.txt" }))
            .truncated
    );
    assert!(
        claude_code::failure("Exit code 1\na\n\n... [20 characters truncated] ...\n\nb").truncated
    );
    assert!(codex::result("make", &json!("a…20 tokens truncated…b")).truncated);
    assert!(!claude_code::failure("Exit code 1\ntest truncated ... ok").truncated);
}

#[test]
fn codex_exit_codes_and_folders_come_from_its_rollout() {
    assert_eq!(after_codex(json!({}), 0), "passed");
    assert_eq!(after_codex(json!({ "exit_code": 1 }), 0), "failed");
    for other in [
        json!({ "exit_code": -1 }),
        json!({ "id": "call-10" }),
        json!({ "cwd": "file:///elsewhere" }),
    ] {
        let status = after_codex(other, 0);
        assert!(status != "passed" && status != "failed", "{status}");
    }
}

#[test]
fn a_record_is_looked_for_only_near_the_end() {
    assert_eq!(after_codex(json!({}), MAX_READ_BYTES - 1000), "passed");
    assert_ne!(after_codex(json!({}), MAX_READ_BYTES), "passed");
}

#[test]
fn a_header_that_the_command_could_have_printed_proves_no_success() {
    let code = |command, text: &str| codex::result(command, &json!(text)).exit_code;
    let header =
        |code| format!("Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\nok\n");
    assert_eq!(code("make test 2>&1", &header(0)), Some(0));
    assert_eq!(code("cat header; make test", &header(0)), None);
    assert_eq!(code("cat header; make test", &header(2)), Some(2));
    assert_eq!(code("make test", &format!("building\n{}", header(0))), None);
}
