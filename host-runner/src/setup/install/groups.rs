//! Proctor's handlers among the user's own, where events hold groups and groups hold handlers.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::handler::Handlers;

type Settings = Map<String, Value>;

/// Where one of Proctor's handlers stands.
pub(crate) struct Found {
    pub(crate) event: String,
    pub(crate) group: usize,
    pub(crate) handler: usize,
    pub(crate) command: String,
}

/// Leaves exactly one handler for each event. One that is there keeps its place, by which a client may remember trust.
pub(super) fn add(handlers: &Handlers, settings: &mut Settings, seconds: u64) -> Result<()> {
    let hooks = settings.entry("hooks").or_insert(json!({}));
    let hooks = hooks.as_object_mut().context("`hooks` is not an object")?;
    for event in &handlers.agent.hooks.events {
        let groups = hooks.entry(&event.name).or_insert(json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("`hooks.{}` is not a list", event.name))?;
        let mut kept = false;
        retain(handlers, groups, |handler, sees_every_call| {
            let keep = sees_every_call && !kept;
            kept |= keep;
            handlers.complete(handler, event, seconds);
            keep
        });
        if !kept {
            let mut handler = json!({});
            handlers.complete(&mut handler, event, seconds);
            groups.push(json!({ "hooks": [handler] }));
        }
    }
    Ok(())
}

/// Also removes the groups, events and `hooks` object that held nothing else.
pub(super) fn remove(handlers: &Handlers, settings: &mut Settings) {
    let hooks = settings.get_mut("hooks").and_then(Value::as_object_mut);
    let Some(hooks) = hooks.filter(|hooks| !hooks.is_empty()) else {
        return;
    };
    hooks.retain(|_, groups| {
        let Some(groups) = groups.as_array_mut().filter(|groups| !groups.is_empty()) else {
            return true;
        };
        retain(handlers, groups, |_, _| false);
        !groups.is_empty()
    });
    if hooks.is_empty() {
        settings.shift_remove("hooks");
    }
}

pub(super) fn find(handlers: &Handlers, settings: &Settings) -> Vec<Found> {
    fn numbered(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
        list.as_array().into_iter().flatten().enumerate()
    }
    let hooks = settings.get("hooks").and_then(Value::as_object);
    let mut found = Vec::new();
    for (event, groups) in hooks.into_iter().flatten() {
        for (group, members) in numbered(groups) {
            let ours = numbered(&members["hooks"]).filter(|(_, entry)| handlers.is_ours(entry));
            found.extend(ours.map(|(handler, entry)| Found {
                event: event.clone(),
                group,
                handler,
                command: entry["command"].as_str().unwrap_or_default().to_owned(),
            }));
        }
    }
    found
}

/// Drops those of Proctor's handlers that `keep` refuses, and the groups that this empties.
fn retain(
    ours: &Handlers,
    groups: &mut Vec<Value>,
    mut keep: impl FnMut(&mut Value, bool) -> bool,
) {
    groups.retain_mut(|group| {
        let sees_every_call = matches!(group["matcher"].as_str(), None | Some("" | "*" | ".*"));
        let handlers = group.get_mut("hooks").and_then(Value::as_array_mut);
        let Some(handlers) = handlers.filter(|handlers| !handlers.is_empty()) else {
            return true;
        };
        handlers.retain_mut(|handler| !ours.is_ours(handler) || keep(handler, sees_every_call));
        !handlers.is_empty()
    });
}
