//! Paths as text, always with `/`. Nothing here looks at a disk.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// An absolute path with no `.`, `..` or repeated slash, such as `/home/dev/shop/src`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AbsPath(String);

/// A path from the workspace's root, such as `src/cart.rs`. The root itself is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorkspacePath(String);

impl AbsPath {
    /// Reads `path` from the top of the file system.
    pub fn new(path: &str) -> Self {
        Self(absolute("/", path))
    }

    /// `path` as seen from this folder: `/a/b` and `../c` give `/a/c`. See [`absolute`] on links.
    pub fn join(&self, path: &str) -> Self {
        Self(absolute(self, path))
    }

    /// With `~` for the home folder, as a person would write it.
    pub fn abbreviated(&self, home: &Self) -> String {
        below(home, self).map_or_else(|| self.to_string(), |path| format!("~/{path}"))
    }

    /// This path's name in the workspace at `root`, if it lies there.
    pub fn relative_to(&self, root: &Self) -> Option<WorkspacePath> {
        below(root, self).map(|path| WorkspacePath(path.to_owned()))
    }
}

impl AsRef<Path> for AbsPath {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl Default for AbsPath {
    fn default() -> Self {
        Self::new("/")
    }
}

impl WorkspacePath {
    /// Reads `path` from the root: `./src//a.rs` is `src/a.rs`. A `..` stops at the root.
    pub fn new(path: &str) -> Self {
        Self(absolute("/", path).split_off(1))
    }
}

/// Lets a path type be read, shown and compared as text.
macro_rules! as_text {
    ($path:ty) => {
        impl $path {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $path {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $path {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $path {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl PartialEq<&str> for $path {
            fn eq(&self, text: &&str) -> bool {
                self.0 == *text
            }
        }

        impl From<String> for $path {
            fn from(path: String) -> Self {
                Self::new(&path)
            }
        }

        impl From<&str> for $path {
            fn from(path: &str) -> Self {
                Self::new(path)
            }
        }

        impl From<$path> for String {
            fn from(path: $path) -> Self {
                path.0
            }
        }
    };
}

as_text!(AbsPath);
as_text!(WorkspacePath);

/// `path` as seen from the absolute folder `base`, with `.`, `..` and repeated slashes removed.
///
/// A `..` after a link leads elsewhere on a real disk, so this proves nothing where links may exist.
pub fn absolute(base: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { base };
    let mut whole = String::with_capacity(start.len() + path.len() + 2);
    for name in names(start).chain(names(path)) {
        match name {
            "" | "." => {}
            ".." => whole.truncate(whole.rfind('/').unwrap_or(0)),
            name => whole.extend(["/", name]),
        }
    }
    if whole.is_empty() {
        whole.push('/');
    }
    whole
}

/// The parts between slashes. Names are so short that this is quicker than `split('/')`, which starts a search for each.
pub fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/'])
}

/// What is left of `path` below `folder`: empty for the folder itself, `None` outside it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(folder.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(folder: &str, path: &str) -> bool {
    below(folder, path).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_and_stop_at_the_top() {
        assert_eq!(absolute("/a/b", "./c//../d"), "/a/b/d");
        assert_eq!(absolute("/a/b", "/etc/."), "/etc");
        assert_eq!(absolute("/a", "../../.."), "/");
    }

    #[test]
    fn a_path_has_one_spelling() {
        let root = AbsPath::new("/shop/");
        let file = root.join("./src//cart.rs");
        assert_eq!(file, "/shop/src/cart.rs");
        assert_eq!(
            file.relative_to(&root),
            Some(WorkspacePath::new("./src/cart.rs"))
        );
        assert_eq!(root.join("../shopping").relative_to(&root), None);
    }

    #[test]
    fn a_shared_prefix_is_not_containment() {
        assert_eq!(below("/a/b", "/a/bc"), None);
        assert_eq!(below("/a/b", "/a/b/c"), Some("c"));
        assert_eq!(below("/", "/a"), Some("a"));
        assert_eq!(below("/a", "/a"), Some(""));
    }
}
