//! What git holds a copy of.

use proctor_base::git_index::{Index, MAX_INDEX_BYTES};
use proctor_base::paths::below;
use proctor_base::repository;

use super::disk::Disk;

impl Disk<'_> {
    /// Whether git tracks a file, or any file in a folder.
    pub(crate) fn is_tracked(&self, path: &str) -> bool {
        self.ask_index(path, |index, name| {
            index.stamp(name).is_some() || index.has_files_in(name)
        })
    }

    /// Whether git could bring a file back as it is now.
    pub(crate) fn is_stored(&self, path: &str) -> bool {
        let file = self.workspace.stat(path);
        file.is_ok_and(|file| {
            self.ask_index(path, |index, name| {
                index.stamp(name).is_some_and(|stamp| stamp.fits(&file))
            })
        })
    }

    /// An index that cannot be read tracks nothing.
    fn ask_index(&self, path: &str, question: impl FnOnce(&Index, &str) -> bool) -> bool {
        let Some(tree) = self.tree_of(path) else {
            return false;
        };
        let mut indexes = self.indexes.borrow_mut();
        let index = indexes.entry(tree.to_owned()).or_insert_with(|| {
            let file = repository::git_folder(self.workspace, &tree.into()).join("index");
            let bytes = self
                .workspace
                .read_all(&file, MAX_INDEX_BYTES)
                .unwrap_or_default();
            Index::parse(&bytes).unwrap_or_default()
        });
        below(tree, path).is_some_and(|name| question(index, name))
    }
}
