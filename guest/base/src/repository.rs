//! Which repository a worktree belongs to.

use crate::paths::AbsPath;
use crate::ports::Workspace;

const MAX_POINTER_BYTES: usize = 4096;

/// The name that all worktrees of one git folder share: the main checkout, or a bare git folder.
///
/// `/src/shop` and its worktree `/src/shop/.claude/worktrees/fix` both give `/src/shop`.
/// A folder that is no linked worktree is its own repository.
pub fn of(workspace: &dyn Workspace, root: &AbsPath) -> AbsPath {
    main_checkout(workspace, root).unwrap_or_else(|| root.clone())
}

fn main_checkout(workspace: &dyn Workspace, root: &AbsPath) -> Option<AbsPath> {
    let follow = |folder: &AbsPath, file: &str, label: &str| {
        let content = workspace
            .read_all(&folder.join(file), MAX_POINTER_BYTES)
            .ok()?;
        let target = str::from_utf8(&content).ok()?.strip_prefix(label)?;
        Some(folder.join(target.trim_end()))
    };
    let own = follow(root, ".git", "gitdir: ")?;
    let shared = follow(&own, "commondir", "")?;
    // Any folder can hold a `.git` file, and must not gain another repository's grants by it.
    // So the repository has to list this worktree too.
    let is_listed = own.join("..") == shared.join("worktrees")
        && follow(&own, "gitdir", "")? == root.join(".git");
    is_listed.then(|| AbsPath::new(shared.strip_suffix("/.git").unwrap_or(&shared)))
}
