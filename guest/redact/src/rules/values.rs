//! Judges the value of a secret-sounding name.

use super::PLAIN_KIND;
use super::assignment::{Assignment, Link, Quote};
use crate::bytes::{ends_line, is_listed, run};
use crate::extent::{Alphabet, Extent, HEAD_BYTES};
use crate::shape::{
    has_digit, is_code, is_identifier, is_locator, is_placeholder, is_prose, is_random,
    is_variable_name, reads_as_words,
};
use crate::site::{Hit, Site};

const MIN_PASSWORD_BYTES: usize = 3;
const MIN_KEY_BYTES: usize = 8;
const MAX_SCHEME_BYTES: usize = 16;
const SCHEMES: &str =
    "basic bearer token bot apikey api-key key negotiate ntlm ssws dpop oauth splunk sharedkey";

/// What a name promises. People choose passwords, so these can look like anything; a token must look generated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Secret {
    Password,
    Key,
    Token,
    Authorization,
}

/// How surely an unquoted value is data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// A flag, an environment variable, a URL's parameter.
    Literal,
    /// YAML, a header or a log; or else a named argument or a type annotation.
    Field,
    /// An assignment in an INI file, or else in a program.
    Code,
    /// The name may mean something else, or this may be no assignment at all.
    Doubtful,
}

impl Secret {
    pub(super) fn find(
        self,
        site: &Site,
        assignment: &Assignment,
        setting: Setting,
    ) -> Option<Hit> {
        let mut start = assignment.start;
        let mut setting = setting;
        if self == Self::Authorization {
            let scheme = run(&site.ahead[start..], MAX_SCHEME_BYTES, |byte| {
                Alphabet::UrlSafe.has(byte)
            });
            if site.ahead.get(start + scheme.len()) == Some(&b' ') && reads_as_scheme(scheme) {
                let is_known = is_listed(scheme, SCHEMES) && assignment.link != Link::Blank;
                start += scheme.len() + 1;
                setting = if is_known {
                    Setting::Literal
                } else {
                    Setting::Doubtful
                };
            }
        }
        // Markdown and JavaScript quote with backticks. A shell runs what they hold.
        if site.ahead.get(start) == Some(&b'`')
            && assignment.link != Link::Equals
            && !site.in_action
        {
            start += 1;
        }
        let text = &site.ahead[start..];
        if let (None, Some(quote)) = (assignment.quote, assignment.json_quote)
            && start == assignment.start
            && let Some(length) = json_number(text)
        {
            let is_secret = self == Self::Password
                && setting != Setting::Doubtful
                && length > MIN_PASSWORD_BYTES;
            return is_secret.then(|| Hit {
                quote,
                ..Hit::exactly(self.kind(), start, start + length)
            });
        }
        if assignment.quote.is_some()
            && assignment.quote != assignment.name_quote
            && follows_string(text)
        {
            return None;
        }

        let (closed, searched) = assignment
            .quote
            .map_or((None, 0), |quote| closed_extent(text, quote));
        let extent = closed.unwrap_or(Extent::Unquoted);
        let value = extent.head(text);
        let is_secret = match setting {
            Setting::Doubtful => is_random(value) && !is_code(value),
            _ if closed.is_some() && is_member_name(value, &text[value.len()..]) => false,
            _ if closed.is_some() => self.fits_literal(value),
            _ if is_code(value) || value.starts_with(b"-") && !is_random(value) => false,
            Setting::Literal => self.fits_literal(value),
            Setting::Field => {
                self.fits_bare(value) || self.is_lone_word(value, &text[value.len()..])
            }
            Setting::Code => self.fits_bare(value),
        };
        if !is_secret || is_placeholder(value) || is_locator(value) {
            return None;
        }
        let hit = Hit::new(
            self.kind(),
            start,
            start + value.len().max(searched),
            extent,
        );
        if site.in_action {
            inert_part(site, hit)
        } else {
            Some(hit)
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Key | Self::Token => PLAIN_KIND,
            Self::Authorization => "authorization",
        }
    }

    fn fits_literal(self, value: &[u8]) -> bool {
        let is_one_word = value.len() >= MIN_KEY_BYTES && !value.contains(&b' ');
        let fits = match self {
            Self::Password => value.len() >= MIN_PASSWORD_BYTES,
            Self::Key => is_one_word,
            Self::Token | Self::Authorization => {
                is_one_word && (has_digit(value) || !reads_as_words(value))
            }
        };
        fits && !is_prose(value) && !is_variable_name(value)
    }

