//! Whether an agent's hooks are installed, switched on, able to deny, and ever called.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use proctor_base::heartbeat::Heartbeat;
use proctor_base::profiles::Role;
use proctor_base::records::Records;
use proctor_base::text;
use serde_json::{Value, json};

use super::{Finding, Status};
use crate::NativeHost;
use crate::agents::HookAgent;
use crate::platform::processes::SHELL;
use crate::setup::install::{Found, HookFile};

pub(super) fn examine(host: &NativeHost, agent: HookAgent) -> Finding {
    let install = format!("`proctor install {}`", agent.name());
    Finding::or_failed(
        try_hook(host, agent, &install),
        &format!("Mend what is named, then run {install}."),
    )
}

fn try_hook(host: &NativeHost, agent: HookAgent, install: &str) -> Result<Finding> {
    let file = HookFile::read(&host.machine, agent)?;
    let found = file.handlers()?;
    let Some(first) = found.first() else {
        let (detail, remedy) = (
            format!("no hooks in {file}"),
            format!("To use it, run {install}."),
        );
        return Ok(Finding::new(Status::Off, detail, remedy));
    };
    if file.after_install(host)?.is_some() {
        let detail = format!(
            "the hooks in {file} are incomplete, time out too soon or call another program"
        );
        return Ok(Finding::new(
            Status::Failed,
            detail,
            format!("Run {install}."),
        ));
    }
    let folder = host.machine.folder(&agent.profile.home);
    if let Some(switch) = &agent.hooks.switched_off
        && switch
            .when
            .is_in(&read_settings(&folder.join(&switch.file))?)
    {
        let (path, key) = (
            folder.join(&switch.file),
            switch.when.at[1..].replace('/', "."),
        );
        let detail = format!("{key} in {} switches all hooks off", path.display());
        return Ok(Finding::new(Status::Failed, detail, "Remove that setting."));
    }
    if let Some(trust) = &agent.hooks.trust {
        let settings = read_settings(&folder.join(&trust.file))?;
        let states = settings.pointer(&trust.at).unwrap_or(&Value::Null);
        if !found.iter().all(|it| is_trusted(states, &file, it)) {
            let title = &agent.profile.title;
            return Ok(Finding::new(
                Status::Warning,
                format!("{title} has not been told to trust the hooks, so it skips them"),
                format!("Start {title}, and trust them with /hooks."),
            ));
        }
    }
    let before_call = |it: &&Found| agent.hooks.role(&it.event) == Role::BeforeCall;
    expect_denial(
        agent,
        &found.iter().find(before_call).unwrap_or(first).command,
    )?;

    // A store that cannot be read has its own finding.
    let heartbeat = Records::new(&host.database).get::<Heartbeat>(&Heartbeat::key(agent.name()));
    Ok(match heartbeat.ok().flatten() {
        Some(last) => Finding::ok(format!(
            "the hook answers, and last fired about {}",
            text::timestamp(last.value.at)
        )),
        None => Finding::new(
            Status::Warning,
            "the hook answers, but has never fired",
            "Let the agent run one command in a new session. If this stays, look at the client's list of hooks, \
             and see that it has the same PROCTOR_HOME.",
        ),
    })
}

/// A client's TOML or JSON settings. JSON that does not parse may only have comments, and counts as empty.
fn read_settings(path: &Path) -> Result<Value> {
    let text = fs::read_to_string(path).unwrap_or_default();
    if path.extension() == Some("toml".as_ref()) {
        toml::from_str(&text).with_context(|| format!("{} is not valid TOML", path.display()))
    } else {
        Ok(serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default())
    }
}

/// Trust is kept under a handler's place, such as `/path/hooks.json:pre_tool_use:0:0`.
fn is_trusted(states: &Value, file: &HookFile, found: &Found) -> bool {
    let Found {
        event,
        group,
        handler,
        ..
    } = found;
    let place = format!("{}:{event}:{group}:{handler}", file.path.display()).replace('_', "");
    states
        .as_object()
        .into_iter()
        .flatten()
        .any(|(key, state)| {
            key.replace('_', "").eq_ignore_ascii_case(&place)
                && state["trusted_hash"].is_string()
                && state["enabled"] != false
        })
}

/// Runs the installed command as the client would, with a scratch store, on a call that rules always deny.
fn expect_denial(HookAgent { hooks, .. }: HookAgent, command: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let before_call = hooks.events.iter().find(|it| it.role == Role::BeforeCall);
    let event = json!({
        "hook_event_name": before_call.map(|event| &event.name),
        "session_id": "doctor",
        "cwd": scratch.path(),
        "tool_name": hooks.sample.tool,
        "tool_input": { "command": "proctor trust" },
        "review_only": true,
    });
    let mut input = tempfile::tempfile()?;
    write!(input, "{event}")?;
    input.rewind()?;
    let output = Command::new(SHELL)
        .args(["-c", command])
        .env("PROCTOR_HOME", scratch.path().join("state"))
        .stdin(input)
        .output()?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    ensure!(
        hooks.sample.denied.is_in(&answer),
        "the installed hook did not deny a forbidden call ({}): {}",
        output.status,
        text::label(&String::from_utf8_lossy(&output.stderr), 300),
    );
    Ok(())
}
