//! The entry that makes a client run `proctor hook AGENT` at one event.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use proctor_base::profiles::{HookEntry, Role};
use serde_json::Value;

use crate::agents::HookAgent;

/// The least that is written, so that adding a model later needs no new install. Some clients run the call on a timeout.
const MIN_TIMEOUT_SECONDS: u64 = 600;
/// Beyond Proctor's own deadlines, for a locked store and a loaded machine.
const MARGIN_SECONDS: u64 = 30;
/// The most that every client grants as a turn or a session is being torn down.
const TEARDOWN_SECONDS: u64 = 3;

/// The handlers of one program for one agent.
pub(super) struct Handlers {
    pub(super) agent: HookAgent,
    pub(super) program: String,
    pub(super) command: String,
}

pub(super) fn timeout_seconds(longest_answer: Duration) -> u64 {
    MIN_TIMEOUT_SECONDS.max(longest_answer.as_secs() + MARGIN_SECONDS)
}

impl Handlers {
    pub(super) fn new(program: &Path, agent: HookAgent) -> Result<Self> {
        let program = (program.to_str()).context("the path of this program is not UTF-8")?;
        Ok(Self {
            agent,
            program: program.to_owned(),
            command: shlex::try_join([program, "hook", agent.name()])?,
        })
    }

    /// Keeps what the user added, such as a status message, a longer timeout or a variable before the program.
    pub(super) fn complete(&self, handler: &mut Value, event: &HookEntry, seconds: u64) {
        let hooks = self.agent.hooks;
        handler["type"] = "command".into();
        if self.program_of(handler).as_ref() != Some(&self.program) {
            handler["command"] = format!("{}{}", self.command, event.command_suffix).into();
        }
        let seconds = match event.role {
            Role::Teardown => TEARDOWN_SECONDS,
            Role::BeforeCall | Role::Decides | Role::Informs => seconds,
        };
        let needed = if hooks.timeout_in_ms {
            seconds * 1000
        } else {
            seconds
        };
        handler["timeout"] = needed.max(handler["timeout"].as_u64().unwrap_or(0)).into();
        for (name, value) in &event.options {
            handler[name] = value.clone();
        }
    }

    /// This program's handler, or that of a Proctor installed elsewhere before.
    pub(super) fn is_ours(&self, handler: &Value) -> bool {
        self.program_of(handler).is_some_and(|program| {
            program == self.program || Path::new(&program).ends_with("proctor")
        })
    }

    fn program_of(&self, handler: &Value) -> Option<String> {
        let mut command = handler["command"].as_str()?;
        for event in &self.agent.hooks.events {
            command = command
                .strip_suffix(&event.command_suffix)
                .unwrap_or(command);
        }
        match shlex::split(command)?.as_slice() {
            [.., program, verb, agent] if verb == "hook" && agent == self.agent.name() => {
                Some(program.clone())
            }
            _ => None,
        }
    }
}
