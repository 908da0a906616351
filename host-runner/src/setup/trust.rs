//! `proctor trust`: opens the two gates that the settings hold, for one workspace.

use anyhow::Result;
use proctor_base::{Reply, Settings, text};
use toml_edit::{Array, Item};

use super::settings_file;
use crate::Machine;
use crate::sandbox::Sandbox;

pub(crate) fn trust(machine: &Machine) -> Result<Reply> {
    let place = machine.here();
    let root = place.require_root()?;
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

/// Turns `autoRun` on, and lists `root`.
fn save(machine: &Machine, root: &str) -> Result<Settings> {
    settings_file::edit(machine, |document| {
        let is_listed = machine.settings()?.verification.lists_workspace(root);
        let verification = settings_file::table(document, &["verification"])?;
        settings_file::set(verification, "autoRun", true);
        match verification
            .get_mut("workspaces")
            .and_then(Item::as_array_mut)
        {
            _ if is_listed => {}
            Some(listed) => listed.push(root),
            None => settings_file::set(verification, "workspaces", Array::from_iter([root])),
        }
        Ok(())
    })
}
