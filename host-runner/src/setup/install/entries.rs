//! Proctor's entries in the `hooks` object that both clients use: events hold groups, and groups hold handlers.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use proctor_cli::Client;
use serde_json::{Map, Value, json};

/// Both clients' default. It is the least that is written, so that adding a model later needs no new install.
const MIN_TIMEOUT_SECONDS: u64 = 600;
/// Beyond Proctor's own deadlines, for a locked store and a loaded machine.
const MARGIN_SECONDS: u64 = 30;
/// The most that Codex grants as a turn or a session is being torn down. It warns of more.
const TEARDOWN_SECONDS: u64 = 3;

const SHARED_EVENTS: [&str; 7] = [
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SubagentStop",
    "Stop",
    "SessionEnd",
];

/// The entries of one program for one client.
pub(in crate::setup) struct Entries {
    program: String,
    command: String,
    client: Client,
}

/// Where one of Proctor's handlers stands.
pub(in crate::setup) struct Found<'a> {
    pub(in crate::setup) event: &'a str,
    pub(in crate::setup) group: usize,
    pub(in crate::setup) handler: usize,
    pub(in crate::setup) command: &'a str,
}

impl Entries {
    pub(in crate::setup) fn new(program: &Path, client: Client) -> Result<Self> {
        let program = program
            .to_str()
            .context("the path of this program is not UTF-8")?;
        Ok(Self {
            program: program.to_owned(),
            command: shlex::try_join([program, "hook", client.name()])?,
            client,
        })
    }

    /// Leaves exactly one handler for each event. One that is there keeps its place, by which Codex remembers trust.
    pub(super) fn add_to(
        &self,
        settings: &mut Map<String, Value>,
        longest_answer: Duration,
    ) -> Result<()> {
        let hooks = settings
            .entry("hooks")
            .or_insert(json!({}))
            .as_object_mut()
            .context("`hooks` is not an object")?;
        let own_event = match self.client {
            Client::ClaudeCode => "PostToolUseFailure",
            Client::Codex => "Interrupt",
        };
        for event in SHARED_EVENTS.into_iter().chain([own_event]) {
            let groups = hooks.entry(event).or_insert(json!([])).as_array_mut();
            let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
            let mut kept = false;
            self.retain(groups, |handler, sees_every_call| {
                let keep = sees_every_call && !kept;
                kept |= keep;
                self.complete(handler, event, longest_answer);
                keep
            });
            if !kept {
                let mut handler = json!({});
                self.complete(&mut handler, event, longest_answer);
                groups.push(json!({ "hooks": [handler] }));
            }
        }
        Ok(())
    }

    /// Also removes the groups, events and `hooks` object that held nothing else.
    pub(super) fn remove_from(&self, settings: &mut Map<String, Value>) {
        let Some(hooks) = settings
            .get_mut("hooks")
            .and_then(Value::as_object_mut)
            .filter(|hooks| !hooks.is_empty())
        else {
            return;
        };
        hooks.retain(|_, groups| {
            let Some(groups) = groups.as_array_mut().filter(|groups| !groups.is_empty()) else {
                return true;
            };
            self.retain(groups, |_, _| false);
            !groups.is_empty()
        });
        if hooks.is_empty() {
            settings.shift_remove("hooks");
        }
    }

    pub(in crate::setup) fn find<'a>(&self, settings: &'a Map<String, Value>) -> Vec<Found<'a>> {
        let numbered = |list: &'a Value| list.as_array().into_iter().flatten().enumerate();
        let mut found = Vec::new();
        for (event, groups) in settings
            .get("hooks")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            for (group, members) in numbered(groups) {
                for (handler, entry) in
                    numbered(&members["hooks"]).filter(|(_, entry)| self.is_ours(entry))
                {
                    found.push(Found {
                        event,
                        group,
                        handler,
                        command: entry["command"].as_str().unwrap_or_default(),
                    });
                }
            }
        }
        found
    }

    /// Drops those of Proctor's handlers that `keep` refuses, and the groups that this empties.
    fn retain(&self, groups: &mut Vec<Value>, mut keep: impl FnMut(&mut Value, bool) -> bool) {
        groups.retain_mut(|group| {
            let sees_every_call = matches!(group["matcher"].as_str(), None | Some("" | "*" | ".*"));
            let handlers = group.get_mut("hooks").and_then(Value::as_array_mut);
            let Some(handlers) = handlers.filter(|handlers| !handlers.is_empty()) else {
                return true;
            };
            handlers.retain_mut(|handler| !self.is_ours(handler) || keep(handler, sees_every_call));
            !handlers.is_empty()
        });
    }

    /// Keeps what the user added, such as a status message, a longer timeout or a variable before the program.
    fn complete(&self, handler: &mut Value, event: &str, longest_answer: Duration) {
        handler["type"] = "command".into();
        if self.program_of(handler).as_ref() != Some(&self.program) {
            handler["command"] = self.command.as_str().into();
        }
        let needed = match event {
            "SessionEnd" | "Interrupt" => TEARDOWN_SECONDS,
            _ => MIN_TIMEOUT_SECONDS.max(longest_answer.as_secs() + MARGIN_SECONDS),
        };
        handler["timeout"] = needed.max(handler["timeout"].as_u64().unwrap_or(0)).into();
        if event == "PreToolUse" {
            // Without this, a call runs unreviewed whenever the program is missing or killed.
            handler["onFailure"] = "block".into();
        }
    }

    /// This program's handler, or that of a Proctor installed elsewhere before.
    fn is_ours(&self, handler: &Value) -> bool {
        self.program_of(handler).is_some_and(|program| {
            program == self.program || Path::new(&program).ends_with("proctor")
        })
    }

    fn program_of(&self, handler: &Value) -> Option<String> {
        match shlex::split(handler["command"].as_str()?)?.as_slice() {
            [.., program, verb, client] if verb == "hook" && client == self.client.name() => {
                Some(program.clone())
            }
            _ => None,
        }
    }
}
