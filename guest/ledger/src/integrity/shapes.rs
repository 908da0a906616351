//! The stored shapes of a workspace's files.
//!
//! They follow the fingerprint's hash tree: one record for each version of a folder, so baselines share every folder
//! that has not changed, and a comparison opens only those that have.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use proctor_base::paths::WorkspacePath;
use proctor_base::ports::{FileError, FileKind};
use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Code, Error, Job, Result, digest};
use proctor_content::{Listed, Snapshot};
use proctor_evidence::ChangedFile;
use proctor_shapes::{MAX_FILE_BYTES, Role, Shape, Unreadable};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::{self, RecordKind};

/// A larger shape gets a record of its own, so that a folder's record stays quick to read.
const MAX_INLINE_BYTES: usize = 160;
/// A long first baseline saves its progress, so that the next call goes on where a deadline ended this one.
const BYTES_PER_BATCH: usize = 4 * 1024 * 1024;
/// One baseline reads this much source. Tests and settings are always read.
const MAX_SOURCE_BYTES: usize = 128 * 1024 * 1024;
/// The start of a SHA-256 that stands for it here.
const DIGEST_DIGITS: usize = 16;

/// A value in postcard's format, as hex. JSON would be four times as large, and slow to redact.
#[derive(Serialize, Deserialize)]
pub(crate) struct Packed(String);

impl Record for Packed {
    const TABLE: Table = Table::Evidence;
}

/// By name.
type Folder = BTreeMap<String, Entry>;

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    digest: String,
    content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Content {
    Folder,
    /// A file that has no shape.
    Unread,
    Inline(Vec<u8>),
    Apart,
}

pub(super) struct ShapeStore<'a> {
    job: Job<'a>,
    folders: String,
    files: String,
}

impl<'a> ShapeStore<'a> {
    pub(super) fn new(job: Job<'a>) -> Self {
        Self {
            job,
            folders: RecordKind::ShapeFolders.prefix(job),
            files: RecordKind::ShapeFiles.prefix(job),
        }
    }

    /// Stores the shapes of the snapshot's files. Those that the fingerprint `earlier` had too are not read again.
    pub(super) fn record(&self, snapshot: &Snapshot, earlier: Option<&str>) -> Result<()> {
        self.write(snapshot, earlier, Stored::Kept)
    }

    /// Reads every file again, and writes over what is stored of it.
    pub(super) fn rewrite(&self, snapshot: &Snapshot) -> Result<()> {
        self.write(snapshot, None, Stored::Replaced)
    }

    fn write(&self, snapshot: &Snapshot, earlier: Option<&str>, stored: Stored) -> Result<()> {
        let mut recorder = Recorder {
            store: self,
            stored,
            listings: Listings::new(self.job, snapshot),
            batch: Batch::default(),
            batched_bytes: 0,
            source_bytes: 0,
        };
        recorder.folder("", &snapshot.fingerprint, earlier)?;
        self.job.records.commit(&recorder.batch).map(drop)
    }

    /// The files that differ between a recorded fingerprint and the snapshot.
    pub(super) fn changed_files(
        &self,
        fingerprint: &str,
        snapshot: &Snapshot,
    ) -> Result<Vec<ChangedFile>> {
        let mut changed = Vec::new();
        let digests = (Some(fingerprint), Some(snapshot.fingerprint.as_str()));
        self.compare(
            &mut Listings::new(self.job, snapshot),
            "",
            digests,
            &mut changed,
        )?;
        Ok(changed)
    }

    /// Removes every record that none of these fingerprints needs.
    pub(super) fn keep_only(&self, fingerprints: &[String]) -> Result<()> {
        let mut needed = HashSet::new();
        let mut pending = Vec::from_iter(
            fingerprints
                .iter()
                .map(|digest| (String::new(), digest.clone())),
        );
        while let Some((path, digest)) = pending.pop() {
            if needed.insert(key(&self.folders, &path, &digest)) {
                for (name, entry) in self.folder(&path, &digest)?.unwrap_or_default() {
                    match entry.content {
                        Content::Folder => pending.push((format!("{path}{name}/"), entry.digest)),
                        Content::Apart => drop(needed.insert(key(
                            &self.files,
                            &(path.clone() + &name),
                            &entry.digest,
                        ))),
                        Content::Unread | Content::Inline(_) => {}
                    }
                }
            }
        }
        let mut batch = Batch::default();
        for kind in [RecordKind::ShapeFolders, RecordKind::ShapeFiles] {
            store::visit(self.job, kind, |key, _: Packed| {
                if !needed.contains(key) {
                    batch.delete(Packed::TABLE, key);
                }
            })?;
        }
        self.job.records.commit(&batch).map(drop)
    }

