//! One folder's counted entries: a node of the hash tree.

use std::collections::HashMap;

use proctor_base::digest;
use serde::{Deserialize, Serialize};

/// Trees by their digests.
pub(crate) type Trees = HashMap<String, Tree>;

/// Sorted by the bytes of their real names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tree(pub(crate) Vec<Item>);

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
