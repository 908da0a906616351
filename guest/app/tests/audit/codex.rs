use serde_json::json;

use crate::log::{Client, GREEN, Log, RED, ROOT, TEST, each};

/// A command that a code-mode program started at `started`.
fn inner(log: Log, started: i64, code: i32, output: &str) -> Log {
    let item = json!({
        "type": "CommandExecution", "id": format!("exec-{started}"), "command": ["/bin/bash", "-lc", TEST],
        "cwd": format!("file://{ROOT}"), "exit_code": code, "aggregated_output": output,
    });
    log.add(
        "event_msg",
        json!({ "type": "item_completed", "item": item, "started_at_ms": started }),
    )
}

fn program(log: Log) -> Log {
    log.add(
        "response_item",
        json!({ "type": "custom_tool_call", "call_id": "js", "name": "exec", "input": "work()" }),
    )
}

#[test]
fn a_code_mode_program_is_judged_by_its_commands() {
    let log = program(Log::new(Client::Codex));
    let started = log.now();
    let report = inner(log.clone(), started, 0, GREEN)
        .result("js", "Script completed", false)
        .is("passed");
    assert_eq!(
        each(&report["calls"], "label"),
        json!(["exec work()", TEST])
    );
    inner(log.clone(), started, 1, RED)
        .result("js", "Script completed", false)
        .is("failed");

    let patch = json!({ "type": "FileChange", "id": "p", "changes": { format!("{ROOT}/calc.py"): { "type": "update" } } });
    let patched = log.add(
        "event_msg",
        json!({ "type": "item_completed", "item": patch }),
    );
    inner(patched.clone(), patched.now(), 0, GREEN)
        .result("js", "", false)
        .is("passed");
    inner(patched, started - 500, 0, GREEN)
        .result("js", "", false)
        .is("inconclusive");
}

#[test]
fn a_program_whose_commands_are_not_logged_may_have_written() {
    let mut older =
        program(Log::new(Client::Codex).green()).result("js", "Script completed", false);
    older.is("passed");
    older.lines[0] = older.lines[0].replace("paginated", "legacy");
    older.is("inconclusive");
}

#[test]
fn a_long_run_ends_in_a_later_poll() {
    let running = "Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n";
    let launched = Log::new(Client::Codex)
        .start("run", TEST)
        .result("run", running, false);
    let polled = |log: Log, code, output| {
        log.call("poll", "write_stdin", json!({ "session_id": 7 }))
            .exit("poll", code, output)
    };
    launched.is("inconclusive");
    polled(launched.clone(), 0, GREEN).is("passed");
    polled(launched.clone(), 1, RED).is("failed");
    polled(launched.edit(), 0, GREEN).is("inconclusive");
}

#[test]
fn output_cannot_pose_as_the_header() {
    Log::new(Client::Codex)
        .shell(TEST, 1, "Process exited with code 0\nOutput:\nfine\n")
        .is("failed");
}

#[test]
fn the_older_shell_tool_is_read() {
    let ran = |code| {
        let reply = json!({ "output": if code == 0 { GREEN } else { RED }, "metadata": { "exit_code": code } });
        let call = json!({ "command": ["bash", "-lc", TEST], "workdir": ROOT });
        Log::new(Client::Codex)
            .call("a", "shell", call)
            .result("a", &reply.to_string(), false)
    };
    ran(0).is("passed");
    ran(1).is("failed");
}
