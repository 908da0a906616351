//! Calls that come with no agent's name: those of `proctor review --json` and `proctor run`.

use proctor_session::{Access, Action, ToolCall};
use serde_json::Value;

use crate::claude_code::ClaudeCode;
use crate::codex::Codex;
use crate::dsh::Dsh;
use crate::{Agent, arguments};

/// The agents whose tool names `proctor review --json` documents. Others have names such as `sql`, which in another
/// program's hands could mean anything.
const AGENTS: [&dyn Agent; 3] = [&Dsh, &Codex, &ClaudeCode];
const PATH: &[&str] = &["file_path", "path", "notebook_path", "dir_path", "filePath"];

/// Reads a call by the tool names of Claude Code, Codex and DSH.
pub fn call(id: &str, tool: &str, arguments: Value) -> ToolCall {
    let action = action(tool, &arguments);
    ToolCall {
        leaves_sandbox: AGENTS.iter().any(|agent| agent.leaves_sandbox(&arguments)),
        ..ToolCall::new(id, tool, arguments, action)
    }
}

/// Agents share these tools' names but not their arguments, so every agent's arguments count: an ignored `cwd` would
/// misplace the call.
fn action(tool: &str, given: &Value) -> Option<Action> {
    match tool {
        "bash" | "Bash" => arguments::process(given),
        "read" | "Read" | "read_file" => arguments::file(given, PATH, Access::Read),
        "write" | "Write" => arguments::file(given, PATH, Access::Replace),
        "edit" | "Edit" => arguments::file(given, PATH, Access::Write),
        "grep" | "Grep" => arguments::search(given, PATH, &["glob", "include"]),
        "glob" | "Glob" | "ls" | "LS" => arguments::listing(given, PATH),
        "apply_patch" => arguments::patch(given, &["command", "input", "patch"]),
        // Only where the agent is known do the calls inside its script come here too.
        "exec" => arguments::text(given, &["code", "input"]).map(Action::Code),
        // To approve it would accept a plan in the user's name.
        "ExitPlanMode" => None,
        // Here it may go to a person, and not to a sub-agent.
        "send_message" | "send_input" => None,
        _ => AGENTS.iter().find_map(|agent| agent.action(tool, given)),
    }
}
