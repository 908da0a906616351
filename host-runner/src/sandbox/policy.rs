//! What one check may touch, whichever sandbox enforces it.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::private;
use super::writable::Writable;
use crate::Machine;
use crate::platform::files::private_temp_folder;

/// Everything is readable but `hidden`, and nothing is writable but `writable`. Paths hold no links.
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "no sandbox reads it")
)]
pub(crate) struct Policy {
    /// The workspace. It is readable even inside a hidden folder, where some agents keep their worktrees.
    pub(super) root: PathBuf,
    /// Where the check starts.
    pub(super) folder: PathBuf,
    pub(super) hidden: Vec<PathBuf>,
    /// The granted paths and the temp folder.
    pub(super) writable: Vec<Writable>,
    environment: Vec<(&'static str, OsString)>,
    _temp: TempDir,
}

impl Policy {
    /// Opens the `granted` paths, which are relative to `root`, and makes a temp folder that goes with the policy.
    pub(crate) fn new(machine: &Machine, root: &Path, granted: &[String]) -> io::Result<Self> {
        let hidden = private::paths(machine, root);
        if hidden.iter().any(|path| path == root) {
            return Err(io::Error::other(
                "the workspace is Proctor's state folder: move PROCTOR_HOME",
            ));
        }
        let mut policy = Self::read_only(machine, root)?;
        for name in granted {
            let refuse = |cause| io::Error::other(format!("--writable {name}: {cause}"));
            policy
                .writable
                .push(Writable::inside(root, name, &hidden).map_err(refuse)?);
        }
        Ok(Self { hidden, ..policy })
    }

    /// Starts the check in a folder of the workspace.
    pub(crate) fn in_folder(self, name: &str) -> io::Result<Self> {
        let folder = self.root.join(name);
        if !folder.starts_with(&self.root)
            || !folder.canonicalize().is_ok_and(|real| real == folder)
        {
            let cause = format!("--in {name}: it must be a folder in the workspace, and no link");
            return Err(io::Error::other(cause));
        }
        Ok(Self { folder, ..self })
    }

    /// Hides nothing and grants only the temp folder.
    pub(super) fn read_only(machine: &Machine, root: &Path) -> io::Result<Self> {
        let temp = private_temp_folder(&machine.temp)?;
        let inherited = private::CHECKS
            .environment
            .iter()
            .map(String::as_str)
            .filter_map(|name| Some((name, machine.environment.get(OsStr::new(name))?.clone())));
        Ok(Self {
            root: root.to_owned(),
            folder: root.to_owned(),
            hidden: Vec::new(),
            writable: vec![Writable::own(temp.path())?],
            environment: inherited.chain([("TMPDIR", temp.path().into())]).collect(),
            _temp: temp,
        })
    }

    /// A command in its folder, with the check's environment.
    pub(super) fn command(&self, program: impl AsRef<OsStr>, arguments: &[String]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env_clear()
            .envs(self.environment.clone());
        command
    }
}
