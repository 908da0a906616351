//! What differs from a commit, for `verify --base`.

use std::collections::{BTreeMap, HashSet};

use proctor_base::paths::{self, WorkspacePath};
use proctor_base::ports::{BaseCommit, FileKind, TrackedFile};
use proctor_base::{Code, Error, Job, Result};
use proctor_content::{Listed, Snapshot};
use proctor_evidence::ChangedFile;
use proctor_shapes::{MAX_FILE_BYTES, Role, Shape, Unreadable};

use super::shapes::{Listings, read_shape};
use crate::workspace::{BaseDifference, CurrentContent};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub(crate) fn compare_with(now: &CurrentContent, base: &dyn BaseCommit) -> Result<BaseDifference> {
    let unknown = |cause| Error::new(Code::EvidenceMissing, format!("--base: {cause}"));
    let files = changed_files(now.job, now.snapshot().map_err(unknown)?, base)?;
    Ok(BaseDifference {
        commit: base.id(),
        files,
    })
}

/// Every file that differs between the commit and the workspace, committed or not.
fn changed_files(job: Job, snapshot: &Snapshot, base: &dyn BaseCommit) -> Result<Vec<ChangedFile>> {
    let mut present = BTreeMap::new();
    list(
        &mut Listings::new(job, snapshot),
        "",
        &snapshot.fingerprint,
        &mut present,
    )?;
    let tracked = base.files();
    let folders: HashSet<_> = tracked
        .iter()
        .flat_map(|file| ancestors(&file.path))
        .collect();
    let shape_now = |path: &str| {
        let file = job.context.root.as_ref()?.join(path);
        match job.workspace.stat(&file).ok()?.kind {
            FileKind::File if Role::of(path).is_read() => {
                read_shape(job, path).map(|(shape, _)| shape)
            }
            _ => Some(Shape::default()),
        }
    };
    let mut changed = Vec::new();
    for file in &tracked {
        if file.kind == FileKind::Directory {
            present.retain(|path, _| !paths::is_within(&file.path, path));
            continue;
        }
        let listed = present.remove(&*proctor_redact::redact(&file.path));
        if is_unchanged(job, base, file, listed.as_ref()) {
            continue;
        }
        let before = match file.kind == FileKind::File && Role::of(&file.path).is_read() {
            true => match base.read(&file.path, MAX_FILE_BYTES as u32) {
                Some(content) => Shape::of(&file.path, &content),
                None => Shape::unreadable(Unreadable::TooLarge),
            },
            false => Shape::default(),
        };
        let (before, after) = (Some(before), shape_now(&file.path));
        changed.push(ChangedFile {
            path: proctor_redact::redact(&file.path).as_ref().into(),
            before,
            after,
            in_new_folder: false,
        });
    }
    changed.extend(present.into_keys().map(|path| {
        ChangedFile {
            before: None,
            after: Some(shape_now(&path).unwrap_or_default()),
            in_new_folder: ancestors(&path)
                .last()
                .is_some_and(|folder| !folders.contains(folder)),
            path: WorkspacePath::from(path),
        }
    }));
    Ok(changed)
}

/// `listed` is absent for a file that the fingerprint leaves out, too.
fn is_unchanged(
    job: Job,
    base: &dyn BaseCommit,
    file: &TrackedFile,
    listed: Option<&Listed>,
) -> bool {
    if listed.is_some_and(|it| {
        it.digest == file.digest && it.kind == file.kind && it.executable == file.executable
    }) {
        return true;
    }
    let path = job
        .context
        .root
        .clone()
        .unwrap_or_default()
        .join(&file.path);
    let is_alike = job
        .workspace
        .stat(&path)
        .is_ok_and(|it| it.kind == FileKind::File && it.executable == file.executable);
    if !is_alike || file.kind != FileKind::File {
        return false;
    }
    let Ok(digest) = job.workspace.digest(&path) else {
        return false;
    };
    // A checkout may change line endings, and replaces a Git LFS pointer by the content whose digest it holds.
    let is_checkout_of = |blob: Vec<u8>| {
        if blob.starts_with(LFS_POINTER) {
            return String::from_utf8_lossy(&blob).contains(&digest);
        }
        let lines = |bytes: &[u8]| {
            String::from_utf8(bytes.to_vec())
                .ok()
                .map(|text| text.replace("\r\n", "\n"))
        };
        let now = job
            .workspace
            .read_all(&path, 2 * MAX_FILE_BYTES)
            .ok()
            .and_then(|bytes| lines(&bytes));
        now.is_some() && now == String::from_utf8(blob).ok()
    };
    digest == file.digest
        || base
            .read(&file.path, MAX_FILE_BYTES as u32)
            .is_some_and(is_checkout_of)
}

fn list(
    listings: &mut Listings,
    folder: &str,
    digest: &str,
    files: &mut BTreeMap<String, Listed>,
) -> Result<()> {
    for listed in listings.of(folder, digest)? {
        let path = format!("{folder}{}", listed.name);
        if listed.kind == FileKind::Directory {
            list(listings, &(path + "/"), &listed.digest, files)?;
        } else {
            files.insert(path, listed);
        }
    }
    Ok(())
}

/// `a` and `a/b` for `a/b/c`.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}
