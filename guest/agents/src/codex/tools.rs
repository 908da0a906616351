//! What Codex's tools do.

use proctor_session::{Access, Action};
use serde_json::Value;

use crate::arguments::{file, input, listing, patch, process, search, text};

/// Codex groups its own tools. A hook gets the group's name before the tool's, as in `collaborationspawn_agent`.
const NAMESPACES: [&str; 5] = [
    "collaboration",
    "multi_agent_v1",
    "functions",
    "clock",
    "skills",
];

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match without_namespace(tool) {
        // Hooks call every shell tool `Bash`.
        "Bash" | "exec_command" | "shell" | "shell_command" | "local_shell" | "container.exec" => {
            process(arguments)
        }
        "write_stdin" => input(arguments, "chars"),
        "apply_patch" => patch(arguments, &["command", "input", "patch"]),
        "read_file" | "view_image" => file(arguments, &["file_path", "path"], Access::Read),
        "grep_files" => search(arguments, &["path"], &["include"]),
        "list_dir" => listing(arguments, &["dir_path"]),
        "exec" => text(arguments, &["code", "input", "command"]).map(Action::ToolScript),
        "js_repl" => text(arguments, &["code", "input"]).map(Action::Code),
        "spawn_agent" | "resume_agent" | "send_input" | "send_message" | "followup_task" => {
            Some(Action::Delegation)
        }
        "close_agent" | "interrupt_agent" => Some(Action::SessionControl),
        "curr_time"
        | "get_goal"
        | "list_agents"
        | "request_user_input"
        | "request_user_input_async"
        | "send_message_to_user_async"
        | "sleep"
        | "tool_search"
        | "update_goal"
        | "update_plan"
        | "wait"
        | "wait_agent" => Some(Action::Bookkeeping),
        _ => None,
    }
}

pub(super) fn without_namespace(tool: &str) -> &str {
    let name = NAMESPACES.iter().find_map(|group| tool.strip_prefix(group));
    name.map_or(tool, |name| name.trim_start_matches(['.', '_']))
}
