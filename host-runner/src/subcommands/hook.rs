//! `proctor hook`: one event in, one answer out.
//!
//! Clients go ahead when a hook fails, unless it exits with 2. So every error that leaves
//! this module blocks the call, and only an event that decides nothing is let off with a warning.

use std::collections::BTreeMap;
use std::io::{self, Read};

use anyhow::Result;
use proctor_base::limits::MAX_EVENT_BYTES;
use proctor_base::paths::AbsPath;
use proctor_base::profiles::{OtherSender, Role};
use proctor_base::{Error, Exit, Reply, repository};
use serde::de::IgnoredAny;

use super::Routing;
use crate::agents::HookAgent;
use crate::capabilities::Workspace;
use crate::platform::ancestors;
use crate::setup::HookFile;
use crate::{Machine, NativeHost, Place, output};

/// The client is among this many ancestors, as a shell or a wrapper may stand between.
const CLIENT_DEPTH: usize = 3;

pub(super) fn answer(machine: &Machine, agent: &str) -> Result<Reply> {
    let mut event = Vec::new();
    io::stdin()
        .take(MAX_EVENT_BYTES as u64 + 1)
        .read_to_end(&mut event)?;
    if event.len() > MAX_EVENT_BYTES {
        return Err(Error::too_large("the hook event", MAX_EVENT_BYTES).into());
    }
    let routing = Routing::of(&event)
        .map_err(|error| Error::invalid(format!("the hook event cannot be read: {error}")))?;
    let name = routing.hook_event_name.as_deref();
    let Some(agent) = sender(machine, HookAgent::named(agent)?, &event, name) else {
        return Ok(Reply::default());
    };
    let name = name.ok_or(Error::invalid("the hook event has no hook_event_name"))?;
    let place = place(machine, agent, &routing);
    // Exit codes and token counts that a client leaves out of its events are in its transcript.
    let named = (routing.agent_transcript_path.as_deref()).or(routing.transcript_path.as_deref());
    let transcript = named.filter(|path| path.extension() == Some("jsonl".as_ref()));

    let role = agent.hooks.role(name);
    let decides = matches!(role, Role::BeforeCall | Role::Decides);
    let reply = NativeHost::new(machine).and_then(|mut host| {
        host.database.defer_checkpoint();
        if !decides {
            return Ok(host.observe_hook(&place, agent.name(), &event, transcript)?);
        }
        let decision = host.review_hook(&place, agent.name(), &event)?;
        if role == Role::BeforeCall {
            // The decision stands either way, and a run whose start was not seen proves less, never more.
            let _ = host.observe_hook(&place, agent.name(), &event, transcript);
        }
        Ok(if overrules_the_user(agent, &decision) {
            Reply::default()
        } else {
            decision
        })
    });
    // Exit code 2 would erase a prompt, or keep the agent from ever stopping.
    let on_failure = if decides { Exit::Error } else { Exit::Failed };
    Ok(reply.unwrap_or_else(|error| output::failure(&error, false).exiting(on_failure)))
}

/// Whether `reply` is an approval that could lift a rule on the client's command line, of which no event tells.
fn overrules_the_user(agent: HookAgent, reply: &Reply) -> bool {
    agent.hooks.overruled_flags.as_ref().is_some_and(|flags| {
        let has_flag = |line: &String| line.split(' ').any(|word| word.starts_with(&flags.prefix));
        flags
            .by
            .is_in(&serde_json::from_str(&reply.stdout).unwrap_or_default())
            && ancestors::command_lines(CLIENT_DEPTH).is_none_or(|lines| lines.iter().any(has_flag))
    })
}

/// The agent to answer as. Some clients also run the hooks in another agent's settings.
///
/// Such an event is read as its real sender's. It is dropped if Proctor does not know that client, or has hooks of its
/// own there that get the same event.
fn sender(
    machine: &Machine,
    named: HookAgent,
    event: &[u8],
    name: Option<&str>,
) -> Option<HookAgent> {
    let fields: BTreeMap<String, IgnoredAny> = super::read_json(event).unwrap_or_default();
    let fits = |other: &&OtherSender| {
        fields.contains_key(&other.has) && !other.lacks.iter().any(|key| fields.contains_key(key))
    };
    let Some(other) = named.hooks.other_senders.iter().find(fits) else {
        return Some(named);
    };
    let sends_it = |agent: &HookAgent| agent.hooks.events.iter().any(|it| name == Some(&it.name));
    let mut candidates = other.agents.iter().flat_map(|name| HookAgent::named(name));
    let sender = candidates.find(sends_it)?;
    let own_hooks = HookFile::read(machine, sender).and_then(|file| file.handlers());
    own_hooks.unwrap_or_default().is_empty().then_some(sender)
}

/// The call's folder, in the workspace where the user started the client or in another worktree of that repository.
fn place(machine: &Machine, agent: HookAgent, routing: &Routing) -> Place {
    let call = routing.place(machine);
    let variable = agent.hooks.project_variable.as_deref();
    let session = match variable.map(|name| machine.variable(name)) {
        Some(Some(project)) => machine.place(project.as_ref()),
        Some(None) => return call,
        None => machine.here(),
    };
    let repository = |place: &Place| {
        let root = AbsPath::new(place.root.as_ref()?.to_str()?);
        Some(repository::of(&Workspace::open(machine, place), &root))
    };
    if call.root != session.root && repository(&call) == repository(&session) {
        return call;
    }
    session.of_call(call)
}
