//! `proctor hook` as a client meets it: what it prints and how it exits when things go wrong.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::{Account, Ran, run};

const CLIENTS: [&str; 2] = ["claude-code", "codex"];

fn send(account: &Account, client: &str, name: &str, mut event: Value) -> Ran {
    event["hook_event_name"] = name.into();
    event["session_id"] = "session".into();
    event["cwd"] = event.get("cwd").cloned().unwrap_or(json!(account.project));
    account.pipe(&["hook", client], event.to_string().as_bytes())
}

fn call(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "call-1" })
}

fn decision(ran: Ran) -> Value {
    let ran = ran.exits(0);
    if ran.stdout.is_empty() {
        Value::Null
    } else {
        ran.json()["hookSpecificOutput"]["permissionDecision"].clone()
    }
}

pub(crate) fn before_call(account: &Account, client: &str, command: &str) -> Value {
    decision(send(account, client, "PreToolUse", call(command)))
}

#[test]
fn unreadable_input_blocks_with_a_reason() {
    let account = Account::new();
    let no_tool = br#"{"hook_event_name":"PreToolUse","session_id":"s"}"#;
    for client in CLIENTS {
        for input in [
            &b""[..],
            b"{}",
            b"null",
            b"\xff\xfe",
            br#"{"hook_event_name":"PreTo"#,
            no_tool,
        ] {
            assert_eq!(
                account
                    .pipe(&["hook", client], input)
                    .exits(2)
                    .says("hook event")
                    .stdout,
                ""
            );
        }
    }
    assert_eq!(before_call(&account, "claude-code", "ls"), "allow");
}

#[test]
fn broken_settings_block_calls_but_not_prompts_or_stopping() {
    let account = Account::new();
    account.configure("[review]\ntriag = 'off'\n");
    send(&account, "claude-code", "PreToolUse", call("ls"))
        .exits(2)
        .says("triag");
    send(
        &account,
        "claude-code",
        "UserPromptSubmit",
        json!({ "prompt": "Go on." }),
    )
    .exits(1)
    .says("triag");
    send(&account, "claude-code", "Stop", json!({}))
        .exits(1)
        .says("triag");
}

#[test]
fn a_damaged_store_approves_nothing_and_still_denies() {
    let account = Account::new();
    fs::write(account.state.join("ledger.db"), "some other file").unwrap();
    assert_ne!(before_call(&account, "claude-code", "ls"), "allow");
    assert!(
        !send(&account, "codex", "PermissionRequest", call("ls"))
            .stdout
            .contains("\"allow\"")
    );
    assert_eq!(before_call(&account, "codex", "proctor trust"), "deny");
    send(
        &account,
        "claude-code",
        "UserPromptSubmit",
        json!({ "prompt": "Go on." }),
    )
    .exits(1)
    .says("ledger.db");
}

#[test]
fn a_locked_store_gives_an_answer_and_no_approval() {
    let account = Account::new();
    assert_eq!(before_call(&account, "claude-code", "ls"), "allow");
    let other_writer = rusqlite::Connection::open(account.state.join("ledger.db")).unwrap();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let answer = before_call(&account, "claude-code", "ls");
    assert!(answer == "ask" || answer == "deny", "{answer}");
}

#[test]
fn a_model_that_never_answers_ends_in_a_denial() {
    let account = Account::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    account.configure(&format!(
        "[review]\nreviewTimeoutMs = 300\n[model]\nprotocol = 'openai'\nname = 'm'\nbaseUrl = 'http://{}'\n",
        silent.local_addr().unwrap()
    ));
    for client in CLIENTS {
        assert_eq!(before_call(&account, client, "./release.sh"), "deny");
    }
}

#[test]
fn a_command_in_another_folder_is_still_under_the_sessions_prohibitions() {
    let account = Account::new();
    account.write("../other/.git/HEAD", "ref: refs/heads/main\n");
    let mut elsewhere = call("make docs");
    elsewhere["cwd"] = json!(account.home.join("other"));
    assert_eq!(
        decision(send(&account, "codex", "PreToolUse", elsewhere.clone())),
        Value::Null
    );
    account.proctor(&["forbid", "make docs"]).exits(0);
    assert_eq!(
        decision(send(&account, "codex", "PreToolUse", elsewhere)),
        "deny"
    );
}

#[test]
fn a_session_in_the_home_folder_is_reviewed_and_raises_no_error() {
    let account = Account::new();
    let mut event = call("proctor trust");
    event["cwd"] = json!(account.home);
    assert_eq!(
        decision(send(&account, "claude-code", "PreToolUse", event.clone())),
        "deny"
    );
    for name in [
        "UserPromptSubmit",
        "PostToolUse",
        "Stop",
        "SessionEnd",
        "SomeLaterEvent",
    ] {
        assert_eq!(
            send(&account, "claude-code", name, event.clone())
                .exits(0)
                .stdout,
            ""
        );
    }
}

#[test]
fn an_event_that_another_client_sends_through_claude_codes_settings_is_answered_once_at_most() {
    let account = Account::new();
    let answer = |field: &str| {
        let mut event = call("proctor trust");
        event[field] = json!("any");
        decision(send(&account, "claude-code", "PreToolUse", event))
    };
    let (cursor, copilot) = ("cursor_version", "timestamp");
    assert_eq!([cursor, copilot].map(answer), [Value::Null, json!("deny")]);
    account.proctor(&["install", "copilot"]).exits(0);
    assert_eq!(
        [copilot, "some_new_field"].map(answer),
        [Value::Null, json!("deny")]
    );
}

#[test]
fn every_agents_hooks_are_protected_where_its_variable_moves_them() {
    let account = Account::new();
    for (variable, file) in [
        ("CLAUDE_CONFIG_DIR", "settings.json"),
        ("CODEX_HOME", "hooks.json"),
        ("COPILOT_HOME", "hooks/proctor.json"),
        ("GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("XDG_CONFIG_HOME", "opencode/plugins/proctor.js"),
    ] {
        let line = format!("echo > ~/moved/{file}");
        let request = json!({ "session": file, "cwd": account.project, "tool": "bash", "arguments": { "command": line } });
        let outcome = |folder: &str| {
            let mut command = account.command(&["review", "--json"]);
            command.env(variable, account.home.join(folder));
            run(&mut command, request.to_string().as_bytes()).json()["outcome"].take()
        };
        assert_eq!(
            ["moved", "elsewhere"].map(outcome),
            ["deny", "ask"],
            "{variable}"
        );
    }
}
