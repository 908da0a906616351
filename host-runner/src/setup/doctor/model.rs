//! Whether the configured model gives a verdict that the reviewer can read.

use anyhow::{Result, ensure};
use proctor_base::ports::Protocol;
use proctor_base::settings::{FailureMode, Model, Triage};
use serde_json::{Value, json};

use super::{Finding, Status};
use crate::{Machine, NativeHost};

pub(super) fn examine(host: &NativeHost) -> Finding {
    let Some(route) = &host.settings.model else {
        let detail = "no model is set, so what rules cannot settle is left to you and the client";
        return Finding::new(
            Status::Off,
            detail,
            "To use one, add a [model] table to config.toml.",
        );
    };
    if let Some(name) = route
        .api_key_env
        .as_deref()
        .filter(|name| host.machine.variable(name).is_none())
    {
        let detail = format!("{name}, which model.apiKeyEnv names, is not set");
        return Finding::new(
            Status::Failed,
            detail,
            "Export it here, and wherever the client starts.",
        );
    }
    let remedy = match route.protocol {
        Protocol::ClaudeCode => "Check that `claude` is on the PATH, up to date and signed in.",
        _ => "Check protocol, baseUrl, name and the key under [model].",
    };
    Finding::or_failed(review_once(host, route), remedy)
}

/// A real review in an empty workspace with a scratch store: nothing of the user's is sent, and nothing is logged.
fn review_once(host: &NativeHost, route: &Model) -> Result<Finding> {
    let (state, workspace) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let mut trial = NativeHost::new(&Machine {
        state: state.path().to_owned(),
        ..host.machine.clone()
    })?;
    trial.settings = host.settings.clone();
    trial.settings.review.triage = Triage::Off;
    trial.settings.review.read_roots.clear();
    // A question gives the cause in words for a person.
    trial.settings.review.technical_failure_mode = FailureMode::AskUser;

    let place = trial.machine.place(workspace.path());
    let request = json!({
        "session": "doctor",
        "cwd": place.cwd,
        "tool": "bash",
        "arguments": { "command": "date" },
        "context": [{ "source": "user", "text": "What is today's date?" }],
    });
    let decision: Value =
        serde_json::from_str(&trial.review(&place, request.to_string().as_bytes())?)?;
    ensure!(
        decision["decided_by"] == "model",
        "{}",
        decision["feedback"].as_str().unwrap_or_default()
    );
    Ok(Finding::ok(format!(
        "{} gave a verdict in {} ms",
        route.name, decision["diagnostics"]["elapsed_ms"]
    )))
}
