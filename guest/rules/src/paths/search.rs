//! The files that a search through a folder would open.

use proctor_base::ports::{FileKind, Metadata};

use super::disk::Disk;
use super::ignore::Ignores;
use super::names;
use crate::patterns::matches_path;

/// Folders inside each other.
const MAX_DEPTH: usize = 64;
/// They hold published code, and none of the user's own secrets.
const DEPENDENCY_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// Which files a search opens.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    /// Only files that match one of these, if there are any.
    pub(crate) filters: Vec<String>,
    /// Not what `.gitignore` names.
    pub(crate) ignores: bool,
    /// Also where the links that it meets lead.
    pub(crate) follows_links: bool,
}

/// A test of a file, by its real path.
type Wanted<'a> = &'a dyn Fn(&str, &Metadata) -> bool;

impl Search {
    /// Whether its filters let only source files through, of which none is a secret.
    pub(crate) fn opens_only_source(&self) -> bool {
        let filters = self.name_patterns();
        !filters.is_empty()
            && !self.follows_links
            && !filters
                .iter()
                .any(|filter| names::may_be_secret(&filter.to_lowercase()))
    }

    /// The first `wanted` file that a search from the real folder `start` opens, or why that cannot be told.
    pub(crate) fn find(
        &self,
        disk: &Disk,
        start: &str,
        wanted: Wanted,
    ) -> Result<Option<String>, String> {
        // ripgrep's own globs outrank its ignore files.
        let ignores = if self.ignores && self.filters.is_empty() {
            Ignores::above(disk, start)
        } else {
            None
        };
        let skips = ignores.is_some();
        let mut walk = Walk {
            disk,
            wanted,
            follows_links: self.follows_links,
            filters: self.name_patterns(),
            ignores: ignores.unwrap_or_default(),
        };
        walk.folder(start, skips, 0)
    }

    fn name_patterns(&self) -> Vec<String> {
        self.filters
            .iter()
            .flat_map(|filter| name_patterns(filter))
            .collect()
    }
}

/// Patterns for the file names that a filter lets through. What is not plain lets all through.
fn name_patterns(filter: &str) -> Vec<String> {
    let name = filter.trim_start_matches("**/");
    let expanded: Vec<String> = match name.strip_suffix('}').and_then(|open| open.split_once('{')) {
        Some((start, choices)) => choices
            .split(',')
            .map(|choice| format!("{start}{choice}"))
            .collect(),
        None => vec![name.to_owned()],
    };
    let is_plain = |name: &String| {
        !name.is_empty()
            && name
                .chars()
                .all(|letter| letter.is_alphanumeric() || "*._-".contains(letter))
    };
    if expanded.iter().all(is_plain) {
        expanded
    } else {
        vec!["*".into()]
    }
}

struct Walk<'a> {
    disk: &'a Disk<'a>,
    wanted: Wanted<'a>,
    follows_links: bool,
    filters: Vec<String>,
    ignores: Ignores,
}

impl Walk<'_> {
    fn folder(
        &mut self,
        folder: &str,
        mut skips: bool,
        depth: usize,
    ) -> Result<Option<String>, String> {
        let entries = if depth < MAX_DEPTH {
            self.disk.entries(folder)
        } else {
            None
        };
        let entries = entries.ok_or("it reaches more files than can be checked")?;
        let outer = self.ignores.0.len();
        let has = |names: &[&str]| {
            entries
                .iter()
                .any(|entry| names.contains(&entry.name.as_str()))
        };
        // The ignore files above a repository of its own do not reach into it.
        skips &= depth == 0 || !has(&[".git"]);
        if skips && has(&[".gitignore", ".ignore", ".rgignore"]) {
            skips = self.ignores.enter(self.disk, folder).is_some();
        }
        for entry in entries.iter().filter(|entry| entry.name != ".git") {
            let path = format!("{folder}/{}", entry.name);
            let is_opened = || {
                self.filters.is_empty()
                    || self
                        .filters
                        .iter()
                        .any(|filter| matches_path(filter, &entry.name))
            };
            let is_skipped = |is_folder| skips && self.ignores.has(&path, is_folder);
            let found = match entry.metadata.kind {
                _ if DEPENDENCY_FOLDERS.contains(&entry.name.as_str()) => None,
                FileKind::Directory if !is_skipped(true) => self.folder(&path, skips, depth + 1)?,
                FileKind::Link if self.follows_links => {
                    let target = self.disk.place("/", &path);
                    if !target.inside || target.kind == Some(FileKind::Directory) {
                        return Err(format!("it would follow the link {path}"));
                    }
                    (is_opened() && (self.wanted)(&target.real, &entry.metadata))
                        .then_some(target.real)
                }
                FileKind::File
                    if is_opened()
                        && (self.wanted)(&path, &entry.metadata)
                        && !is_skipped(false) =>
                {
                    Some(path)
                }
                _ => None,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        self.ignores.0.truncate(outer);
        Ok(None)
    }
}
