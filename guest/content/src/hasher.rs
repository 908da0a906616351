//! Turns a folder's counted entries into its digest, and reads only the files that the cache cannot vouch for.

use std::collections::HashMap;

use proctor_base::ports::{Entry, FileError, FileKind, Metadata};
use proctor_base::{Job, digest};

use crate::cache::{Cache, Stamp};
use crate::tree::{Item, Kind, Name, Tree, Trees};

pub(crate) enum Counted {
    /// A file or a link.
    File(Entry),
    Folder {
        name: String,
        digest: String,
    },
}

pub(crate) struct Hasher<'a> {
    job: Job<'a>,
    root: &'a str,
    cache: Cache<'a>,
    /// Read before any listing, so that a file written during the walk is racy.
    started_ms: u64,
    /// Builds the tree of an unchanged folder too, for a caller that needs every one.
    pub(crate) builds_all: bool,
    pub(crate) trees: Trees,
    pub(crate) files: usize,
    pub(crate) unread: usize,
    pub(crate) newest_change_ns: i64,
}

impl<'a> Hasher<'a> {
    pub(crate) fn new(job: Job<'a>, root: &'a str) -> Self {
        Self {
            job,
            root,
            cache: Cache::load(job),
            started_ms: job.clock.now_ms(),
            builds_all: false,
            trees: Trees::new(),
            files: 0,
            unread: 0,
            newest_change_ns: 0,
        }
    }

    pub(crate) fn empty_digest() -> String {
        digest::sha256("")
    }

    /// Like git, the tree holds no empty folder.
    pub(crate) fn folder(
        &mut self,
        folder: &str,
        folder_id: &str,
        entries: &[Counted],
    ) -> Option<String> {
        if entries.is_empty() {
            return None;
        }
        let mut stamp = Stamp::default();
        for entry in entries {
            match entry {
                Counted::Folder { name, digest } => stamp.folder(name, digest),
                Counted::File(Entry { name, metadata }) => {
                    stamp.file(name, metadata, self.started_ms);
                    self.files += 1;
                    self.newest_change_ns = self.newest_change_ns.max(metadata.changed);
                }
            }
        }
        let cached = if self.builds_all {
            None
        } else {
            self.cache.unchanged(folder_id, &stamp)
        };
        Some(cached.unwrap_or_else(|| self.build(folder, folder_id, entries, &stamp)))
    }

    pub(crate) fn finish(&mut self, whole: bool) {
        if whole {
            self.cache.forget_unvisited();
        }
        self.cache.save();
    }

    fn build(
        &mut self,
        folder: &str,
        folder_id: &str,
        entries: &[Counted],
        stamp: &Stamp,
    ) -> String {
        let before = self.cache.newest_tree(folder_id).unwrap_or_default();
        let before: HashMap<&Name, &Item> =
            before.0.iter().map(|item| (&item.name, item)).collect();
        let (mut tree, mut lines, unread_before) = (Tree::default(), String::new(), self.unread);
        for entry in entries {
            let (real_name, item) = match entry {
                Counted::File(file) => (&file.name, self.file(folder, file, &before)),
                Counted::Folder { name, digest } => (
                    name,
                    Item {
                        name: Name::new(name),
                        kind: Kind::Folder,
                        digest: digest.clone(),
                        seal: None,
                    },
                ),
            };
            lines.push_str(&item.kind.line(&item.digest, real_name));
            tree.0.push(item);
        }
        let digest = digest::sha256(lines);
        let seal = stamp.seal(&digest).filter(|_| self.unread == unread_before);
        self.cache.remember(folder_id, &digest, &tree, seal);
        self.trees.insert(digest.clone(), tree);
        digest
    }

    fn file(&mut self, folder: &str, file: &Entry, before: &HashMap<&Name, &Item>) -> Item {
        let name = Name::new(&file.name);
        let mut stamp = Stamp::default();
        stamp.file(&file.name, &file.metadata, self.started_ms);
        let kind = match file.metadata {
            Metadata {
                kind: FileKind::Link,
                ..
            } => Kind::Link,
            Metadata {
                executable: true, ..
            } => Kind::Executable,
            _ => Kind::File,
        };
        let known = before
            .get(&name)
            .filter(|item| stamp.matches(item.seal, &item.digest));
        match known.map_or_else(
            || self.read(folder, &file.name, kind),
            |item| Ok(item.digest.clone()),
        ) {
            Ok(digest) => Item {
                name,
                kind,
                seal: stamp.seal(&digest),
                digest,
            },
            Err(_) => {
                // Every write moves the ctime, so metadata stands in for content that is out of reach.
                self.unread += 1;
                let Metadata {
                    size,
                    modified,
                    changed,
                    inode,
                    ..
                } = file.metadata;
                let digest =
                    digest::of_parts(&["unread", &format!("{size} {modified} {changed} {inode}")]);
                Item {
                    name,
                    kind,
                    seal: None,
                    digest,
                }
            }
        }
    }

    fn read(&self, folder: &str, name: &str, kind: Kind) -> Result<String, FileError> {
        // A name or a link target that is not UTF-8 arrives with this character, and may stand for several.
        let exact = |text: &str| !text.contains(char::REPLACEMENT_CHARACTER);
        let path = format!("{}/{folder}{name}", self.root);
        match kind {
            _ if !exact(name) => Err(FileError::NotFound),
            Kind::Link => {
                let target = self.job.workspace.read_link(&path)?;
                exact(&target)
                    .then(|| digest::sha256(target))
                    .ok_or(FileError::NotFound)
            }
            _ => self.job.workspace.digest(&path),
        }
    }
}
