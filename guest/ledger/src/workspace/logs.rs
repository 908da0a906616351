//! A file that a check made for its own output is no change to the project: `ruff check > lint.txt` does not make the
//! tests stale. It counts like any other file once anything else writes it.

use std::collections::BTreeMap;

use proctor_base::Job;
use proctor_base::paths::WorkspacePath;
use proctor_base::ports::{FileError, FileKind};
use proctor_evidence::command::Check;

/// Each costs a `stat` for every fingerprint. Further ones count as content.
const MAX_LOGS: usize = 32;

/// The size and ctime with which a check left each of its logs.
pub(crate) type Logs = BTreeMap<WorkspacePath, (u64, i64)>;

/// The logs that nothing has written since.
pub(crate) fn untouched(job: Job, mut logs: Logs) -> Logs {
    logs.retain(|path, known| stamp(job, path) == Ok(*known));
    logs
}

/// Before a call: the files that its checks will create or, if they are `known` logs, replace.
pub(crate) fn about_to_be_written(job: Job, checks: &[Check], known: &Logs) -> Vec<WorkspacePath> {
    let is_new = |path: &WorkspacePath| {
        known.contains_key(path) || stamp(job, path) == Err(FileError::NotFound)
    };
    let mut paths = Vec::new();
    for check in checks {
        let own = check
            .logs
            .paths()
            .iter()
            .filter(|path| !check.typed.covers(path));
        paths.extend(
            own.filter_map(|path| path.relative_to(job.context.root.as_ref()?))
                .filter(is_new),
        );
    }
    paths.truncate(MAX_LOGS.saturating_sub(known.len()));
    paths
}

/// After that call.
pub(crate) fn written(job: Job, paths: &[WorkspacePath]) -> Logs {
    let stamped = |path: &WorkspacePath| Some((path.clone(), stamp(job, path).ok()?));
    paths.iter().filter_map(stamped).collect()
}

fn stamp(job: Job, path: &str) -> Result<(u64, i64), FileError> {
    let root = job.context.root.as_ref().ok_or(FileError::Outside)?;
    match job.workspace.stat(&root.join(path))? {
        found if found.kind == FileKind::File => Ok((found.size, found.changed)),
        _ => Err(FileError::Other("it is not a regular file".into())),
    }
}
