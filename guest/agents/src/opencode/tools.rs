//! What OpenCode's tools do.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

use crate::arguments::{file, listing, patch, search, shell, text};

const FILE: &[&str] = &["filePath"];

pub(super) fn action(tool: &str, arguments: &Value) -> Option<Action> {
    match tool {
        "bash" => shell(arguments, &["workdir"], Dialect::Posix),
        "read" | "lsp" => file(arguments, FILE, Access::Read),
        "write" => file(arguments, FILE, Access::Replace),
        "edit" | "multiedit" => file(arguments, FILE, Access::Write),
        "apply_patch" | "patch" => patch(arguments, &["patchText"]),
        "grep" => search(arguments, &["path"], &["include"]),
        "glob" | "list" => listing(arguments, &["path"]),
        "webfetch" => text(arguments, &["url"]).map(Action::Fetch),
        "task" => Some(Action::Delegation),
        "skill" => Some(Action::SessionControl),
        // `invalid` stands in for a call that could not be parsed, and only returns the error.
        "invalid" | "plan_enter" | "plan_exit" | "question" | "todoread" | "todowrite" => {
            Some(Action::Bookkeeping)
        }
        _ => None,
    }
}
