//! What a file's tests assert and whether they run, in a form that holds no code.
//!
//! [`Role::of`] tells from a path what a file is, and [`Shape::of`] reads it. A shape has the names of tests and
//! settings, redacted. Every other name and value is a [`Word`]: a short hash that can only be compared.
//!
//! A file is split into tokens and brackets, and never fully parsed, so new syntax and half-finished edits still
//! give a shape. Each language has one file in `languages/`.

mod assertion;
mod body;
mod chain;
mod config;
mod languages;
mod lexer;
mod path;
mod role;
mod shape;
mod snapshot;
mod source;
mod tokens;
mod units;
mod word;

pub use path::{Role, stem};
pub use shape::{
    Assertion, Bypass, Effect, Off, Rigor, Setting, Shape, SnapshotEntry, Source, Unit, UnitKind,
    Unreadable,
};
pub use word::{Word, Words};

/// Raise it when files are read differently: shapes of two versions cannot be compared.
pub const VERSION: u32 = 1;
/// A larger file is not read.
pub const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;

impl Shape {
    /// Reads a file whose [`Role::is_read`]. `path` is relative to the workspace's root.
    pub fn of(path: &str, content: &[u8]) -> Self {
        Self::read(path, content).unwrap_or_else(Self::unreadable)
    }

    /// Reads pieces of a file, such as the texts that an editor replaced. Statements that a piece shows without the
    /// start of their test count as the file's own.
    pub fn of_pieces(path: &str, pieces: &[&str]) -> Self {
        let mut shape = Self::default();
        let mut rest = Unit {
            kind: UnitKind::File,
            ..Unit::default()
        };
        let pieces = if Role::of(path).is_read() {
            pieces
        } else {
            &[]
        };
        for piece in pieces {
            let piece_shape = Self::of(path, piece.as_bytes());
            shape.commented_assertions += piece_shape.commented_assertions;
            shape.settings.extend(piece_shape.settings);
            shape.source = piece_shape
                .source
                .map(|source| source.join(shape.source.take()));
            for unit in piece_shape.units {
                match unit.kind {
                    UnitKind::File => rest.assertions.extend(unit.assertions),
                    _ => shape.units.push(unit),
                }
            }
        }
        shape.units.push(rest);
        shape
    }

    /// The shape of a file of which nothing can be told.
    pub fn unreadable(cause: Unreadable) -> Self {
        Self {
            unreadable: Some(cause),
            ..Self::default()
        }
    }

    fn read(path: &str, content: &[u8]) -> Result<Self, Unreadable> {
        if content.len() > MAX_FILE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let text = String::from_utf8_lossy(content).replace("\r\n", "\n");
        let text = text.trim_start_matches('\u{feff}');
        let role = Role::of(path);
        let mut shape = Self::default();
        match languages::of(path) {
            _ if role == Role::Snapshot => shape.snapshots = snapshot::entries(text),
            Some(language) => {
                // UTF-16 has a zero in every other byte, and may have no line that the lexer knows.
                if content.iter().take(4).any(|&byte| byte == 0) {
                    return Err(Unreadable::NotText);
                }
                let lexed = lexer::lex(text, &language.syntax)?;
                let outline = (language.outline)(&lexed.tokens, role);
                if role == Role::Source {
                    shape.source = Some(source::read(language, &lexed.tokens, &outline.test_code));
                }
                shape.units = units::read(language, &outline);
                shape.settings = (language.settings)(path, text, &lexed.tokens);
                shape.commented_assertions = lexed.commented_assertions;
            }
            None => shape.settings = config::read(path, text),
        }
        Ok(shape)
    }
}

/// Whether `word` is among the space-separated `words`.
fn lists(words: &str, word: &str) -> bool {
    let mut listed = words.as_bytes().split(|&byte| byte == b' ');
    !word.is_empty() && listed.any(|it| it == word.as_bytes())
}

/// Whether `text` holds one of the space-separated `parts`.
fn holds_any(text: &str, parts: &str) -> bool {
    parts.split(' ').any(|part| text.contains(part))
}
