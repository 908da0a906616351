//! Links and globs, resolved against the workspace.

use std::cell::Cell;

use proctor_base::paths::{absolute, below, is_within};
use proctor_base::ports::{Entry, FileError, FileKind, Listing, Metadata, Workspace};
use proctor_shell::{Part, Word};

use crate::patterns::{has_wildcard, matches_path};

/// Files that are looked at for one action.
pub const MAX_ENTRIES: u32 = 20_000;
/// Links on one path, as in Linux.
const MAX_LINKS: usize = 40;
/// One settings or ignore file.
const MAX_TEXT_BYTES: usize = 256 * 1024;

/// Where a path leads.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    /// Absolute, as written.
    pub(crate) named: String,
    /// With the workspace's links followed.
    pub(crate) real: String,
    /// Whether it is proven to stay in the workspace.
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
            inside: false,
            kind: None,
        }
    }
}

/// The workspace, with a budget.
pub(crate) struct Disk<'a> {
    pub(crate) root: Option<&'a str>,
    workspace: &'a dyn Workspace,
    entries_left: Cell<u32>,
}

impl<'a> Disk<'a> {
    pub(crate) fn new(root: Option<&'a str>, workspace: &'a dyn Workspace) -> Self {
        Self {
            root,
            workspace,
            entries_left: Cell::new(MAX_ENTRIES),
        }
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
    pub(super) fn text(&self, path: &str) -> Option<String> {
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
            let found = (proven && is_within(root, &real))
                .then(|| self.kind(&real))
                .flatten();
            proven = found.is_some();
            kind = found.flatten();
            if kind == Some(FileKind::Link) {
                links += 1;
                let Some(target) = self
                    .workspace
                    .read_link(&real)
                    .ok()
                    .filter(|_| links <= MAX_LINKS)
                else {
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
        Place {
            named,
            inside: proven && is_within(root, &real),
            real,
            kind,
        }
    }

    /// The workspace-relative form of a path, if it lies there.
    pub(crate) fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        below(self.root?, path)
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
pub(crate) struct NoFiles;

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

    fn digest(&self, _: &str) -> Result<String, FileError> {
        Err(FileError::NotFound)
    }
}
