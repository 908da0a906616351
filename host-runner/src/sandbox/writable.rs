//! Turns a `--writable` path into an open handle, so that nothing can be swapped for it afterwards.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, mkdirat, openat, statat};
use rustix::io::Errno;

/// A file or folder that a check may change.
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "no sandbox reads it")
)]
pub(super) struct Writable {
    pub(super) path: PathBuf,
    pub(super) handle: OwnedFd,
}

impl Writable {
    /// A folder that Proctor has just made.
    pub(super) fn own(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            handle: File::open(path)?.into(),
        })
    }

    /// Opens `name` below `root`. If it is missing, it is made: a file if it has an extension, else a folder.
    pub(super) fn inside(root: &Path, name: &str, hidden: &[PathBuf]) -> io::Result<Self> {
        let parts = parts(name)?;
        let path = root.join(parts.join("/"));
        let overlaps = |private: &PathBuf| private.starts_with(&path) || path.starts_with(private);
        if hidden
            .iter()
            .filter(|private| private.starts_with(root))
            .any(overlaps)
        {
            return refuse("it holds Proctor's state or credentials");
        }
        let names_a_file = !name.ends_with('/') && path.extension().is_some();
        let mut handle = File::open(root)?.into();
        for (index, part) in parts.iter().enumerate() {
            handle = enter(&handle, part, names_a_file && index + 1 == parts.len())?;
        }
        if statat(&handle, ".git", AtFlags::SYMLINK_NOFOLLOW).is_ok() {
            return refuse("it holds a .git, which is never writable");
        }
        Ok(Self { path, handle })
    }
}

fn parts(name: &str) -> io::Result<Vec<&str>> {
    let parts: Vec<&str> = name
        .split('/')
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    if name.starts_with('/') || name.contains('\\') || parts.contains(&"..") {
        refuse("give a path relative to the workspace, with no `..` and no backslash")
    } else if parts.is_empty() {
        refuse("the whole workspace cannot be writable: name a folder or a file in it")
    } else if parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        refuse(".git is never writable")
    } else {
        Ok(parts)
    }
}

/// Opens one entry of `folder`, and makes it first if it is missing.
fn enter(folder: &OwnedFd, name: &str, make_file: bool) -> io::Result<OwnedFd> {
    let mut flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    match statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)
        .map(|stat| FileType::from_raw_mode(stat.st_mode))
    {
        Ok(FileType::Directory | FileType::RegularFile) if is_listed(folder, name)? => {}
        Ok(FileType::Directory | FileType::RegularFile) => {
            return refuse("its letter case differs from the disk's");
        }
        Ok(_) => return refuse("it is, or leads through, a link or a special file"),
        Err(Errno::NOENT) if make_file => flags |= OFlags::CREATE,
        Err(Errno::NOENT) => mkdirat(folder, name, Mode::from_raw_mode(0o777))?,
        Err(error) => return Err(error.into()),
    }
    Ok(openat(folder, name, flags, Mode::from_raw_mode(0o666))?)
}

/// Whether the entry has exactly this name, which a file system that ignores letter case does not check.
fn is_listed(folder: &OwnedFd, name: &str) -> io::Result<bool> {
    Ok(Dir::read_from(folder)?
        .map_while(Result::ok)
        .any(|entry| entry.file_name().to_bytes() == name.as_bytes()))
}

fn refuse<T>(cause: &str) -> io::Result<T> {
    Err(io::Error::other(cause))
}
