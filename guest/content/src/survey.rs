//! One reading of the disk, from which any number of snapshots can be made.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use proctor_base::Job;
use proctor_base::limits::MAX_FILES;
use proctor_base::paths::AbsPath;
use proctor_base::ports::{Entry, FileError, FileKind, Listing};

use crate::Unknown;
use crate::git::Repository;

/// All listings stay in memory, with the ignored files in them.
const MAX_LISTED_ENTRIES: usize = 3 * MAX_FILES;

/// The workspace's folders and git indexes, each read when it is first needed and then kept.
///
/// Two contracts with different report files need two fingerprints. Made from one survey, they cost one walk of the
/// disk. A survey does not see later changes, so make a new one after a command has run.
pub struct Survey<'a> {
    pub(crate) job: Job<'a>,
    /// Read before any listing, so that a file written during the walk is racy.
    pub(crate) started_ms: u64,
    /// By the folder's path, which is empty or ends with a slash.
    listings: RefCell<HashMap<String, Rc<Vec<Entry>>>>,
    listed_entries: Cell<usize>,
    repositories: RefCell<HashMap<String, Rc<Repository>>>,
}

impl<'a> Survey<'a> {
    /// Reads nothing yet.
    pub fn new(job: Job<'a>) -> Self {
        Self {
            job,
            started_ms: job.clock.now_ms(),
            listings: RefCell::default(),
            listed_entries: Cell::default(),
            repositories: RefCell::default(),
        }
    }

    pub(crate) fn root(&self) -> Result<&'a AbsPath, Unknown> {
        self.job.context.root.as_ref().ok_or(Unknown::NoWorkspace)
    }

    pub(crate) fn list(&self, folder: &str) -> Result<Rc<Vec<Entry>>, Unknown> {
        if let Some(entries) = self.listings.borrow().get(folder) {
            return Ok(entries.clone());
        }
        match self
            .job
            .workspace
            .list(&self.root()?.join(folder), MAX_FILES as u32)
        {
            Ok(listing) => self.keep(folder.to_owned(), listing),
            // It was removed since its parent was listed.
            Err(FileError::NotFound) if !folder.is_empty() => Ok(Rc::default()),
            Err(error) => Err(Unknown::unreadable(folder, error)),
        }
    }

    /// The repository of `folder`, which has a `.git` entry of the given kind.
    pub(crate) fn repository(
        &self,
        folder: &str,
        dot_git: FileKind,
    ) -> Result<Rc<Repository>, Unknown> {
        if let Some(repository) = self.repositories.borrow().get(folder) {
            return Ok(repository.clone());
        }
        let top = self.root()?.join(folder);
        let repository = Rc::new(Repository::open(self.job.workspace, &top, dot_git)?);
        let folders = Vec::from_iter(repository.tracked_folders().map(|it| top.join(it).into()));
        if !folders.is_empty() {
            self.job.workspace.list_ahead(&folders);
        }
        self.repositories
            .borrow_mut()
            .insert(folder.to_owned(), repository.clone());
        Ok(repository)
    }

    fn keep(&self, folder: String, listing: Listing) -> Result<Rc<Vec<Entry>>, Unknown> {
        self.listed_entries
            .set(self.listed_entries.get() + listing.entries.len());
        if listing.truncated || self.listed_entries.get() > MAX_LISTED_ENTRIES {
            return Err(Unknown::TooManyFiles { limit: MAX_FILES });
        }
        let entries = Rc::new(listing.entries);
        self.listings.borrow_mut().insert(folder, entries.clone());
        Ok(entries)
    }
}
