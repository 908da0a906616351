//! Unix paths as text. Nothing here looks at a disk.

/// `path` as seen from the absolute folder `base`, with `.`, `..` and repeated slashes removed.
///
/// A `..` after a link leads elsewhere on a real disk, so this proves nothing where links may exist.
pub fn absolute(base: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { base };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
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
    fn a_shared_prefix_is_not_containment() {
        assert_eq!(below("/a/b", "/a/bc"), None);
        assert_eq!(below("/a/b", "/a/b/c"), Some("c"));
        assert_eq!(below("/", "/a"), Some("a"));
        assert_eq!(below("/a", "/a"), Some(""));
    }
}
