use crate::paths::AbsPath;
use crate::ports::{Clock, Workspace};
use crate::profiles::{self, AgentFolder, HookSetting, Profile};
use crate::records::Records;
use crate::{Error, Result, Settings, digest, repository};

/// One call into the guest, with the capabilities that all jobs share.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub context: &'a Context,
    pub settings: &'a Settings,
    pub clock: &'a dyn Clock,
    /// Reads inside the granted roots.
    pub workspace: &'a dyn Workspace,
    pub records: Records<'a>,
}

impl Job<'_> {
    /// The repository of this job's workspace. See [`repository::of`].
    pub fn repository(&self) -> AbsPath {
        let Context { root, cwd, .. } = self.context;
        repository::of(self.workspace, root.as_ref().unwrap_or(cwd))
    }

    /// What the keys of this repository's records start with. It is the main checkout's workspace id.
    pub fn repository_id(&self) -> String {
        digest::id(&[&self.repository()])
    }
}

/// Where a call runs. The paths are absolute, and give no access by themselves.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// The working folder, with links resolved.
    pub cwd: AbsPath,
    /// The workspace, unless that would be `/` or the home folder.
    pub root: Option<AbsPath>,
    pub home: AbsPath,
    /// Proctor's state folder.
    pub state: AbsPath,
    /// Proctor's own program or package.
    pub program: AbsPath,
    /// The system's temp folder.
    pub temp: AbsPath,
    /// Each agent's settings folder, where its environment variable and links lead.
    pub agent_folders: Vec<AgentFolder>,
    /// How a person calls Proctor in this host, such as `proctor`.
    pub command: String,
}

impl Context {
    /// Where an agent's settings are, if the host has told.
    pub fn agent_folders(&self, profile: &Profile) -> impl Iterator<Item = &AbsPath> {
        let own = self
            .agent_folders
            .iter()
            .filter(|it| it.agent == profile.name);
        own.map(|it| &it.path)
    }

    /// Every agent's hook settings: in the usual places, and in those that a variable names.
    pub fn hook_settings(&self) -> impl Iterator<Item = HookSetting> {
        let projects = Vec::from_iter(self.root.iter().chain([&self.cwd]));
        profiles::all().iter().flat_map(move |profile| {
            let usual = self.home.join(&profile.home.default);
            let moved = self.agent_folders(profile).filter(|it| **it != usual);
            profile.hook_settings(&Vec::from_iter(moved.chain([&usual])), &projects)
        })
    }

    /// The workspace, for a job that cannot do without one.
    pub fn require_root(&self) -> Result<&AbsPath> {
        self.root.as_ref().ok_or_else(|| {
            Error::invalid(format!(
                "{} cannot be a workspace: run Proctor in a project's folder",
                self.cwd
            ))
        })
    }

    /// What the keys of this workspace's records start with, before a `/`.
    pub fn workspace_id(&self) -> String {
        digest::id(&[self.root.as_deref().unwrap_or(&self.cwd)])
    }
}
