//! What a repository's own folder says: which paths are tracked, and which are excluded locally.

use proctor_base::paths;
use proctor_base::ports::{FileError, FileKind, Workspace};

use crate::index::Index;
use crate::{MAX_IGNORE_BYTES, MAX_INDEX_BYTES, Unknown};

/// A `.git` or `commondir` file, which holds one path.
const MAX_POINTER_BYTES: usize = 8192;

/// The git folder of a checkout, a linked worktree or a submodule.
pub(crate) struct Repository<'a> {
    workspace: &'a dyn Workspace,
    git_folder: String,
}

impl<'a> Repository<'a> {
    /// Opens the repository of the absolute `folder`, which has a `.git` entry of the given kind.
    pub(crate) fn open(
        workspace: &'a dyn Workspace,
        folder: &str,
        dot_git: FileKind,
    ) -> Result<Self, Unknown> {
        let mut repository = Self {
            workspace,
            git_folder: format!("{folder}/.git"),
        };
        if dot_git == FileKind::File
            && let Some(pointer) = repository.pointer(&repository.git_folder)?
            && let Some(target) = pointer.strip_prefix("gitdir:")
        {
            repository.git_folder = paths::absolute(folder, target.trim());
        }
        Ok(repository)
    }

    /// The index, and its shared part if it is split. A path that only the shared part still lists counts as tracked.
    pub(crate) fn indexes(&self) -> Result<Vec<Index>, Unknown> {
        let Some(index) = self.index("index")? else {
            return Ok(Vec::new());
        };
        let shared = match &index.shared {
            Some(hash) => {
                let name = format!("sharedindex.{hash}");
                Some(
                    self.index(&name)?
                        .ok_or_else(|| Unknown::unreadable(&name, FileError::NotFound))?,
                )
            }
            None => None,
        };
        Ok([index].into_iter().chain(shared).collect())
    }

    /// The text of `info/exclude`, which linked worktrees share.
    pub(crate) fn excludes(&self) -> Result<Vec<u8>, Unknown> {
        let common = self
            .pointer(&format!("{}/commondir", self.git_folder))?
            .unwrap_or_default();
        let path = format!(
            "{}/info/exclude",
            paths::absolute(&self.git_folder, common.trim())
        );
        Ok(self.read(&path, MAX_IGNORE_BYTES)?.unwrap_or_default())
    }

    fn index(&self, name: &str) -> Result<Option<Index>, Unknown> {
        let path = format!("{}/{name}", self.git_folder);
        let damaged = || Unknown::unreadable(&path, "it is not a git index of version 2, 3 or 4");
        self.read(&path, MAX_INDEX_BYTES)?
            .map(|bytes| Index::parse(&bytes).ok_or_else(damaged))
            .transpose()
    }

    fn pointer(&self, path: &str) -> Result<Option<String>, Unknown> {
        Ok(self
            .read(path, MAX_POINTER_BYTES)?
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// A git folder that is gone, or that the host did not grant, tracks and excludes nothing.
    fn read(&self, path: &str, max_bytes: usize) -> Result<Option<Vec<u8>>, Unknown> {
        match self.workspace.read_all(path, max_bytes) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(FileError::NotFound | FileError::Outside) => Ok(None),
            Err(error) => Err(Unknown::unreadable(path, error)),
        }
    }
}

/// The tracked paths below one folder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tracked<'a> {
    /// Sorted. All start with the folder's own path in its repository, which is `depth` bytes long.
    paths: &'a [&'a str],
    depth: usize,
}

impl<'a> Tracked<'a> {
    pub(crate) fn new(paths: &'a mut [&'a str]) -> Self {
        paths.sort_unstable();
        Self { paths, depth: 0 }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.paths.is_empty()
    }

    /// Whether `name` is a tracked file or link, or a submodule.
    pub(crate) fn has(self, name: &str) -> bool {
        self.paths
            .binary_search_by(|path| path[self.depth..].cmp(name))
            .is_ok()
    }

    pub(crate) fn below(self, name: &str) -> Self {
        let prefix = format!("{name}/");
        let rest = &self.paths[self
            .paths
            .partition_point(|path| path[self.depth..] < *prefix)..];
        let paths = &rest[..rest.partition_point(|path| path[self.depth..].starts_with(&prefix))];
        Self {
            paths,
            depth: self.depth + prefix.len(),
        }
    }
}
