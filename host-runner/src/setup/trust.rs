//! `proctor trust`: opens the two gates that the settings hold, for one workspace.

use std::fs::File;

use anyhow::{Context, Result};
use proctor_base::{Error, Reply, Settings, text};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table};

use crate::machine::resolved;
use crate::sandbox::Sandbox;
use crate::{Machine, atomic_file};

const BOM: &str = "\u{feff}";

pub(crate) fn trust(machine: &Machine) -> Result<Reply> {
    let place = machine.here();
    let Some(root) = place.root.as_deref().and_then(|root| root.to_str()) else {
        let cwd = place.cwd.display();
        return Err(Error::invalid(format!(
            "{cwd} cannot be a workspace: run Proctor in a project's folder"
        ))
        .into());
    };
    let settings = save(machine, root)?;
    let sandbox = match Sandbox::probe(machine, place.root.as_deref()) {
        Ok(sandbox) => format!("in a sandbox ({})", sandbox.name()),
        Err(_) if settings.verification.allow_unsandboxed => {
            "with no sandbox, as the settings allow".to_owned()
        }
        Err(cause) => format!(
            "once this machine has a sandbox ({})",
            text::harmless(&cause)
        ),
    };
    Ok(Reply::text(format!(
        "{} {}\nFor a contract made with `proctor new --auto-run`, `proctor verify` now runs the commands that you add, \
         {sandbox}.\nTo undo this, remove it from verification.workspaces in {}.",
        text::paint(text::GOOD, "Trusted"),
        text::harmless(root),
        text::harmless(&machine.settings_file().to_string_lossy()),
    )))
}

/// Edits the settings file, unless it is invalid or trusts `root` already, and returns the settings from before.
fn save(machine: &Machine, root: &str) -> Result<Settings> {
    let cannot_write = || format!("cannot write {}", machine.settings_file().display());
    crate::platform::files::create_private_folder(&machine.state).with_context(cannot_write)?;
    // Two runs at once would each write a file without the other's workspace.
    let turn = File::open(&machine.state)?;
    turn.lock()?;
    let before = machine.settings_text()?;
    let settings = Settings::read(&before, Value::Null)?;
    if !settings.verification.trusts(root) {
        let unlisted = Some(root).filter(|root| !settings.verification.lists_workspace(root));
        // The file may be a link into the user's dotfiles, and stays one.
        let file = resolved(&machine.settings_file());
        atomic_file::replace(&file, edit(&before, unlisted)?.as_bytes())
            .with_context(cannot_write)?;
    }
    Ok(settings)
}

/// Valid settings with `autoRun` on and `workspace` added. Comments, order, line ends and a BOM stay.
fn edit(before: &str, workspace: Option<&str>) -> Result<String> {
    let mut document: DocumentMut = before.parse()?;
    let verification = document
        .entry("verification")
        .or_insert(Item::Table(Table::new()));
    let decor = verification
        .get("autoRun")
        .and_then(Item::as_value)
        .map(|old| old.decor().clone());
    let mut on = toml_edit::Value::from(true);
    *on.decor_mut() = decor.unwrap_or_default();
    verification["autoRun"] = on.into();
    if let Some(workspace) = workspace {
        let listed = verification["workspaces"].or_insert(Array::new().into());
        listed
            .as_array_mut()
            .context("verification.workspaces is not a list")?
            .push(workspace);
    }
    let mut after = document.to_string();
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(if before.starts_with(BOM) {
        format!("{BOM}{}", after.trim_start_matches(BOM))
    } else {
        after
    })
}
