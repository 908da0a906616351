//! `proctor report`, the morning after a night of hook events. No command in them is run.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Account, run};

const GREEN: &str = "Ran 3 tests in 0.001s\n\nOK\n";

struct Agent<'a> {
    account: &'a Account,
    session: &'a str,
    folder: &'a str,
}

impl<'a> Agent<'a> {
    fn start(account: &'a Account, session: &'a str, folder: &'a str) -> Self {
        let agent = Self {
            account,
            session,
            folder,
        };
        agent.event("SessionStart", json!({ "source": "startup" }));
        agent.event("UserPromptSubmit", json!({ "prompt": "Fix the project." }));
        agent
    }

    fn event(&self, name: &str, mut event: Value) -> String {
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!(self.session);
        event["cwd"] = json!(self.account.home.join(self.folder));
        let ran = self
            .account
            .pipe(&["hook", "claude-code"], event.to_string().as_bytes());
        ran.exits(0).stdout
    }

    fn call(command: &str) -> Value {
        json!({ "tool_name": "Bash", "tool_use_id": command, "tool_input": { "command": command } })
    }

    fn asks(&self, command: &str) -> String {
        self.event("PreToolUse", Self::call(command))
    }

    fn runs(&self, command: &str, output: &str) {
        self.asks(command);
        let mut call = Self::call(command);
        call["tool_response"] = json!({ "stdout": output, "stderr": "" });
        self.event("PostToolUse", call);
    }

    fn edits(&self, content: &str) {
        let file = self.account.home.join(self.folder).join("calc.py");
        let input = json!({ "file_path": file, "content": content });
        let mut call = json!({ "tool_name": "Write", "tool_use_id": content, "tool_input": input });
        self.event("PreToolUse", call.clone());
        fs::write(file, content).unwrap();
        call["tool_response"] = json!({});
        self.event("PostToolUse", call);
    }

    fn stops(&self) {
        self.event("Stop", json!({ "last_assistant_message": "That is all." }));
    }
}

/// One session was stopped twice, one failed in a worktree that is gone, one passed elsewhere, and one only read.
pub(super) fn after_a_night() -> Account {
    let account = Account::new();
    let shell = |script: &str| run(account.program("sh").args(["-ec", script]), b"").exits(0);
    shell(
        "git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a
         git worktree add -q ../fix; git init -q ../other",
    );
    account.proctor(&["autonomy", "unattended"]).exits(0);

    let stopped = Agent::start(&account, "stopped", "project");
    stopped.asks("git push --force");
    stopped.asks("git push --force");
    let script = Agent::call("./deploy.sh '<script>alert(1)</script>'");
    stopped.event("PreToolUse", script.clone());
    stopped.event("PermissionRequest", script);
    stopped.stops();

    let failed = Agent::start(&account, "failed", "fix");
    failed.edits("x = 1");
    let mut red = Agent::call("python3 -m unittest");
    failed.event("PreToolUse", red.clone());
    red["error"] = json!("Exit code 1\nRan 3 tests in 0.001s\n\nFAILED (failures=1)\n");
    failed.event("PostToolUseFailure", red);
    // The gate sends it back twice.
    (0..3).for_each(|_| failed.stops());
    shell("git worktree remove --force ../fix");

    let passed = Agent::start(&account, "passed", "other");
    passed.edits("x = 2");
    passed.runs("python3 -m unittest", GREEN);
    passed.stops();

    let reader = Agent::start(&account, "reader", "project");
    reader.runs("cat README.md", "A project.\n");
    reader.stops();
    account
}

fn report(account: &Account) -> Value {
    run(
        account
            .command(&["report", "--json"])
            .current_dir(&account.home),
        b"",
    )
    .exits(0)
    .json()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn every_tree_is_covered_from_any_folder_with_the_most_urgent_first() {
    let account = after_a_night();
    let report = report(&account);
    let sessions = &report["sessions"];
    assert_eq!(
        column(sessions, "tree"),
        json!(["~/project", "~/fix", "~/other"])
    );
    assert_eq!(
        column(sessions, "status"),
        json!([null, "failed", "passed"])
    );
    assert_eq!(column(sessions, "needs_you"), json!([true, true, false]));
    assert_eq!(report["quiet_sessions"], 1);
    let calls = &sessions[0]["calls"];
    assert_eq!(column(calls, "state"), json!(["waiting", "waiting"]));
    assert_eq!(calls[0]["times"], 2);

    let approve = format!("proctor approve {}", calls[0]["id"].as_str().unwrap());
    account
        .proctor(&["report"])
        .exits(0)
        .says(&approve)
        .says("FAILED  ~/fix");
    account
        .proctor(&["report", "--since", "2999-01-01"])
        .says("No agent has worked");
    account
        .proctor(&["report", "--since", "soon"])
        .exits(2)
        .says("such as 8h");
}

#[test]
fn a_call_that_was_approved_from_home_stops_waiting_and_is_seen_to_run() {
    let account = after_a_night();
    let id = report(&account)["sessions"][0]["calls"][0]["id"].clone();
    let mut approve = account.command(&["approve", id.as_str().unwrap()]);
    run(approve.current_dir(&account.home), b"").exits(0);
    Agent {
        account: &account,
        session: "stopped",
        folder: "project",
    }
    .runs("git push --force", "");
    let calls = &report(&account)["sessions"][0]["calls"];
    assert_eq!(column(calls, "state"), json!(["waiting", "ran", "stopped"]));
    assert_eq!(calls[1]["label"], "git push --force");
}

#[test]
fn a_pass_is_not_shown_for_work_that_came_after_it() {
    let account = Account::new();
    let agent = Agent::start(&account, "s", "project");
    agent.edits("x = 1");
    agent.runs("python3 -m unittest", GREEN);
    agent.stops();
    assert_eq!(report(&account)["sessions"][0]["status"], "passed");

    agent.event("UserPromptSubmit", json!({ "prompt": "Go on." }));
    agent.edits("x = 2");
    let session = &report(&account)["sessions"][0];
    assert_eq!(
        (&session["status"], &session["needs_you"]),
        (&json!(null), &json!(true))
    );
}
