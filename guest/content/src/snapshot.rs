//! The content of the workspace at one moment.

use proctor_base::{Code, Error, Job, paths};

use crate::cache::TreeCache;
use crate::changes::{Change, ChangeKind, compare};
use crate::hasher::Hasher;
use crate::ignore::path_id;
use crate::tree::{Tree, Trees};
use crate::walk::Walk;
use crate::{Baseline, IgnoreRules, Unknown};

/// Which files count. Fingerprints are comparable only under the same view.
#[derive(Debug, Clone, Copy, Default)]
pub struct View<'a> {
    /// Rules that a [`Baseline`] froze. Without them, the ignore files apply as they are now.
    pub rules: Option<&'a IgnoreRules>,
    /// What checks write, relative to the root: report files and writable folders.
    /// Tracked files inside such a folder still count, and the root itself cannot be left out.
    pub left_out: &'a [String],
    /// Whether `new` or `trust` has confirmed the workspace, which raises the file limit.
    pub confirmed: bool,
}

impl View<'_> {
    pub(crate) fn leaves_out(&self, path: &str) -> bool {
        self.left_out.iter().any(|left_out| left_out == path)
    }
}

/// The counted files at one moment.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// SHA-256, in lower-case hex.
    pub fingerprint: String,
    /// How many files and links count.
    pub files: usize,
    /// The newest ctime among them, in nanoseconds since the Unix epoch.
    pub newest_change_ns: i64,
    /// The same among the folders that were entered. Removing a file changes only this.
    pub newest_folder_change_ns: i64,
    /// For [`Snapshot::take_since`]: the files that were written since, even if with the same content.
    pub touched: Vec<String>,
    /// How many could not be read. Their metadata stands in, so an edit shows, but no other checkout can match.
    pub unread: usize,
    /// The trees that the cache did not already hold.
    trees: Trees,
    rules: Option<IgnoreRules>,
    left_out: Vec<String>,
}

impl Snapshot {
    /// Fingerprints the workspace as it is now.
    pub fn take(job: Job, view: View) -> Result<Self, Unknown> {
        Self::take_since(job, view, i64::MAX)
    }

    /// The same, and lists the files whose ctime is later than `since_ns`.
    pub fn take_since(job: Job, view: View, since_ns: i64) -> Result<Self, Unknown> {
        Self::walk(job, view, since_ns, false)
    }

    /// Every file that differs from the baseline, whose rules this snapshot should have been taken under.
    pub fn changes_from(&self, job: Job, baseline: &Baseline) -> Result<Vec<Change>, Unknown> {
        let mut changes = match self.compare_with(job, baseline)? {
            Some(changes) => changes,
            None => {
                // The cache has lost a tree since this snapshot was taken.
                let view = View {
                    rules: self.rules.as_ref(),
                    left_out: &self.left_out,
                    confirmed: true,
                };
                let lost = || {
                    Error::new(
                        Code::StorageError,
                        "ledger.db: the contract's baseline is incomplete",
                    )
                };
                Self::walk(job, view, i64::MAX, true)?
                    .compare_with(job, baseline)?
                    .ok_or_else(lost)?
            }
        };
        changes.retain(|change| {
            change.kind != ChangeKind::Removed || !self.is_only_left_out(job, &change.path)
        });
        Ok(changes)
    }

    /// The files that differ from an earlier fingerprint, if the cache still remembers it.
    pub fn changes_since(&self, job: Job, fingerprint: &str) -> Option<Vec<Change>> {
        let shelf = TreeCache::new(job);
        let tree = |folder: &str, digest: &str| self.tree(&shelf, folder, digest);
        compare(
            (fingerprint, &mut { tree }),
            (&self.fingerprint, &mut { tree }),
        )
    }

    /// Every counted file, unless the cache has lost a folder since this snapshot was taken.
    pub fn paths(&self, job: Job) -> Option<Vec<String>> {
        Some(
            self.changes_since(job, &Hasher::empty_digest())?
                .into_iter()
                .map(|change| change.path)
                .collect(),
        )
    }

    fn walk(job: Job, view: View, since_ns: i64, builds_all: bool) -> Result<Self, Unknown> {
        let left_out: Vec<_> = view
            .left_out
            .iter()
            .map(|path| paths::absolute("/", path)[1..].to_owned())
            .collect();
        let mut walk = Walk::new(
            job,
            View {
                left_out: &left_out,
                ..view
            },
        )?;
        (walk.since_ns, walk.hasher.builds_all) = (since_ns, builds_all);
        Ok(Self {
            fingerprint: walk.run()?,
            files: walk.hasher.files,
            newest_change_ns: walk.hasher.newest_change_ns,
            newest_folder_change_ns: walk.newest_folder_change_ns,
            touched: walk.touched,
            unread: walk.hasher.unread,
            trees: walk.hasher.trees,
            rules: view.rules.cloned(),
            left_out,
        })
    }

    fn compare_with(&self, job: Job, baseline: &Baseline) -> Result<Option<Vec<Change>>, Error> {
        let (shelf, mut failure) = (TreeCache::new(job), None);
        let mut before = |_: &str, digest: &str| {
            baseline
                .tree(job, digest)
                .map_err(|error| failure = Some(error))
                .ok()?
        };
        let mut after = |folder: &str, digest: &str| self.tree(&shelf, folder, digest);
        let changes = compare(
            (&baseline.fingerprint, &mut before),
            (&self.fingerprint, &mut after),
        );
        failure.map_or(Ok(changes), Err)
    }

    fn tree(&self, shelf: &TreeCache, folder: &str, digest: &str) -> Option<Tree> {
        self.trees
            .get(digest)
            .cloned()
            .or_else(|| shelf.tree(&path_id(folder), digest))
    }

    /// A baseline is older than the criteria that leave paths out, so such a path only seems to be gone.
    fn is_only_left_out(&self, job: Job, path: &str) -> bool {
        self.left_out
            .iter()
            .any(|left_out| !left_out.is_empty() && paths::is_within(left_out, path))
            && job
                .context
                .root
                .as_ref()
                .is_some_and(|root| job.workspace.stat(&format!("{root}/{path}")).is_ok())
    }
}
