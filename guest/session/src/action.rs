//! A tool call, whichever client made it.

use serde_json::Value;

/// What a tool call would do, whichever agent made it and whatever that agent calls the tool.
///
/// Each agent's adapter makes it once, from the tool's name and arguments. A tool that takes `{"command": "ls"}` and one
/// that takes `{"cmd": ["ls"]}` both become [`Action::Shell`], so rules and evidence need to know neither.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Runs a shell line. An argument vector is given as the line that would run it.
    Shell {
        line: String,
        /// Its own folder, which may be relative to the session's.
        workdir: Option<String>,
        dialect: Dialect,
    },
    /// Touches files by name.
    Files(Vec<FileUse>),
    /// Runs a program in a general language.
    Code(String),
    /// Types into a running process, which may be a shell.
    Input(String),
    /// Runs a script that can do nothing but call the agent's other tools. Each of those calls is reviewed by itself.
    ToolScript(String),
    /// Fetches a URL.
    Fetch(String),
    /// Keeps the agent's own notes or plan, asks the user, or looks at a running job.
    Bookkeeping,
    /// Steers the agent's own session: loads a skill, enters a worktree, or stops one of its own jobs.
    SessionControl,
    /// Starts a sub-agent or gives it more work. Each of its calls is reviewed by itself.
    Delegation,
    /// Any other tool, or a known one with arguments of another shape.
    Unknown(Value),
}

/// The language of a shell line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `sh`, bash or zsh.
    Posix,
    /// Proctor has no parser for it, so no rule approves such a line and it is no evidence.
    PowerShell,
}

impl Default for Action {
    fn default() -> Self {
        Self::Unknown(Value::Null)
    }
}

/// One path that a file tool touches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileUse {
    /// As the agent gave it.
    pub path: String,
    pub access: Access,
}

/// What a file tool does with a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// Learns names and sizes.
    List,
    /// Reads one file.
    Read,
    /// Reads every file below it, or those that match a glob.
    Search(Option<String>),
    /// Creates or changes it.
    Write,
    /// Removes it.
    Delete,
}

const PATH_KEYS: [&str; 5] = ["file_path", "path", "notebook_path", "dir_path", "filePath"];

impl Action {
    /// A POSIX shell line that runs in the session's folder.
    pub fn shell(line: impl Into<String>) -> Self {
        Self::Shell {
            line: line.into(),
            workdir: None,
            dialect: Dialect::Posix,
        }
    }

    /// One use of one file.
    pub fn file(path: impl Into<String>, access: Access) -> Self {
        let path = path.into();
        Self::Files(vec![FileUse { path, access }])
    }

    /// Reads a call by the tool names of Claude Code, Codex and DSH.
    pub fn read(tool: &str, arguments: &Value) -> Self {
        let text = |keys: &[&str]| {
            arguments
                .as_str()
                .or_else(|| one_of(arguments, keys)??.as_str())
        };
        let file = |access| {
            Some(Self::Files(vec![FileUse {
                path: text(&PATH_KEYS)?.to_owned(),
                access,
            }]))
        };
        let known = match tool {
            "bash" | "Bash" | "shell" | "shell_command" | "local_shell" | "exec_command"
            | "container.exec" => shell(arguments),
            "read" | "Read" | "read_file" | "read_image" | "view_image" | "NotebookRead" => {
                file(Access::Read)
            }
            "write" | "Write" | "edit" | "Edit" | "MultiEdit" | "NotebookEdit" => {
                file(Access::Write)
            }
            "str_replace_editor" if arguments["command"] == "view" => file(Access::Read),
            "str_replace_editor" => file(Access::Write),
            "apply_patch" => text(&["command", "input", "patch"])
                .and_then(patched_files)
                .map(Self::Files),
            "grep" | "Grep" | "grep_files" => search(arguments),
            "glob" | "Glob" | "LS" | "ls" | "list_dir" => listing(arguments),
            "run_code" | "exec" | "js_repl" => {
                text(&["code", "input"]).map(|code| Self::Code(code.to_owned()))
            }
            "write_stdin" => match arguments["chars"].as_str() {
                None | Some("") => Some(Self::Bookkeeping),
                Some(typed) => Some(Self::Code(typed.to_owned())),
            },
            "WebFetch" | "web_fetch" => text(&["url"]).map(|url| Self::Fetch(url.to_owned())),
            "Task" | "Agent" | "subagent" | "spawn_agent" => Some(Self::Delegation),
            _ => BOOKKEEPING.contains(&tool).then_some(Self::Bookkeeping),
        };
        known.unwrap_or_else(|| Self::Unknown(arguments.clone()))
    }
}

