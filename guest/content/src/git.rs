//! What a repository's own folder says: which paths are tracked, and which are excluded locally.

use std::borrow::Cow;
use std::collections::BTreeSet;

use proctor_base::ports::{FileError, FileKind, Workspace};
use proctor_base::{git_config, paths};

use crate::{MAX_IGNORE_BYTES, MAX_INDEX_BYTES, Unknown};
use proctor_base::git_index::Index;

/// A `.git` or `commondir` file, which holds one path.
const MAX_POINTER_BYTES: usize = 8192;

/// The git folder of a checkout, a linked worktree or a submodule.
pub(crate) struct Repository {
    git_folder: String,
    /// What linked worktrees share.
    common_folder: String,
    /// The index, and its shared part if it is split. A path that only the shared part still lists counts as tracked.
    indexes: Vec<Index>,
    /// `core.ignoreCase`, which git sets on a file system that does.
    pub(crate) ignores_case: bool,
}

impl Repository {
    /// Opens the repository of the absolute `folder`, which has a `.git` entry of the given kind.
    pub(crate) fn open(
        workspace: &dyn Workspace,
        folder: &str,
        dot_git: FileKind,
    ) -> Result<Self, Unknown> {
        let mut git_folder = format!("{folder}/.git");
        // A link may lead to the git folder, or to a file that names it.
        let pointer = match dot_git {
            FileKind::File => read_text(workspace, &git_folder, MAX_POINTER_BYTES)?,
            FileKind::Link => {
                read_text(workspace, &git_folder, MAX_POINTER_BYTES).unwrap_or_default()
            }
            _ => String::new(),
        };
        if let Some(target) = pointer.strip_prefix("gitdir:") {
            git_folder = paths::absolute(folder, target.trim());
        }
        let common = read_text(
            workspace,
            &format!("{git_folder}/commondir"),
            MAX_POINTER_BYTES,
        )?;
        let common_folder = paths::absolute(&git_folder, common.trim());
        let settings = read_text(
            workspace,
            &format!("{common_folder}/config"),
            MAX_IGNORE_BYTES,
        )?;
        let mut repository = Self {
            git_folder,
            common_folder,
            indexes: Vec::new(),
            ignores_case: git_config::is_set(&settings, "core.ignorecase"),
        };
        repository
            .indexes
            .extend(repository.index(workspace, "index")?);
        if let Some(hash) = repository
            .indexes
            .first()
            .and_then(|index| index.shared.as_ref())
        {
            let name = format!("sharedindex.{hash}");
            let shared = repository.index(workspace, &name)?;
            repository
                .indexes
                .push(shared.ok_or_else(|| Unknown::unreadable(&name, FileError::NotFound))?);
        }
        Ok(repository)
    }

    /// The tracked paths, in lower case if the repository ignores case.
    pub(crate) fn sorted_paths(&self) -> Vec<Cow<'_, str>> {
        let mut paths = Vec::from_iter(
            self.tracked_paths()
                .map(|path| folded(path, self.ignores_case)),
        );
        paths.sort_unstable();
        paths
    }

    fn tracked_paths(&self) -> impl Iterator<Item = &str> {
        self.indexes.iter().flat_map(Index::paths)
    }

    /// The folders below the top one that hold tracked files, each with a slash at its end.
    pub(crate) fn tracked_folders(&self) -> impl Iterator<Item = &str> {
        let (mut folders, mut previous) = (BTreeSet::new(), "");
        for path in self.tracked_paths() {
            let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
            if std::mem::replace(&mut previous, folder) != folder {
                folders.insert(folder);
            }
        }
        folders.into_iter().filter(|folder| !folder.is_empty())
    }

    /// The text of `info/exclude`.
    pub(crate) fn excludes(&self, workspace: &dyn Workspace) -> Result<String, Unknown> {
        read_text(
            workspace,
            &format!("{}/info/exclude", self.common_folder),
            MAX_IGNORE_BYTES,
        )
    }

    fn index(&self, workspace: &dyn Workspace, name: &str) -> Result<Option<Index>, Unknown> {
        let path = format!("{}/{name}", self.git_folder);
        let damaged = || Unknown::unreadable(&path, "it is not a git index of version 2, 3 or 4");
        read(workspace, &path, MAX_INDEX_BYTES)?
            .map(|bytes| Index::parse(&bytes).ok_or_else(damaged))
            .transpose()
    }
}

/// Those of `paths` that the checkout at `root` does not track, and which a new worktree therefore lacks.
pub fn untracked<'a>(
    workspace: &dyn Workspace,
    root: &str,
    paths: &[&'a str],
) -> Result<Vec<&'a str>, Unknown> {
    let repository = Repository::open(workspace, root, FileKind::Directory)?;
    let sorted = repository.sorted_paths();
    let tracked = Tracked::new(&sorted, repository.ignores_case);
    // An index that cannot be read says nothing.
    Ok(paths
        .iter()
        .copied()
        .filter(|path| !tracked.is_empty() && !tracked.has(path))
        .collect())
}

/// Empty if there is no such file.
pub(crate) fn read_text(
    workspace: &dyn Workspace,
    path: &str,
    max_bytes: usize,
) -> Result<String, Unknown> {
    let bytes = read(workspace, path, max_bytes)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A git folder that is gone, or that the host did not grant, tracks and excludes nothing.
fn read(
    workspace: &dyn Workspace,
    path: &str,
    max_bytes: usize,
) -> Result<Option<Vec<u8>>, Unknown> {
    match workspace.read_all(path, max_bytes) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(FileError::NotFound | FileError::Outside) => Ok(None),
        Err(error) => Err(Unknown::unreadable(path, error)),
    }
}

/// The tracked paths below one folder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tracked<'a> {
    /// Sorted. All start with the folder's own path in its repository, which is `depth` bytes long.
    paths: &'a [Cow<'a, str>],
    depth: usize,
    ignores_case: bool,
}

impl<'a> Tracked<'a> {
    /// `paths` are from [`Repository::sorted_paths`].
    pub(crate) fn new(paths: &'a [Cow<'a, str>], ignores_case: bool) -> Self {
        Self {
            paths,
            depth: 0,
            ignores_case,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.paths.is_empty()
    }

    /// Whether `name` is a tracked file or link, or a submodule.
    pub(crate) fn has(self, name: &str) -> bool {
        self.position(name, 0).is_some()
    }

    /// Where such a `name` stands. `guess` spares the search, as a folder's files mostly come in the index's order.
    pub(crate) fn position(self, name: &str, guess: usize) -> Option<usize> {
        let name = folded(name, self.ignores_case);
        let order = |path: &Cow<str>| path[self.depth..].cmp(&name);
        match self.paths.get(guess) {
            Some(path) if order(path).is_eq() => Some(guess),
            _ => self.paths.binary_search_by(order).ok(),
        }
    }

    pub(crate) fn below(self, name: &str) -> Self {
        let prefix = format!("{}/", folded(name, self.ignores_case));
        let rest = &self.paths[self
            .paths
            .partition_point(|path| path[self.depth..] < *prefix)..];
        let paths = &rest[..rest.partition_point(|path| path[self.depth..].starts_with(&prefix))];
        Self {
            paths,
            depth: self.depth + prefix.len(),
            ..self
        }
    }
}

/// Git folds only ASCII letters.
fn folded(name: &str, ignores_case: bool) -> Cow<'_, str> {
    if ignores_case && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(name.to_ascii_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}
