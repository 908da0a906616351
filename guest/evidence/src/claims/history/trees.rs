//! Which checkout a path of a log is in, going by its text alone.

use proctor_base::Context;
use proctor_base::paths::{self, AbsPath};

const TEMP_FOLDERS: [&str; 4] = ["/tmp", "/private", "/var", "/dev"];

pub(super) struct Trees {
    /// The folder in which the session started.
    pub root: AbsPath,
    home: AbsPath,
}

impl Trees {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            root: context.root.as_ref().unwrap_or(&context.cwd).clone(),
            home: context.home.clone(),
        }
    }

    /// A worktree, the session's own folder, or a folder beside that: `/src/lib` for `/src/lib/a.py`, from `/src/app`.
    pub(super) fn of(&self, path: &AbsPath) -> AbsPath {
        let root = &self.root;
        match worktree_of(path) {
            Some(tree) if !paths::is_within(&tree, root) => tree,
            _ if paths::is_within(root, path) || paths::is_within(path, root) => root.clone(),
            _ => {
                let pairs = root.split('/').zip(path.split('/'));
                let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
                let names = path.split('/').take(shared.max(2) + 1);
                AbsPath::new(&Vec::from_iter(names).join("/"))
            }
        }
    }

    /// The path from the root of its tree.
    pub(super) fn relative<'a>(&self, path: &'a AbsPath) -> &'a str {
        paths::below(&self.of(path), path).unwrap_or_default()
    }

    /// In the temp folder or a dot folder of the home, and in no checkout.
    pub(super) fn is_scratch(&self, path: &AbsPath) -> bool {
        let is_temporary = || TEMP_FOLDERS.iter().any(|it| paths::is_within(it, path));
        let is_hidden = || paths::below(&self.home, path).is_some_and(|it| it.starts_with('.'));
        !paths::is_within(&self.root, path)
            && (is_temporary() || is_hidden())
            && worktree_of(path).is_none()
    }
}

/// `/app/.worktrees/fix` for `/app/.worktrees/fix/src/a.py`.
pub(super) fn worktree_of(path: &AbsPath) -> Option<AbsPath> {
    let (before, after) = path.split_once("worktrees/")?;
    let name = after.split('/').next()?;
    Some(AbsPath::new(&format!("{before}worktrees/{name}")))
}
