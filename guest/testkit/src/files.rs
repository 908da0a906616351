use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use proctor_base::digest;
use proctor_base::ports::{Entry, FileError, FileKind, Listing, Metadata, Resolved, Workspace};

/// Real files, confined to some roots by their real paths.
pub struct DiskWorkspace {
    /// The granted roots.
    pub roots: Vec<PathBuf>,
}

impl DiskWorkspace {
    fn confine(&self, path: &Path) -> Result<(), FileError> {
        if self.roots.iter().any(|root| path.starts_with(root)) {
            Ok(())
        } else {
            Err(FileError::Outside)
        }
    }

    fn followed(&self, path: &Path) -> Result<PathBuf, FileError> {
        self.confine(path)?;
        let real = path.canonicalize().map_err(file_error)?;
        self.confine(&real)?;
        Ok(real)
    }

    fn unfollowed(&self, path: &str) -> Result<PathBuf, FileError> {
        let path = Path::new(path);
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if !self.roots.iter().any(|root| root == path) => {
                Ok(self.followed(parent)?.join(name))
            }
            _ => self.followed(path),
        }
    }

    fn content(&self, path: &str) -> Result<Vec<u8>, FileError> {
        fs::read(self.followed(Path::new(path))?).map_err(file_error)
    }
}

impl Workspace for DiskWorkspace {
    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, FileError> {
        Ok(self
            .content(path)?
            .into_iter()
            .skip(offset as usize)
            .take(length as usize)
            .collect())
    }

    fn list(&self, path: &str, limit: u32) -> Result<Listing, FileError> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.followed(Path::new(path))?)
            .map_err(file_error)?
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            entries.push(Entry {
                name,
                metadata: describe(&entry.metadata().map_err(file_error)?),
            });
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let truncated = entries.len() > limit as usize;
        entries.truncate(limit as usize);
        Ok(Listing { entries, truncated })
    }

    fn stat(&self, path: &str) -> Result<Metadata, FileError> {
        Ok(describe(
            &fs::symlink_metadata(self.unfollowed(path)?).map_err(file_error)?,
        ))
    }

    fn read_link(&self, path: &str) -> Result<String, FileError> {
        Ok(fs::read_link(self.unfollowed(path)?)
            .map_err(file_error)?
            .to_string_lossy()
            .into_owned())
    }

    fn resolve(&self, path: &str) -> Result<Resolved, FileError> {
        let exists = |start: &&Path| fs::symlink_metadata(start).is_ok();
        let start = Path::new(path)
            .ancestors()
            .find(exists)
            .ok_or(FileError::NotFound)?;
        let mut real = start.canonicalize().map_err(file_error)?;
        real.extend(
            Path::new(path)
                .components()
                .skip(start.components().count()),
        );
        Ok(Resolved {
            path: real.to_string_lossy().into_owned(),
            metadata: fs::metadata(real).ok().as_ref().map(describe),
        })
    }

    fn digest(&self, path: &str) -> Result<String, FileError> {
        self.content(path).map(digest::sha256)
    }
}

fn describe(metadata: &fs::Metadata) -> Metadata {
    let kinds = [
        (metadata.is_file(), FileKind::File),
        (metadata.is_dir(), FileKind::Directory),
        (metadata.is_symlink(), FileKind::Link),
    ];
    Metadata {
        kind: kinds
            .into_iter()
            .find(|(is, _)| *is)
            .map_or(FileKind::Other, |(_, kind)| kind),
        size: metadata.len(),
        modified: metadata.mtime() * 1_000_000_000 + metadata.mtime_nsec(),
        changed: metadata.ctime() * 1_000_000_000 + metadata.ctime_nsec(),
        inode: metadata.ino(),
        executable: metadata.mode() & 0o100 != 0,
    }
}

fn file_error(error: std::io::Error) -> FileError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => FileError::NotFound,
        _ => FileError::Other(error.to_string()),
    }
}
