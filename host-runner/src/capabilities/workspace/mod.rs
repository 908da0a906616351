//! Reading inside the granted roots.

mod ahead;
mod roots;

use std::cell::RefCell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Instant;

use cap_std::ambient_authority;
use cap_std::fs::File;
use proctor_base::git_config::USER_IGNORE_FILE;
use proctor_base::limits::MAX_READ_BYTES;
use proctor_base::paths::AbsPath;
use proctor_base::ports::{self, FileError, Listing, Metadata, Resolved};
use proctor_base::repository;
use sha2::{Digest, Sha256};

use super::git_folders;
use super::git_ignore::IgnoreFileSettings;
use crate::platform::files::{describe, read_without_waiting};
use crate::{Machine, Place};
use ahead::ListAhead;
use roots::Roots;

const DIGEST_PIECE_BYTES: usize = 64 * 1024;

/// The files that one job may read.
pub struct Workspace {
    roots: Roots,
    ahead: RefCell<Option<ListAhead>>,
    single_file: Option<PathBuf>,
    root: Option<PathBuf>,
    /// Where the guest asks for the user's ignore file.
    ignore_file_alias: PathBuf,
    ignore_file_settings: IgnoreFileSettings,
    may_resolve: bool,
}

impl Workspace {
    /// Grants the place's workspace, its git folder and the user's git ignore file.
    pub fn open(machine: &Machine, place: &Place) -> Self {
        let granted = place
            .root
            .iter()
            .flat_map(|root| [vec![root.clone()], git_folders::outside(root)].concat());
        let mut roots = Roots::without(machine.state.clone());
        // It comes first, as a path through the link would otherwise be taken to leave the workspace.
        if let Some(root) = &place.root
            && let Some(linked) = git_folders::linked(root)
        {
            roots.grant(root.join(".git"), &linked);
        }
        Self {
            roots,
            ahead: RefCell::default(),
            single_file: None,
            root: place.root.clone(),
            ignore_file_alias: machine.home.join(USER_IGNORE_FILE),
            ignore_file_settings: IgnoreFileSettings::of(machine),
            may_resolve: false,
        }
        .with_roots(granted)
    }

    /// Also grants the repository's other worktrees, and `resolve`.
    pub fn for_review(machine: &Machine, place: &Place) -> Self {
        let workspace = Self {
            may_resolve: true,
            ..Self::open(machine, place)
        };
        let Some((root, shared)) = place
            .root
            .as_ref()
            .and_then(|root| Some((root, git_folders::shared(root)?)))
        else {
            return workspace;
        };
        let listed = repository::listed_trees(&workspace, &AbsPath::new(&root.to_string_lossy()));
        let trees = listed
            .iter()
            .filter_map(|tree| Path::new(tree.as_str()).canonicalize().ok());
        let is_sibling = |tree: &PathBuf| {
            !tree.starts_with(root)
                && !machine.home.starts_with(tree)
                && git_folders::shared(tree).as_ref() == Some(&shared)
        };
        workspace.with_roots(trees.filter(is_sibling))
    }

    /// Grants more folders. One that cannot be opened grants nothing.
    pub fn with_roots(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        for path in paths {
            self.roots.grant(path.clone(), &path);
        }
        self
    }

    /// Grants reading one file, wherever it is.
    pub fn with_file(self, path: Option<PathBuf>) -> Self {
        Self {
            single_file: path,
            ..self
        }
    }

