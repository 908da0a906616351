//! What a rule sees, and what it answers.

use crate::bytes::trim_end;
use crate::extent::Extent;

/// How far past its keyword a rule can see. No rule reads past the end of the line either.
pub(crate) const LOOKAHEAD_BYTES: usize = 2048;
/// How far before its keyword a rule can see.
pub(crate) const LOOKBEHIND_BYTES: usize = 256;

/// Who will read the result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose<'a> {
    Secrets,
    Personal {
        home: &'a str,
    },
    /// The reviewer, from whom nothing that could run may be hidden.
    Action,
}

impl<'a> Purpose<'a> {
    pub(crate) fn given(personal_home: Option<&'a str>) -> Self {
        personal_home.map_or(Self::Secrets, |home| Self::Personal { home })
    }
}

/// A position in the text.
pub(crate) struct Site<'a> {
    /// Reaches back no further than the last mask, so that a second pass sees the same bytes.
    pub before: &'a [u8],
    pub ahead: &'a [u8],
    pub in_action: bool,
}

/// A value to mask. Offsets count from the site.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub kind: &'static str,
    pub start: usize,
    /// Where the text that the rule judged ends.
    pub judged: usize,
    pub extent: Extent,
    /// Put around the mask where it replaces a JSON number.
    pub quote: &'static str,
}

impl Hit {
    pub(crate) fn new(kind: &'static str, start: usize, judged: usize, extent: Extent) -> Self {
        Self {
            kind,
            start,
            judged,
            extent,
            quote: "",
        }
    }

    pub(crate) fn exactly(kind: &'static str, start: usize, end: usize) -> Self {
        Self::new(kind, start, end, Extent::Bytes(end - start))
    }
}

impl Site<'_> {
    /// Whether a word starts here. The letters that end `\n`, `\u0020`, `%20` or a colour code belong to no word.
    pub(crate) fn starts_word(&self) -> bool {
        match self.before {
            [.., b'\\'] => !self.is_escaped(),
            [.., b'\\', b'n' | b'r' | b't'] => true,
            [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
            [.., b'\\', b'u', a, b, c, d]
                if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                true
            }
            [code @ .., b'm' | b'K'] => {
                trim_end(code, |byte| byte.is_ascii_digit() || byte == b';').ends_with(b"[")
            }
            [.., last] => !last.is_ascii_alphanumeric(),
            [] => true,
        }
    }

    /// Whether the byte here continues a JSON escape, which no mask may split.
    pub(crate) fn is_escaped(&self) -> bool {
        let digits = self
            .before
            .iter()
            .rev()
            .take(3)
            .take_while(|byte| byte.is_ascii_hexdigit())
            .count();
        if self.before[..self.before.len() - digits].ends_with(b"\\u") {
            return true;
        }
        let backslashes = self.before.len() - trim_end(self.before, |byte| byte == b'\\').len();
        // The start of a longer run is out of sight.
        (backslashes % 2 == 1 || backslashes == LOOKBEHIND_BYTES)
            && self
                .ahead
                .first()
                .is_some_and(|byte| b"\"/bfnrtu".contains(byte))
    }

    /// The visible part of this line, up to here.
    pub(crate) fn line_before(&self) -> &[u8] {
        memchr::memrchr(b'\n', self.before)
            .map_or(self.before, |newline| &self.before[newline + 1..])
    }
}
