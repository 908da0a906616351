//! The granted folders. cap-std resolves each path beneath an open folder, so no link leads out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use proctor_base::limits::MAX_FILES;
use proctor_base::ports::{FileError, Listing};

use super::file_error;
use crate::platform::files::entries;

#[derive(Clone)]
pub(super) struct Roots {
    /// Each with the path by which the guest knows it. The first that fits a path applies.
    folders: Vec<(PathBuf, Arc<Dir>)>,
    /// It is never granted, even where it lies inside a root.
    pub(super) state: PathBuf,
}

impl Roots {
    pub(super) fn without(state: PathBuf) -> Self {
        Self {
            folders: Vec::new(),
            state,
        }
    }

    /// Grants `folder` under the name `path`. One that cannot be opened grants nothing.
    pub(super) fn grant(&mut self, path: PathBuf, folder: &Path) {
        if let Ok(folder) = Dir::open_ambient_dir(folder, ambient_authority()) {
            self.folders.push((path, Arc::new(folder)));
        }
    }

    /// The root that holds `path`, and the way from there.
    pub(super) fn locate<'a>(&self, path: &'a str) -> Result<(&Dir, &'a Path), FileError> {
        let (root, folder, rest) = (self.folders.iter())
            .find_map(|(root, folder)| {
                Some((root, folder, Path::new(path).strip_prefix(root).ok()?))
            })
            .ok_or(FileError::Outside)?;
        let rest = if rest.as_os_str().is_empty() {
            Path::new(".")
        } else {
            rest
        };
        let leads_to_state = || {
            let real = folder.canonicalize(rest);
            real.is_ok_and(|real| root.join(real).starts_with(&self.state))
        };
        if root.starts_with(&self.state) || (self.state.starts_with(root) && leads_to_state()) {
            return Err(FileError::Outside);
        }
        Ok((folder, rest))
    }

    pub(super) fn list(&self, path: &str, limit: usize) -> Result<Listing, FileError> {
        let (folder, rest) = self.locate(path)?;
        let holds_state = self.state.parent() == Some(Path::new(path));
        let mut listing = Listing {
            entries: Vec::new(),
            truncated: false,
        };
        for entry in entries(folder, rest).map_err(file_error)? {
            if listing.entries.len() >= limit.min(MAX_FILES) {
                listing.truncated = true;
                break;
            }
            let entry = entry.map_err(file_error)?;
            if !(holds_state && self.state.ends_with(&entry.name)) {
                listing.entries.push(entry);
            }
        }
        listing.entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(listing)
    }
}
