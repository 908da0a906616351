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
        json!({ "type": "custom_tool_call", "call_id": "js", "name": "exec", "input": "tools[name]()" }),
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
        json!(["exec tools[name]()", TEST])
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

/// A code-mode script and what it printed, in a rollout that does not log the commands in it.
fn script(log: Log, source: &str, reply: &str) -> Log {
    let id = format!("js-{}", log.lines.len());
    let call =
        json!({ "type": "custom_tool_call", "call_id": id, "name": "exec", "input": source });
    let mut log = log.add("response_item", call).result(&id, reply, false);
    log.lines[0] = log.lines[0].replace("paginated", "legacy");
    log
}

fn completed(field: &str, value: i32, output: &str) -> String {
    let response = json!({ "chunk_id": "1", field: value, "output": output });
    format!("Script completed\nWall time 1 seconds\nOutput:\n\n{response}")
}

const RUN: &str =
    "const r = await tools.exec_command({cmd: 'python3 -m unittest', \"yield_time_ms\": 1000,});
    text(JSON.stringify(r))";

#[test]
fn the_calls_in_a_script_are_read_from_its_text() {
    let ran = |code, output| {
        script(
            Log::new(Client::Codex),
            RUN,
            &completed("exit_code", code, output),
        )
    };
    assert_eq!(ran(0, GREEN).is("passed")["calls"][1]["label"], TEST);
    ran(1, RED).is("failed");

    let patch = r#"const patch = "*** Begin Patch\n*** Update File: calc.py\n-a\n+b\n*** End Patch";
        text(await tools.apply_patch(patch))"#;
    script(ran(0, GREEN), patch, "Script completed\nOutput:\n{}").is("inconclusive");
    let look = "text((await tools.exec_command({cmd: `cat calc.py`})).output)";
    script(ran(0, GREEN), look, "Script completed\nOutput:\nx = 1").is("passed");
}

#[test]
fn a_script_cannot_print_a_result_of_its_own() {
    let green = completed("exit_code", 0, GREEN);
    for source in [
        format!("{RUN}; text('exit_code: 0')"),
        format!("if (never) {{ {RUN} }}"),
    ] {
        assert_ne!(
            script(Log::new(Client::Codex), &source, &green).audit()["status"],
            "passed"
        );
    }
}

#[test]
fn a_script_or_its_command_may_end_in_a_later_call() {
    let green = completed("exit_code", 0, GREEN);
    script(
        Log::new(Client::Codex),
        RUN,
        "Script running with cell ID 9\nOutput:\n",
    )
    .call("w", "wait", json!({ "cell_id": "9" }))
    .result("w", &green, false)
    .is("passed");

    let started = script(
        Log::new(Client::Codex),
        RUN,
        &completed("session_id", 7, ""),
    );
    started.is("inconclusive");
    let poll = "text(JSON.stringify(await tools.write_stdin({session_id: 7, chars: ''})))";
    script(started.clone(), poll, &green).is("passed");
    let ended = json!({ "type": "exec_command_end", "process_id": "7", "exit_code": 1, "aggregated_output": RED });
    started.add("event_msg", ended).is("failed");
}

#[test]
fn the_header_may_start_with_the_command() {
    let reply = format!(
        "Command: /bin/zsh -lc x\nChunk ID: 1\nProcess exited with code 1\nOutput:\n{GREEN}"
    );
    Log::new(Client::Codex)
        .start("a", TEST)
        .result("a", &reply, false)
        .is("failed");
}
