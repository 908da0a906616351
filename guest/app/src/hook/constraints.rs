//! The project's instruction files, such as `AGENTS.md`, as trusted text, unless an agent may have written them.
//!
//! The files are compared at both ends of every turn. A version that first appears while any agent is at work in the
//! workspace is not trusted, in that session or a later one, until it is edited again between turns.

use std::collections::{BTreeMap, BTreeSet};

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest, profiles};
use serde::{Deserialize, Serialize};

/// A longer file is data, and is left out.
pub const MAX_CONSTRAINT_BYTES: usize = 1024 * 1024;
/// A turn whose end was never reported counts as over after this long.
pub const MAX_TURN_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Default, Serialize, Deserialize)]
struct InstructionFileState {
    /// By file name.
    versions: BTreeMap<String, Version>,
    /// When each unfinished turn began, by the id of its session.
    turns: BTreeMap<String, u64>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    digest: String,
    trusted: bool,
}

impl Record for InstructionFileState {
    const TABLE: Table = Table::Instructions;
}

/// Notes that a session's agent starts to work, and returns the name and text of each file that can be trusted.
pub(crate) fn turn_starts(job: Job, session: &str) -> Result<Vec<(String, String)>> {
    compare(job, session, true)
}

/// An agent can work with no prompt before it: in the background, or when the hooks are added during its turn.
pub(crate) fn call_starts(job: Job, session: &str) -> Result<()> {
    let watch = job.records.get::<InstructionFileState>(&key(job))?;
    let is_known =
        watch.is_some_and(|watch| watch.value.turns.contains_key(&digest::id(&[session])));
    if is_known {
        Ok(())
    } else {
        compare(job, session, true).map(drop)
    }
}

pub(crate) fn turn_ends(job: Job, session: &str) -> Result<()> {
    compare(job, session, false).map(drop)
}

fn compare(job: Job, session: &str, working: bool) -> Result<Vec<(String, String)>> {
    let Some(root) = &job.context.root else {
        return Ok(Vec::new());
    };
    let names = profiles::all().iter().flat_map(|it| &it.instruction_files);
    let files = Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(|name| {
        let bytes = job
            .workspace
            .read_all(&format!("{root}/{name}"), MAX_CONSTRAINT_BYTES)
            .unwrap_or_default();
        (name, String::from_utf8_lossy(&bytes).into_owned())
    }));
    let (session, now) = (digest::id(&[session]), job.clock.now_ms());
    let watch = job.records.update(&key(job), |watch| {
        let mut watch: InstructionFileState = watch.unwrap_or_default();
        let trusted = watch.turns.is_empty();
        for (name, text) in &files {
            let digest = digest::sha256(text);
            if watch
                .versions
                .get(*name)
                .is_none_or(|known| known.digest != digest)
            {
                watch
                    .versions
                    .insert((*name).to_owned(), Version { digest, trusted });
            }
        }
        watch
            .turns
            .retain(|id, began| *id != session && now.saturating_sub(*began) < MAX_TURN_MS);
        if working {
            watch.turns.insert(session.clone(), now);
        }
        Ok(watch)
    })?;
    let trusted = files
        .into_iter()
        .filter(|(name, _)| watch.versions[*name].trusted);
    Ok(trusted.map(|(name, text)| (name.clone(), text)).collect())
}

fn key(job: Job) -> String {
    format!("constraints/{}", job.context.workspace_id())
}