    /// Without quotes, a value must be something that no one would call a variable or a type.
    fn fits_bare(self, value: &[u8]) -> bool {
        let has_letter = value.iter().any(u8::is_ascii_alphabetic);
        let is_mixed = has_digit(value) && has_letter;
        is_random(value)
            || match self {
                Self::Password => {
                    let has_symbol = value.iter().any(|byte| b"!#$%&*@^".contains(byte));
                    let is_variable = value.contains(&b'_') && reads_as_words(value);
                    value.len() > MIN_PASSWORD_BYTES + 1
                        && (has_digit(value) || has_letter && has_symbol)
                        && !is_variable
                }
                _ => {
                    value.len() >= MIN_KEY_BYTES
                        && is_mixed
                        && !value.contains(&b':')
                        && !reads_as_words(value)
                }
            }
    }

    /// The `swordfish` that ends the line `password: swordfish`. A type would be capitalized or well known.
    fn is_lone_word(self, value: &[u8], after: &[u8]) -> bool {
        self == Self::Password
            && value.len() > MIN_PASSWORD_BYTES + 1
            && value
                .iter()
                .all(|&byte| byte.is_ascii_lowercase() || byte == b'-')
            && ends_line(after)
    }
}

fn reads_as_scheme(word: &[u8]) -> bool {
    is_listed(word, SCHEMES) || !word.is_empty() && !has_digit(word) && reads_as_words(word)
}

/// Whether the quote before `text` closed a string, as in `"password=" + input`.
fn follows_string(text: &[u8]) -> bool {
    match text {
        [b'+', ..] => !is_random(Extent::Token(Alphabet::Pem).head(text)),
        [first, ..] => b" \t,:;)]}.".contains(first),
        [] => true,
    }
}

/// The `SessionToken` of `secret: "SessionToken": "…"`. Masking it would hide the name that its own value is known by.
fn is_member_name(value: &[u8], after: &[u8]) -> bool {
    matches!(after, [b'"', b':', b'"', ..] | [b'"', b':', b' ', b'"', ..]) && reads_as_words(value)
}

/// Narrows `hit` to the token text at its start, unless that could be a command, a flag, a path or a host.
pub(super) fn inert_part(site: &Site, hit: Hit) -> Option<Hit> {
    let extent = Extent::Token(Alphabet::Inert);
    let text = &site.ahead[hit.start..];
    let value = extent.head(text);
    let is_plain = value.len() >= MIN_KEY_BYTES
        && has_digit(value)
        && is_identifier(value[0])
        && !value.iter().any(|byte| matches!(byte, b'/' | b'.'));
    let continues_as_name = matches!(text[value.len()..], [b'.', next, ..] if next.is_ascii_alphanumeric() || next == b'.');
    let judged = hit.judged.max(hit.start + value.len() + ".".len());
    ((is_plain || is_random(value)) && !continues_as_name).then_some(Hit {
        extent,
        judged,
        ..hit
    })
}

/// The extent of a quoted value, unless its line ends before its closing quote, and how far that was looked for.
fn closed_extent(text: &[u8], Quote { mark, backslashes }: Quote) -> (Option<Extent>, usize) {
    let extent = Extent::Quoted {
        quote: mark,
        backslashes,
    };
    let length = extent.head(text).len();
    let closer = &text[length..];
    let is_closed = run(closer, backslashes, |byte| byte == b'\\').len() == backslashes
        && closer.get(backslashes) == Some(&mark);
    (
        (is_closed || length >= HEAD_BYTES).then_some(extent),
        length,
    )
}

/// The length of the JSON number at the start of `text`, or zero for any other JSON value but a string.
fn json_number(text: &[u8]) -> Option<usize> {
    if matches!(text, [b'[' | b'{', ..])
        || ["true", "false", "null"]
            .iter()
            .any(|word| text.starts_with(word.as_bytes()))
    {
        return Some(0);
    }
    let length = run(text, HEAD_BYTES, |byte| {
        byte.is_ascii_digit() || b"+-.eE".contains(&byte)
    })
    .len();
    match length {
        HEAD_BYTES => Some(0),
        _ if text.get(length).is_some_and(u8::is_ascii_alphanumeric) => None,
        _ => Some(length),
    }
}
