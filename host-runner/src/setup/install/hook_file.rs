//! The user-level file from which a client loads its hooks.

use std::path::PathBuf;
use std::{fmt, fs, io};

use anyhow::{Context, Result};
use proctor_base::profiles::Layout;
use proctor_base::{Error, text};
use serde_json::{Map, Value, json};

use super::groups::{self, Found};
use super::handler::{Handlers, timeout_seconds};
use crate::agents::HookAgent;
use crate::machine::resolved;
use crate::{Machine, NativeHost, atomic_file};

/// The `plugin.js` of each folder in `guest/agents/src` that has one, by the agent's name.
const SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scripts.rs"));

pub(crate) struct HookFile {
    pub(crate) path: PathBuf,
    /// Empty if the file is missing or blank.
    text: String,
    handlers: Handlers,
}

impl HookFile {
    pub(crate) fn read(machine: &Machine, agent: HookAgent) -> Result<Self> {
        let mut file = Self {
            path: machine.folder(&agent.profile.home).join(&agent.hooks.file),
            text: String::new(),
            handlers: Handlers::new(&machine.program, agent)?,
        };
        let text = match fs::read_to_string(&file.path) {
            // A link to nothing is an error: writing would replace the link.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !file.path.is_symlink() => {
                String::new()
            }
            read => read.with_context(|| format!("cannot read {file}"))?,
        };
        file.text = text.trim_start_matches('\u{feff}').trim().to_owned();
        Ok(file)
    }

    /// Proctor's handlers in this file. One that is Proctor's own counts as a single handler.
    pub(crate) fn handlers(&self) -> Result<Vec<Found>> {
        Ok(match self.handlers.agent.hooks.layout {
            // Settings that do not parse may still be fine for the client, if they have comments.
            _ if !self.text.contains("hook") => Vec::new(),
            Layout::Groups => groups::find(&self.handlers, &self.settings()?),
            Layout::List | Layout::Script => vec![Found {
                event: String::new(),
                group: 0,
                handler: 0,
                command: self.handlers.command.clone(),
            }],
        })
    }

    /// The text that `install` would write, if anything has to change.
    pub(crate) fn after_install(&self, host: &NativeHost) -> Result<Option<String>> {
        let seconds = timeout_seconds(host.review_time_limit() + host.time_limits.event);
        let text = match self.handlers.agent.hooks.layout {
            Layout::Groups => {
                return self.edited(|settings| groups::add(&self.handlers, settings, seconds));
            }
            Layout::List => self.list(seconds),
            Layout::Script => self.script(seconds)?,
        };
        Ok((text.trim() != self.text).then_some(text))
    }

    /// False if there were none.
    pub(super) fn remove_hooks(&self) -> Result<bool> {
        if self.handlers()?.is_empty() {
            return Ok(false);
        }
        match self.handlers.agent.hooks.layout {
            Layout::Groups => {
                let mut settings = self.settings()?;
                groups::remove(&self.handlers, &mut settings);
                self.save(&pretty(settings))?;
            }
            Layout::List | Layout::Script => {
                fs::remove_file(&self.path).with_context(|| format!("cannot remove {self}"))?
            }
        }
        Ok(true)
    }

    /// Writes through a link, as dotfile managers keep one here.
    pub(super) fn save(&self, text: &str) -> Result<()> {
        let target = resolved(&self.path);
        (target.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| atomic_file::replace(&target, text.as_bytes()))
            .with_context(|| format!("cannot write {self}"))
    }

    fn list(&self, seconds: u64) -> String {
        let mut file = json!({ "version": 1, "hooks": {} });
        for event in &self.handlers.agent.hooks.events {
            let mut handler = json!({});
            self.handlers.complete(&mut handler, event, seconds);
            file["hooks"][&event.name] = json!([handler]);
        }
        pretty(file)
    }

    fn script(&self, seconds: u64) -> Result<String> {
        let agent = self.handlers.agent.name();
        let script = SCRIPTS.iter().find(|(name, _)| *name == agent);
        let (_, script) = script.with_context(|| format!("{agent} has no plugin.js"))?;
        let script = script.replace("\"{seconds}\"", &seconds.to_string());
        Ok(script.replace("\"{program}\"", &json!(self.handlers.program).to_string()))
    }

    fn edited(
        &self,
        edit: impl FnOnce(&mut Map<String, Value>) -> Result<()>,
    ) -> Result<Option<String>> {
        let before = self.settings()?;
        let mut after = before.clone();
        edit(&mut after).map_err(|error| self.refuse(&error))?;
        Ok((after != before).then(|| pretty(after)))
    }

    fn settings(&self) -> Result<Map<String, Value>, Error> {
        if self.text.is_empty() {
            return Ok(Map::new());
        }
        serde_json::from_str(&self.text).map_err(|error| self.refuse(&error))
    }

    fn refuse(&self, cause: &impl fmt::Display) -> Error {
        Error::invalid(format!(
            "{self} is untouched, as it is not plain JSON settings without comments: {cause}"
        ))
    }
}

fn pretty(json: impl Into<Value>) -> String {
    format!("{:#}\n", json.into())
}

impl fmt::Display for HookFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&text::harmless(&self.path.to_string_lossy()))
    }
}
