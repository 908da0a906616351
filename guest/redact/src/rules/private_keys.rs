//! Private keys in PEM, OpenSSH, PGP and PuTTY form.
//!
//! Only the base64 lines are masked, each on its own. So a key may be cut off, indented, numbered, escaped or
//! quoted line by line, and text dressed up as a key hides nothing.

use super::{Answer, Region};
use crate::bytes::{contains, ends_line, run};
use crate::extent::{Alphabet, Extent, HEAD_BYTES};
use crate::shape::{has_digit, reads_as_words};
use crate::site::{Hit, Site};

pub(crate) const KIND: &str = "private-key";
const MAX_LABEL_BYTES: usize = 48;
const MIN_LINE_BYTES: usize = 16;
/// A line this long is key material even if it happens to be pronounceable.
const FULL_LINE_BYTES: usize = 60;

pub(super) fn begin(site: &Site) -> Option<Answer> {
    let label = run(&site.ahead[1..], MAX_LABEL_BYTES, |byte| {
        Alphabet::Alphanumeric.has(byte) || byte == b' '
    });
    contains(label, "PRIVATE KEY").then_some(Answer::Open(Region::PrivateKey))
}

/// A line of key material that starts here.
pub(super) fn line(site: &Site) -> Option<Hit> {
    if !is_base64(site.ahead[0])
        || !site.starts_word()
        || matches!(site.before, [.., b'+' | b'/' | b'='])
    {
        return None;
    }
    let line = run(site.ahead, HEAD_BYTES, is_base64);
    let capitals = line.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_key = if line.len() >= MIN_LINE_BYTES {
        capitals * 10 >= line.len() && (line.len() >= FULL_LINE_BYTES || !reads_as_words(line))
    } else {
        let is_scrambled =
            capitals > 0 && (has_digit(line) || line.ends_with(b"=") || !reads_as_words(line));
        let is_last =
            ends_line(&site.ahead[line.len()..]) || site.ahead[line.len()..].starts_with(b" --");
        line.len().is_multiple_of(4) && is_scrambled && is_last && !site.in_action
    };
    is_key.then(|| Hit::new(KIND, 0, line.len(), Extent::Token(Alphabet::Pem)))
}

fn is_base64(byte: u8) -> bool {
    Alphabet::Pem.has(byte)
}
