//! `proctor install` and `uninstall`: Proctor's hooks in a client's own settings file.

pub(super) mod entries;

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use proctor_base::{Error, Reply, text};
use proctor_cli::Client;
use serde_json::{Map, Value};

use crate::machine::resolved;
use crate::{Machine, Runner, atomic_file};
use entries::Entries;

pub(crate) fn install(machine: &Machine, client: Client) -> Result<Reply> {
    let file = SettingsFile::read(machine, client)?;
    let entries = Entries::new(&machine.program, client)?;
    let changed = file.save(&file.with(&entries, &Runner::new(machine)?)?)?;

    let mut lines = vec![format!(
        "Proctor's hooks are {} in {file}.",
        if changed { "now" } else { "already" }
    )];
    if changed && client == Client::Codex {
        lines.push(
            "Codex skips new hooks until you trust them: start it, and review them with /hooks."
                .to_owned(),
        );
    }
    if machine.variable("PROCTOR_HOME").is_some() {
        lines.push("PROCTOR_HOME is set here: start the client with the same value.".to_owned());
    }
    lines.push("Start a new session, then check with `proctor doctor`.".to_owned());
    Ok(Reply::text(lines.join("\n")))
}

pub(crate) fn uninstall(machine: &Machine, client: Client) -> Result<Reply> {
    let file = SettingsFile::read(machine, client)?;
    let mut content = file.content.clone();
    Entries::new(&machine.program, client)?.remove_from(&mut content);
    Ok(Reply::text(if file.save(&content)? {
        format!("Removed Proctor's hooks from {file}. Its settings and records stay.")
    } else {
        format!("Proctor has no hooks in {file}.")
    }))
}

/// The user-level file from which a client reads its hooks.
pub(super) struct SettingsFile {
    pub(super) path: PathBuf,
    pub(super) content: Map<String, Value>,
}

impl SettingsFile {
    /// A missing or blank file is an empty one.
    pub(super) fn read(machine: &Machine, client: Client) -> Result<Self> {
        let (variable, folder, name) = match client {
            Client::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
            Client::Codex => ("CODEX_HOME", ".codex", "hooks.json"),
        };
        let folder = machine
            .variable(variable)
            .map_or(machine.home.join(folder), |set| machine.cwd.join(set));
        let mut file = Self {
            path: folder.join(name),
            content: Map::new(),
        };
        let json = match fs::read_to_string(&file.path) {
            // A link to nothing is an error: writing would replace the link.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !file.path.is_symlink() => {
                String::new()
            }
            read => read.with_context(|| format!("cannot read {file}"))?,
        };
        let json = json.trim_start_matches('\u{feff}');
        if !json.trim().is_empty() {
            file.content = serde_json::from_str(json).map_err(|error| file.refuse(&error))?;
        }
        Ok(file)
    }

    /// The content as `install` would leave it.
    pub(super) fn with(&self, entries: &Entries, runner: &Runner) -> Result<Map<String, Value>> {
        let mut content = self.content.clone();
        let longest_answer = runner.review_time_limit() + runner.time_limits.event;
        entries
            .add_to(&mut content, longest_answer)
            .map_err(|error| self.refuse(&error))?;
        Ok(content)
    }

    /// Writes through a link, as dotfile managers keep one here. False if there was nothing to change.
    fn save(&self, content: &Map<String, Value>) -> Result<bool> {
        if *content == self.content {
            return Ok(false);
        }
        let (target, json) = (
            resolved(&self.path),
            serde_json::to_string_pretty(content)? + "\n",
        );
        (target.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| atomic_file::replace(&target, json.as_bytes()))
            .with_context(|| format!("cannot write {self}"))?;
        Ok(true)
    }

    fn refuse(&self, cause: &impl std::fmt::Display) -> Error {
        Error::invalid(format!(
            "{self} is not a valid settings file, and is untouched: {cause}"
        ))
    }
}

impl std::fmt::Display for SettingsFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::harmless(&self.path.to_string_lossy()))
    }
}
