//! `proctor config`: reads and changes single settings.

use anyhow::Result;
use proctor_base::{Error, Reply, Settings, text};
use proctor_cli::ConfigCommand;
use serde_json::Value as Json;
use toml_edit::{DocumentMut, Key, TableLike, Value};

use super::settings_file;
use crate::Machine;

pub(crate) fn config(machine: &Machine, command: ConfigCommand, json: bool) -> Result<Reply> {
    match command {
        ConfigCommand::Get { key } => get(&machine.settings()?, key.as_deref(), json),
        ConfigCommand::Set { pairs } => set(machine, &pairs),
        ConfigCommand::Unset { key } => unset(machine, &key),
    }
}

fn get(settings: &Settings, key: Option<&str>, json: bool) -> Result<Reply> {
    let path = key.map(parse_key).transpose()?.unwrap_or_default();
    let all = serde_json::to_value(settings)?;
    let found = path
        .iter()
        .try_fold(&all, |value, part| value.get(part.get()));
    let Some(value) = found else {
        let key = key.unwrap_or_default();
        return Err(Error::invalid(format!(
            "{key} is not set. `proctor config get` lists the settings"
        ))
        .into());
    };
    let printed = match value {
        _ if json => text::json(value),
        Json::Object(_) => lines(&path, value).join("\n"),
        Json::String(string) => text::harmless(string),
        Json::Null => String::new(),
        _ => text::json(value),
    };
    // A model's address may hold credentials.
    Ok(Reply::text(proctor_redact::redact(&printed)))
}

/// `key = value` for each setting at or below `path`.
fn lines(path: &[Key], value: &Json) -> Vec<String> {
    match value {
        Json::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| lines(&[path, &[Key::new(name)]].concat(), field))
            .collect(),
        Json::Null => Vec::new(),
        _ => {
            let parts: Vec<_> = path.iter().map(Key::display_repr).collect();
            vec![format!(
                "{} = {}",
                text::harmless(&parts.join(".")),
                text::json(value)
            )]
        }
    }
}

fn set(machine: &Machine, words: &[String]) -> Result<Reply> {
    let (pairs, []) = words.as_chunks() else {
        return Err(Error::invalid("give a value after each key").into());
    };
    let settings = settings_file::edit(machine, |document| {
        for [key, value] in pairs {
            let (table, name) = locate(document, key)?;
            settings_file::set(table, name.get(), parse_value(value));
        }
        Ok(())
    })?;
    let mut printed = String::new();
    for [key, _] in pairs {
        let value = get(&settings, Some(key), true)?.stdout;
        printed += &format!("{} = {value}", text::harmless(key));
    }
    Ok(Reply::text(printed))
}

fn unset(machine: &Machine, key: &str) -> Result<Reply> {
    settings_file::edit(machine, |document| {
        let (table, name) = locate(document, key)?;
        match table.remove(name.get()) {
            Some(_) => Ok(()),
            None => Err(Error::invalid(format!("config.toml does not set {key}")).into()),
        }
    })?;
    Ok(Reply::text(format!("Removed {}", text::harmless(key))))
}

/// The table that holds `key`, and the key's last part.
fn locate<'a>(document: &'a mut DocumentMut, key: &str) -> Result<(&'a mut dyn TableLike, Key)> {
    let mut path = parse_key(key)?;
    let name = path.pop().expect("a key has at least one part");
    let path: Vec<&str> = path.iter().map(Key::get).collect();
    Ok((settings_file::table(document, &path)?, name))
}

fn parse_key(key: &str) -> Result<Vec<Key>> {
    Ok(Key::parse(key)
        .map_err(|_| Error::invalid(format!("{key} is not a key such as review.triage")))?)
}

/// `true`, `30` and `["a"]` are TOML. Text such as `routine` needs no quotes.
fn parse_value(typed: &str) -> Value {
    typed.parse().unwrap_or_else(|_| typed.into())
}
