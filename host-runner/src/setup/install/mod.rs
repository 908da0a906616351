//! `proctor install` and `uninstall`: Proctor's hooks in an agent's own settings.

mod groups;
mod handler;
mod hook_file;

use anyhow::Result;
use proctor_base::{Error, Exit, Reply};

use crate::agents::HookAgent;
use crate::{Machine, NativeHost, output};

pub(crate) use groups::Found;
pub(crate) use hook_file::HookFile;

const NEXT_STEPS: &str = "Start a new session, then check with `proctor doctor`.
Next, in a project, choose how much the agent may do alone: `proctor autonomy assist`.";

/// With no name, sets up every agent that is on this machine.
pub(crate) fn install(machine: &Machine, name: Option<&str>) -> Result<Reply> {
    let agents = chosen(name, |agent| agent.is_on(machine))?;
    if agents.is_empty() {
        let names = HookAgent::names();
        let advice = format!("no agent was found. Name one of these: {names}");
        return Err(Error::invalid(advice).into());
    }
    let host = NativeHost::new(machine)?;
    let mut reply = for_each(agents, |agent| {
        let (file, title) = (HookFile::read(machine, agent)?, &agent.profile.title);
        let Some(text) = file.after_install(&host)? else {
            return Ok(format!("{title}: Proctor's hooks are already in {file}."));
        };
        file.save(&text)?;
        let trust = match agent.hooks.trust {
            Some(_) => "\n  It skips new hooks until you trust them: start it, and use /hooks.",
            None => "",
        };
        Ok(format!(
            "{title}: Proctor's hooks are now in {file}.{trust}"
        ))
    });
    if !reply.stdout.is_empty() {
        if machine.variable("PROCTOR_HOME").is_some() {
            reply.stdout += "PROCTOR_HOME is set here: start the agent with the same value.\n";
        }
        reply.stdout += &format!("{NEXT_STEPS}\n");
    }
    Ok(reply)
}

/// With no name, removes the hooks from every agent.
pub(crate) fn uninstall(machine: &Machine, name: Option<&str>) -> Result<Reply> {
    Ok(for_each(chosen(name, |_| true)?, |agent| {
        let (file, title) = (HookFile::read(machine, agent)?, &agent.profile.title);
        Ok(if file.remove_hooks()? {
            format!("{title}: Removed Proctor's hooks from {file}. Proctor's own records stay.")
        } else {
            format!("{title}: Proctor has no hooks in {file}.")
        })
    }))
}

fn chosen(name: Option<&str>, by_default: impl Fn(&HookAgent) -> bool) -> Result<Vec<HookAgent>> {
    Ok(match name {
        Some(name) => vec![HookAgent::named(name)?],
        None => HookAgent::all().filter(by_default).collect(),
    })
}

/// One agent's broken settings do not keep the others from their turn.
fn for_each(agents: Vec<HookAgent>, change: impl Fn(HookAgent) -> Result<String>) -> Reply {
    let mut reply = Reply::default();
    for agent in agents {
        match change(agent) {
            Ok(line) => reply.stdout += &format!("{line}\n"),
            Err(error) => {
                reply.stderr += &output::failure(&error, false).stderr;
                reply.exit = Exit::Error;
            }
        }
    }
    reply
}
