//! Passwords that are known by the user's name or the host beside them.

use super::Answer;
use super::assignment::Assignment;
use super::values::{Secret, Setting};
use crate::bytes::{run, trim_end};
use crate::extent::Alphabet;
use crate::shape::{is_placeholder, is_random};
use crate::site::{Hit, Site};

/// The longest password that is found by what follows it.
pub(crate) const MAX_BEHIND_BYTES: usize = 128;
const MAX_CALL_BYTES: usize = 16;
const AWS_SECRET_BYTES: usize = 40;

/// `auth=("ada", "…")`, `HTTPBasicAuth("ada", "…")` or `login(user, "…")`. The site is at the name.
pub(super) fn pair(site: &Site) -> Option<Answer> {
    let mut at = run(site.ahead, MAX_CALL_BYTES, |byte| {
        byte.is_ascii_alphabetic()
    })
    .len();
    at += run(&site.ahead[at..], 3, |byte| b" =:".contains(&byte)).len();
    if !matches!(site.ahead.get(at), Some(b'(' | b'[')) {
        return None;
    }
    let user = run(&site.ahead[at + 1..], MAX_BEHIND_BYTES, |byte| {
        Alphabet::Inert.has(byte) || b".\\\"'".contains(&byte)
    });
    at += 1 + user.len();
    let separator = [", ", ","]
        .into_iter()
        .find(|comma| site.ahead[at..].starts_with(comma.as_bytes()))?;
    let password = Assignment::argument(site.ahead, at + separator.len());
    password.quote?;
    // A list after `auth:` may as well name methods or roles.
    let setting = if site.ahead[at - user.len() - 1] == b'(' {
        Setting::Code
    } else {
        Setting::Doubtful
    };
    let hit = Secret::Password.find(site, &password, setting)?;
    let value = hit.extent.head(&site.ahead[hit.start..]);
    (!value
        .iter()
        .all(|byte| byte.is_ascii_lowercase() || b"_-/".contains(byte)))
    .then_some(Answer::Hide(hit))
}

/// `ada:…@tcp(db:3306)/shop`, an address with no scheme. The site is at the `@`.
pub(super) fn before_host(site: &Site) -> Option<Answer> {
    let start = trim_end(site.before, may_be_behind).len();
    let password = &site.before[start..];
    let has_user = matches!(site.before[..start], [.., last, b':'] if last.is_ascii_alphanumeric());
    let is_address = site.before[..start].ends_with(b"mailto:") || password.starts_with(b"//");
    let is_inert = !site.in_action || password.len() >= 8 && !password.contains(&b'/');
    (has_user
        && !is_address
        && is_inert
        && password.len() < MAX_BEHIND_BYTES
        && !is_placeholder(password))
    .then_some(Answer::HideBehind {
        kind: super::urls::KIND,
        length: password.len(),
    })
}

/// Whether a password that is found by what follows it can hold this byte.
pub(crate) fn may_be_behind(byte: u8) -> bool {
    byte != b'@' && Alphabet::Inert.has(byte)
}

/// The secret that goes with an AWS key id. It has no prefix, and in a CSV file no name either.
pub(super) fn aws_secret(site: &Site) -> Option<Hit> {
    if !matches!(
        site.before,
        [.., b',' | b' ' | b'\t' | b'\n' | b'"' | b'\'' | b':']
    ) {
        return None;
    }
    let value = run(site.ahead, AWS_SECRET_BYTES + 1, |byte| {
        Alphabet::Pem.has(byte)
    });
    (value.len() == AWS_SECRET_BYTES
        && is_random(value)
        && value.iter().any(u8::is_ascii_uppercase))
    .then(|| Hit::exactly(super::PLAIN_KIND, 0, value.len()))
}
