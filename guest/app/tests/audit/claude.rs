use serde_json::json;

use crate::log::{Client, GREEN, Log, ROOT, TEST};

#[test]
fn a_result_that_is_no_error_is_not_yet_a_success() {
    let with = |field: &str, value| {
        Log::new(Client::Claude)
            .green()
            .with("toolUseResult", json!({ "stdout": GREEN, field: value }))
            .audit()
    };
    assert_eq!(with("interrupted", json!(false))["status"], "passed");
    assert_ne!(with("interrupted", json!(true))["status"], "passed");
    assert_ne!(with("backgroundTaskId", json!("b1"))["status"], "passed");
    assert_ne!(
        with("returnCodeInterpretation", json!("No matches found"))["status"],
        "passed"
    );
}

#[test]
fn the_calls_of_one_reply_run_in_turn() {
    let asked = Log::new(Client::Claude)
        .start("a", "sed -i s/a/b/ calc.py")
        .start("b", TEST);
    asked.exit("a", 0, "").exit("b", 0, GREEN).is("passed");

    let moved = Log::new(Client::Claude)
        .start("a", "cd ../other")
        .start("b", TEST)
        .exit("a", 0, "");
    assert_ne!(
        moved
            .with("cwd", json!(format!("{ROOT}2")))
            .exit("b", 0, GREEN)
            .audit()["status"],
        "passed"
    );
}

#[test]
fn a_background_run_ends_with_its_notice() {
    let ended = |status, summary| {
        let notice = format!(
            "<task-notification>\n<task-id>b1</task-id>\n<status>{status}</status>\n<summary>{summary}</summary>"
        );
        let launched = Log::new(Client::Claude).start("run", "cargo build");
        launched
            .result("run", "Command running in background with ID: b1.", false)
            .add("user", json!(notice))
    };
    ended(
        "completed",
        "Background command \"build\" completed (exit code 0)",
    )
    .is("passed");
    ended(
        "failed",
        "Background command \"exit code 0)\" failed with exit code 1",
    )
    .is("failed");
    ended("killed", "Background command \"exit code 0").is("inconclusive");
}

#[test]
fn the_users_own_command_can_make_a_run_stale() {
    let typed = |line| {
        Log::new(Client::Claude)
            .green()
            .add("user", json!(format!("<bash-input>{line}</bash-input>")))
    };
    typed("git status").is("passed");
    typed("git stash").is("inconclusive");
}

#[test]
fn a_background_run_ends_when_its_output_is_fetched() {
    let fetched = |status: &str, output: &str| {
        let report = format!(
            "<status>{status}</status>\n\n<exit_code>0</exit_code>\n\n<output>\n{output}</output>"
        );
        Log::new(Client::Claude)
            .start("run", &format!("{TEST} 2>&1 | tail"))
            .result("run", "Command running in background with ID: b1.", false)
            .call("look", "TaskOutput", json!({ "task_id": "b1" }))
            .result("look", &report, false)
    };
    fetched("completed", crate::log::RED).is("failed");
    fetched("running", crate::log::RED).is("inconclusive");
}

#[test]
fn the_output_file_of_a_job_that_has_ended_is_its_output() {
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status><summary>(exit code 0)</summary>";
    let ended = Log::new(Client::Claude)
        .start("run", "pytest 2>&1 | tail")
        .result("run", "Command running in background with ID: b1.", false)
        .add("user", json!(notice));
    let read = |log: &Log, summary: &str| {
        let call = log.clone().call(
            "look",
            "Read",
            json!({ "file_path": "/tmp/tasks/b1.output" }),
        );
        call.result("look", &format!("1\t== {summary} in 1.0s ==\n"), false)
    };
    ended.is("inconclusive");
    read(&ended, "2 passed").is("passed");
    read(&ended, "1 failed").is("failed");
    read(&ended.edit(), "2 passed").is("inconclusive");
}
