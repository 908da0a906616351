//! What Copilot's tools do. Its log has its own names for them, and its hook events have Claude Code's.

use proctor_session::{Access, Action, Dialect};
use serde_json::{Value, json};

use crate::arguments::{file, input, listing, patch, search, shell, text};

const PATH: &[&str] = &["path"];
/// The statements with which SQLite reaches beyond the database that it has open.
const SQL_WITH_FILES: [&str; 3] = ["attach", "vacuum", "load_extension"];

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        "bash" | "Bash" => shell(arguments, &[], Dialect::Posix),
        "powershell" => shell(arguments, &[], Dialect::PowerShell),
        "write_bash" | "write_powershell" => input(arguments, "input"),
        "view" | "Read" => file(arguments, PATH, Access::Read),
        "create" | "Write" => file(arguments, PATH, Access::Replace),
        "edit" | "str_replace_editor" | "apply_patch" | "Edit" => edit(arguments),
        "grep" | "rg" | "Grep" => in_each_path(arguments, |one| search(one, PATH, &["glob"])),
        "glob" | "Glob" => in_each_path(arguments, |one| listing(one, PATH)),
        "web_fetch" | "WebFetch" => text(arguments, &["url"]).map(Action::Fetch),
        "task" | "Agent" | "write_agent" => Some(Action::Delegation),
        "skill" | "stop_bash" | "stop_powershell" => Some(Action::SessionControl),
        // The session's own database, in which the agent keeps its list of tasks.
        "sql" | "session_store_sql" => {
            let query = text(arguments, &["query"])?.to_lowercase();
            let stays_inside = !SQL_WITH_FILES.iter().any(|word| query.contains(word));
            stays_inside.then_some(Action::Bookkeeping)
        }
        "ask_user"
        | "AskUserQuestion"
        | "exit_plan_mode"
        | "fetch_copilot_cli_documentation"
        | "list_agents"
        | "list_bash"
        | "list_powershell"
        | "read_agent"
        | "read_bash"
        | "read_powershell"
        | "report_intent"
        | "task_complete"
        | "TodoWrite"
        | "update_todo" => Some(Action::Bookkeeping),
        _ => None,
    }
}

/// A hook event calls three tools `Edit`, and only their arguments tell them apart.
fn edit(arguments: &Value) -> Option<Action> {
    let patch_keys = ["input", "patch"];
    if text(arguments, &patch_keys).is_some() {
        return patch(arguments, &patch_keys);
    }
    let access = match arguments["command"].as_str() {
        Some("view") => Access::Read,
        Some("create") => Access::Replace,
        _ => Access::Write,
    };
    file(arguments, PATH, access)
}

/// `paths` is one folder or a list of them. Older releases take `path`.
fn in_each_path(arguments: &Value, read: impl Fn(&Value) -> Option<Action>) -> Option<Action> {
    let paths = match &arguments["paths"] {
        Value::Null => return read(arguments),
        Value::Array(paths) if paths.is_empty() => return read(arguments),
        Value::Array(paths) => paths.as_slice(),
        path => std::slice::from_ref(path),
    };
    let mut files = Vec::new();
    for path in paths {
        let one =
            json!({ "path": path, "pattern": arguments["pattern"], "glob": arguments["glob"] });
        let Action::Files(more) = read(&one)? else {
            return None;
        };
        files.extend(more);
    }
    Some(Action::Files(files))
}
