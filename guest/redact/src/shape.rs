//! Tells secrets from the things that stand where a secret could: words, code, paths and placeholders.

use crate::bytes::{contains, is_listed, run};
use crate::extent::Alphabet;

const MIN_RANDOM_BYTES: usize = 16;
const MAX_WORD_BYTES: usize = 16;

/// Values that say something about a secret, and are none.
const NON_VALUES: &str = "true false null nil none undefined yes no on off ok required optional string str text bytes \
    bool boolean int number any unknown password secret token hidden masked redacted empty missing invalid incorrect \
    expired changed unchanged passed failed skipped enabled disabled default prompt read write inherit include omit";

/// Long, made of token characters, and no run of words.
pub(crate) fn is_random(value: &[u8]) -> bool {
    value.len() >= MIN_RANDOM_BYTES
        && value
            .iter()
            .all(|&byte| Alphabet::Inert.has(byte) || byte == b'.')
        && value.iter().any(u8::is_ascii_alphabetic)
        && value
            .split(|byte| !Alphabet::Base64.has(*byte))
            .any(|part| part.len() >= 12 && !reads_as_words(part))
        && (has_digit(value)
            || value
                .iter()
                .filter(|byte| matches!(byte, b'_' | b'-'))
                .count()
                * 8
                < value.len())
}

pub(crate) fn has_digit(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit)
}

pub(crate) fn has_both_cases(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase)
}

/// Whether three quarters of the letters and digits are in pronounceable words, as in `parseHttpHeader2` or `a-long-name`.
pub(crate) fn reads_as_words(value: &[u8]) -> bool {
    let shouts = !value.iter().any(u8::is_ascii_lowercase);
    let (mut in_words, mut all, mut humps) = (0, 0, 0);
    for part in value.split(|byte| !byte.is_ascii_alphanumeric()) {
        all += part.len();
        if part.len() <= 4
            && (part.iter().all(u8::is_ascii_lowercase) || part.iter().all(u8::is_ascii_digit))
        {
            in_words += part.len();
            continue;
        }
        let continues = |last: &u8, next: &u8| {
            last.is_ascii_alphabetic()
                && (next.is_ascii_lowercase() || shouts && next.is_ascii_uppercase())
        };
        for hump in part.chunk_by(continues) {
            humps += 1;
            in_words += if is_word(hump) { hump.len() } else { 0 };
        }
    }
    in_words * 4 >= all * 3 && humps * 7 <= all * 2
}

fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| {
        matches!(
            letter.to_ascii_lowercase(),
            b'a' | b'e' | b'i' | b'o' | b'u' | b'y'
        )
    };
    (2..=MAX_WORD_BYTES).contains(&letters.len())
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 6 >= letters.len()
        && letters
            .split(is_vowel)
            .all(|consonants| consonants.len() <= 4)
}

/// A reference to a secret, a stand-in for one, or a word such as `true`.
pub(crate) fn is_placeholder(value: &[u8]) -> bool {
    let is_reference = match value {
        [] | [b'-', b'-', ..] | [b'<', .., b'>'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'%', b's' | b'v' | b'q'] | [b'%', b'(', ..] | [b'#', b'{', ..] => true,
        [b'$', name @ ..] => name
            .iter()
            .all(|&byte| is_identifier(byte) || b":.->/[]$".contains(&byte)),
        [b'{' | b'<', name @ ..] => {
            !has_digit(name) || name.ends_with(b"}") || reads_as_words(name)
        }
        _ => false,
    };
    is_reference
        || ["${", "$(", "{{"]
            .iter()
            .any(|template| contains(value, template))
        || value.iter().all(|byte| {
            matches!(
                byte,
                b'*' | b'x' | b'X' | b'.' | b'-' | b'?' | b'_' | b'|' | b'>'
            )
        })
        || value.ends_with(b"...")
        || value
            .get(..4)
            .is_some_and(|start| start.eq_ignore_ascii_case(b"your"))
            && reads_as_words(value)
        || value.len() < 10 && is_listed(value, NON_VALUES)
}

/// A call, an index, a generic type, a member or an operator.
pub(crate) fn is_code(value: &[u8]) -> bool {
    let operand = &value[run(value, 2, |byte| {
        matches!(byte, b'&' | b'*' | b'!' | b'@' | b':')
    })
    .len()..];
    let name = run(operand, usize::MAX, is_identifier);
    let is_name =
        !has_digit(name) || name.contains(&b'_') || reads_as_words(name) || is_short_name(name);
    match &operand[name.len()..] {
        [b'(' | b'[' | b'{' | b'<', ..]
        | [b':', b':', ..]
        | [b'-', b'>', ..]
        | [b'!', b'(' | b'[', ..] => is_name,
        [b'.', member, ..] | [b'?', b'.', member, ..] => {
            is_name && !member.is_ascii_digit() && !is_random(value)
        }
        [] => name.len() < value.len() && is_name,
        _ => false,
    }
}

/// Such as `b64decode` or `sha256`.
fn is_short_name(name: &[u8]) -> bool {
    name.len() <= 12
        && name.first().is_some_and(u8::is_ascii_lowercase)
        && !name.iter().any(u8::is_ascii_uppercase)
}

/// A path, a URL or a version: it says where or which, and is no secret itself.
pub(crate) fn is_locator(value: &[u8]) -> bool {
    match value {
        [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..] | [b'/'] => true,
        [b'/', path @ ..] => {
            let folder = run(path, usize::MAX, |byte| byte != b'/');
            folder.len() >= 3 && folder[1..].iter().all(u8::is_ascii_lowercase) || !is_random(value)
        }
        [b'^' | b'~' | b'v', b'0'..=b'9', b'.', b'0'..=b'9', ..]
        | [b'0'..=b'9', b'.', b'0'..=b'9', b'.', ..] => true,
        _ => contains(value, "://"),
    }
}

/// Such as `OPENAI_API_KEY`.
pub(crate) fn is_variable_name(value: &[u8]) -> bool {
    value.contains(&b'_')
        && value
            .iter()
            .all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// A label or a message, such as `Enter your password`.
pub(crate) fn is_prose(value: &[u8]) -> bool {
    let is_sentence =
        value.contains(&b' ') && value[0].is_ascii_uppercase() && reads_as_words(value);
    is_sentence || value.iter().filter(|byte| !byte.is_ascii()).count() * 2 > value.len()
}

pub(crate) fn is_identifier(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
