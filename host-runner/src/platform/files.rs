//! Private folders, file identity, and opening without surprises.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use cap_std::fs::{MetadataExt, OpenOptions, OpenOptionsExt};
use proctor_base::ports::{FileKind, Metadata};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, mkdirat, openat, statat};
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
pub(crate) fn describe(metadata: &cap_std::fs::Metadata) -> Metadata {
    let nanoseconds =
        |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
    let kind = match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Directory,
        kind if kind.is_symlink() => FileKind::Link,
        _ => FileKind::Other,
    };
    Metadata {
        kind,
        size: metadata.len(),
        modified: nanoseconds(metadata.mtime(), metadata.mtime_nsec()),
        changed: nanoseconds(metadata.ctime(), metadata.ctime_nsec()),
        inode: metadata.ino(),
        executable: metadata.mode() & 0o100 != 0,
    }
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
