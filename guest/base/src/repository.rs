//! Which repository a worktree belongs to.

use crate::paths::AbsPath;
use crate::ports::Workspace;

const MAX_POINTER_BYTES: usize = 4096;
const MAX_WORKTREES: u32 = 256;

/// The name that all worktrees of one git folder share: the main checkout, or a bare git folder.
///
/// `/src/shop` and its worktree `/src/shop/.claude/worktrees/fix` both give `/src/shop`.
/// A folder that is no linked worktree is its own repository.
pub fn of(workspace: &dyn Workspace, root: &AbsPath) -> AbsPath {
    main_checkout(workspace, root).unwrap_or_else(|| root.clone())
}

/// The folder that holds a tree's index.
pub fn git_folder(workspace: &dyn Workspace, tree: &AbsPath) -> AbsPath {
    follow(workspace, tree, ".git", "gitdir: ").unwrap_or_else(|| tree.join(".git"))
}

/// The main checkout and the linked worktrees of `root`'s repository, as far as `workspace` can read them.
pub fn trees(workspace: &dyn Workspace, root: &AbsPath) -> Vec<AbsPath> {
    let repository = of(workspace, root);
    let mut trees = listed_trees(workspace, root);
    trees.retain(|tree| {
        workspace.stat(&tree.join(".git")).is_ok() && of(workspace, tree) == repository
    });
    trees
}

/// The same by the git folder's word alone. An agent can write there, so each tree has still to point back.
pub fn listed_trees(workspace: &dyn Workspace, root: &AbsPath) -> Vec<AbsPath> {
    let own = git_folder(workspace, root);
    let folder = follow(workspace, &own, "commondir", "")
        .unwrap_or(own)
        .join("worktrees");
    let names = workspace
        .list(&folder, MAX_WORKTREES)
        .into_iter()
        .flat_map(|listing| listing.entries);
    let linked =
        names.filter_map(|entry| follow(workspace, &folder.join(&entry.name), "gitdir", ""));
    linked
        .map(|dot_git| dot_git.join(".."))
        .chain([of(workspace, root)])
        .collect()
}

fn follow(workspace: &dyn Workspace, folder: &AbsPath, file: &str, label: &str) -> Option<AbsPath> {
    let content = workspace
        .read_all(&folder.join(file), MAX_POINTER_BYTES)
        .ok()?;
    let target = str::from_utf8(&content).ok()?.strip_prefix(label)?;
    Some(folder.join(target.trim_end()))
}

fn main_checkout(workspace: &dyn Workspace, root: &AbsPath) -> Option<AbsPath> {
    let follow = |folder: &AbsPath, file, label| follow(workspace, folder, file, label);
    let own = follow(root, ".git", "gitdir: ")?;
    let shared = follow(&own, "commondir", "")?;
    // Any folder can hold a `.git` file, and must not gain another repository's grants by it.
    // So the repository has to list this worktree too.
    let is_listed = own.join("..") == shared.join("worktrees")
        && follow(&own, "gitdir", "")? == root.join(".git");
    is_listed.then(|| AbsPath::new(shared.strip_suffix("/.git").unwrap_or(&shared)))
}
