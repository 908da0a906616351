//! Reads the free-form arguments of a tool. Each function gives `None` where they have an unexpected shape.

use proctor_session::{Access, Action, Dialect};
use serde_json::Value;

/// The value under whichever of `keys` is present. With two, it is not known which one the tool would use.
fn one_of<'a>(arguments: &'a Value, keys: &[&str]) -> Option<Option<&'a Value>> {
    let values = keys.iter().filter_map(|key| arguments.get(key));
    let mut present = values.filter(|value| !value.is_null());
    let first = present.next();
    present.next().is_none().then_some(first)
}

/// A required string. A tool that takes nothing else may be given the string alone.
pub(crate) fn text(arguments: &Value, keys: &[&str]) -> Option<String> {
    let value = match arguments {
        Value::String(_) => arguments,
        _ => one_of(arguments, keys)??,
    };
    value.as_str().map(str::to_owned)
}

pub(crate) fn optional_text(arguments: &Value, keys: &[&str]) -> Option<Option<String>> {
    match one_of(arguments, keys)? {
        None => Some(None),
        Some(value) => Some(Some(value.as_str()?.to_owned())),
    }
}

/// Whether an option is switched on. Some clients also take `"true"`, so anything but a plain no counts.
pub(crate) fn is_set(option: &Value) -> bool {
    !option.is_null() && *option != false
}

/// The line under `command`, run in the folder under one of `workdir_keys`.
pub(crate) fn shell(arguments: &Value, workdir_keys: &[&str], dialect: Dialect) -> Option<Action> {
    Some(Action::Shell {
        line: arguments["command"].as_str()?.to_owned(),
        workdir: optional_text(arguments, workdir_keys)?,
        dialect,
    })
}

/// A shell call that may give an argument vector in place of a line, and may choose its own shell and environment.
/// All of that goes into the line: `{"cmd": "make", "shell": "zsh"}` is `'zsh' -c 'make'`.
pub(crate) fn process(arguments: &Value) -> Option<Action> {
    let mut line = match one_of(arguments, &["command", "cmd"])?? {
        Value::String(line) => line.clone(),
        Value::Array(words) => {
            let words: Option<Vec<_>> = words.iter().map(Value::as_str).collect();
            match words?.as_slice() {
                ["apply_patch", patch] => format!("apply_patch <<<{}", quoted(patch)),
                words => Vec::from_iter(words.iter().copied().map(quoted)).join(" "),
            }
        }
        _ => return None,
    };
    if let Some(shell) = optional_text(arguments, &["shell"])? {
        line = format!("{} -c {}", quoted(&shell), quoted(&line));
    }
    if let Some(environment) = one_of(arguments, &["env"])? {
        for (name, value) in environment.as_object()? {
            let assignment = quoted(&format!("{name}={}", value.as_str()?));
            line = format!("export {assignment}; {line}");
        }
    }
    Some(Action::Shell {
        line,
        workdir: optional_text(arguments, &["workdir", "cwd", "working_directory"])?,
        dialect: Dialect::Posix,
    })
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Text for a running process. With none, the call only looks at the process's output.
pub(crate) fn input(arguments: &Value, key: &str) -> Option<Action> {
    Some(match optional_text(arguments, &[key])? {
        Some(typed) if !typed.is_empty() => Action::Input(typed),
        _ => Action::Bookkeeping,
    })
}

pub(crate) fn file(arguments: &Value, path_keys: &[&str], access: Access) -> Option<Action> {
    Some(Action::file(text(arguments, path_keys)?, access))
}

pub(crate) fn patch(arguments: &Value, keys: &[&str]) -> Option<Action> {
    proctor_session::patched_files(&text(arguments, keys)?).map(Action::Files)
}

/// A search of the contents below a folder, which is the working folder by default.
pub(crate) fn search(arguments: &Value, path_keys: &[&str], glob_keys: &[&str]) -> Option<Action> {
    let folder = optional_text(arguments, path_keys)?.unwrap_or_else(|| ".".into());
    let glob = optional_text(arguments, glob_keys)?;
    Some(Action::file(folder, Access::Search(glob)))
}

/// A listing of a folder, or of the names in it that match `pattern`.
pub(crate) fn listing(arguments: &Value, path_keys: &[&str]) -> Option<Action> {
    let folder = optional_text(arguments, path_keys)?.unwrap_or_else(|| ".".into());
    let pattern = optional_text(arguments, &["pattern"])?.unwrap_or_default();
    let wildcard = pattern.find(['*', '?', '[', '{']);
    let (fixed, wild) = pattern.split_at(wildcard.unwrap_or(pattern.len()));
    // Such a pattern can lead out of its fixed part, as in `*/../..` or `{src,/etc}`.
    if wild.contains("..") || wild.contains("{/") || wild.contains(",/") {
        return None;
    }
    let path = if fixed.starts_with(['/', '~']) {
        fixed.to_owned()
    } else {
        format!("{folder}/{fixed}")
    };
    Some(Action::file(path, Access::List))
}
