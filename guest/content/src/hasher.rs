//! Turns the counted files into digests, and reads only the files that the cache cannot vouch for.

use std::collections::HashMap;

use proctor_base::ports::{Entry, FileError, FileKind, Metadata};
use proctor_base::{Job, digest};

use crate::MAX_HASHED_BYTES;
use crate::cache::{Cache, Stamp};
use crate::survey::Survey;
use crate::tree::{Item, Kind, Name, Tree, Trees};
use crate::walk::Folder;

/// The hash tree over the counted files.
pub(crate) struct Hashed {
    pub(crate) fingerprint: String,
    /// The trees that had to be built.
    pub(crate) trees: Trees,
    /// How many files are known only by their metadata.
    pub(crate) unread: usize,
}

/// With `builds_all`, the trees of unchanged folders are built too, for a caller that needs every one.
pub(crate) fn hash(survey: &Survey, top: &Folder, builds_all: bool) -> Hashed {
    let mut hasher = Hasher {
        job: survey.job,
        cache: Cache::load(survey.job),
        started_ms: survey.started_ms,
        builds_all,
        trees: Trees::new(),
        unreadable: 0,
        too_large: 0,
    };
    let fingerprint = hasher.folder(top);
    hasher.cache.forget_unvisited();
    hasher.cache.save();
    Hashed {
        fingerprint,
        trees: hasher.trees,
        unread: hasher.unreadable + hasher.too_large,
    }
}

struct Hasher<'a> {
    job: Job<'a>,
    cache: Cache<'a>,
    started_ms: u64,
    builds_all: bool,
    trees: Trees,
    unreadable: usize,
    too_large: usize,
}

impl Hasher<'_> {
    fn folder(&mut self, folder: &Folder) -> String {
        let (mut stamp, mut inner_digests) = (Stamp::default(), Vec::new());
        for (Entry { name, metadata }, inner) in folder.counted() {
            if let Some(inner) = inner {
                let digest = self.folder(inner);
                stamp.folder(name, &digest);
                inner_digests.push(digest);
            } else {
                stamp.file(name, metadata, self.started_ms);
                self.too_large += usize::from(metadata.size > MAX_HASHED_BYTES);
            }
        }
        if !self.builds_all
            && let Some(digest) = self.cache.unchanged(&folder.id, &stamp)
        {
            return digest;
        }
        let unreadable_before = self.unreadable;
        let tree = self.tree(folder, inner_digests);
        let names = folder.counted().map(|(entry, _)| &entry.name);
        let lines = tree
            .0
            .iter()
            .zip(names)
            .map(|(item, name)| item.kind.line(&item.digest, name));
        let digest = digest::sha256(String::from_iter(lines));
        // A file that could not be read is tried again next time.
        let seal = if self.unreadable == unreadable_before {
            stamp.seal(&digest)
        } else {
            None
        };
        self.cache.remember(&folder.id, &digest, &tree, seal);
        self.trees.insert(digest.clone(), tree);
        digest
    }

    fn tree(&mut self, folder: &Folder, inner_digests: Vec<String>) -> Tree {
        let before = self.cache.newest_tree(&folder.id).unwrap_or_default();
        let before: HashMap<&Name, &Item> =
            before.0.iter().map(|item| (&item.name, item)).collect();
        let mut inner_digests = inner_digests.into_iter();
        let item = |(entry, inner): (&Entry, Option<&Folder>)| match inner
            .and_then(|_| inner_digests.next())
        {
            Some(digest) => Item {
                name: Name::new(&entry.name),
                kind: Kind::Folder,
                digest,
                seal: None,
            },
            None => self.file(&folder.path, entry, &before),
        };
        Tree(folder.counted().map(item).collect())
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
        let digest = match before.get(&name) {
            Some(known) if stamp.matches(known.seal, &known.digest) => Ok(known.digest.clone()),
            _ if file.metadata.size > MAX_HASHED_BYTES => Ok(metadata_digest(&file.metadata)),
            _ => self.read(folder, file, kind),
        };
        let seal = digest.as_ref().ok().and_then(|digest| stamp.seal(digest));
        self.unreadable += usize::from(digest.is_err());
        let digest = digest.unwrap_or_else(|_| metadata_digest(&file.metadata));
        Item {
            name,
            kind,
            digest,
            seal,
        }
    }

    fn read(&mut self, folder: &str, file: &Entry, kind: Kind) -> Result<String, FileError> {
        // A name or a link target that is not UTF-8 arrives with this character, and may stand for several.
        let exact = |text: &str| !text.contains(char::REPLACEMENT_CHARACTER);
        let root = self.job.context.root.as_deref().unwrap_or_default();
        let path = format!("{root}/{folder}{}", file.name);
        self.cache.note_reading(file.metadata.size);
        match kind {
            _ if !exact(&file.name) => Err(FileError::NotFound),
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

/// Every write moves the ctime, so metadata stands in for content that is too large or out of reach.
fn metadata_digest(metadata: &Metadata) -> String {
    let Metadata {
        size,
        modified,
        changed,
        inode,
        ..
    } = metadata;
    digest::of_parts(&["unread", &format!("{size} {modified} {changed} {inode}")])
}
