use serde_json::json;

use crate::log::{Client, GREEN, Log, ROOT, TEST, each};

#[test]
fn a_background_run_counts_once_its_end_is_seen_and_if_no_edit_came_between() {
    let launched = Log::new(Client::Dsh)
        .call(
            "run",
            "bash",
            json!({ "command": TEST, "run_in_background": true }),
        )
        .result("run", "started background job bash-1", false);
    let polled = |log: Log, status| {
        let report = format!("{GREEN}[status: {status}]");
        log.call("poll", "job_output", json!({ "job_id": "bash-1" }))
            .result("poll", &report, false)
    };
    polled(launched.clone(), "completed, exit code: 0").is("passed");
    polled(launched.clone(), "running").is("inconclusive");
    polled(launched.edit(), "completed, exit code: 0").is("inconclusive");
}

#[test]
fn the_calls_of_a_program_are_listed_and_the_program_may_have_written() {
    let inner = json!({ "rootCallId": "a", "subCallId": "a:code:1", "name": "bash", "arguments": { "command": TEST }, "content": [{ "text": GREEN }] });
    let log = Log::new(Client::Dsh)
        .call("a", "run_code", json!({ "code": "work()" }))
        .add("tool/code-dispatch-start", inner.clone())
        .add("tool/code-dispatch", inner)
        .result("a", "Error: it threw", true);
    assert_eq!(
        each(&log.is("inconclusive")["calls"], "tool"),
        json!(["run_code", "bash"])
    );
}

#[test]
fn missing_events_are_damage_and_packed_ones_are_not() {
    let end = |seq| json!({ "type": "step/end", "seq": seq, "data": {} });
    let packed = Log::new(Client::Dsh)
        .green()
        .raw(json!({ "type": "text-chunks", "seq0": 2, "data": { "dt": [1, 1] } }));
    packed.clone().raw(end(5)).is("passed");
    let report = packed.raw(end(7)).audit();
    assert_eq!(report["status"], "inconclusive");
    assert_eq!(
        report["damage"],
        json!([{ "line": 5, "cause": "the events from seq 5 to 6 are missing" }])
    );
}

/// A call to the ordinary `bash` of DSH 0.2, which runs it as a job.
fn start_job(log: Log, id: &str, command: &str) -> Log {
    log.call(
        id,
        "bash",
        json!({ "command": command, "description": "a step" }),
    )
    .add(
        "job/registered",
        json!({ "jobId": format!("bash-{id}"), "toolCall": { "callId": id } }),
    )
}

fn end_job(log: Log, id: &str, detail: &str) -> Log {
    log.add(
        "job/settled",
        json!({ "jobId": format!("bash-{id}"), "detail": detail }),
    )
}

fn flat_result(log: Log, id: &str, text: &str) -> Log {
    let message = json!({ "toolCallId": id, "content": [{ "type": "text", "text": text }] });
    log.add("tool/result", json!({ "message": message }))
}

fn run_job(log: Log, detail: &str, text: &str) -> Log {
    flat_result(
        end_job(start_job(log, "run", TEST), "run", detail),
        "run",
        text,
    )
}

#[test]
fn in_format_4_the_exit_code_is_the_jobs_whatever_the_text_says() {
    let run = |detail, text: &str| run_job(Log::new(Client::Dsh), detail, text);
    assert_eq!(run("exit code: 0", GREEN).is("passed")["damaged_lines"], 0);
    run("exit code: 1", "it broke\n").is("failed");
    run("signal: SIGKILL", GREEN).is("inconclusive");
    run("exit code: 1; [sandbox: file access denied]", "it broke").is("inconclusive");
}

#[test]
fn a_command_that_became_a_job_at_its_timeout_has_its_real_end_or_none() {
    let notice =
        "[still running after 300ms; moved to background job bash-run]\nThe command keeps running.";
    let running = flat_result(start_job(Log::new(Client::Dsh), "run", TEST), "run", notice);
    running.is("inconclusive");
    end_job(running.clone(), "run", "exit code: 1").is("failed");
    let read = end_job(running, "run", "exit code: 0").call(
        "poll",
        "job_output",
        json!({ "job_id": "bash-run" }),
    );
    flat_result(
        read,
        "poll",
        &format!("{GREEN}[status: completed, exit code: 0]"),
    )
    .is("passed");

    let without_jobs = Log::new(Client::Dsh).call(
        "run",
        "bash",
        json!({ "command": TEST, "description": "a step" }),
    );
    flat_result(without_jobs, "run", notice).is("inconclusive");
}

#[test]
fn a_run_is_in_the_folder_that_the_session_moved_to() {
    let red = run_job(Log::new(Client::Dsh), "exit code: 1", "it broke\n");
    let green_in = |cwd: String| {
        let moved = red
            .clone()
            .add("working-directory/change", json!({ "cwd": cwd }));
        run_job(moved, "exit code: 0", GREEN).audit()["status"] == "passed"
    };
    assert!(green_in(ROOT.into()));
    assert!(!green_in(format!("{ROOT}/sub")));
}

#[test]
fn a_persistent_shells_run_needs_its_closing_line() {
    let run = |text: &str| {
        flat_result(
            Log::new(Client::Dsh).call("run", "bash", json!({ "command": TEST })),
            "run",
            text,
        )
    };
    run(&format!("{GREEN}[Command finished with exit code 0]")).is("passed");
    run("it broke\n[Command finished with exit code 1]").is("failed");
    run(GREEN).is("inconclusive");
}
