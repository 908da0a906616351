//! The difference between two hash trees. Equal folders are never opened.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::tree::{Item, Kind, Name, Tree};

/// One file that differs. A rename is a removal and an addition.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    /// Relative to the root. A name that looks like a secret is masked.
    pub path: String,
    /// How it differs.
    pub kind: ChangeKind,
}

/// How a file differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// Its content, executable bit or link target differs.
    Modified,
    /// It is gone.
    Removed,
}

/// Finds a tree by its folder's path and its digest.
type Source<'a> = &'a mut dyn FnMut(&str, &str) -> Option<Tree>;

/// Compares two fingerprints. `None` if a tree that is needed cannot be found.
pub(crate) fn compare<'a>(
    before: (&str, Source<'a>),
    after: (&str, Source<'a>),
) -> Option<Vec<Change>> {
    let mut comparison = Comparison {
        sources: [before.1, after.1],
        changes: Vec::new(),
    };
    let empty = Tree::empty_digest();
    comparison.folder(
        "",
        [before.0, after.0].map(|digest| (digest != empty).then_some(digest)),
    )?;
    comparison.changes.sort();
    Some(comparison.changes)
}

/// Each pair holds the earlier side, then the later.
struct Comparison<'a> {
    sources: [Source<'a>; 2],
    changes: Vec<Change>,
}

impl Comparison<'_> {
    fn folder(&mut self, folder: &str, digests: [Option<&str>; 2]) -> Option<()> {
        if digests[0] == digests[1] {
            return Some(());
        }
        // The count keeps apart names that look alike because they are not UTF-8.
        let mut pairs: BTreeMap<(Name, usize), [Option<Item>; 2]> = BTreeMap::new();
        for (side, digest) in digests.into_iter().enumerate() {
            let Some(digest) = digest else { continue };
            let mut seen: BTreeMap<Name, usize> = BTreeMap::new();
            for item in (self.sources[side])(folder, digest)?.0 {
                let count = seen
                    .entry(item.name.clone())
                    .and_modify(|count| *count += 1)
                    .or_default();
                let pair = pairs.entry((item.name.clone(), *count)).or_default();
                pair[side] = Some(item);
            }
        }
        pairs
            .iter()
            .try_for_each(|((name, _), pair)| self.entry(format!("{folder}{}", name.shown), pair))
    }

    /// One name may be a file on one side and a folder on the other.
    fn entry(&mut self, path: String, pair: &[Option<Item>; 2]) -> Option<()> {
        let sides = |folders: bool| {
            pair.each_ref().map(|item| {
                item.as_ref()
                    .filter(|item| (item.kind == Kind::Folder) == folders)
            })
        };
        self.folder(
            &format!("{path}/"),
            sides(true).map(|item| item.map(|item| item.digest.as_str())),
        )?;
        let kind = match sides(false) {
            [None, Some(_)] => ChangeKind::Added,
            [Some(_), None] => ChangeKind::Removed,
            [Some(before), Some(after)]
                if (before.kind, &before.digest) != (after.kind, &after.digest) =>
            {
                ChangeKind::Modified
            }
            _ => return Some(()),
        };
        self.changes.push(Change { path, kind });
        Some(())
    }
}
