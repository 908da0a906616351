//! `proctor hook`: one event in, one answer out.
//!
//! Both clients go ahead when a hook fails, unless it exits with 2. So every error that leaves
//! this module blocks the call, and only an event that decides nothing is let off with a warning.

use std::io::{self, Read};

use anyhow::Result;
use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::{Error, Exit, Reply};
use proctor_cli::Client;

use super::Routing;
use crate::{Machine, Place, Runner, output};

pub(super) fn answer(machine: &Machine, client: Client) -> Result<Reply> {
    let mut event = Vec::new();
    io::stdin()
        .take(MAX_EVENT_BYTES as u64 + 1)
        .read_to_end(&mut event)?;
    if event.len() > MAX_EVENT_BYTES {
        return Err(Error::too_large("the hook event", MAX_EVENT_BYTES).into());
    }
    let routing = Routing::of(&event)
        .map_err(|error| Error::invalid(format!("the hook event cannot be read: {error}")))?;
    let name = routing
        .hook_event_name
        .as_deref()
        .ok_or(Error::invalid("the hook event has no hook_event_name"))?;
    let place = session_place(machine, client, &routing).of_call(routing.place(machine));
    // Exit codes and token counts that a client leaves out of its events are in its transcript.
    let named = routing
        .agent_transcript_path
        .as_deref()
        .or(routing.transcript_path.as_deref());
    let transcript = named.filter(|path| path.extension() == Some("jsonl".as_ref()));

    let decides = matches!(name, "PreToolUse" | "PermissionRequest");
    let reply = Runner::new(machine).and_then(|mut runner| {
        runner.database.defer_checkpoint();
        if !decides {
            return Ok(runner.observe_hook(&place, client, &event, transcript)?);
        }
        let decision = runner.review_hook(&place, client, &event)?;
        if name == "PreToolUse" {
            // The decision stands either way, and a run whose start was not seen proves less, never more.
            let _ = runner.observe_hook(&place, client, &event, transcript);
        }
        Ok(decision)
    });
    // Exit code 2 would erase a prompt, or keep the agent from ever stopping.
    let on_failure = if decides { Exit::Error } else { Exit::Failed };
    Ok(reply.unwrap_or_else(|error| output::failure(&error, false).exiting(on_failure)))
}

/// Where the user started the client.
fn session_place(machine: &Machine, client: Client, routing: &Routing) -> Place {
    match (client, machine.variable("CLAUDE_PROJECT_DIR")) {
        (Client::ClaudeCode, Some(project)) => machine.place(project.as_ref()),
        (Client::ClaudeCode, None) => routing.place(machine),
        (Client::Codex, _) => machine.here(),
    }
}
