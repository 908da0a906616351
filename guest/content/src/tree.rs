//! One folder's counted entries: a node of the hash tree.

use std::collections::HashMap;

use proctor_base::ports::FileKind;
use proctor_base::records::{Batch, Record, Records, Table};
use proctor_base::{Result, digest};
use serde::{Deserialize, Serialize};

/// A larger folder is stored as several records, so that no one of them has to fit in memory many times over.
const ITEMS_PER_PAGE: usize = 4096;

/// Trees by their digests.
pub(crate) type Trees = HashMap<String, Tree>;

/// Sorted by the bytes of their real names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tree(pub(crate) Vec<Item>);

impl Tree {
    /// Of a workspace in which nothing counts.
    pub(crate) fn empty_digest() -> String {
        digest::sha256("")
    }

    /// Writes its pages under `key`, `key.1`, `key.2` and so on, each wrapped as the `record` of a table.
    pub(crate) fn store<R: Record>(&self, batch: &mut Batch, key: &str, record: fn(Tree) -> R) {
        for page in 0..=self.0.len() / ITEMS_PER_PAGE {
            let items = self
                .0
                .iter()
                .skip(page * ITEMS_PER_PAGE)
                .take(ITEMS_PER_PAGE);
            batch.put(
                &page_key(key, page),
                &record(Self(items.cloned().collect())),
            );
        }
    }

    pub(crate) fn delete(batch: &mut Batch, table: Table, key: &str, items: usize) {
        for page in 0..=items / ITEMS_PER_PAGE {
            batch.delete(table, &page_key(key, page));
        }
    }

    pub(crate) fn load<R: Record>(
        records: Records,
        key: &str,
        page_of: fn(R) -> Tree,
    ) -> Result<Option<Self>> {
        let mut items = Vec::new();
        for page in 0.. {
            match records.get::<R>(&page_key(key, page))? {
                Some(stored) => items.extend(page_of(stored.value).0),
                None if page == 0 => return Ok(None),
                None => break,
            }
            if items.len() != (page + 1) * ITEMS_PER_PAGE {
                break;
            }
        }
        Ok(Some(Self(items)))
    }
}

fn page_key(key: &str, page: usize) -> String {
    if page == 0 {
        key.to_owned()
    } else {
        format!("{key}.{page}")
    }
}

/// Stored as an array, as a workspace may have half a million.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Columns", into = "Columns")]
pub(crate) struct Item {
    pub(crate) name: Name,
    pub(crate) kind: Kind,
    pub(crate) digest: String,
    /// While the file's metadata still gives this seal, `digest` needs no reading.
    pub(crate) seal: Option<u64>,
}

type Columns = (String, Option<String>, Kind, String, Option<u64>);

impl From<Columns> for Item {
    fn from((shown, id, kind, digest, seal): Columns) -> Self {
        Self {
            name: Name { shown, id },
            kind,
            digest,
            seal,
        }
    }
}

impl From<Item> for Columns {
    fn from(
        Item {
            name,
            kind,
            digest,
            seal,
        }: Item,
    ) -> Self {
        (name.shown, name.id, kind, digest, seal)
    }
}

/// One counted entry of a folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    /// Masked if it looks like a secret.
    pub name: String,
    pub digest: String,
    pub kind: FileKind,
    pub executable: bool,
}

impl From<Item> for Listed {
    fn from(item: Item) -> Self {
        let kind = match item.kind {
            Kind::File | Kind::Executable => FileKind::File,
            Kind::Link => FileKind::Link,
            Kind::Folder => FileKind::Directory,
        };
        Self {
            name: item.name.shown,
            digest: item.digest,
            kind,
            executable: item.kind == Kind::Executable,
        }
    }
}

/// A name as it may be stored: redacted, and then told from its look-alikes by an id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name {
    pub(crate) shown: String,
    id: Option<String>,
}

impl Name {
    pub(crate) fn new(real: &str) -> Self {
        let shown = proctor_redact::redact(real).into_owned();
        Self {
            id: (shown != real).then(|| digest::id(&[real])),
            shown,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    File,
    Executable,
    Link,
    Folder,
}

impl Kind {
    /// The line that an entry adds to the text whose SHA-256 is its folder's digest. Attestations depend on it.
    pub(crate) fn line(self, digest: &str, name: &str) -> String {
        let word = match self {
            Self::File => "file",
            Self::Executable => "executable",
            Self::Link => "link",
            Self::Folder => "folder",
        };
        format!("{word} {digest} {name}\0")
    }
}
