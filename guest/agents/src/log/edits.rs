//! The text that a file tool replaced. All agents' tools take one of a few shapes of arguments.

use proctor_session::{Access, Action, TextEdit, ToolCall};
use serde_json::Value;

use super::items;

const OLD_KEYS: [&str; 3] = ["old_string", "old_str", "oldString"];
const NEW_KEYS: [&str; 3] = ["new_string", "new_str", "newString"];
const CONTENT_KEYS: [&str; 2] = ["content", "file_text"];
const PATCH_KEYS: [&str; 4] = ["input", "patch", "patchText", "command"];

/// The edits that a call asks for. Empty if its arguments do not show them.
pub(super) fn of(call: &ToolCall) -> Vec<TextEdit> {
    let (Action::Files(files), arguments) = (&call.action, &call.arguments) else {
        return Vec::new();
    };
    if let Some(patch) = arguments.as_str().or(field(arguments, &PATCH_KEYS))
        && patch.contains("*** ")
    {
        return of_patch(patch);
    }
    let Some(file) = files
        .iter()
        .find(|file| matches!(file.access, Access::Write | Access::Replace))
    else {
        return Vec::new();
    };
    let edit = |change: &Value| {
        let old = field(change, &OLD_KEYS);
        let new = field(
            change,
            if old.is_some() {
                &NEW_KEYS
            } else {
                &CONTENT_KEYS
            },
        )?;
        Some(TextEdit {
            path: file.path.clone(),
            old: old.map(str::to_owned),
            new: new.to_owned(),
        })
    };
    let changes = items(&arguments["edits"]).iter().chain([arguments]);
    changes.filter_map(edit).collect()
}

fn field<'a>(arguments: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| arguments[key].as_str())
}

/// One edit for each hunk, with the hunk's unchanged lines on both sides.
fn of_patch(patch: &str) -> Vec<TextEdit> {
    let mut edits: Vec<TextEdit> = Vec::new();
    for line in patch.lines() {
        let heading = line
            .strip_prefix("*** ")
            .and_then(|it| it.split_once(" File: "));
        if let Some((verb, path)) = heading {
            edits.push(TextEdit {
                path: path.trim().to_owned(),
                old: (verb == "Update").then(String::new),
                new: String::new(),
            });
        } else if let Some(edit) = edits.last_mut() {
            let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
            if let (Some(old), " " | "-") = (&mut edit.old, mark) {
                old.extend([text, "\n"]);
            }
            if let " " | "+" = mark {
                edit.new.extend([text, "\n"]);
            }
            if line.starts_with("@@") && edit.old.as_ref().is_some_and(|old| *old != edit.new) {
                let path = edit.path.clone();
                let (old, new) = (Some(String::new()), String::new());
                edits.push(TextEdit { path, old, new });
            }
        }
    }
    edits
}