    /// Hashes a file, and gives up at the deadline: a sparse file can be endless.
    pub(crate) fn digest_before(
        &self,
        path: &str,
        deadline: Option<Instant>,
    ) -> Result<String, FileError> {
        let (mut file, size) = self.open_file(path)?;
        let mut piece = vec![0; size.clamp(1, DIGEST_PIECE_BYTES as u64) as usize];
        let mut hasher = Sha256::new();
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            match file.read(&mut piece).map_err(file_error)? {
                0 => return Ok(hex::encode(hasher.finalize())),
                filled => hasher.update(&piece[..filled]),
            }
        }
        Err(FileError::Other("too large to hash in time".into()))
    }

    fn is_single_file(&self, path: &str) -> bool {
        self.single_file.as_deref() == Some(Path::new(path))
    }

    /// A regular file, and its size.
    fn open_file(&self, path: &str) -> Result<(File, u64), FileError> {
        let options = read_without_waiting();
        let opened = if self.is_single_file(path) {
            File::open_ambient_with(path, &options, ambient_authority())
        } else if let Some(root) = &self.root
            && self.ignore_file_alias == Path::new(path)
        {
            let git_folder = git_folders::outside(root)
                .pop()
                .unwrap_or(root.join(".git"));
            let file = self.ignore_file_settings.find(root, &git_folder);
            File::open_ambient_with(file, &options, ambient_authority())
        } else {
            let (folder, rest) = self.roots.locate(path)?;
            folder.open_with(rest, &options)
        };
        let file = opened.map_err(file_error)?;
        let metadata = file.metadata().map_err(file_error)?;
        if metadata.is_file() {
            Ok((file, metadata.len()))
        } else {
            Err(FileError::Other("not a regular file".into()))
        }
    }
}

impl ports::Workspace for Workspace {
    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, FileError> {
        let (mut file, size) = self.open_file(path)?;
        let length = u64::from(length).min(MAX_READ_BYTES as u64);
        if offset > 0 {
            file.seek(SeekFrom::Start(offset)).map_err(file_error)?;
        }
        // With room to spare, one read takes it all and a second finds the end.
        let mut bytes = Vec::with_capacity(size.saturating_sub(offset).min(length) as usize + 1);
        file.take(length)
            .read_to_end(&mut bytes)
            .map_err(file_error)?;
        Ok(bytes)
    }

    fn list(&self, path: &str, limit: u32) -> Result<Listing, FileError> {
        let mut ahead = self.ahead.borrow_mut();
        match ahead.as_mut().and_then(|ahead| ahead.take(path)) {
            Some(listing) if listing.entries.len() <= limit as usize => Ok(listing),
            _ => self.roots.list(path, limit as usize),
        }
    }

    fn list_ahead(&self, paths: &[String]) {
        let mut ahead = self.ahead.borrow_mut();
        if paths.is_empty() {
            *ahead = None;
        } else {
            let start = || ListAhead::new(self.roots.clone());
            ahead.get_or_insert_with(start).add(paths);
        }
    }

    fn stat(&self, path: &str) -> Result<Metadata, FileError> {
        if self.is_single_file(path) {
            return Ok(describe(
                &self.open_file(path)?.0.metadata().map_err(file_error)?,
            ));
        }
        let (folder, rest) = self.roots.locate(path)?;
        Ok(describe(
            &folder.symlink_metadata(rest).map_err(file_error)?,
        ))
    }

    fn resolve(&self, path: &str) -> Result<Resolved, FileError> {
        let path = Path::new(path);
        let start = path
            .ancestors()
            .find(|start| self.may_resolve && start.symlink_metadata().is_ok());
        let start = start
            .filter(|start| start.is_absolute())
            .ok_or(FileError::Outside)?;
        let mut real = start.canonicalize().map_err(file_error)?;
        real.extend(path.components().skip(start.components().count()));
        if real.starts_with(&self.roots.state) {
            return Err(FileError::Outside);
        }
        let metadata = real
            .metadata()
            .ok()
            .map(cap_std::fs::Metadata::from_just_metadata);
        Ok(Resolved {
            path: real.to_string_lossy().into(),
            metadata: metadata.as_ref().map(describe),
        })
    }

    fn read_link(&self, path: &str) -> Result<String, FileError> {
        let (folder, rest) = self.roots.locate(path)?;
        Ok(folder
            .read_link_contents(rest)
            .map_err(file_error)?
            .to_string_lossy()
            .into())
    }

    fn digest(&self, path: &str) -> Result<String, FileError> {
        self.digest_before(path, None)
    }
}

fn file_error(error: io::Error) -> FileError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => FileError::NotFound,
        // cap-std reports an escape as a refusal that did not come from the system.
        ErrorKind::PermissionDenied if error.raw_os_error().is_none() => FileError::Outside,
        _ => FileError::Other(error.to_string()),
    }
}
