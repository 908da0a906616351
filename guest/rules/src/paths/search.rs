//! Proof that a search through a folder meets no secret.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use proctor_base::ports::FileKind;

use super::{Disk, names};
use crate::patterns::matches_path;

/// Folders inside each other.
const MAX_DEPTH: usize = 64;

/// Which files a search opens. It never follows a link that it meets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    /// Only files that match one of these, if there are any.
    pub(crate) filters: Vec<String>,
    /// Not what `.gitignore` names.
    pub(crate) ignores: bool,
}

/// The patterns of one `.gitignore`, and the folder that holds it.
type Ignore = (String, Vec<Pattern>);

impl Search {
    /// Why a search from the real folder `start` may read a secret, if it may.
    pub(super) fn obstacle(&self, disk: &Disk, start: &str, state: &str) -> Option<String> {
        if names::holds(start, state) {
            return Some("it searches Proctor's own state".into());
        }
        let filters: Vec<String> = self
            .filters
            .iter()
            .flat_map(|filter| name_patterns(filter))
            .collect();
        if !filters.is_empty()
            && !filters
                .iter()
                .any(|filter| names::may_be_secret(&filter.to_lowercase()))
        {
            return None;
        }
        // ripgrep's own globs outrank its ignore files, which count only in a repository.
        let in_repository = disk
            .root
            .is_some_and(|root| disk.kind(&format!("{root}/.git")).flatten().is_some());
        let mut walk = Walk {
            disk,
            filters,
            ignores: Vec::new(),
        };
        let skips = self.ignores
            && self.filters.is_empty()
            && in_repository
            && walk.ignores_above(start).is_some();
        walk.folder(start, skips, 0).err()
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
    filters: Vec<String>,
    /// Outermost first.
    ignores: Vec<Ignore>,
}

impl Walk<'_> {
    fn ignores_above(&mut self, start: &str) -> Option<()> {
        let mut folder = self.disk.root?.to_owned();
        for name in self
            .disk
            .relative(start)?
            .split('/')
            .filter(|name| !name.is_empty())
        {
            self.read_ignores(&folder)?;
            folder.extend(["/", name]);
        }
        Some(())
    }

    /// `None` if the folder has rules that may bring ignored files back.
    fn read_ignores(&mut self, folder: &str) -> Option<()> {
        for other in [".ignore", ".rgignore"] {
            self.disk
                .text(&format!("{folder}/{other}"))
                .filter(|rules| !rules.contains('!'))?;
        }
        let text = self.disk.text(&format!("{folder}/.gitignore"))?;
        let patterns = gix_ignore::parse(text.as_bytes(), false)
            .map(|(pattern, ..)| pattern)
            .collect();
        self.ignores.push((format!("{folder}/"), patterns));
        Some(())
    }

    fn is_ignored(&self, path: &str, is_folder: bool) -> bool {
        let decisive = self.ignores.iter().rev().find_map(|(folder, patterns)| {
            let relative = path.strip_prefix(folder)?;
            let name_start = relative.rfind('/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            patterns.iter().rfind(|pattern| {
                pattern.matches_repo_relative_path(
                    relative.into(),
                    name_start,
                    Some(is_folder),
                    Case::Sensitive,
                    mode,
                )
            })
        });
        decisive.is_some_and(|pattern| !pattern.is_negative())
    }

    fn folder(&mut self, folder: &str, mut skips: bool, depth: usize) -> Result<(), String> {
        let entries = self.disk.entries(folder).filter(|_| depth < MAX_DEPTH);
        let entries = entries.ok_or("it searches more files than can be checked for secrets")?;
        let outer = self.ignores.len();
        let has = |names: &[&str]| {
            entries
                .iter()
                .any(|entry| names.contains(&entry.name.as_str()))
        };
        // The ignore files above a repository of its own do not reach into it.
        skips &= depth == 0 || !has(&[".git"]);
        if skips && has(&[".gitignore", ".ignore", ".rgignore"]) {
            skips = self.read_ignores(folder).is_some();
        }
        for entry in entries
            .iter()
            .filter(|entry| entry.name != ".git" && entry.metadata.kind != FileKind::Link)
        {
            let is_folder = entry.metadata.kind == FileKind::Directory;
            let is_opened = self.filters.is_empty()
                || self
                    .filters
                    .iter()
                    .any(|filter| matches_path(filter, &entry.name));
            let is_suspect = is_opened && names::may_be_secret(&entry.name.to_lowercase());
            if !is_folder && !is_suspect {
                continue;
            }
            let path = format!("{folder}/{}", entry.name);
            if skips && self.is_ignored(&path, is_folder) {
                continue;
            } else if is_folder {
                self.folder(&path, skips, depth + 1)?;
            } else if self.disk.relative(&path).is_none_or(names::is_secret) {
                return Err(format!("its search would also read {path}"));
            }
        }
        self.ignores.truncate(outer);
        Ok(())
    }
}
