//! What DSH's tools do. DSH ignores an argument that a tool does not declare, so only declared ones are read.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

use crate::arguments::{file, listing, optional_text, search, shell, text};

pub(super) const SHELL: &str = "bash";
pub(super) const JOB_OUTPUT: &str = "job_output";

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        SHELL => shell(arguments, &["workdir"], Dialect::Posix),
        "pwsh" => shell(arguments, &["workdir"], Dialect::PowerShell),
        "read" | "read_image" => file(arguments, &["file_path"], Access::Read),
        "write" => file(arguments, &["file_path"], Access::Replace),
        "edit" => file(arguments, &["file_path"], Access::Write),
        "str_replace_editor" if arguments["command"] == "view" => {
            file(arguments, &["path"], Access::Read)
        }
        "str_replace_editor" if arguments["command"] == "create" => {
            file(arguments, &["path"], Access::Replace)
        }
        "str_replace_editor" => file(arguments, &["path"], Access::Write),
        "grep" => search(arguments, &["path"], &["include"]),
        "glob" => listing(arguments, &["path"]),
        // Moving to a folder is as safe as looking at it. Later calls are judged in the new folder.
        "working_directory" => {
            let folder = optional_text(arguments, &["cd"])?;
            Some(folder.map_or(Action::Bookkeeping, |folder| {
                Action::file(folder, Access::List)
            }))
        }
        "run_code" => text(arguments, &["code"]).map(Action::Code),
        "workflow" => text(arguments, &["script"]).map(Action::Code),
        "web_fetch" => text(arguments, &["url"]).map(Action::Fetch),
        "send_message" | "subagent" | "subagent_fork" => Some(Action::Delegation),
        "interrupt_agent" | "job_kill" | "skill" => Some(Action::SessionControl),
        JOB_OUTPUT | "ask_user_question" | "get_goal" | "job_list" | "list_agents" | "present"
        | "schedule_list" | "todo_write" => Some(Action::Bookkeeping),
        _ => None,
    }
}
