//! What DSH's tools do.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

use crate::arguments::{file, listing, search, shell, text};

const PATH: &[&str] = &["file_path", "path"];

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        "bash" => shell(arguments, &["workdir"], Dialect::Posix),
        "pwsh" => shell(arguments, &["workdir"], Dialect::PowerShell),
        "read" | "read_image" => file(arguments, PATH, Access::Read),
        "str_replace_editor" if arguments["command"] == "view" => {
            file(arguments, PATH, Access::Read)
        }
        "write" | "edit" | "str_replace_editor" => file(arguments, PATH, Access::Write),
        "grep" => search(arguments, PATH, &["glob", "include"]),
        "glob" | "ls" => listing(arguments, PATH),
        "run_code" => text(arguments, &["code"]).map(Action::Code),
        "web_fetch" => text(arguments, &["url"]).map(Action::Fetch),
        "subagent" => Some(Action::Delegation),
        "ask_user_question" | "get_goal" | "job_list" | "job_output" | "list_agents"
        | "todo_write" => Some(Action::Bookkeeping),
        _ => None,
    }
}
