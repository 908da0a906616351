//! The stat cache. An unchanged folder costs one small record and one quick hash of its listing.
//!
//! Nothing here can fail a snapshot: a record that is missing, damaged or wrongly sealed is made anew.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use proctor_base::Job;
use proctor_base::ports::Metadata;
use proctor_base::records::{Batch, Record, Records, Table};
use serde::{Deserialize, Serialize};

use crate::tree::Tree;

/// A folder keeps its recent trees, to name what changed since: this many, or fewer if it is large.
const MAX_VERSIONS: usize = 64;
const MAX_ITEMS_IN_VERSIONS: usize = 50_000;
/// Folders that no longer count are forgotten once there are this many.
const MAX_UNVISITED_FOLDERS: usize = 1000;
/// A long first snapshot saves its progress, so that the next call goes on where a deadline ended this one.
pub(crate) const ITEMS_PER_BATCH: usize = 10_000;
const BYTES_READ_PER_BATCH: u64 = 512 * 1024 * 1024;

const NS_PER_MS: i64 = 1_000_000;
const NS_PER_SECOND: i64 = 1000 * NS_PER_MS;
/// A second write within one tick of the file system's clock can leave every time unchanged.
const FINE_TICK_NS: i64 = 50 * NS_PER_MS;
const COARSE_TICK_NS: i64 = 2 * NS_PER_SECOND;

#[derive(Default, Serialize, Deserialize)]
struct Summary {
    /// Of the folder's listing and its newest digest.
    seal: Option<u64>,
    /// Newest first.
    digests: Vec<String>,
}

impl Record for Summary {
    const TABLE: Table = Table::Cache;
}

#[derive(Serialize, Deserialize)]
struct Cached(Tree);

impl Record for Cached {
    const TABLE: Table = Table::Cache;
}

/// Hashes what must stay the same for a cached digest to hold.
#[derive(Clone, Default)]
pub(crate) struct Stamp {
    hasher: DefaultHasher,
    racy: bool,
}

impl Stamp {
    pub(crate) fn file(&mut self, name: &str, metadata: &Metadata, now_ms: u64) {
        let Metadata {
            size,
            modified,
            changed,
            inode,
            executable,
            ..
        } = *metadata;
        (
            name,
            [size, modified as u64, changed as u64, inode],
            executable,
        )
            .hash(&mut self.hasher);
        let tick = if changed % NS_PER_SECOND == 0 {
            COARSE_TICK_NS
        } else {
            FINE_TICK_NS
        };
        self.racy |= changed.saturating_add(tick) > (now_ms as i64).saturating_mul(NS_PER_MS);
    }

    pub(crate) fn folder(&mut self, name: &str, digest: &str) {
        (name, digest).hash(&mut self.hasher);
    }

    /// The seal covers the digest too, so a wrong digest in the cache breaks it. A racy file gets none.
    pub(crate) fn seal(&self, digest: &str) -> Option<u64> {
        let mut hasher = self.hasher.clone();
        digest.hash(&mut hasher);
        (!self.racy).then(|| hasher.finish())
    }

    pub(crate) fn matches(&self, seal: Option<u64>, digest: &str) -> bool {
        seal.is_some() && seal == self.seal(digest)
    }
}

/// The cached trees of one workspace.
pub(crate) struct TreeCache<'a> {
    records: Records<'a>,
    prefix: String,
}

impl<'a> TreeCache<'a> {
    pub(crate) fn new(job: Job<'a>) -> Self {
        Self {
            records: job.records,
            prefix: format!("{}/content/", job.context.workspace_id()),
        }
    }

    pub(crate) fn tree(&self, folder_id: &str, digest: &str) -> Option<Tree> {
        Tree::load(
            self.records,
            &self.tree_key(folder_id, digest),
            |Cached(page)| page,
        )
        .ok()?
    }

    fn tree_key(&self, folder_id: &str, digest: &str) -> String {
        format!("{}trees/{folder_id}/{digest}", self.prefix)
    }

    fn summary_key(&self, folder_id: &str) -> String {
        format!("{}folders/{folder_id}", self.prefix)
    }
}

/// The cache during one walk.
pub(crate) struct Cache<'a> {
    trees: TreeCache<'a>,
    /// By folder id. The walk takes out each folder that it visits.
    summaries: HashMap<String, Summary>,
    batch: Batch,
    batched_items: usize,
    bytes_read: u64,
}

impl<'a> Cache<'a> {
    pub(crate) fn load(job: Job<'a>) -> Self {
        let trees = TreeCache::new(job);
        let prefix = trees.summary_key("");
        let mut batch = Batch::default();
        let stored = job.records.all::<Summary>(&prefix).unwrap_or_else(|_| {
            batch.clear(Table::Cache, &trees.prefix);
            Vec::new()
        });
        let summaries = stored
            .into_iter()
            .map(|row| (row.key[prefix.len()..].to_owned(), row.value))
            .collect();
        Self {
            trees,
            summaries,
            batch,
            batched_items: 0,
            bytes_read: 0,
        }
    }

    /// The folder's digest, if its listing is as it was.
    pub(crate) fn unchanged(&mut self, folder_id: &str, stamp: &Stamp) -> Option<String> {
        let summary = self.summaries.get(folder_id)?;
        if !stamp.matches(summary.seal, summary.digests.first()?) {
            return None;
        }
        self.summaries.remove(folder_id)?.digests.into_iter().next()
    }

    pub(crate) fn newest_tree(&self, folder_id: &str) -> Option<Tree> {
        self.trees
            .tree(folder_id, self.summaries.get(folder_id)?.digests.first()?)
    }

    pub(crate) fn remember(
        &mut self,
        folder_id: &str,
        digest: &str,
        tree: &Tree,
        seal: Option<u64>,
    ) {
        let mut digests = self.summaries.remove(folder_id).unwrap_or_default().digests;
        digests.retain(|older| older != digest);
        digests.insert(0, digest.to_owned());
        let versions = (MAX_ITEMS_IN_VERSIONS / tree.0.len().max(1)).clamp(2, MAX_VERSIONS);
        for dropped in digests.split_off(versions.min(digests.len())) {
            self.batch
                .clear(Table::Cache, &self.trees.tree_key(folder_id, &dropped));
        }
        tree.store(
            &mut self.batch,
            &self.trees.tree_key(folder_id, digest),
            Cached,
        );
        self.batch.put(
            &self.trees.summary_key(folder_id),
            &Summary { seal, digests },
        );
        self.batched_items += tree.0.len();
        if self.batched_items >= ITEMS_PER_BATCH || self.bytes_read >= BYTES_READ_PER_BATCH {
            self.save();
        }
    }

    pub(crate) fn note_reading(&mut self, bytes: u64) {
        self.bytes_read += bytes;
    }

    /// Call after a whole walk.
    pub(crate) fn forget_unvisited(&mut self) {
        if self.summaries.len() > MAX_UNVISITED_FOLDERS {
            for folder_id in self.summaries.keys() {
                self.batch
                    .delete(Table::Cache, &self.trees.summary_key(folder_id));
                self.batch
                    .clear(Table::Cache, &self.trees.tree_key(folder_id, ""));
            }
        }
    }

    pub(crate) fn save(&mut self) {
        // A store that is full or read-only makes the next snapshot slower, and this one no less right.
        let _ = self.trees.records.commit(&std::mem::take(&mut self.batch));
        (self.batched_items, self.bytes_read) = (0, 0);
    }
}
