//! What a tool call would do.

use serde_json::Value;

/// What a tool call would do, whichever agent made it and whatever that agent calls the tool.
///
/// Each agent's adapter makes it once, from the tool's name and arguments. A tool that takes `{"command": "ls"}` and one
/// that takes `{"cmd": ["ls"]}` both become [`Action::Shell`], so rules and evidence need to know neither.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileUse {
    /// As the agent gave it.
    pub path: String,
    pub access: Access,
}

/// What a file tool does with a path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Access {
    /// Learns names and sizes.
    List,
    /// Reads one file.
    Read,
    /// Reads every file below it, or those that match a glob.
    Search(Option<String>),
    /// Edits it in place.
    Write,
    /// Creates it, or writes over all that it holds.
    Replace,
    /// Removes it.
    Delete,
}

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
}

/// The files that a patch in the format of `apply_patch` names.
pub fn patched_files(patch: &str) -> Option<Vec<FileUse>> {
    let mut files: Vec<FileUse> = Vec::new();
    for line in patch
        .lines()
        .filter_map(|line| line.trim().strip_prefix("*** "))
    {
        let (access, path) = match line.split_once(':') {
            Some(("Add File", path)) => (Access::Replace, path),
            Some(("Update File", path)) => (Access::Write, path),
            Some(("Delete File", path)) => (Access::Delete, path),
            Some(("Move to", path)) => {
                files.last_mut()?.access = Access::Delete;
                (Access::Replace, path)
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