    /// `digests` are the folder's, then and now.
    fn compare(
        &self,
        listings: &mut Listings,
        path: &str,
        digests: (Option<&str>, Option<&str>),
        changed: &mut Vec<ChangedFile>,
    ) -> Result<()> {
        if digests.0.map(short) == digests.1.map(short) {
            return Ok(());
        }
        let before = match digests.0 {
            Some(digest) => self.folder(path, digest)?.ok_or_else(damaged)?,
            None => Folder::new(),
        };
        let listed = digests
            .1
            .map(|digest| listings.of(path, digest))
            .transpose()?;
        let after: BTreeMap<_, _> = listed.iter().flatten().map(|it| (&it.name, it)).collect();
        for name in BTreeSet::from_iter(before.keys().chain(after.keys().copied())) {
            let (old, new) = (before.get(name), after.get(name).copied());
            if old
                .zip(new)
                .is_some_and(|(old, new)| old.digest == short(&new.digest))
            {
                continue;
            }
            // One name may be a file on one side and a folder on the other.
            let (old_folder, old) = partition(old, |it| it.content == Content::Folder);
            let (new_folder, new) = partition(new, |it| it.kind == FileKind::Directory);
            let folders = (
                old_folder.map(|it| it.digest.as_str()),
                new_folder.map(|it| it.digest.as_str()),
            );
            self.compare(listings, &format!("{path}{name}/"), folders, changed)?;
            let path = WorkspacePath::new(&format!("{path}{name}"));
            let before = old.map(|entry| self.shape(&path, entry)).transpose()?;
            let after = match new {
                Some(new) => Some(
                    self.read(&path, new)
                        .map(|(shape, _)| shape)
                        .unwrap_or_default(),
                ),
                None if before.is_none() => continue,
                // A file that git has come to ignore is still there.
                None if Role::of(&path).is_read() => {
                    read_shape(self.job, &path).map(|(shape, _)| shape)
                }
                None => None,
            };
            changed.push(ChangedFile {
                path,
                before,
                after,
                in_new_folder: digests.0.is_none(),
            });
        }
        Ok(())
    }

    fn folder(&self, path: &str, digest: &str) -> Result<Option<Folder>> {
        self.get(&key(&self.folders, path, digest))
    }

    fn shape(&self, path: &str, entry: &Entry) -> Result<Shape> {
        match &entry.content {
            Content::Folder | Content::Unread => Ok(Shape::default()),
            Content::Inline(bytes) => postcard::from_bytes(bytes).map_err(|_| damaged()),
            Content::Apart => self
                .get(&key(&self.files, path, &entry.digest))?
                .ok_or_else(damaged),
        }
    }

    /// The present shape and size of a file that has a shape. No link is followed.
    fn read(&self, path: &str, file: &Listed) -> Option<(Shape, usize)> {
        let is_read = file.kind == FileKind::File && Role::of(path).is_read();
        is_read.then(|| {
            read_shape(self.job, path).unwrap_or((Shape::unreadable(Unreadable::OutOfReach), 0))
        })
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let unpack = |Packed(text)| postcard::from_bytes(&hex::decode(text).ok()?).ok();
        let packed = store::read(self.job, key)?;
        packed
            .map(|packed| unpack(packed).ok_or_else(damaged))
            .transpose()
    }
}

/// The shape and size of a file of the workspace, unless it does not exist.
pub(super) fn read_shape(job: Job, path: &str) -> Option<(Shape, usize)> {
    let file = job.context.root.as_ref()?.join(path);
    match job.workspace.read_all(&file, MAX_FILE_BYTES) {
        Ok(content) => Some((Shape::of(path, &content), content.len())),
        Err(FileError::NotFound) => None,
        Err(_) => {
            let is_large = job
                .workspace
                .stat(&file)
                .is_ok_and(|it| it.size > MAX_FILE_BYTES as u64);
            Some((
                Shape::unreadable(if is_large {
                    Unreadable::TooLarge
                } else {
                    Unreadable::OutOfReach
                }),
                0,
            ))
        }
    }
}

/// What becomes of a folder's record that is already there.
#[derive(PartialEq)]
enum Stored {
    Kept,
    Replaced,
}

