//! Walks the workspace, and decides which files count. Nothing is hashed yet, so a limit is met quickly.

use std::rc::Rc;

use proctor_base::git_config::USER_IGNORE_FILE;
use proctor_base::limits::{MAX_FILES, MAX_UNCONFIRMED_FILES};
use proctor_base::paths::AbsPath;
use proctor_base::ports::{Entry, FileKind};
use proctor_base::repository;

use crate::git::{self, Repository, Tracked};
use crate::ignore::{self, FolderRules, IgnoreRules, Matcher};
use crate::survey::Survey;
use crate::view::View;
use crate::{MAX_FOLDER_DEPTH, MAX_IGNORE_BYTES, Unknown};

/// A folder, and what counts in it.
pub(crate) struct Folder {
    /// Empty, or with a slash at its end.
    pub(crate) path: String,
    pub(crate) id: String,
    entries: Rc<Vec<Entry>>,
    /// The position of each entry that counts, with what counts inside it if it is a folder.
    counted: Vec<(usize, Option<Box<Folder>>)>,
}

impl Folder {
    pub(crate) fn counted(&self) -> impl Iterator<Item = (&Entry, Option<&Folder>)> {
        self.counted
            .iter()
            .map(|(position, inner)| (&self.entries[*position], inner.as_deref()))
    }
}

/// What a folder inherits from the one above it.
#[derive(Clone, Copy, Default)]
struct Inherited<'a> {
    matcher: Option<&'a Matcher<'a>>,
    tracked: Tracked<'a>,
    /// An ignored or left-out folder is entered only for what git tracks in it.
    ignored: bool,
    depth: usize,
}

/// How many files or folders were met.
#[derive(Default)]
struct Count {
    all: usize,
    untracked: usize,
}

