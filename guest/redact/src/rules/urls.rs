//! Credentials in a URL, before its `@`.

use crate::bytes::run;
use crate::extent::Alphabet;
use crate::shape::{is_placeholder, is_random};
use crate::site::{Hit, Site};

pub(super) const KIND: &str = "url-credentials";
const MAX_USER_BYTES: usize = 128;
const MAX_PASSWORD_BYTES: usize = 1536;

/// The site is at the URL's `://`.
pub(super) fn credentials(site: &Site) -> Option<Hit> {
    let user_start = "://".len();
    let user = run(&site.ahead[user_start..], MAX_USER_BYTES, |byte| {
        is_url_byte(byte) && !b":/?#[".contains(&byte)
    });
    let user_end = user_start + user.len();
    if site.ahead.get(user_end) == Some(&b':')
        && let Some((password, searched)) = password(&site.ahead[user_end + 1..], site.in_action)
    {
        let start = user_end + 1;
        return Some(Hit {
            judged: start + searched,
            ..Hit::exactly(KIND, start, start + password.len())
        });
    }
    // A token can stand in the user's place.
    let token = &user[..memchr::memchr(b'@', user)?];
    (is_random(token) && is_inert(token))
        .then(|| Hit::exactly(KIND, user_start, user_start + token.len()))
}

/// The text up to the last `@`, and how far that was looked for.
fn password(text: &[u8], in_action: bool) -> Option<(&[u8], usize)> {
    // People paste `/`, `?` and `#` into passwords unescaped. But after digits these end a port, and start a path.
    let port = run(text, MAX_USER_BYTES, |byte| byte.is_ascii_digit());
    if matches!(
        text.get(port.len()),
        Some(b'/' | b'?' | b'#' | b',' | b'$' | b'{')
    ) && port.len() <= 5
    {
        return None;
    }
    let first = run(text, MAX_PASSWORD_BYTES, |byte| {
        is_url_byte(byte) && !matches!(byte, b'@' | b':')
    });
    let authority = run(&text[first.len()..], MAX_USER_BYTES, |byte| {
        is_url_byte(byte) && !b"/?,".contains(&byte)
    });
    let password = &text[..first.len() + memchr::memrchr(b'@', authority)?];
    (!is_placeholder(password) && (!in_action || is_inert(password)))
        .then_some((password, first.len() + authority.len()))
}

fn is_url_byte(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

/// Token text that no client could take for the end of a host.
fn is_inert(text: &[u8]) -> bool {
    text.iter()
        .all(|&byte| Alphabet::Inert.has(byte) && !matches!(byte, b'/' | b'#'))
}
