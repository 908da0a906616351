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
        let mut items = self
            .0
            .as_bytes()
            .split(|&byte| byte == b'|' || byte <= b' ');
        items.any(|pattern| !pattern.is_empty() && matches_bytes(pattern, text.as_bytes()))
    }

    /// Whether any item occurs in `text`, taken literally.
    pub fn occurs_in(self, text: &str) -> bool {
        self.items().any(|item| text.contains(item))
    }
}

/// Whether `text` fits `pattern`. A wildcard also stands for slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    matches_bytes(pattern.as_bytes(), text.as_bytes())
}

fn matches_bytes(pattern: &[u8], text: &[u8]) -> bool {
    may_match(pattern, text)
        && (pattern == text
            || (pattern.iter().any(is_wildcard)
                && wildmatch(pattern.into(), text.into(), wildmatch::Mode::empty())))
}

/// Nearly all patterns are ruled out by their first or their last letter.
fn may_match(pattern: &[u8], text: &[u8]) -> bool {
    let may_fit = |wanted: Option<&u8>, found: Option<&u8>| {
        wanted.is_none_or(|wanted| {
            matches!(wanted, b'*' | b'?' | b'[' | b']' | b'\\' | b'/')
                || found.is_some_and(|it| it.eq_ignore_ascii_case(wanted))
        })
    };
    may_fit(pattern.first(), text.first()) && may_fit(pattern.last(), text.last())
}

/// The same for paths, in which a wildcard stays within one name and letter case is ignored.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL | wildmatch::Mode::IGNORE_CASE;
    may_match(pattern.as_bytes(), path.as_bytes())
        && (pattern.eq_ignore_ascii_case(path)
            || (has_wildcard(pattern) && wildmatch(pattern.into(), path.into(), mode)))
}

pub fn has_wildcard(text: &str) -> bool {
    text.as_bytes().iter().any(is_wildcard)
}

fn is_wildcard(byte: &u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[')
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