pub(crate) struct Walk<'a> {
    survey: &'a Survey<'a>,
    root: &'a AbsPath,
    view: View<'a>,
    files: Count,
    folders: Count,
    /// Collects the rules, when the walk is to freeze them.
    pub(crate) freezing: Option<IgnoreRules>,
    /// Files with a later ctime are listed in `touched`.
    pub(crate) since_ns: i64,
    pub(crate) touched: Vec<String>,
    /// The left-out files and folders that might have counted otherwise.
    pub(crate) skipped: Vec<String>,
    pub(crate) newest_change_ns: i64,
    pub(crate) newest_folder_change_ns: i64,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(survey: &'a Survey<'a>, view: View<'a>) -> Result<Self, Unknown> {
        let root = survey.root()?;
        Ok(Self {
            survey,
            root,
            view,
            files: Count::default(),
            folders: Count::default(),
            freezing: None,
            since_ns: i64::MAX,
            touched: Vec::new(),
            skipped: Vec::new(),
            newest_change_ns: 0,
            newest_folder_change_ns: (survey.job.workspace.stat(root))
                .map_or(i64::MAX, |metadata| metadata.changed),
        })
    }

    pub(crate) fn run(&mut self) -> Result<Folder, Unknown> {
        let top = self.folder(String::new(), Inherited::default());
        // What was listed ahead and not reached would be out of date for a later walk.
        self.survey.job.workspace.list_ahead(&[]);
        top
    }

    pub(crate) fn files(&self) -> usize {
        self.files.all
    }

    fn folder(&mut self, folder: String, inherited: Inherited) -> Result<Folder, Unknown> {
        if inherited.depth > MAX_FOLDER_DEPTH {
            let cause = format!("it lies more than {MAX_FOLDER_DEPTH} folders deep");
            return Err(Unknown::unreadable(&folder, cause));
        }
        let entries = self.survey.list(&folder)?;
        let id = ignore::path_id(&folder);
        let repository = match find(&entries, ".git") {
            Some(FileKind::File)
                if inherited.tracked.is_empty() && self.is_hidden_worktree(&folder) =>
            {
                return Ok(Folder {
                    path: folder,
                    id,
                    entries,
                    counted: Vec::new(),
                });
            }
            // As for git, a `.git` inside a folder with tracked files does not make it another repository.
            Some(kind) if inherited.tracked.is_empty() => {
                Some(self.survey.repository(&folder, kind)?)
            }
            _ => None,
        };
        let paths = repository
            .as_deref()
            .map(Repository::sorted_paths)
            .unwrap_or_default();
        let tracked = (repository.as_ref()).map_or(inherited.tracked, |git| {
            Tracked::new(&paths, git.ignores_case)
        });

        let rules = match self.view.rules {
            Some(frozen) => frozen.folders.get(&id).cloned().unwrap_or_default(),
            None => self.rules_on_disk(&folder, &entries, repository.as_deref())?,
        };
        let matcher = Matcher::new(&folder, &rules, inherited.matcher);
        let ignored = (inherited.ignored && !rules.repository)
            || self.is_new_tool_cache(&folder, &entries, &rules)?;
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
        let (mut path, mut next_tracked) = (folder.clone(), 0);
        for (position, entry) in entries.iter().enumerate() {
            path.truncate(folder.len());
            path.push_str(&entry.name);
            match entry.metadata.kind {
                _ if entry.name == ".git" => {}
                FileKind::Directory => {
                    // Like git, the tree holds no empty folder.
                    let inner = self
                        .subfolder(&path, entry, here)?
                        .filter(|inner| !inner.counted.is_empty());
                    counted.extend(inner.map(|inner| (position, Some(Box::new(inner)))));
                }
                FileKind::File | FileKind::Link => {
                    let in_index = tracked.position(&entry.name, next_tracked);
                    next_tracked = in_index.map_or(next_tracked, |position| position + 1);
                    let is_tracked = in_index.is_some();
                    if self.file_counts(&path, &entry.name, is_tracked, here) {
                        self.files.add(is_tracked, self.view)?;
                        self.newest_change_ns = self.newest_change_ns.max(entry.metadata.changed);
                        if entry.metadata.changed > self.since_ns {
                            self.touched.push(path.clone());
                        }
                        counted.push((position, None));
                    }
                }
                FileKind::Other => {}
            }
        }
        Ok(Folder {
            path: folder,
            id,
            entries,
            counted,
        })
    }

    fn subfolder(
        &mut self,
        path: &str,
        entry: &Entry,
        here: Inherited,
    ) -> Result<Option<Folder>, Unknown> {
        let name = entry.name.as_str();
        let tracked = here.tracked.below(name);
        let is_tracked = !tracked.is_empty() || here.tracked.has(name);
        if self.view.leaves_out(path) && !here.ignores(path, true) {
            self.skipped.push(path.to_owned());
        }
        let ignored = self.view.leaves_out(path)
            || self.has_built_in_rules() && ignore::is_version_control(name)
            || here.ignores(path, true) && !self.view.names(path);
        let inside = format!("{path}/");
        if ignored && !self.is_pinned(&inside, is_tracked) && !self.view.names_something_in(path) {
            return Ok(None);
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Unknown::unreadable(
                path,
                "the folder's name is not UTF-8: rename it or ignore it",
            ));
        }
        self.folders.add(is_tracked, self.view)?;
        self.newest_folder_change_ns = self.newest_folder_change_ns.max(entry.metadata.changed);
        self.folder(
            inside,
            Inherited {
                tracked,
                ignored,
                ..here
            },
        )
        .map(Some)
    }

    fn file_counts(&mut self, path: &str, name: &str, tracked: bool, here: Inherited) -> bool {
        if self.view.leaves_out(path) || (!tracked && self.view.leaves_out_by_pattern(path)) {
            self.skipped.push(path.to_owned());
            false
        } else if tracked && self.freezing.is_none() {
            true
        } else {
            !here.ignores(path, false)
                || self.is_pinned(path, tracked)
                || self.view.names(path)
                || !here.ignored && self.has_built_in_rules() && ignore::is_env_file(name)
        }
    }

    fn has_built_in_rules(&self) -> bool {
        self.view.rules.is_none_or(|frozen| frozen.built_in)
    }

    /// Another worktree of this repository, kept where agents keep them: `.claude/worktrees/fix`, `.worktrees/fix`.
    /// It is a workspace of its own.
    fn is_hidden_worktree(&self, folder: &str) -> bool {
        let job = self.survey.job;
        folder.starts_with('.')
            && self.has_built_in_rules()
            && repository::of(job.workspace, &self.root.join(folder)) == job.repository()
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

    /// From the lowest rank to the highest: the user's ignore file, `info/exclude`, and the folder's `.gitignore`.
    fn rules_on_disk(
        &self,
        folder: &str,
        entries: &[Entry],
        git: Option<&Repository>,
    ) -> Result<FolderRules, Unknown> {
        let job = self.survey.job;
        let mut rules = FolderRules {
            repository: git.is_some(),
            patterns: Vec::new(),
            ignores_case: git.is_some_and(|git| git.ignores_case),
        };
        if git.is_some() || folder.is_empty() {
            // Git goes on without it too if it is a folder or cannot be read, and more files count then, never fewer.
            let users = git::read_text(
                job.workspace,
                &job.context.home.join(USER_IGNORE_FILE),
                MAX_IGNORE_BYTES,
            );
            rules.extend(&users.unwrap_or_default());
            rules.extend(&git.map_or(Ok(ignore::WITHOUT_GIT.into()), |git| {
                git.excludes(job.workspace)
            })?);
        }
        // Git does not follow a `.gitignore` that is a link either.
        if find(entries, ".gitignore") == Some(FileKind::File) {
            let path = self.root.join(&format!("{folder}.gitignore"));
            rules.extend(&git::read_text(job.workspace, &path, MAX_IGNORE_BYTES)?);
        }
        Ok(rules)
    }
}

impl Count {
    fn add(&mut self, is_tracked: bool, view: View) -> Result<(), Unknown> {
        self.all += 1;
        self.untracked += usize::from(!is_tracked);
        if self.all > MAX_FILES {
            Err(Unknown::TooManyFiles { limit: MAX_FILES })
        } else if self.untracked > MAX_UNCONFIRMED_FILES && !view.confirmed {
            Err(Unknown::TooManyFiles {
                limit: MAX_UNCONFIRMED_FILES,
            })
        } else {
            Ok(())
        }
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

/// `entries` are sorted by name.
fn find(entries: &[Entry], name: &str) -> Option<FileKind> {
    let position = entries.binary_search_by(|entry| entry.name.as_str().cmp(name));
    Some(entries[position.ok()?].metadata.kind)
}
