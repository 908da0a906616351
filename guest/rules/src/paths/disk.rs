//! Links and globs, resolved against the workspace.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use proctor_base::git_index::Index;
use proctor_base::paths::{AbsPath, absolute, below, is_within};
use proctor_base::ports::{Entry, FileError, FileKind, Listing, Metadata, Resolved, Workspace};
use proctor_base::{Context, limits, repository};
use proctor_shell::{Part, Word};

use super::zones::Zone;
use crate::patterns::{has_wildcard, matches_path};

/// Files that are looked at for one action.
pub const MAX_ENTRIES: u32 = limits::MAX_FILES as u32;
/// Links on one path, as in Linux.
const MAX_LINKS: usize = 40;
/// One settings or ignore file.
const MAX_TEXT_BYTES: usize = 256 * 1024;

/// Where a path leads.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    /// Absolute, as written.
    pub(crate) named: String,
    /// With links followed, as far as they can be seen.
    pub(crate) real: String,
    /// Where it is proven to lead. Without proof, that is elsewhere.
    pub(crate) zone: Zone,
    /// Whether that is one of the repository's trees.
    pub(crate) inside: bool,
    /// What is there now, if that is known.
    pub(crate) kind: Option<FileKind>,
}

impl Place {
    /// A path of which only the text is known.
    pub(crate) fn unproven(path: String) -> Self {
        Self {
            named: path.clone(),
            real: path,
            zone: Zone::Elsewhere,
            inside: false,
            kind: None,
        }
    }

    pub(crate) fn is_folder_of_a_tree(&self) -> bool {
        self.inside && self.kind == Some(FileKind::Directory)
    }

    /// The same path, as a mere guess unless it `is_certain`.
    pub(crate) fn proven_if(self, is_certain: bool) -> Self {
        if is_certain {
            self
        } else {
            Self {
                zone: Zone::Elsewhere,
                inside: false,
                ..self
            }
        }
    }
}

/// The repository's trees, with a budget.
pub(crate) struct Disk<'a> {
    pub(crate) root: Option<&'a str>,
    pub(super) context: &'a Context,
    pub(crate) workspace: &'a dyn Workspace,
    /// The call is from a log, so no file can be seen.
    pub(crate) is_recorded: bool,
    trees: OnceCell<Vec<AbsPath>>,
    /// Git's index of each tree that was asked about.
    pub(super) indexes: RefCell<BTreeMap<String, Index>>,
    entries_left: Cell<u32>,
}

impl<'a> Disk<'a> {
    pub(crate) fn new(context: &'a Context, workspace: &'a dyn Workspace) -> Self {
        Self {
            root: context.root.as_deref(),
            context,
            workspace,
            is_recorded: false,
            trees: OnceCell::new(),
            indexes: RefCell::default(),
            entries_left: Cell::new(MAX_ENTRIES),
        }
    }

    /// For a call from a log, in a repository with these other trees.
    pub(crate) fn recorded(context: &'a Context, trees: Vec<AbsPath>) -> Self {
        Self {
            is_recorded: true,
            trees: trees.into(),
            ..Self::new(context, &NoFiles)
        }
    }

