//! Whether a client's hooks are installed, switched on, able to deny, and ever called.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use proctor_base::heartbeat::Heartbeat;
use proctor_base::records::Records;
use proctor_base::text;
use proctor_cli::Client;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::{Finding, Status};
use crate::Runner;
use crate::setup::install::SettingsFile;
use crate::setup::install::entries::{Entries, Found};

pub(super) fn examine(runner: &Runner, client: Client) -> Finding {
    let install = format!("`proctor install {}`", client.name());
    Finding::or_failed(
        try_hook(runner, client, &install),
        &format!("Mend what is named, then run {install}."),
    )
}

fn try_hook(runner: &Runner, client: Client, install: &str) -> Result<Finding> {
    let file = SettingsFile::read(&runner.machine, client)?;
    let entries = Entries::new(&runner.machine.program, client)?;
    let found = entries.find(&file.content);
    let Some(first) = found.first() else {
        return Ok(Finding::new(
            Status::Off,
            format!("no hooks in {file}"),
            format!("To use it, run {install}."),
        ));
    };
    if file.with(&entries, runner)? != file.content {
        let detail = format!(
            "the hooks in {file} are incomplete, time out too soon or call another program"
        );
        return Ok(Finding::new(
            Status::Failed,
            detail,
            format!("Run {install}."),
        ));
    }
    let switched_off = match client {
        Client::ClaudeCode => switched_off_in_claude_code(&file),
        Client::Codex => switched_off_in_codex(&file, &found)?,
    };
    if let Some(finding) = switched_off {
        return Ok(finding);
    }
    expect_denial(
        found
            .iter()
            .find(|entry| entry.event == "PreToolUse")
            .unwrap_or(first)
            .command,
    )?;

    // A store that cannot be read has its own finding.
    let heartbeat = Records::new(&runner.database)
        .get::<Heartbeat>(&Heartbeat::key(client.name()))
        .ok()
        .flatten();
    Ok(match heartbeat {
        Some(last) => Finding::ok(format!(
            "the hook answers, and last fired about {}",
            text::timestamp(last.value.at)
        )),
        None => Finding::new(
            Status::Warning,
            "the hook answers, but has never fired",
            "Let the agent run one command in a new session. If this stays, look at /hooks in the client, \
             and see that it has the same PROCTOR_HOME.",
        ),
    })
}

fn switched_off_in_claude_code(file: &SettingsFile) -> Option<Finding> {
    (*file.content.get("disableAllHooks")? == true).then(|| {
        Finding::new(
            Status::Failed,
            format!("{file} sets disableAllHooks"),
            "Remove that setting.",
        )
    })
}

/// Codex keeps its trust in each handler in `config.toml`, under the handler's place.
fn switched_off_in_codex(file: &SettingsFile, found: &[Found]) -> Result<Option<Finding>> {
    let path = file.path.with_file_name("config.toml");
    let config: DocumentMut = (fs::read_to_string(&path).unwrap_or_default().parse().ok())
        .with_context(|| format!("{} is not valid TOML", path.display()))?;
    let setting = |table, key| config.get(table)?.get(key);
    if setting("features", "hooks").and_then(Item::as_bool) == Some(false) {
        let detail = format!("{} sets features.hooks to false", path.display());
        return Ok(Some(Finding::new(
            Status::Failed,
            detail,
            "Remove that setting.",
        )));
    }
    let states = setting("hooks", "state").and_then(Item::as_table_like);
    let is_trusted = |Found {
                          event,
                          group,
                          handler,
                          ..
                      }: &Found| {
        // Codex spells the event in snake case.
        let place = format!("{}:{event}:{group}:{handler}", file.path.display()).replace('_', "");
        states
            .into_iter()
            .flat_map(|states| states.iter())
            .any(|(key, state)| {
                key.replace('_', "").eq_ignore_ascii_case(&place)
                    && state.get("trusted_hash").is_some()
                    && state.get("enabled").and_then(Item::as_bool) != Some(false)
            })
    };
    Ok((!found.iter().all(is_trusted)).then(|| {
        let detail =
            "Codex has not been told to trust the hooks, so they have never fired or no longer do";
        Finding::new(
            Status::Warning,
            detail,
            "Start Codex, and trust them with /hooks.",
        )
    }))
}

/// Runs the installed command as the client would, with a scratch store, on a call that rules always deny.
fn expect_denial(command: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let event = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "doctor",
        "cwd": scratch.path(),
        "tool_name": "Bash",
        "tool_input": { "command": "proctor trust" },
        "review_only": true,
    });
    let mut input = tempfile::tempfile()?;
    write!(input, "{event}")?;
    input.rewind()?;
    let mut shell = Command::new(crate::platform::processes::SHELL);
    let output = shell
        .args(["-c", command])
        .env("PROCTOR_HOME", scratch.path().join("state"))
        .stdin(input)
        .output()?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    ensure!(
        answer["hookSpecificOutput"]["permissionDecision"] == "deny",
        "the installed hook did not deny a forbidden call ({}): {}",
        output.status,
        text::label(&String::from_utf8_lossy(&output.stderr), 300),
    );
    Ok(())
}