struct Recorder<'s, 'a> {
    stored: Stored,
    store: &'s ShapeStore<'a>,
    listings: Listings<'s, 'a>,
    batch: Batch,
    batched_bytes: usize,
    source_bytes: usize,
}

impl Recorder<'_, '_> {
    /// A folder is written after all that it holds, so a stored one is always complete.
    fn folder(&mut self, path: &str, digest: &str, earlier: Option<&str>) -> Result<()> {
        let folder_key = key(&self.store.folders, path, digest);
        if self.stored == Stored::Kept
            && store::read::<Packed>(self.store.job, &folder_key)?.is_some()
        {
            return Ok(());
        }
        let earlier = earlier
            .map(|earlier| self.store.folder(path, earlier))
            .transpose()?;
        let (mut earlier, mut folder) = (earlier.flatten().unwrap_or_default(), Folder::new());
        for listed in self.listings.of(path, digest)? {
            let (path, digest) = (format!("{path}{}", listed.name), short(&listed.digest));
            let content = match earlier.remove(&listed.name) {
                Some(earlier) if earlier.digest == digest => earlier.content,
                earlier if listed.kind == FileKind::Directory => {
                    self.folder(
                        &(path + "/"),
                        &listed.digest,
                        earlier.map(|it| it.digest).as_deref(),
                    )?;
                    Content::Folder
                }
                _ => self.file(&path, &listed)?,
            };
            let digest = digest.to_owned();
            folder.insert(listed.name, Entry { digest, content });
        }
        self.put(&folder_key, &pack(&folder))
    }

    fn file(&mut self, path: &str, listed: &Listed) -> Result<Content> {
        if self.source_bytes > MAX_SOURCE_BYTES && Role::of(path) == Role::Source {
            return Ok(Content::Unread);
        }
        let Some((shape, size)) = self.store.read(path, listed) else {
            return Ok(Content::Unread);
        };
        self.source_bytes += size;
        let bytes = pack(&shape);
        if bytes.len() <= MAX_INLINE_BYTES {
            return Ok(Content::Inline(bytes));
        }
        self.put(&key(&self.store.files, path, &listed.digest), &bytes)?;
        Ok(Content::Apart)
    }

    fn put(&mut self, key: &str, bytes: &[u8]) -> Result<()> {
        self.batch.put(key, &Packed(hex::encode(bytes)));
        self.batched_bytes += bytes.len();
        if self.batched_bytes >= BYTES_PER_BATCH {
            self.store
                .job
                .records
                .commit(&std::mem::take(&mut self.batch))?;
            self.batched_bytes = 0;
        }
        Ok(())
    }
}

/// The folders of a snapshot.
pub(super) struct Listings<'s, 'a> {
    job: Job<'a>,
    snapshot: Cow<'s, Snapshot>,
}

impl<'s, 'a> Listings<'s, 'a> {
    pub(super) fn new(job: Job<'a>, snapshot: &'s Snapshot) -> Self {
        Self {
            job,
            snapshot: Cow::Borrowed(snapshot),
        }
    }

    pub(super) fn of(&mut self, path: &str, digest: &str) -> Result<Vec<Listed>> {
        if let Some(listing) = self.snapshot.listing(self.job, path, digest) {
            return Ok(listing);
        }
        // The cache has lost a folder since the snapshot was taken.
        let changed = || {
            Error::new(
                Code::StorageError,
                "the files changed while they were read: try again",
            )
        };
        self.snapshot = Cow::Owned(
            self.snapshot
                .with_all_listings(self.job)
                .map_err(|_| changed())?,
        );
        self.snapshot
            .listing(self.job, path, digest)
            .ok_or_else(changed)
    }
}

/// A file's name decides how it is read, so the path is part of the key.
fn key(prefix: &str, path: &str, digest: &str) -> String {
    prefix.to_owned() + &digest::id(&[path, short(digest), &proctor_shapes::VERSION.to_string()])
}

fn short(digest: &str) -> &str {
    digest.get(..DIGEST_DIGITS).unwrap_or(digest)
}

fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("shapes serialize")
}

/// `value` on the left if it fits, or else on the right.
fn partition<T: Copy>(value: Option<T>, fits: impl Fn(T) -> bool) -> (Option<T>, Option<T>) {
    if value.is_some_and(fits) {
        (value, None)
    } else {
        (None, value)
    }
}

fn damaged() -> Error {
    let message = "ledger.db: the tests' baseline is damaged; `proctor rebaseline` takes a new one";
    Error::new(Code::StorageError, message)
}