    /// The innermost tree of the repository that holds a path.
    pub(crate) fn tree_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let root = self.context.root.as_ref()?;
        let holding = |tree: &str| is_within(tree, path).then(|| &path[..tree.len()]);
        // Most paths are settled without a look at the list of worktrees.
        if below(root, path).is_some_and(|rest| !rest.contains("worktree")) {
            return holding(root);
        }
        let trees = self
            .trees
            .get_or_init(|| repository::trees(self.workspace, root));
        let tree = trees
            .iter()
            .chain([root])
            .filter_map(|tree| holding(tree))
            .max_by_key(|tree| tree.len())?;
        // A log has no such list, so the usual layout stands in for it.
        let nested = path[tree.len()..]
            .split_once("worktrees/")
            .and_then(|(_, rest)| {
                let inner = rest.find('/').map_or(0, |slash| rest.len() - slash);
                (self.is_recorded && !path.contains("/.git/")).then(|| &path[..path.len() - inner])
            });
        nested.or(Some(tree))
    }

    /// Where a place leads, anywhere, if that can be told.
    pub(crate) fn real_path(&self, place: &Place) -> Option<String> {
        if place.zone != Zone::Elsewhere {
            return Some(place.real.clone());
        }
        let is_literal =
            place.named.starts_with('/') && !place.named.contains(['$', '*', '?', '[']);
        let resolved = is_literal.then(|| self.workspace.resolve(&place.real).ok())??;
        Some(resolved.path)
    }

    /// The size of what is at a real path, anywhere.
    pub(crate) fn size(&self, path: &str) -> Option<u64> {
        let elsewhere = || self.workspace.resolve(path).ok()?.metadata;
        Some(self.workspace.stat(path).ok().or_else(elsewhere)?.size)
    }

    /// The start of a file in one of the trees.
    pub(crate) fn start_of(&self, path: &str, length: u32) -> Option<Vec<u8>> {
        // A read costs as much as many entries of a listing.
        self.spend(16)?;
        self.workspace.read(path, 0, length).ok()
    }

    fn spend(&self, entries: u32) -> Option<()> {
        let left = self.entries_left.get().checked_sub(entries);
        self.entries_left.set(left.unwrap_or(0));
        left.map(drop)
    }

    /// What is at a path. The outer `None` means that it cannot be known.
    pub(super) fn kind(&self, path: &str) -> Option<Option<FileKind>> {
        self.spend(1)?;
        match self.workspace.stat(path) {
            Ok(metadata) => Some(Some(metadata.kind)),
            Err(error) => (error == FileError::NotFound).then_some(None),
        }
    }

    /// All of a folder's entries. A missing folder has none.
    pub(crate) fn entries(&self, path: &str) -> Option<Vec<Entry>> {
        self.spend(1)?;
        match self.workspace.list(path, self.entries_left.get()) {
            Ok(Listing { entries, truncated }) => {
                self.spend(entries.len() as u32 + u32::from(truncated))?;
                (!truncated).then_some(entries)
            }
            Err(error) => (error == FileError::NotFound).then(Vec::new),
        }
    }

    /// A small text file. A missing one is empty.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        self.spend(1)?;
        match self.workspace.read_all(path, MAX_TEXT_BYTES) {
            Ok(bytes) => Some(
                String::from_utf8_lossy(&bytes)
                    .trim_start_matches('\u{feff}')
                    .to_owned(),
            ),
            Err(error) => (error == FileError::NotFound).then(String::new),
        }
    }

    /// Follows `path` from the real folder `folder`, name by name, as the kernel would.
    pub(crate) fn place(&self, folder: &str, path: &str) -> Place {
        let named = absolute(folder, path);
        let Some(root) = self.root else {
            return Place::unproven(named);
        };
        let whole = if path.starts_with('/') {
            path.to_owned()
        } else {
            format!("{folder}/{path}")
        };
        let mut pending: Vec<String> = whole.rsplit('/').map(str::to_owned).collect();
        let (mut real, mut kind, mut proven, mut links) = (String::new(), None, true, 0);
        while let Some(name) = pending.pop() {
            match name.as_str() {
                "" | "." => continue,
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                _ => real.extend(["/", &name]),
            }
            kind = Some(FileKind::Directory);
            if is_within(&real, root) {
                continue;
            }
            if !is_within(root, &real) {
                pending.reverse();
                return self
                    .beyond_root(named, format!("{real}/{}", pending.join("/")))
                    .proven_if(proven);
            }
            let found = proven.then(|| self.kind(&real)).flatten();
            proven = found.is_some();
            kind = found.flatten();
            if kind == Some(FileKind::Link) {
                links += 1;
                let (Ok(target), ..=MAX_LINKS) = (self.workspace.read_link(&real), links) else {
                    return Place::unproven(named);
                };
                real.truncate(if target.starts_with('/') {
                    0
                } else {
                    real.rfind('/').unwrap_or(0)
                });
                pending.extend(target.rsplit('/').map(str::to_owned));
            }
        }
        let real = absolute("/", &real);
        self.located(named, real, kind).proven_if(proven)
    }

    /// Outside the workspace only the host can follow links. It is asked only where the answer could lead to an approval.
    fn beyond_root(&self, named: String, path: String) -> Place {
        let by_text = self.located(named, absolute("/", &path), None);
        if by_text.zone == Zone::Elsewhere {
            return by_text;
        }
        match self
            .spend(1)
            .and_then(|()| self.workspace.resolve(path.trim_end_matches('/')).ok())
        {
            Some(Resolved { path, metadata }) => {
                // After a folder that does not exist yet, a `..` may lead back to a link.
                let is_plain = !path.contains("/..");
                self.located(
                    by_text.named,
                    absolute("/", &path),
                    metadata.map(|found| found.kind),
                )
                .proven_if(is_plain)
            }
            None => by_text.proven_if(false),
        }
    }

    fn located(&self, named: String, real: String, kind: Option<FileKind>) -> Place {
        let inside = self.tree_of(&real).is_some();
        let zone = if inside {
            Zone::Tree
        } else {
            Zone::outside_trees(self.context, &real)
        };
        Place {
            named,
            real,
            zone,
            inside,
            kind,
        }
    }

    /// A path from the root of its tree, if it lies in one.
    pub(crate) fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        below(self.tree_of(path)?, path)
    }

    /// At least the words that a glob turns into, if the workspace alone decides that.
    pub(crate) fn expand(&self, folder: &str, glob: &Word) -> Option<Vec<String>> {
        let pattern = widened(glob)?;
        let mut found = vec![String::new()];
        let mut names = pattern.split('/').peekable();
        let mut after_wildcard = false;
        while let Some(name) = names.next() {
            let slash = if names.peek().is_some() { "/" } else { "" };
            let mut next = Vec::new();
            for start in found {
                if !has_wildcard(name) {
                    let path = format!("{start}{name}{slash}");
                    let place = after_wildcard.then(|| self.place(folder, &path));
                    next.extend(
                        place
                            .is_none_or(|place| place.kind.is_some() || !place.inside)
                            .then_some(path),
                    );
                    continue;
                }
                let place = Some(self.place(folder, &start)).filter(|place| place.inside)?;
                let entries = if place.kind == Some(FileKind::Directory) {
                    self.entries(&place.real)?
                } else {
                    Vec::new()
                };
                let entries = entries
                    .into_iter()
                    .filter(|entry| slash.is_empty() || entry.metadata.kind != FileKind::File);
                // Older shells let `.*` match `..` too.
                let candidates = entries.map(|entry| entry.name).chain(["..".to_owned()]);
                let fits = |file: &String| {
                    (name.starts_with('.') || !file.starts_with('.')) && matches_path(name, file)
                };
                next.extend(
                    candidates
                        .filter(fits)
                        .map(|file| format!("{start}{file}{slash}")),
                );
            }
            after_wildcard |= has_wildcard(name);
            found = next;
        }
        found
            .iter()
            .all(|path| !path.contains('\u{fffd}'))
            .then_some(found)
    }
}

