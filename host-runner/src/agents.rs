//! The agents' profiles, on this machine.

use std::path::PathBuf;

use proctor_base::Error;
use proctor_base::profiles::{self, Folder, Hooks, Profile};

use crate::Machine;

/// An agent that Proctor joins through its hooks.
#[derive(Clone, Copy)]
pub(crate) struct HookAgent {
    pub(crate) profile: &'static Profile,
    pub(crate) hooks: &'static Hooks,
}

impl HookAgent {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        profiles::all().iter().filter_map(|profile| {
            let hooks = profile.hooks.as_ref()?;
            Some(Self { profile, hooks })
        })
    }

    pub(crate) fn named(name: &str) -> Result<Self, Error> {
        Self::all()
            .find(|agent| agent.name() == name)
            .ok_or_else(|| {
                Error::invalid(format!(
                    "{name} is no agent with hooks. Choose from: {}",
                    Self::names()
                ))
            })
    }

    pub(crate) fn names() -> String {
        Vec::from_iter(Self::all().map(Self::name)).join(", ")
    }

    pub(crate) fn name(self) -> &'static str {
        &self.profile.name
    }

    /// Whether its settings folder or its program is there.
    pub(crate) fn is_on(self, machine: &Machine) -> bool {
        let mut path = std::env::split_paths(machine.variable("PATH").unwrap_or_default());
        machine.folder(&self.profile.home).is_dir()
            || path.any(|folder| folder.join(&self.profile.program).is_file())
    }
}

impl Machine {
    /// Where one of an agent's folders is, given this process's environment.
    pub(crate) fn folder(&self, folder: &Folder) -> PathBuf {
        match self.variable(&folder.variable) {
            Some(moved) => self
                .cwd
                .join(moved)
                .join(&folder.below)
                .components()
                .collect(),
            None => self.home.join(&folder.default),
        }
    }
}
