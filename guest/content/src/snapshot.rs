//! The content of the workspace at one moment.

use proctor_base::{Code, Error, Job, paths};

use crate::baseline::Baseline;
use crate::cache::TreeCache;
use crate::changes::{Change, ChangeKind, compare};
use crate::ignore::{IgnoreRules, path_id};
use crate::survey::Survey;
use crate::tree::{Listed, Tree, Trees};
use crate::view::View;
use crate::walk::Walk;
use crate::{Unknown, hasher};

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
    /// For [`Snapshot::from_survey`]: the files that were written since, even if with the same content.
    pub touched: Vec<String>,
    /// How many could not be read, or are too large to. Their metadata stands in, so an edit shows, but no other checkout can match.
    pub unread: usize,
    /// The trees that the cache did not already hold.
    trees: Trees,
    rules: Option<IgnoreRules>,
    left_out: Vec<String>,
    named: Vec<String>,
    /// The left-out paths that might have counted otherwise.
    skipped: Vec<String>,
}

impl Snapshot {
    /// Fingerprints the workspace as it is now.
    pub fn take(job: Job, view: View) -> Result<Self, Unknown> {
        Self::from_survey(&Survey::new(job), view, i64::MAX)
    }

    /// Fingerprints the workspace as `survey` found it, and lists the files whose ctime is later than `since_ns`.
    pub fn from_survey(survey: &Survey, view: View, since_ns: i64) -> Result<Self, Unknown> {
        Self::walk(survey, view, since_ns, false)
    }

    /// Every file that differs from the baseline, whose rules this snapshot should have been taken under.
    pub fn changes_from(&self, job: Job, baseline: &Baseline) -> Result<Vec<Change>, Unknown> {
        let mut changes = match self.compare_with(job, baseline)? {
            Some(changes) => changes,
            None => {
                let lost = || {
                    Error::new(
                        Code::StorageError,
                        "ledger.db: the contract's baseline is incomplete",
                    )
                };
                self.with_all_listings(job)?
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
        let cache = TreeCache::new(job);
        let tree = |folder: &str, digest: &str| self.tree(&cache, folder, digest);
        compare(
            (fingerprint, &mut { tree }),
            (&self.fingerprint, &mut { tree }),
        )
    }

    /// Every counted file, unless the cache has lost a folder since this snapshot was taken.
    pub fn paths(&self, job: Job) -> Option<Vec<String>> {
        Some(
            self.changes_since(job, &Tree::empty_digest())?
                .into_iter()
                .map(|change| change.path)
                .collect(),
        )
    }

    /// What a counted folder holds, given its path (empty, or such as `src/`) and its digest. The top folder's digest
    /// is the fingerprint. `None` if the cache has lost it.
    pub fn listing(&self, job: Job, folder: &str, digest: &str) -> Option<Vec<Listed>> {
        if digest == Tree::empty_digest() {
            return Some(Vec::new());
        }
        let tree = self.tree(&TreeCache::new(job), folder, digest)?;
        Some(tree.0.into_iter().map(Listed::from).collect())
    }

    /// Whether `view` is sure to give the same fingerprint, as it differs only in leaving out paths that do not count
    /// anyway. That holds for two contracts with different reports in an ignored `build/`.
    pub fn also_serves(&self, job: Job, view: View) -> bool {
        let changes_nothing = |path: &String| {
            self.left_out.contains(path)
                || (!path.contains(['*', '?']) && self.counts(job, path) == Some(false))
        };
        (view.rules, view.named) == (self.rules.as_ref(), &self.named)
            && self.skipped.iter().all(|path| view.leaves_out(path))
            && view.left_out.iter().all(changes_nothing)
    }

    /// Whether this file, or any in this folder, counts. `None` if the cache has lost a tree.
    fn counts(&self, job: Job, path: &str) -> Option<bool> {
        let (mut folder, mut digest) = (String::new(), self.fingerprint.clone());
        for name in path.split('/') {
            let listing = self.listing(job, &folder, &digest)?;
            let Some(entry) = listing.into_iter().find(|entry| entry.name == name) else {
                return Some(false);
            };
            (folder, digest) = (format!("{folder}{name}/"), entry.digest);
        }
        Some(true)
    }

    /// Takes the snapshot again under the same view, so that it needs nothing from the cache.
    pub fn with_all_listings(&self, job: Job) -> Result<Self, Unknown> {
        let view = View {
            rules: self.rules.as_ref(),
            left_out: &self.left_out,
            named: &self.named,
            confirmed: true,
        };
        Self::walk(&Survey::new(job), view, i64::MAX, true)
    }

    fn walk(survey: &Survey, view: View, since_ns: i64, builds_all: bool) -> Result<Self, Unknown> {
        let tidy = |paths: &[String]| {
            Vec::from_iter(
                paths
                    .iter()
                    .map(|path| paths::absolute("/", path)[1..].to_owned()),
            )
        };
        let (left_out, named) = (tidy(view.left_out), tidy(view.named));
        let mut walk = Walk::new(
            survey,
            View {
                left_out: &left_out,
                named: &named,
                ..view
            },
        )?;
        walk.since_ns = since_ns;
        let hashed = hasher::hash(survey, &walk.run()?, builds_all);
        Ok(Self {
            fingerprint: hashed.fingerprint,
            files: walk.files(),
            newest_change_ns: walk.newest_change_ns,
            newest_folder_change_ns: walk.newest_folder_change_ns,
            touched: walk.touched,
            skipped: walk.skipped,
            unread: hashed.unread,
            trees: hashed.trees,
            rules: view.rules.cloned(),
            left_out,
            named,
        })
    }

    fn compare_with(&self, job: Job, baseline: &Baseline) -> Result<Option<Vec<Change>>, Error> {
        let (cache, mut failure) = (TreeCache::new(job), None);
        let mut before = |_: &str, digest: &str| {
            baseline
                .tree(job, digest)
                .map_err(|error| failure = Some(error))
                .ok()?
        };
        let mut after = |folder: &str, digest: &str| self.tree(&cache, folder, digest);
        let changes = compare(
            (&baseline.fingerprint, &mut before),
            (&self.fingerprint, &mut after),
        );
        failure.map_or(Ok(changes), Err)
    }

    fn tree(&self, cache: &TreeCache, folder: &str, digest: &str) -> Option<Tree> {
        self.trees
            .get(digest)
            .cloned()
            .or_else(|| cache.tree(&path_id(folder), digest))
    }

    /// A baseline is older than the criteria that leave paths out, so such a path only seems to be gone.
    fn is_only_left_out(&self, job: Job, path: &str) -> bool {
        let view = View {
            left_out: &self.left_out,
            ..View::default()
        };
        let holds = |left_out: &String| !left_out.is_empty() && paths::is_within(left_out, path);
        (self.left_out.iter().any(holds) || view.leaves_out_by_pattern(path))
            && job
                .context
                .root
                .as_ref()
                .is_some_and(|root| job.workspace.stat(&format!("{root}/{path}")).is_ok())
    }
}
