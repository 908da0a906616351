//! `proctor autonomy`: one choice of how much an agent may do alone.

use anyhow::Result;
use proctor_base::paths::AbsPath;
use proctor_base::settings::{Autonomy, Triage};
use proctor_base::{Reply, Settings, repository, text};
use serde_json::json;

use super::settings_file;
use crate::Machine;
use crate::capabilities::Workspace;

/// Sets the level or, with none, shows it.
pub(crate) fn autonomy(
    machine: &Machine,
    level: Option<&str>,
    global: bool,
    json: bool,
) -> Result<Reply> {
    let place = machine.here();
    let repository = if global || (level.is_none() && place.root.is_none()) {
        None
    } else {
        let root = AbsPath::new(place.require_root()?);
        Some(repository::of(&Workspace::open(machine, &place), &root))
    };
    let settings = match level {
        None => machine.settings()?,
        Some(level) => settings_file::edit(machine, |document| {
            let path = repository
                .as_deref()
                .map_or(vec![], |path| vec!["repositories", path]);
            settings_file::set(settings_file::table(document, &path)?, "autonomy", level);
            Ok(())
        })?,
    };
    let settings = settings.for_repository(repository.as_deref());
    if json {
        return Ok(Reply::json(&json!({
            "autonomy": settings.autonomy,
            "repository": repository,
            "triage": settings.review.triage,
            "finishGate": settings.verification.finish_gate,
        })));
    }
    let place = match (&repository, settings.repositories.len()) {
        (Some(path), _) => format!("in {} and its worktrees", text::harmless(path)),
        (None, 0) => "in every repository".to_owned(),
        (None, own) => format!("in every repository but the {own} with a level of its own"),
    };
    let level = text::paint(text::STRONG, settings.autonomy);
    let meaning = meaning(&settings).join("\n  ");
    Ok(Reply::text(format!(
        "Autonomy is {level} {place}.\n  {meaning}"
    )))
}

/// What is approved, what happens to the rest, and how a turn ends.
fn meaning(settings: &Settings) -> [&'static str; 3] {
    [
        match settings.review.triage {
            Triage::Off => "No rule approves anything. Catastrophes are denied.",
            Triage::Reads => "Plain reads are approved. Catastrophes are denied.",
            Triage::Routine => {
                "Reads, edits in the repository, builds, tests and commits are approved. This trusts the project's own code."
            }
        },
        match (settings.autonomy, settings.model.is_some()) {
            (Autonomy::Unattended, _) => {
                "Nothing waits for you: what would prompt is denied and queued. `proctor report` shows the queue."
            }
            (_, true) => "Your reviewing model decides the other calls.",
            (_, false) => {
                "You are asked about dangerous calls, and your client decides the others."
            }
        },
        if settings.verification.finish_gate {
            "An agent that stops on red, stale or weakened tests, or on a claim with no run, is sent back."
        } else {
            "A turn that changed files ends with a one-line verdict. The agent is never sent back."
        },
    ]
}
