//! Walks the workspace, and decides which files count.

use proctor_base::limits::{MAX_FILES, MAX_UNCONFIRMED_FILES};
use proctor_base::ports::{Entry, FileError, FileKind};
use proctor_base::{Job, paths};

use crate::git::{Repository, Tracked};
use crate::hasher::{Counted, Hasher};
use crate::ignore::{self, FolderRules, IgnoreRules, Matcher};
use crate::index::Index;
use crate::{MAX_FOLDER_DEPTH, MAX_IGNORE_BYTES, Unknown, View};

/// What a folder inherits from the one above it.
#[derive(Clone, Copy, Default)]
struct Inherited<'a> {
    matcher: Option<&'a Matcher<'a>>,
    tracked: Tracked<'a>,
    /// An ignored or left-out folder is entered only for what git tracks in it.
    ignored: bool,
    depth: usize,
}

pub(crate) struct Walk<'a> {
    job: Job<'a>,
    root: &'a str,
    view: View<'a>,
    limit: usize,
    folders: usize,
    /// Collects the rules, when the walk is to freeze them.
    pub(crate) freezing: Option<IgnoreRules>,
    /// Files with a later ctime are listed in `touched`.
    pub(crate) since_ns: i64,
    pub(crate) touched: Vec<String>,
    pub(crate) newest_folder_change_ns: i64,
    pub(crate) hasher: Hasher<'a>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(job: Job<'a>, view: View<'a>) -> Result<Self, Unknown> {
        let root = job.context.root.as_deref().ok_or(Unknown::NoWorkspace)?;
        let limit = if view.confirmed {
            MAX_FILES
        } else {
            MAX_UNCONFIRMED_FILES
        };
        Ok(Self {
            job,
            root,
            view,
            limit,
            folders: 0,
            freezing: None,
            since_ns: i64::MAX,
            touched: Vec::new(),
            newest_folder_change_ns: job
                .workspace
                .stat(root)
                .map_or(i64::MAX, |metadata| metadata.changed),
            hasher: Hasher::new(job, root),
        })
    }

    /// The fingerprint.
    pub(crate) fn run(&mut self) -> Result<String, Unknown> {
        let top = self.folder("", Inherited::default());
        self.hasher.finish(top.is_ok());
        Ok(top?.unwrap_or_else(Hasher::empty_digest))
    }

    /// The digest of a folder, unless nothing in it counts. `folder` is empty or ends with a slash.
    fn folder(&mut self, folder: &str, inherited: Inherited) -> Result<Option<String>, Unknown> {
        let entries = self.list(folder, inherited.depth)?;
        // As for git, a `.git` inside a folder with tracked files does not make it another repository.
        let repository = match find(&entries, ".git").filter(|_| inherited.tracked.is_empty()) {
            Some(kind) => Some(Repository::open(
                self.job.workspace,
                &self.absolute(folder),
                kind,
            )?),
            None => None,
        };
        let indexes = repository
            .as_ref()
            .map(Repository::indexes)
            .transpose()?
            .unwrap_or_default();
        let mut paths: Vec<&str> = indexes.iter().flat_map(Index::paths).collect();
        let tracked = if repository.is_some() {
            Tracked::new(&mut paths)
        } else {
            inherited.tracked
        };

        let id = ignore::path_id(folder);
        let rules = match self.view.rules {
            Some(frozen) => frozen.folders.get(&id).cloned().unwrap_or_default(),
            None => self.rules_on_disk(folder, &entries, repository.as_ref())?,
        };
        let matcher = Matcher::new(folder, &rules, inherited.matcher);
        let ignored = (inherited.ignored && !rules.repository)
            || self.is_new_tool_cache(folder, &entries, &rules)?;
        if let Some(freezing) = &mut self.freezing
            && rules != FolderRules::default()
        {
            freezing.folders.insert(id.clone(), rules);
        }

        let here = Inherited {
            matcher: Some(&matcher),
            tracked,
            ignored,
            depth: inherited.depth + 1,
        };
        let mut counted = Vec::with_capacity(entries.len());
        let mut path = folder.to_owned();
        for entry in entries {
            path.truncate(folder.len());
            path.push_str(&entry.name);
            match entry.metadata.kind {
                _ if entry.name == ".git" => {}
                FileKind::Directory => {
                    if let Some(digest) = self.subfolder(&path, &entry, here)? {
                        counted.push(Counted::Folder {
                            name: entry.name,
                            digest,
                        });
                    }
                }
                FileKind::File | FileKind::Link if self.file_counts(&path, &entry.name, here) => {
                    if entry.metadata.changed > self.since_ns {
                        self.touched.push(path.clone());
                    }
                    counted.push(Counted::File(entry));
                }
                _ => {}
            }
        }
        let files = counted
            .iter()
            .filter(|entry| matches!(entry, Counted::File(_)))
            .count();
        if self.hasher.files + files > self.limit {
            return Err(Unknown::TooManyFiles { limit: self.limit });
        }
        Ok(self.hasher.folder(folder, &id, &counted))
    }

    fn subfolder(
        &mut self,
        path: &str,
        entry: &Entry,
        here: Inherited,
    ) -> Result<Option<String>, Unknown> {
        let name = entry.name.as_str();
        let tracked = here.tracked.below(name);
        let ignored = here.ignores(path, true) || self.view.leaves_out(path);
        let inside = format!("{path}/");
        if ignored && !self.is_pinned(&inside, !tracked.is_empty() || here.tracked.has(name)) {
            return Ok(None);
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Unknown::unreadable(
                path,
                "the folder's name is not UTF-8: rename it or ignore it",
            ));
        }
        self.newest_folder_change_ns = self.newest_folder_change_ns.max(entry.metadata.changed);
        self.folder(
            &inside,
            Inherited {
                tracked,
                ignored,
                ..here
            },
        )
    }

    fn file_counts(&mut self, path: &str, name: &str, here: Inherited) -> bool {
        let tracked = here.tracked.has(name);
        if self.view.leaves_out(path) {
            false
        } else if tracked && self.freezing.is_none() {
            true
        } else {
            !here.ignores(path, false) || self.is_pinned(path, tracked)
        }
    }

    /// Whether an ignored path counts anyway: git tracks it, or did when the rules froze.
    fn is_pinned(&mut self, path: &str, tracked: bool) -> bool {
        if tracked && let Some(freezing) = &mut self.freezing {
            freezing.pinned.insert(ignore::path_id(path));
        }
        tracked || self.view.rules.is_some_and(|frozen| frozen.pins(path))
    }

    /// A cache that a tool made after the rules froze may ignore itself. A folder that had counted files may not.
    fn is_new_tool_cache(
        &mut self,
        folder: &str,
        entries: &[Entry],
        rules: &FolderRules,
    ) -> Result<bool, Unknown> {
        let path = folder.trim_end_matches('/');
        if !path.rsplit('/').next().is_some_and(ignore::is_tool_cache) {
            return Ok(false);
        }
        match self.view.rules {
            Some(frozen) => Ok(!frozen.pins(path)
                && self
                    .rules_on_disk(folder, entries, None)?
                    .ignores_everything()),
            None => {
                self.is_pinned(path, !rules.ignores_everything());
                Ok(false)
            }
        }
    }

    fn rules_on_disk(
        &self,
        folder: &str,
        entries: &[Entry],
        git: Option<&Repository>,
    ) -> Result<FolderRules, Unknown> {
        let mut rules = FolderRules {
            repository: git.is_some(),
            patterns: Vec::new(),
        };
        match git {
            Some(repository) => rules.extend(&repository.excludes()?),
            None if folder.is_empty() => rules.extend(ignore::WITHOUT_GIT),
            None => {}
        }
        // Git does not follow a `.gitignore` that is a link either.
        if find(entries, ".gitignore") == Some(FileKind::File) {
            let path = format!("{folder}.gitignore");
            let file = self
                .job
                .workspace
                .read_all(&self.absolute(&path), MAX_IGNORE_BYTES);
            rules.extend(&file.map_err(|error| Unknown::unreadable(&path, error))?);
        }
        Ok(rules)
    }

    fn list(&mut self, folder: &str, depth: usize) -> Result<Vec<Entry>, Unknown> {
        self.folders += 1;
        if depth > MAX_FOLDER_DEPTH {
            return Err(Unknown::unreadable(
                folder,
                format!("it lies more than {MAX_FOLDER_DEPTH} folders deep"),
            ));
        }
        match self
            .job
            .workspace
            .list(&self.absolute(folder), MAX_FILES as u32)
        {
            Ok(listing) if listing.truncated || self.folders > self.limit => {
                Err(Unknown::TooManyFiles { limit: self.limit })
            }
            Ok(listing) => Ok(listing.entries),
            // It was removed since its parent was listed.
            Err(FileError::NotFound) if !folder.is_empty() => Ok(Vec::new()),
            Err(error) => Err(Unknown::unreadable(folder, error)),
        }
    }

    fn absolute(&self, path: &str) -> String {
        paths::absolute(self.root, path)
    }
}

impl Inherited<'_> {
    fn ignores(self, path: &str, is_folder: bool) -> bool {
        self.ignored
            || self
                .matcher
                .is_some_and(|matcher| matcher.ignores(path, is_folder))
    }
}

fn find(entries: &[Entry], name: &str) -> Option<FileKind> {
    entries
        .iter()
        .find(|entry| entry.name == name)
        .map(|entry| entry.metadata.kind)
}
