//! Git's ignore rules, in a form that can be frozen and stored.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use proctor_base::digest;
use serde::{Deserialize, Serialize};

/// Where there is no repository, nobody has had a reason to write these down.
pub(crate) const WITHOUT_GIT: &str = "node_modules/\n__pycache__/\n/target/\n.DS_Store\n";

/// Folders that a tool creates with a `.gitignore` of `*`. Only these may ignore themselves after the rules froze.
const TOOL_CACHES: [&str; 8] = [
    ".hypothesis",
    ".mypy_cache",
    ".nox",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    "venv",
];

/// The ignore rules of one moment. Paths are held as ids, which redaction leaves alone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IgnoreRules {
    /// By the id of the folder that they apply from.
    pub(crate) folders: BTreeMap<String, FolderRules>,
    /// What counted then and so counts for good: tracked paths that a pattern matches, so that untracking hides
    /// nothing, and ordinary folders with the name of a tool's cache.
    pub(crate) pinned: BTreeSet<String>,
    /// The rules that no file states apply: env files count, and the folders of other version control systems and
    /// worktrees do not. A stored baseline that was made without them is compared without them.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) built_in: bool,
}

impl IgnoreRules {
    pub(crate) fn pins(&self, path: &str) -> bool {
        !self.pinned.is_empty() && self.pinned.contains(&path_id(path))
    }
}

/// The patterns that one folder adds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderRules {
    /// The folder is a repository of its own, which the patterns above it do not reach.
    pub(crate) repository: bool,
    /// A later pattern outranks an earlier one.
    pub(crate) patterns: Vec<String>,
    /// For a repository: its `core.ignoreCase`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) ignores_case: bool,
}

impl FolderRules {
    /// Adds the patterns of an ignore file.
    pub(crate) fn extend(&mut self, text: &str) {
        let lines = text.trim_start_matches('\u{feff}').lines();
        self.patterns.extend(
            lines
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .filter_map(storable),
        );
    }

    pub(crate) fn ignores_everything(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern == "*")
    }
}

/// The store would mask a pattern that looks like a secret, and a mask reads as a character class.
/// Such a pattern is dropped, or widened if it is an exception, so that more files count and never fewer.
fn storable(pattern: &str) -> Option<String> {
    let masked = proctor_redact::redact(pattern);
    if masked == pattern {
        return Some(pattern.to_owned());
    }
    pattern
        .starts_with('!')
        .then(|| format!("{}**", masked.split("[REDACTED").next().unwrap_or("!")))
}

/// The patterns in force in one folder: its own, then those of the folders above it.
pub(crate) struct Matcher<'a> {
    patterns: Vec<Pattern>,
    /// How many bytes of a path name the folder that holds these patterns.
    base: usize,
    case: Case,
    outer: Option<&'a Matcher<'a>>,
}

impl<'a> Matcher<'a> {
    /// `folder` is relative to the root, and ends with a slash unless it is the root.
    pub(crate) fn new(folder: &str, rules: &FolderRules, outer: Option<&'a Matcher<'a>>) -> Self {
        let parsed = rules
            .patterns
            .iter()
            .flat_map(|line| gix_ignore::parse(line.as_bytes(), false));
        let patterns = parsed.map(|(pattern, ..)| pattern).collect();
        let outer = if rules.repository { None } else { outer };
        let own_case = if rules.ignores_case {
            Case::Fold
        } else {
            Case::Sensitive
        };
        Self {
            patterns,
            base: folder.len(),
            case: outer.map_or(own_case, |outer| outer.case),
            outer,
        }
    }

    pub(crate) fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let relative = &path[self.base..];
        let name_start = relative.rfind('/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let decisive = self.patterns.iter().rfind(|pattern| {
            pattern.matches_repo_relative_path(
                relative.into(),
                name_start,
                Some(is_folder),
                self.case,
                mode,
            )
        });
        match decisive {
            Some(pattern) => !pattern.is_negative(),
            None => self
                .outer
                .is_some_and(|outer| outer.ignores(path, is_folder)),
        }
    }
}

pub(crate) fn is_tool_cache(name: &str) -> bool {
    TOOL_CACHES.contains(&name)
}

/// Programs load these as settings, so they change what tests do although git ignores them.
pub(crate) fn is_env_file(name: &str) -> bool {
    name.starts_with(".env.") || name.ends_with(".env") || matches!(name, ".envrc" | ".dev.vars")
}

/// The own folder of Mercurial, Jujutsu or Subversion.
pub(crate) fn is_version_control(name: &str) -> bool {
    matches!(name, ".hg" | ".jj" | ".svn")
}

pub(crate) fn path_id(path: &str) -> String {
    digest::id(&[path])
}
