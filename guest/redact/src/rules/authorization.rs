//! An `Authorization` header made of parameters, as for Digest, OAuth 1 and AWS. Its other forms are in `values.rs`.

use super::assignment::Assignment;
use super::values::{Secret, Setting};
use super::{Answer, Region, earlier_mask};
use crate::bytes::run;
use crate::extent::Alphabet;
use crate::site::{Hit, Site};

const MAX_WORD_BYTES: usize = 32;

pub(super) fn header(site: &Site) -> Option<Answer> {
    let text = &site.ahead[Assignment::read(site.ahead, "authorization".len())?.start..];
    let after_word = |text| run(text, MAX_WORD_BYTES, |byte| Alphabet::UrlSafe.has(byte)).len();
    let parameters = text[after_word(text)..].strip_prefix(b" ")?;
    // An earlier pass judged this header by its first parameter's name, and then masked that.
    if let Some(Answer::Masked { length }) = earlier_mask(parameters)
        && parameters.get(length) == Some(&b'=')
    {
        return Some(Answer::Close(Region::Authorization));
    }
    // In `Basic YQ==`, the sign is padding. A value may be a mask by now.
    let has_value = matches!(
        parameters[after_word(parameters)..],
        [b'=', next, ..] | [b'=', b'"', next, ..] | [b'=', b'\\', b'"', next, ..]
            if next != b'=' && Alphabet::Inert.has(next) || next == b'['
    );
    has_value.then_some(Answer::Open(Region::Authorization))
}

/// A random value after an `=` inside the header.
pub(super) fn parameter(site: &Site) -> Option<Hit> {
    if site.ahead[0] != b'=' {
        return None;
    }
    Secret::Authorization.find(
        site,
        &Assignment::argument(site.ahead, 1),
        Setting::Doubtful,
    )
}
