//! The commit that is checked out, read from git's own files.

use proctor_base::Job;
use proctor_base::paths::AbsPath;

const MAX_REFS_BYTES: usize = 32 * 1024 * 1024;

/// `None` outside a repository, before its first commit, and where git keeps its refs in a reftable.
pub(super) fn head(job: Job) -> Option<String> {
    let read = |folder: &AbsPath, name: &str| {
        let content = job
            .workspace
            .read_all(&folder.join(name), MAX_REFS_BYTES)
            .ok()?;
        Some(String::from_utf8_lossy(&content).trim().to_owned())
    };
    let root = job.context.root.as_ref()?;
    // A linked worktree has a `HEAD` of its own, and shares its branches.
    let pointer = read(root, ".git");
    let own = root.join(
        pointer
            .as_deref()
            .and_then(|it| it.strip_prefix("gitdir: "))
            .unwrap_or(".git"),
    );
    let shared = own.join(read(&own, "commondir").as_deref().unwrap_or("."));
    let head = read(&own, "HEAD")?;
    let commit = match head.strip_prefix("ref: ") {
        None => head,
        Some(branch) => read(&shared, branch).or_else(|| {
            let packed = read(&shared, "packed-refs")?;
            let mut refs = packed.lines().filter_map(|line| line.split_once(' '));
            Some(refs.find(|(_, name)| *name == branch)?.0.to_owned())
        })?,
    };
    let is_id =
        [40, 64].contains(&commit.len()) && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then_some(commit)
}
