//! What Gemini CLI's tools do.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

use crate::arguments::{file, listing, search, shell, text};

const FILE: &[&str] = &["file_path", "absolute_path"];
const FOLDER: &[&str] = &["dir_path", "path", "directory"];

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        "run_shell_command" => shell(arguments, FOLDER, Dialect::Posix),
        "read_file" => file(arguments, FILE, Access::Read),
        "write_file" => file(arguments, FILE, Access::Replace),
        "replace" => file(arguments, FILE, Access::Write),
        "grep_search" | "search_file_content" => {
            search(arguments, FOLDER, &["include_pattern", "include"])
        }
        "glob" | "list_directory" => listing(arguments, FOLDER),
        // The addresses stand in a sentence.
        "web_fetch" => text(arguments, &["prompt", "url"]).map(Action::Fetch),
        "invoke_agent" => Some(Action::Delegation),
        "activate_skill" => Some(Action::SessionControl),
        "ask_user"
        | "complete_task"
        | "enter_plan_mode"
        | "exit_plan_mode"
        | "get_internal_docs"
        | "list_background_processes"
        | "read_background_output"
        | "update_topic"
        | "write_todos" => Some(Action::Bookkeeping),
        _ => None,
    }
}
