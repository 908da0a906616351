//! Personal data. It has no keywords, so it is looked for at the start of every word.

use std::ops::RangeInclusive;

use crate::bytes::{run, trim_end};
use crate::extent::Alphabet;
use crate::site::{Hit, Site};

const EMAIL: &str = "email";
const PHONE: &str = "phone";
const ID_NUMBER: &str = "id-number";
const HOME: &str = "home";
pub(crate) const KINDS: [&str; 4] = [EMAIL, PHONE, ID_NUMBER, HOME];

const MAX_MAILBOX_BYTES: usize = 64;
const MAX_DOMAIN_BYTES: usize = 255;
const MAX_PHONE_BYTES: usize = 24;
const INTERNATIONAL_DIGITS: RangeInclusive<usize> = 10..=15;

/// In a layout, `#` is any digit, `N` is 3 to 9, `C` is 1 or 2, `M` is 0 or 1, `D` is 0 to 3, and `X` is a digit or an X.
const NUMBERS: &[(&str, &str)] = &[
    (PHONE, "1N#########"),
    (PHONE, "1N#-####-####"),
    (PHONE, "1N# #### ####"),
    (PHONE, "(###) ###-####"),
    (PHONE, "###-###-####"),
    (PHONE, "###.###.####"),
    (ID_NUMBER, "###-##-####"),
    (ID_NUMBER, "######C###M#D####X"),
];

pub(crate) fn find(site: &Site, home: &str, in_string: bool) -> Option<Hit> {
    match site.ahead[0] {
        b'/' => home_folder(site, home),
        first
            if !(first.is_ascii_alphanumeric() || matches!(first, b'+' | b'('))
                || !site.starts_word() =>
        {
            None
        }
        first if first.is_ascii_alphabetic() => email(site),
        _ => email(site).or_else(|| number(site, in_string)),
    }
}

fn home_folder(site: &Site, home: &str) -> Option<Hit> {
    let home = home.trim_end_matches('/');
    let after = site.ahead.strip_prefix(home.as_bytes())?;
    if home.is_empty() || site.is_escaped() {
        return None;
    }
    // `/root` is part of many other paths, while `/home/ada` counts even in `-I/home/ada`.
    let starts = site.starts_word() || home.rfind('/') > Some(0);
    let ends = !after
        .first()
        .is_some_and(|&byte| Alphabet::UrlSafe.has(byte));
    (starts && ends).then(|| Hit::exactly(HOME, 0, home.len()))
}

fn email(site: &Site) -> Option<Hit> {
    let mailbox = run(site.ahead, MAX_MAILBOX_BYTES, |byte| {
        Alphabet::UrlSafe.has(byte) || b".+%".contains(&byte)
    });
    let rest = site.ahead[mailbox.len()..].strip_prefix(b"@")?;
    let written = run(rest, MAX_DOMAIN_BYTES, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-')
    });
    let domain = trim_end(written, |byte| !byte.is_ascii_alphanumeric());
    let top_level = &domain[memchr::memrchr(b'.', domain)? + 1..];
    // Not `git@github.com`, `icon@2x.png` or `left-pad@1.3.0`.
    let is_address = !matches!(mailbox, b"git" | b"")
        && !matches!(domain, [b'0'..=b'9', b'x' | b'.', ..])
        && top_level.len() >= 2
        && top_level.iter().all(u8::is_ascii_alphabetic);
    let start = mailbox.len() + 1;
    is_address.then(|| Hit {
        judged: start + written.len(),
        ..Hit::exactly(EMAIL, 0, start + domain.len())
    })
}

fn number(site: &Site, in_string: bool) -> Option<Hit> {
    let laid_out = NUMBERS
        .iter()
        .find(|(_, layout)| fits(site.ahead, layout))
        .map(|&(kind, layout)| (kind, layout.len()));
    let (kind, length) = laid_out.or_else(|| Some((PHONE, international(site.ahead)?)))?;
    // Part of a UUID, a decimal or a longer name.
    let is_part = matches!(site.before, [.., b'-' | b'.' | b'_' | b'+'])
        || matches!(site.ahead[length..], [b'-' | b'.', next, ..] | [next, ..] if next.is_ascii_alphanumeric());
    if is_part {
        return None;
    }
    let follows_json = match site.before.trim_ascii_end() {
        [name @ .., b':'] => name.trim_ascii_end().ends_with(b"\""),
        lead => matches!(lead, [.., b'[' | b',']),
    };
    let is_json_number =
        !in_string && follows_json && site.ahead[..length].iter().all(u8::is_ascii_digit);
    Some(Hit {
        quote: if is_json_number { "\"" } else { "" },
        judged: length + 1,
        ..Hit::exactly(kind, 0, length)
    })
}

fn fits(text: &[u8], layout: &str) -> bool {
    text.len() >= layout.len()
        && layout
            .bytes()
            .zip(text)
            .all(|(wanted, &byte)| match wanted {
                b'#' => byte.is_ascii_digit(),
                b'N' => matches!(byte, b'3'..=b'9'),
                b'C' => matches!(byte, b'1' | b'2'),
                b'M' => matches!(byte, b'0' | b'1'),
                b'D' => matches!(byte, b'0'..=b'3'),
                b'X' => matches!(byte, b'0'..=b'9' | b'X' | b'x'),
                _ => byte == wanted,
            })
}

/// The length of a number such as `+44 20 7946 0958`. It ends at the last blank that leaves it few enough digits.
fn international(text: &[u8]) -> Option<usize> {
    let written = run(text.strip_prefix(b"+")?, MAX_PHONE_BYTES, |byte| {
        byte.is_ascii_digit() || b" -()".contains(&byte)
    });
    let first_group = run(written, MAX_PHONE_BYTES, |byte| byte.is_ascii_digit());
    // No country code has four digits, so these are the whole number, or else a date in a diff.
    let written = if first_group.len() > 3 {
        first_group
    } else {
        written
    };
    let blanks = memchr::memrchr_iter(b' ', written);
    let number = std::iter::once(written.len())
        .chain(blanks)
        .map(|end| trim_end(&written[..end], |byte| !byte.is_ascii_digit()))
        .find(|number| {
            INTERNATIONAL_DIGITS
                .contains(&number.iter().filter(|byte| byte.is_ascii_digit()).count())
        })?;
    matches!(number, [b'1'..=b'9', ..]).then_some(1 + number.len())
}
