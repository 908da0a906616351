//! The git folders of a worktree or a submodule, which lie outside its root.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use proctor_base::limits::MAX_POINTER_BYTES;

/// The repository writes these pointers, so a folder is granted only if it really is a git folder.
pub(super) fn outside(root: &Path) -> Vec<PathBuf> {
    let Some(own) = follow(root, ".git", "gitdir: ") else {
        return Vec::new();
    };
    let shared = follow(&own, "commondir", "");
    match shared {
        Some(shared) if is_repository(&shared) && own.starts_with(&shared) => vec![shared],
        None if is_repository(&own) => vec![own],
        _ => Vec::new(),
    }
}

/// Where `.git` leads, if it is a link to a git folder.
pub(super) fn linked(root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    if link.is_symlink() && is_repository(&link) {
        link.canonicalize().ok()
    } else {
        None
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// The git folder that a main checkout holds, or that lists this tree as one of its worktrees.
pub(super) fn shared(tree: &Path) -> Option<PathBuf> {
    let dot_git = tree.join(".git");
    if dot_git.symlink_metadata().ok()?.is_dir() {
        return Some(dot_git);
    }
    let own = follow(tree, ".git", "gitdir: ")?;
    let shared = follow(&own, "commondir", "")?;
    (own.starts_with(&shared) && follow(&own, "gitdir", "")? == dot_git).then_some(shared)
}

fn follow(folder: &Path, pointer: &str, label: &str) -> Option<PathBuf> {
    let file = File::open(Some(folder.join(pointer)).filter(|path| path.is_file())?).ok()?;
    let text = io::read_to_string(file.take(MAX_POINTER_BYTES as u64)).ok()?;
    folder
        .join(text.strip_prefix(label)?.trim_end())
        .canonicalize()
        .ok()
}
