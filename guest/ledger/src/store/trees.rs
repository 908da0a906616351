//! The checkouts that have a cache of digests, under `trees/WORKSPACE-ID`.

use proctor_base::ports::FileError;
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

const PREFIX: &str = "trees/";
const MAX_POINTER_BYTES: usize = 4096;
const NOTED_EVERY_MS: u64 = 3_600_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree {
    pub used_at: u64,
    repository_id: String,
    /// For a linked worktree, the name under which its repository lists it.
    worktree: Option<String>,
}

impl Record for Tree {
    const TABLE: Table = Table::Cache;
}

impl Tree {
    /// Only a job in the same repository can tell.
    pub(crate) fn is_removed_worktree(&self, job: Job) -> bool {
        let Some(name) = &self.worktree else {
            return false;
        };
        let listed = job.repository().join(".git/worktrees").join(name);
        self.repository_id == job.repository_id()
            && job.workspace.stat(&listed) == Err(FileError::NotFound)
    }
}

/// False if the use was noted within the last hour.
pub(crate) fn note_use(job: Job) -> Result<bool> {
    let (key, now) = (
        format!("{PREFIX}{}", job.context.workspace_id()),
        job.clock.now_ms(),
    );
    let known = job.records.get::<Tree>(&key).ok().flatten();
    if known.is_some_and(|it| now.abs_diff(it.value.used_at) < NOTED_EVERY_MS) {
        return Ok(false);
    }
    let tree = Tree {
        used_at: now,
        repository_id: job.repository_id(),
        worktree: worktree_name(job),
    };
    job.records.put(&key, &tree).map(|()| true)
}

/// Each with its workspace's id. A damaged record only leaves caches in place.
pub(crate) fn all(job: Job) -> Vec<(String, Tree)> {
    let stored = job
        .records
        .all::<Tree>(PREFIX)
        .unwrap_or_default()
        .into_iter();
    stored
        .map(|it| (it.key[PREFIX.len()..].to_owned(), it.value))
        .collect()
}

pub(crate) fn drop_cache(batch: &mut Batch, workspace_id: &str) {
    batch
        .clear(Table::Cache, &format!("{workspace_id}/"))
        .delete(Table::Cache, &format!("{PREFIX}{workspace_id}"));
}

fn worktree_name(job: Job) -> Option<String> {
    let pointer = job.context.root.as_ref()?.join(".git");
    let pointer = job.workspace.read_all(&pointer, MAX_POINTER_BYTES).ok()?;
    let (_, name) = str::from_utf8(&pointer)
        .ok()?
        .rsplit_once("/.git/worktrees/")?;
    Some(name.trim_end().to_owned())
}
