//! Which files count, beyond what the files on disk say.

use gix_ignore::glob::{wildmatch, wildmatch::Mode};
use proctor_base::paths;

use crate::ignore::IgnoreRules;

/// Which files count. Fingerprints are comparable only under the same view.
#[derive(Debug, Clone, Copy, Default)]
pub struct View<'a> {
    /// Rules that a baseline froze. Without them, the ignore files apply as they are now.
    pub rules: Option<&'a IgnoreRules>,
    /// What checks write, relative to the root: reports, patterns of reports, and writable folders.
    /// Tracked files in such a folder or pattern still count, and the root itself cannot be left out.
    pub left_out: &'a [String],
    /// Files and folders that count although git ignores them, relative to the root.
    pub named: &'a [String],
    /// Whether `new` or `trust` has confirmed the workspace, which lifts the limit on untracked files.
    pub confirmed: bool,
}

impl View<'_> {
    pub(crate) fn leaves_out(&self, path: &str) -> bool {
        self.left_out.iter().any(|left_out| left_out == path)
    }

    /// Whether a left-out pattern, such as `*/reports`, matches `path` or a folder above it.
    pub(crate) fn leaves_out_by_pattern(&self, path: &str) -> bool {
        let matches =
            |pattern: &str| wildmatch(pattern.into(), path.into(), Mode::NO_MATCH_SLASH_LITERAL);
        let mut patterns = self.left_out.iter().filter(|it| it.contains(['*', '?']));
        patterns.any(|pattern| matches(pattern) || matches(&format!("{pattern}/**")))
    }

    /// Whether `path` is named, or lies in a folder that is.
    pub(crate) fn names(&self, path: &str) -> bool {
        self.named
            .iter()
            .any(|named| !named.is_empty() && paths::is_within(named, path))
    }

    pub(crate) fn names_something_in(&self, folder: &str) -> bool {
        self.named
            .iter()
            .any(|named| paths::is_within(folder, named))
    }
}
