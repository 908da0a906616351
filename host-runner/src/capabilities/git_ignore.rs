//! Finds the user's own ignore file as git does. The settings that name it may hold credentials, and stay in the host.

use std::path::{Path, PathBuf};

use proctor_base::git_config;

use crate::Machine;

/// Git's own limit.
const MAX_INCLUDE_DEPTH: usize = 10;

/// The settings that can name the ignore file.
pub(super) struct IgnoreFileSettings {
    home: PathBuf,
    default: PathBuf,
    /// The system's and the user's. A later one outranks an earlier one.
    files: Vec<PathBuf>,
}

impl IgnoreFileSettings {
    pub(super) fn of(machine: &Machine) -> Self {
        let variable = |name| machine.variable(name).map(PathBuf::from);
        let folder = variable("XDG_CONFIG_HOME")
            .unwrap_or(machine.home.join(".config"))
            .join("git");
        let mut files = Vec::new();
        if variable("GIT_CONFIG_NOSYSTEM").is_none() {
            files.push(variable("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into()));
        }
        match variable("GIT_CONFIG_GLOBAL") {
            Some(file) => files.push(file),
            None => files.extend([folder.join("config"), machine.home.join(".gitconfig")]),
        }
        Self {
            home: machine.home.clone(),
            default: folder.join("ignore"),
            files,
        }
    }

    /// The file that applies in the checkout at `root`.
    pub(super) fn find(&self, root: &Path, git_folder: &Path) -> PathBuf {
        let named_in = |file: &Path| Some(root.join(self.named_in(file, 0)?));
        // An agent can write the repository's settings, and must not have `~/.ssh/id_rsa` read as patterns.
        let is_harmless = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            file.starts_with(root) || name.contains("ignore") || name.contains("exclude")
        };
        let own = named_in(&git_folder.join("config")).map(|file| crate::machine::resolved(&file));
        own.filter(is_harmless)
            .or_else(|| self.files.iter().rev().find_map(|file| named_in(file)))
            .unwrap_or_else(|| self.default.clone())
    }

    /// The last `core.excludesFile` in `file` and in what it includes unconditionally.
    fn named_in(&self, file: &Path, depth: usize) -> Option<PathBuf> {
        if depth > MAX_INCLUDE_DEPTH || !file.is_file() {
            return None;
        }
        let text = std::fs::read(file).ok()?;
        let settings = git_config::settings(&String::from_utf8_lossy(&text));
        settings.into_iter().rev().find_map(|(key, value)| {
            let path = value
                .strip_prefix("~/")
                .map_or(PathBuf::from(&value), |rest| self.home.join(rest));
            match key.as_str() {
                "core.excludesfile" => Some(path),
                "include.path" => self.named_in(&file.parent()?.join(path), depth + 1),
                _ => None,
            }
        })
    }
}
