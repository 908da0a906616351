//! Private folders, file identity, and opening without surprises.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;
use std::{io, iter};

use cap_std::fs::{MetadataExt, OpenOptions, OpenOptionsExt};
use proctor_base::ports::{Entry, FileKind, Metadata};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, RawMode, Stat, mkdirat, openat, statat};
use rustix::io::Errno;
use tempfile::TempDir;

const OWNER_ONLY: u32 = 0o700;

/// Makes a folder for its owner only, or closes the one that is there.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new()
        .recursive(true)
        .mode(OWNER_ONLY)
        .create(path)?;
    let mode = fs::metadata(path)?.permissions().mode();
    // A sticky folder such as /tmp is everyone's, and not ours to close.
    if mode & 0o077 != 0 && mode & 0o1000 == 0 {
        fs::set_permissions(path, Permissions::from_mode(mode & OWNER_ONLY))?;
    }
    Ok(())
}

pub(crate) fn private_temp_folder(parent: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix("proctor-")
        .permissions(Permissions::from_mode(OWNER_ONLY))
        .tempdir_in(parent)
}

/// Opening a pipe would otherwise wait for a writer.
pub(crate) fn read_without_waiting() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).custom_flags(libc::O_NONBLOCK);
    options
}

/// A file's kind, size and identity.
pub(crate) fn describe(file: &cap_std::fs::Metadata) -> Metadata {
    let times = [
        (file.mtime(), file.mtime_nsec()),
        (file.ctime(), file.ctime_nsec()),
    ];
    metadata(file.mode() as _, file.len(), file.ino(), times)
}

#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
fn describe_stat(file: &Stat) -> Metadata {
    let times = [
        (file.st_mtime as i64, file.st_mtime_nsec as i64),
        (file.st_ctime as i64, file.st_ctime_nsec as i64),
    ];
    metadata(file.st_mode, file.st_size as u64, file.st_ino, times)
}

fn metadata(mode: RawMode, size: u64, inode: u64, times: [(i64, i64); 2]) -> Metadata {
    let [modified, changed] =
        times.map(|(seconds, rest)| seconds.saturating_mul(1_000_000_000).saturating_add(rest));
    let kind = match FileType::from_raw_mode(mode) {
        FileType::RegularFile => FileKind::File,
        FileType::Directory => FileKind::Directory,
        FileType::Symlink => FileKind::Link,
        _ => FileKind::Other,
    };
    Metadata {
        kind,
        size,
        modified,
        changed,
        inode,
        executable: mode & 0o100 != 0,
    }
}

/// The entries of a folder below `root`. The system's own calls spare a second `open` and a copy of each name.
pub(crate) fn entries(
    root: &cap_std::fs::Dir,
    path: &Path,
) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<>> {
    let mut options = OpenOptions::new();
    options.read(true).custom_flags(libc::O_DIRECTORY);
    let mut folder = Dir::new(root.open_with(path, &options)?)?;
    let mut next = move || {
        while let Some(entry) = folder.read().transpose()? {
            let name = entry.file_name();
            if name == c"." || name == c".." {
                continue;
            }
            match statat(folder.fd()?, name, AtFlags::SYMLINK_NOFOLLOW) {
                // It was removed a moment ago.
                Err(Errno::NOENT) => {}
                stat => {
                    return Ok(Some(Entry {
                        name: name.to_string_lossy().into(),
                        metadata: describe_stat(&stat?),
                    }));
                }
            }
        }
        Ok(None)
    };
    Ok(iter::from_fn(move || next().transpose()))
}

pub(crate) fn has_entry(folder: &File, name: &str) -> bool {
    statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
}

/// Opens one entry of `folder` without following a link, and makes it first if it is missing.
pub(crate) fn open_entry(folder: &File, name: &str, make_file: bool) -> io::Result<File> {
    let mut flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    match statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)
        .map(|stat| FileType::from_raw_mode(stat.st_mode))
    {
        Ok(FileType::Directory | FileType::RegularFile) if is_listed(folder, name)? => {}
        Ok(FileType::Directory | FileType::RegularFile) => {
            return Err(io::Error::other("its letter case differs from the disk's"));
        }
        Ok(_) => {
            return Err(io::Error::other(
                "it is, or leads through, a link or a special file",
            ));
        }
        Err(Errno::NOENT) if make_file => flags |= OFlags::CREATE,
        Err(Errno::NOENT) => mkdirat(folder, name, Mode::from_raw_mode(0o777))?,
        Err(error) => return Err(error.into()),
    }
    Ok(openat(folder, name, flags, Mode::from_raw_mode(0o666))?.into())
}

/// Whether the entry has exactly this name, which a file system that ignores letter case does not check.
fn is_listed(folder: &File, name: &str) -> io::Result<bool> {
    Ok(Dir::read_from(folder)?
        .map_while(Result::ok)
        .any(|entry| entry.file_name().to_bytes() == name.as_bytes()))
}
