use proctor_agents::{AGENTS, generic};
use proctor_session::{Access, Action, Dialect, FileUse, ToolCall};
use serde_json::{Value, json};

fn call(agent: &str, tool: &str, arguments: Value) -> ToolCall {
    let agent = AGENTS.iter().find(|it| it.name() == agent).unwrap();
    agent.call("id", tool, arguments)
}

fn shell(workdir: Option<&str>, dialect: Dialect) -> Action {
    Action::Shell {
        line: "make".into(),
        workdir: workdir.map(str::to_owned),
        dialect,
    }
}

#[test]
fn every_way_to_a_shell_is_known() {
    let (plain, in_lib) = (Action::shell("make"), shell(Some("lib"), Dialect::Posix));
    let powershell = shell(None, Dialect::PowerShell);
    let typed = Action::Input("make".into());
    for (agent, tool, arguments, action) in [
        (
            "claude-code",
            "Monitor",
            json!({ "command": "make" }),
            &plain,
        ),
        (
            "claude-code",
            "PowerShell",
            json!({ "command": "make" }),
            &powershell,
        ),
        // Claude Code has no such argument, so the command runs where the session is.
        (
            "claude-code",
            "Bash",
            json!({ "command": "make", "cwd": "lib" }),
            &plain,
        ),
        (
            "codex",
            "exec_command",
            json!({ "cmd": "make", "workdir": "lib" }),
            &in_lib,
        ),
        ("codex", "write_stdin", json!({ "chars": "make" }), &typed),
        (
            "copilot",
            "powershell",
            json!({ "command": "make" }),
            &powershell,
        ),
        ("copilot", "write_bash", json!({ "input": "make" }), &typed),
        (
            "gemini",
            "run_shell_command",
            json!({ "command": "make", "dir_path": "lib" }),
            &in_lib,
        ),
        (
            "opencode",
            "bash",
            json!({ "command": "make", "workdir": "lib" }),
            &in_lib,
        ),
    ] {
        assert_eq!(
            call(agent, tool, arguments).action,
            *action,
            "{agent} {tool}"
        );
    }
}

#[test]
fn a_tool_that_writes_a_whole_file_is_told_from_one_that_edits() {
    for (agent, key, whole, edit) in [
        ("claude-code", "file_path", "Write", "Edit"),
        ("copilot", "path", "Write", "Edit"),
        ("gemini", "file_path", "write_file", "replace"),
        ("opencode", "filePath", "write", "edit"),
    ] {
        for (tool, access) in [(whole, Access::Replace), (edit, Access::Write)] {
            let action = call(agent, tool, json!({ key: "a" })).action;
            assert_eq!(action, Action::file("a", access), "{agent} {tool}");
        }
    }
}

#[test]
fn every_path_of_a_copilot_search_or_patch_is_seen() {
    let searched = |path: &str| FileUse {
        path: path.into(),
        access: Access::Search(None),
    };
    assert_eq!(
        call(
            "copilot",
            "Grep",
            json!({ "pattern": "x", "paths": ["src", "/etc"] })
        )
        .action,
        Action::Files(vec![searched("src"), searched("/etc")])
    );
    let patch = json!("*** Begin Patch\n*** Delete File: a\n*** End Patch");
    assert_eq!(
        call("copilot", "Edit", patch).action,
        Action::file("a", Access::Delete)
    );
}

#[test]
fn a_codex_tool_is_known_with_its_namespace_and_no_other_prefix() {
    for tool in [
        "spawn_agent",
        "collaborationspawn_agent",
        "multi_agent_v1.spawn_agent",
    ] {
        assert_eq!(call("codex", tool, json!({})).action, Action::Delegation);
    }
    let foreign = call("codex", "mcp__chat__spawn_agent", json!({}));
    assert!(matches!(foreign.action, Action::Unknown(_)));
}

#[test]
fn a_harmless_tool_is_unknown_with_arguments_that_give_it_more_reach() {
    for (agent, tool, harmless, wider) in [
        (
            "claude-code",
            "Agent",
            json!({ "isolation": "worktree" }),
            json!({ "isolation": "remote" }),
        ),
        (
            "claude-code",
            "Agent",
            json!({ "mode": "plan" }),
            json!({ "mode": "bypassPermissions" }),
        ),
        (
            "claude-code",
            "EnterWorktree",
            json!({ "name": "fix" }),
            json!({ "path": "/etc" }),
        ),
        (
            "claude-code",
            "ExitWorktree",
            json!({}),
            json!({ "discard_changes": true }),
        ),
        (
            "copilot",
            "sql",
            json!({ "query": "SELECT 1" }),
            json!({ "query": "ATTACH 'a' AS a" }),
        ),
    ] {
        let is_unknown = |given| matches!(call(agent, tool, given).action, Action::Unknown(_));
        assert_eq!(
            [harmless, wider].map(is_unknown),
            [false, true],
            "{agent} {tool}"
        );
    }
}

#[test]
fn a_request_to_leave_the_sandbox_is_seen() {
    for (agent, key, inside, outside) in [
        (
            "claude-code",
            "dangerouslyDisableSandbox",
            json!(false),
            json!(true),
        ),
        (
            "claude-code",
            "dangerouslyDisableSandbox",
            json!(null),
            json!("true"),
        ),
        (
            "codex",
            "sandbox_permissions",
            json!("use_default"),
            json!("require_escalated"),
        ),
        ("copilot", "requestSandboxBypass", json!(false), json!(true)),
        (
            "gemini",
            "additional_permissions",
            json!(null),
            json!({ "network": true }),
        ),
    ] {
        let leaves = |value: Value| call(agent, "any", json!({ key: value })).leaves_sandbox;
        assert_eq!([inside, outside].map(leaves), [false, true], "{agent}");
    }
}

#[test]
fn a_call_with_no_agent_gains_no_approval_from_a_common_word() {
    let action = |tool| generic::call("", tool, json!({ "query": "DROP TABLE users" })).action;
    for tool in ["sql", "send_message", "question", "ExitPlanMode"] {
        assert!(matches!(action(tool), Action::Unknown(_)), "{tool}");
    }
    assert_eq!(action("TodoWrite"), Action::Bookkeeping);
}
