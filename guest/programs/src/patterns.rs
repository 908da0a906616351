//! Lists of wildcard patterns, the form that all of the rules' data takes.

use gix_ignore::glob::wildmatch;

/// Patterns parted by white space or `|`, in which `*`, `?` and `[...]` are wildcards.
#[derive(Debug, Clone, Copy)]
pub struct List(pub &'static str);

impl List {
    pub fn items(self) -> impl Iterator<Item = &'static str> {
        self.0
            .split(|letter: char| letter == '|' || letter.is_ascii_whitespace())
            .filter(|item| !item.is_empty())
    }

    /// The parts between white space, each a list of alternatives.
    pub fn groups(self) -> impl Iterator<Item = Self> {
        self.0.split_ascii_whitespace().map(Self)
    }

    pub fn has(self, text: &str) -> bool {
        self.items().any(|pattern| matches(pattern, text))
    }

    /// Whether any item occurs in `text`, taken literally.
    pub fn occurs_in(self, text: &str) -> bool {
        self.items().any(|item| text.contains(item))
    }
}

/// Whether `text` fits `pattern`. A wildcard also stands for slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    matches_as(pattern, text, wildmatch::Mode::empty())
}

/// The same for paths, in which a wildcard stays within one name and letter case is ignored.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    matches_as(
        pattern,
        path,
        wildmatch::Mode::NO_MATCH_SLASH_LITERAL | wildmatch::Mode::IGNORE_CASE,
    ) || pattern.eq_ignore_ascii_case(path)
}

fn matches_as(pattern: &str, text: &str, mode: wildmatch::Mode) -> bool {
    pattern == text || (has_wildcard(pattern) && wildmatch(pattern.into(), text.into(), mode))
}

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// The last name in a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Runs of letters, digits and underscores.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}
