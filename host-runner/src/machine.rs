//! The environment and the well-known paths, read once.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use proctor_base::{Error, Settings};

/// This user's account, as the native host found it.
#[derive(Debug, Clone)]
pub struct Machine {
    /// The working folder.
    pub cwd: PathBuf,
    /// The home folder.
    pub home: PathBuf,
    /// `$PROCTOR_HOME`, or the platform's place for it.
    pub state: PathBuf,
    /// This program.
    pub program: PathBuf,
    /// The system's temp folder.
    pub temp: PathBuf,
    /// The process's environment.
    pub environment: BTreeMap<OsString, OsString>,
}

/// A working folder and its workspace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The working folder, with links resolved.
    pub cwd: PathBuf,
    /// The nearest git root above it, else the folder itself; never `/` or the home folder.
    pub root: Option<PathBuf>,
}

impl Machine {
    /// Reads the process's environment.
    pub fn from_environment() -> Result<Self> {
        let state = match env::var_os("PROCTOR_HOME").filter(|path| !path.is_empty()) {
            Some(path) => std::path::absolute(path)?,
            None => etcetera::base_strategy::choose_native_strategy()?
                .data_dir()
                .join("proctor"),
        };
        Ok(Self {
            cwd: env::current_dir().context("the working folder is gone")?,
            home: resolved(&etcetera::home_dir()?),
            state: resolved(&state),
            program: env::current_exe()?,
            temp: resolved(&env::temp_dir()),
            environment: env::vars_os().collect(),
        })
    }

    /// An environment variable that is set, is text and is not empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment
            .get(OsStr::new(name))?
            .to_str()
            .filter(|value| !value.is_empty())
    }

    /// The only settings file.
    pub fn settings_file(&self) -> PathBuf {
        self.state.join("config.toml")
    }

    /// The text of the settings file; empty if there is none.
    pub fn settings_text(&self) -> Result<String> {
        match fs::read_to_string(self.settings_file()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            read => read.with_context(|| format!("cannot read {}", self.settings_file().display())),
        }
    }

    /// The validated settings.
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings::read(
            &self.settings_text()?,
            serde_json::Value::Null,
        )?)
    }

    /// The place of the native host's own working folder.
    pub fn here(&self) -> Place {
        self.place(&self.cwd)
    }

    /// The place of any folder.
    pub fn place(&self, folder: &Path) -> Place {
        let cwd = resolved(&self.cwd.join(folder));
        let may_be_root = |folder: &&Path| !self.home.starts_with(folder);
        let git_root = cwd
            .ancestors()
            .take_while(may_be_root)
            .find(|folder| folder.join(".git").exists());
        let root = git_root
            .or(Some(cwd.as_path()).filter(may_be_root))
            .filter(|root| root.is_dir());
        Place {
            root: root.map(Path::to_owned),
            cwd,
        }
    }
}

impl Place {
    /// The place of a call in a session that started at `self`. The agent picks a call's folder,
    /// so that picks the workspace only where the session began above several repositories.
    pub fn of_call(self, call: Place) -> Place {
        let is_repository = |root: &&PathBuf| root.join(".git").exists();
        let inner = call
            .root
            .as_ref()
            .filter(|root| is_repository(root) && root.starts_with(&self.cwd));
        Place {
            root: self
                .root
                .as_ref()
                .filter(is_repository)
                .or(inner)
                .or(self.root.as_ref())
                .cloned(),
            cwd: call.cwd,
        }
    }

    /// The workspace, for a subcommand that cannot do without one.
    pub(crate) fn require_root(&self) -> Result<&str, Error> {
        self.root.as_deref().and_then(Path::to_str).ok_or_else(|| {
            let cwd = self.cwd.display();
            Error::invalid(format!(
                "{cwd} cannot be a workspace: run Proctor in a project's folder"
            ))
        })
    }

    /// What the keys of this workspace's records start with, before a `/`.
    pub fn workspace_id(&self) -> String {
        proctor_base::digest::id(&[&self.root.as_ref().unwrap_or(&self.cwd).to_string_lossy()])
    }
}

/// `path` with its links resolved, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), _, _) => real,
        (Err(_), Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    }
}
