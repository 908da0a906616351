//! What Claude Code's tools do.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

use crate::arguments::{file, is_set, listing, search, shell, text};

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        "Bash" => shell(arguments, &[], Dialect::Posix),
        // With `ws`, it listens to a web socket.
        "Monitor" if arguments["ws"].is_null() => shell(arguments, &[], Dialect::Posix),
        "PowerShell" => shell(arguments, &[], Dialect::PowerShell),
        "Read" => file(arguments, &["file_path"], Access::Read),
        "LSP" => file(arguments, &["filePath"], Access::Read),
        "NotebookRead" => file(arguments, &["notebook_path"], Access::Read),
        "Write" => file(arguments, &["file_path"], Access::Replace),
        "Edit" | "MultiEdit" => file(arguments, &["file_path"], Access::Write),
        "NotebookEdit" => file(arguments, &["notebook_path"], Access::Write),
        "Grep" => search(arguments, &["path"], &["glob", "include"]),
        "Glob" | "LS" => listing(arguments, &["path"]),
        "WebFetch" => text(arguments, &["url"]).map(Action::Fetch),
        "Agent" | "Task" if stays_reviewed(arguments) => Some(Action::Delegation),
        "Skill" | "TaskStop" | "KillShell" | "KillBash" => Some(Action::SessionControl),
        // With a path, it moves the session into a folder of the agent's choice.
        "EnterWorktree" if arguments["path"].is_null() => Some(Action::SessionControl),
        "ExitWorktree" if !is_set(&arguments["discard_changes"]) => Some(Action::SessionControl),
        "AskUserQuestion" | "BashOutput" | "CronList" | "EnterPlanMode" | "ExitPlanMode"
        | "ListAgents" | "ReadNotifications" | "ReportFindings" | "StructuredOutput"
        | "TaskCreate" | "TaskGet" | "TaskList" | "TaskOutput" | "TaskUpdate" | "TodoRead"
        | "TodoWrite" | "ToolSearch" => Some(Action::Bookkeeping),
        _ => None,
    }
}

/// Whether a sub-agent works on this machine, where its calls reach the hooks, and asks for no looser permission mode.
fn stays_reviewed(arguments: &Value) -> bool {
    arguments["isolation"] != "remote"
        && matches!(arguments["mode"].as_str(), None | Some("default" | "plan"))
}
