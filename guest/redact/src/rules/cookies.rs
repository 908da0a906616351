//! The values in a `Cookie` or `Set-Cookie` header. Names and attributes stay readable.

use super::assignment::{Assignment, Link};
use super::values::inert_part;
use super::{Answer, Region};
use crate::bytes::{contains, is_listed, run, trim_end};
use crate::extent::{Alphabet, Extent};
use crate::shape::{is_code, is_placeholder};
use crate::site::{Hit, Site};

const MAX_NAME_BYTES: usize = 128;
const ATTRIBUTES: &str = "path domain expires max-age samesite priority version";

pub(super) fn header(site: &Site) -> Option<Answer> {
    let assignment = Assignment::read(site.ahead, "cookie".len())?;
    if assignment.link == Link::Blank && !site.before.ends_with(b"--") {
        return None;
    }
    // Node and Go keep a header's values in a list.
    let in_list = site.ahead.get(assignment.start) == Some(&b'[');
    open(
        site,
        if in_list {
            Assignment::argument(site.ahead, assignment.start + 1)
        } else {
            assignment
        },
    )
}

pub(super) fn curl_flag(site: &Site) -> Option<Answer> {
    let answer = open(site, Assignment::argument(site.ahead, " -b ".len()))?;
    contains(site.line_before(), "curl").then_some(answer)
}

fn open(site: &Site, pairs: Assignment) -> Option<Answer> {
    let text = &site.ahead[pairs.start..];
    let name = run(text, MAX_NAME_BYTES, is_name_byte);
    (!name.is_empty() && text.get(name.len()) == Some(&b'='))
        .then_some(Answer::Open(Region::Cookies))
}

/// The value after an `=` inside the header.
pub(super) fn value(site: &Site) -> Option<Hit> {
    if site.ahead[0] != b'=' {
        return None;
    }
    let outside = trim_end(site.before, is_name_byte);
    let name = &site.before[outside.len()..];
    // A quote with nothing before it closes a mask, and may have come with it.
    let starts_pair = matches!(
        trim_end(outside, |byte| byte == b' '),
        [.., b';' | b':' | b'=' | b'[' | b'\'']
            | [_, .., b'"']
            | [.., b'k', b'i', b'e']
            | [.., b'-', b'b']
    );
    if !starts_pair || name.is_empty() || is_listed(name, ATTRIBUTES) {
        return None;
    }
    let Assignment { start, quote, .. } = Assignment::argument(site.ahead, 1);
    let value = Extent::Cookie.head(&site.ahead[start..]);
    // After an empty value, a quote closes the string around the header.
    let is_past_header = quote.is_some() && !value.first().is_some_and(u8::is_ascii_alphanumeric);
    if is_past_header || is_placeholder(value) || is_code(value) {
        return None;
    }
    let hit = Hit::new("cookie", start, start + value.len(), Extent::Cookie);
    if site.in_action {
        inert_part(site, hit)
    } else {
        Some(hit)
    }
}

fn is_name_byte(byte: u8) -> bool {
    Alphabet::UrlSafe.has(byte) || byte == b'.'
}
