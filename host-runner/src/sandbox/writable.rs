//! Turns a `--writable` path into an open handle, so that nothing can be swapped for it afterwards.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::platform::files::{has_entry, open_entry};

/// A file or folder that a check may change.
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "no sandbox reads it")
)]
pub(super) struct Writable {
    pub(super) path: PathBuf,
    pub(super) handle: File,
}

impl Writable {
    /// A folder that Proctor has just made.
    pub(super) fn own(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            handle: File::open(path)?,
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
        let mut handle = File::open(root)?;
        for (index, part) in parts.iter().enumerate() {
            handle = open_entry(&handle, part, names_a_file && index + 1 == parts.len())?;
        }
        if has_entry(&handle, ".git") {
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

fn refuse<T>(cause: &str) -> io::Result<T> {
    Err(io::Error::other(cause))
}
