//! Where a value ends. It is found a step at a time, so a value of any length can cross a stream's buffers.

use crate::bytes::run;

/// A rule judges a value by this much of its start.
pub(crate) const HEAD_BYTES: usize = 256;
/// A dot joins two parts of a token only before this many more token bytes. Otherwise it ends a sentence or
/// starts a host or file name.
const MIN_SEGMENT_BYTES: usize = 10;
const MAX_PARAMETER_NAME_BYTES: usize = 32;

/// The bytes that a token is made of.
#[derive(Clone, Copy)]
pub(crate) enum Alphabet {
    Hex,
    Alphanumeric,
    /// Letters, digits, `-` and `_`.
    UrlSafe,
    /// URL-safe segments joined by dots.
    Dotted,
    /// Standard base64, with padding.
    Pem,
    /// Both base64 alphabets, with padding.
    Base64,
    /// All of these and the few symbols that can make no shell or interpreter run anything.
    Inert,
}

#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Bytes(usize),
    Token(Alphabet),
    /// A token after `prefix` bytes of any kind.
    Prefixed {
        prefix: usize,
        alphabet: Alphabet,
    },
    /// Up to a closing `quote` behind as many `backslashes` as the opening one had.
    Quoted {
        quote: u8,
        backslashes: usize,
    },
    /// Up to a blank, a quote, or punctuation that ends a list item.
    Unquoted,
    /// Up to a blank, a quote or a semicolon.
    Cookie,
}

impl Alphabet {
    pub(crate) fn has(self, byte: u8) -> bool {
        match self {
            Self::Hex => byte.is_ascii_hexdigit(),
            Self::Alphanumeric => byte.is_ascii_alphanumeric(),
            Self::UrlSafe | Self::Dotted => {
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
            }
            Self::Pem => byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='),
            Self::Base64 => Self::UrlSafe.has(byte) || Self::Pem.has(byte),
            Self::Inert => {
                Self::Base64.has(byte) || matches!(byte, b'!' | b'#' | b'%' | b'@' | b'^' | b'~')
            }
        }
    }
}

impl Extent {
    /// How many bytes at the start of `rest` surely belong to the value. Zero at its end.
    pub(crate) fn step(&mut self, rest: &[u8]) -> usize {
        let Some((&byte, after)) = rest.split_first() else {
            return 0;
        };
        match *self {
            Self::Bytes(ref mut left) => std::mem::take(left),
            Self::Prefixed { prefix, alphabet } => {
                *self = Self::Token(alphabet);
                prefix + self.step(&rest[prefix..])
            }
            Self::Token(alphabet @ (Alphabet::Dotted | Alphabet::Inert)) if byte == b'.' => {
                usize::from(
                    run(after, MIN_SEGMENT_BYTES, |next| alphabet.has(next)).len()
                        == MIN_SEGMENT_BYTES,
                )
            }
            Self::Token(alphabet) => usize::from(alphabet.has(byte)),
            Self::Quoted { quote, backslashes } => quoted_step(rest, quote, backslashes),
            Self::Unquoted if rest.strip_prefix(b"&quot;").is_some_and(ends_item) => 0,
            Self::Unquoted if is_closer(byte) => usize::from(!ends_item(after)),
            Self::Unquoted => usize::from(is_unquoted(byte) && !rest.starts_with(b"</")),
            Self::Cookie => usize::from(is_unquoted(byte) && byte != b';'),
        }
    }

    /// The value at the start of `text`, cut at about [`HEAD_BYTES`].
    pub(crate) fn head(mut self, text: &[u8]) -> &[u8] {
        let mut end = 0;
        while end < HEAD_BYTES {
            match self.step(&text[end..]) {
                0 => break,
                step => end += step,
            }
        }
        &text[..end]
    }
}

/// Accented letters can be part of a value. Longer characters, which include CJK prose and punctuation, end it.
fn is_unquoted(byte: u8) -> bool {
    byte > b' ' && byte < 0xe0 && !matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

fn is_closer(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'&' | b'|' | b')' | b']' | b'}' | b'>')
}

/// Passwords hold punctuation too, so it ends a value only before a gap, more of its kind or the next `name=`.
fn ends_item(after: &[u8]) -> bool {
    let name = run(after, MAX_PARAMETER_NAME_BYTES, |byte| {
        Alphabet::UrlSafe.has(byte)
    });
    after
        .first()
        .is_none_or(|&next| !is_unquoted(next) || is_closer(next))
        || after.get(name.len()) == Some(&b'=')
}

fn quoted_step(rest: &[u8], quote: u8, backslashes: usize) -> usize {
    // At this depth of escaping, one backslash is written as `unit` of them.
    let unit = backslashes + 1;
    let leading = run(rest, 2 * unit, |byte| byte == b'\\').len();
    let next = rest.get(leading).copied();
    match (leading, next) {
        _ if leading == 2 * unit => leading,
        _ if leading == backslashes && next == Some(quote) => 0,
        (0, Some(b'\n' | b'\r') | None) => 0,
        // This may close a JSON string around the value, which must stay whole.
        (0, Some(b'"')) => {
            usize::from(quote != b'"' && rest.get(1).is_some_and(|&byte| !may_follow_string(byte)))
        }
        (0, _) => 1,
        (_, Some(b'"' | b'\'' | b'/')) if leading % 2 == 1 => leading + 1,
        _ => leading,
    }
}

fn may_follow_string(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b':' | b']' | b'}')
}
