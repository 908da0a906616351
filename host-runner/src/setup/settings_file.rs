//! Edits `config.toml`. Comments, order, line ends and a BOM stay, and an invalid result is never written.

use std::fs::File;

use anyhow::{Context, Result};
use proctor_base::{Error, Settings};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::machine::resolved;
use crate::platform::files::create_private_folder;
use crate::{Machine, atomic_file};

const BOM: &str = "\u{feff}";

/// Applies `change`, and returns the settings that result.
pub(super) fn edit(
    machine: &Machine,
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<Settings> {
    let cannot_write = || format!("cannot write {}", machine.settings_file().display());
    create_private_folder(&machine.state).with_context(cannot_write)?;
    // Two runs at once would each write a file without the other's change.
    let lock = File::open(&machine.state)?;
    lock.lock()?;
    let before = machine.settings_text()?;
    let Ok(mut document) = before.parse() else {
        // This error names the line without quoting it, as it may hold a pasted key.
        machine.settings()?;
        return Err(Error::invalid("config.toml is not valid TOML").into());
    };
    change(&mut document)?;
    let mut after = document.to_string();
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if before.starts_with(BOM) {
        after = format!("{BOM}{}", after.trim_start_matches(BOM));
    }
    let settings = Settings::read(&after, serde_json::Value::Null)?;
    if after != before {
        // The file may be a link into the user's dotfiles, and stays one.
        atomic_file::replace(&resolved(&machine.settings_file()), after.as_bytes())
            .with_context(cannot_write)?;
    }
    Ok(settings)
}

/// The table at `path`, which is made if it is missing.
pub(super) fn table<'a>(
    document: &'a mut DocumentMut,
    path: &[&str],
) -> Result<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in path {
        if !table.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(name, Item::Table(new));
        }
        let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
        table = inner.ok_or_else(|| Error::invalid(format!("the setting {name} has no parts")))?;
    }
    Ok(table)
}

/// Sets one key, and keeps the comments around its old value.
pub(super) fn set(table: &mut dyn TableLike, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