/// A pattern that matches all that the glob could in any shell and locale: `?` and brackets become `*`.
fn widened(glob: &Word) -> Option<String> {
    let text = glob.to_string();
    let is_plain = glob
        .parts
        .iter()
        .all(|part| matches!(part, Part::Literal(_) | Part::Glob(_)));
    // zsh reads `**` as any number of folders.
    if !is_plain || text.contains("**") || text.contains('\\') {
        return None;
    }
    let widen = |name: &str| match (name.find('['), name.rfind(']')) {
        (Some(open), Some(close)) if open < close => {
            format!("{}*{}", &name[..open], &name[close + 1..])
        }
        _ => name.to_owned(),
    };
    Some(
        text.split('/')
            .map(widen)
            .collect::<Vec<_>>()
            .join("/")
            .replace(['?', '['], "*"),
    )
}

/// Stands in for a workspace that can no longer be read.
struct NoFiles;

impl Workspace for NoFiles {
    fn read(&self, _: &str, _: u64, _: u32) -> Result<Vec<u8>, FileError> {
        Err(FileError::NotFound)
    }

    fn list(&self, _: &str, _: u32) -> Result<Listing, FileError> {
        Err(FileError::NotFound)
    }

    fn stat(&self, _: &str) -> Result<Metadata, FileError> {
        Err(FileError::NotFound)
    }

    fn read_link(&self, _: &str) -> Result<String, FileError> {
        Err(FileError::NotFound)
    }

    fn resolve(&self, path: &str) -> Result<Resolved, FileError> {
        Ok(Resolved {
            path: absolute("/", path),
            metadata: None,
        })
    }

    fn digest(&self, _: &str) -> Result<String, FileError> {
        Err(FileError::NotFound)
    }
}
