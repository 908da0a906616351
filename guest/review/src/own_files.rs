//! Which files of a workspace hold nothing but the agent's own work, so that it may replace them unasked.
//!
//! A file stops being the agent's when someone changes it between two turns.

use proctor_base::paths::AbsPath;
use proctor_base::ports::FileError;
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

/// In one workspace. Past it, the oldest are forgotten.
pub const MAX_OWN_FILES: usize = 256;
const NANOS_IN_MS: i64 = 1_000_000;
/// The time that a call is given to make the write that was reviewed.
const WRITE_DELAY_MS: i64 = 60_000;
/// A path in the temp folder cannot be watched, so it is forgotten after this long.
const UNWATCHED_LIFETIME_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct OwnFiles {
    /// Each path with the latest time, in nanoseconds, at which a change to it is the agent's.
    files: Vec<(AbsPath, i64)>,
}

impl Record for OwnFiles {
    const TABLE: Table = Table::Reviews;
}

fn key(job: Job) -> String {
    format!("own/{}", job.context.workspace_id())
}

pub(crate) fn all(job: Job) -> Result<Vec<AbsPath>> {
    let stored = job.records.get::<OwnFiles>(&key(job))?;
    Ok(stored
        .into_iter()
        .flat_map(|stored| stored.value.files)
        .map(|(path, _)| path)
        .collect())
}

pub(crate) fn add(job: Job, batch: &mut Batch, paths: &[AbsPath]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let until = (job.clock.now_ms() as i64 + WRITE_DELAY_MS) * NANOS_IN_MS;
    change(job, batch, |files| {
        files.extend(paths.iter().map(|path| (path.clone(), until)));
        files.drain(..files.len().saturating_sub(MAX_OWN_FILES));
    })
}

pub(crate) fn turn_ends(job: Job) -> Result<()> {
    keep(job, |until, modified| {
        *until = modified;
        true
    })
}

pub(crate) fn turn_starts(job: Job) -> Result<()> {
    keep(job, |until, modified| modified <= *until)
}

/// Keeps the files that exist and pass a test of when they were last changed.
fn keep(job: Job, test: impl Fn(&mut i64, i64) -> bool) -> Result<()> {
    let oldest = (job.clock.now_ms() as i64 - UNWATCHED_LIFETIME_MS) * NANOS_IN_MS;
    let stays = |(path, until): &mut (AbsPath, i64)| match job.workspace.stat(path) {
        Ok(file) => test(until, file.modified),
        Err(error) => error == FileError::Outside && *until > oldest,
    };
    job.records
        .transact(|batch| change(job, batch, |files| files.retain_mut(stays)))
}

fn change(
    job: Job,
    batch: &mut Batch,
    change: impl FnOnce(&mut Vec<(AbsPath, i64)>),
) -> Result<()> {
    let key = key(job);
    let stored = job.records.get::<OwnFiles>(&key)?;
    let before = stored
        .as_ref()
        .map(|stored| stored.value.clone())
        .unwrap_or_default();
    let mut after = before.clone();
    change(&mut after.files);
    if after != before {
        batch.expect(&key, stored.as_ref()).put(&key, &after);
    }
    Ok(())
}