/// `ExitPlanMode` is left out: to approve it would accept a plan in the user's name.
const BOOKKEEPING: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "ask_user_question",
    "get_goal",
    "job_list",
    "job_output",
    "list_agents",
    "request_user_input",
    "todo_write",
    "update_plan",
    "wait",
    "wait_agent",
];

/// The value under whichever of `keys` is present. With two, it is not known which the tool would use.
fn one_of<'a>(arguments: &'a Value, keys: &[&str]) -> Option<Option<&'a Value>> {
    let mut present = keys
        .iter()
        .filter_map(|key| arguments.get(key))
        .filter(|value| !value.is_null());
    let first = present.next();
    present.next().is_none().then_some(first)
}

/// `None` where the arguments are malformed.
fn optional_text(arguments: &Value, keys: &[&str]) -> Option<Option<String>> {
    match one_of(arguments, keys)? {
        None => Some(None),
        Some(value) => Some(Some(value.as_str()?.to_owned())),
    }
}

fn shell(arguments: &Value) -> Option<Action> {
    let quoted = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    let mut line = match one_of(arguments, &["command", "cmd"])?? {
        Value::String(line) => line.clone(),
        Value::Array(words) => {
            let words = words
                .iter()
                .map(Value::as_str)
                .collect::<Option<Vec<_>>>()?;
            match words.as_slice() {
                ["apply_patch", patch] => format!("apply_patch <<<{}", quoted(patch)),
                words => words
                    .iter()
                    .map(|word| quoted(word))
                    .collect::<Vec<_>>()
                    .join(" "),
            }
        }
        _ => return None,
    };
    // The call may choose its own shell and environment, which are then part of what runs.
    if let Some(shell) = optional_text(arguments, &["shell"])? {
        line = format!("{} -c {}", quoted(&shell), quoted(&line));
    }
    if let Some(environment) = one_of(arguments, &["env"])? {
        for (name, value) in environment.as_object()? {
            line = format!(
                "export {}; {line}",
                quoted(&format!("{name}={}", value.as_str()?))
            );
        }
    }
    Some(Action::Shell {
        line,
        workdir: optional_text(arguments, &["workdir", "cwd", "working_directory"])?,
        dialect: Dialect::Posix,
    })
}

fn search(arguments: &Value) -> Option<Action> {
    let path = optional_text(arguments, &PATH_KEYS)?.unwrap_or_else(|| ".".into());
    let glob = optional_text(arguments, &["glob", "include"])?;
    Some(Action::Files(vec![FileUse {
        path,
        access: Access::Search(glob),
    }]))
}

fn listing(arguments: &Value) -> Option<Action> {
    let folder = optional_text(arguments, &PATH_KEYS)?.unwrap_or_else(|| ".".into());
    let pattern = optional_text(arguments, &["pattern"])?.unwrap_or_default();
    let (fixed, wild) =
        pattern.split_at(pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len()));
    if wild.contains("..") || wild.contains("{/") || wild.contains(",/") {
        return None;
    }
    let path = if fixed.starts_with(['/', '~']) {
        fixed.to_owned()
    } else {
        format!("{folder}/{fixed}")
    };
    Some(Action::Files(vec![FileUse {
        path,
        access: Access::List,
    }]))
}

/// The files that a patch in Codex's format names.
pub fn patched_files(patch: &str) -> Option<Vec<FileUse>> {
    let mut files: Vec<FileUse> = Vec::new();
    for line in patch
        .lines()
        .filter_map(|line| line.trim().strip_prefix("*** "))
    {
        let (access, path) = match line.split_once(':') {
            Some(("Add File" | "Update File", path)) => (Access::Write, path),
            Some(("Delete File", path)) => (Access::Delete, path),
            Some(("Move to", path)) => {
                files.last_mut()?.access = Access::Delete;
                (Access::Write, path)
            }
            None if ["Begin Patch", "End Patch", "End of File"].contains(&line) => continue,
            _ => return None,
        };
        files.push(FileUse {
            path: path.trim().to_owned(),
            access,
        });
    }
    (!files.is_empty()).then_some(files)
}
