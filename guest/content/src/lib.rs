//! Fingerprints the content of a workspace, and tells what changed between two moments.
//!
//! Start with [`Snapshot::take`]. A fingerprint is the top digest of a hash tree over the counted files: their
//! names, content, executable bits and link targets. It holds no time and no location, so equal content has an
//! equal fingerprint in every checkout. No link is followed, and git is never run.

mod baseline;
mod cache;
mod changes;
mod git;
mod hasher;
mod ignore;
mod snapshot;
mod survey;
mod tree;
mod view;
mod walk;

use proctor_base::limits::MAX_FILES;
use proctor_base::{Error, text};

pub use baseline::Baseline;
pub use changes::{Change, ChangeKind};
pub use git::untracked;
pub use ignore::IgnoreRules;
pub use proctor_base::git_index::MAX_INDEX_BYTES;
pub use snapshot::Snapshot;
pub use survey::Survey;
pub use tree::Listed;
pub use view::View;

/// Folders within folders.
pub const MAX_FOLDER_DEPTH: usize = 128;
/// One `.gitignore` or `info/exclude`.
pub const MAX_IGNORE_BYTES: usize = 1024 * 1024;
/// A larger file is known by its size, times and inode.
pub const MAX_HASHED_BYTES: u64 = 64 * 1024 * 1024;

/// Why the content has no fingerprint. Evidence that depends on it is neither fresh nor failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    /// The job runs in `/` or the home folder.
    #[error("this folder cannot be a workspace: run Proctor in a project's folder")]
    NoWorkspace,
    /// More files, or more folders, than the limit.
    #[error("the workspace holds more than {limit} files{}", too_many_remedy(*limit))]
    TooManyFiles {
        /// The limit that applied.
        limit: usize,
    },
    /// A folder, an ignore file or an index could not be read, so files may have gone uncounted.
    #[error("cannot read {}: {}", text::label(path, 200), text::label(cause, 200))]
    Unreadable {
        /// Relative to the root, where it lies inside.
        path: String,
        /// What went wrong.
        cause: String,
    },
    /// The store could not keep a baseline, or give it back.
    #[error(transparent)]
    Store(#[from] Error),
}

impl Unknown {
    fn unreadable(path: &str, cause: impl ToString) -> Self {
        Self::Unreadable {
            path: if path.is_empty() { "." } else { path }.to_owned(),
            cause: cause.to_string(),
        }
    }
}

fn too_many_remedy(limit: usize) -> &'static str {
    if limit < MAX_FILES {
        " that git does not track: ignore them, or confirm it with `proctor new` or `proctor trust`"
    } else {
        ": add generated folders to .gitignore"
    }
}
