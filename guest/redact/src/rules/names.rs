//! Keys, variables, flags and headers whose name says that their value is secret.

use super::assignment::{Assignment, Link};
use super::next_line::Awaited;
use super::values::{Secret, Setting};
use super::{Answer, Region};
use crate::bytes::{is_listed, run, trim_end};
use crate::extent::Alphabet;
use crate::shape::has_both_cases;
use crate::site::Site;

/// How much of a name may follow its secret word, as in `DB_PASSWORD_STAGING`.
const MAX_SUFFIX_BYTES: usize = 24;

pub(crate) struct Name {
    /// Matches in any letter case.
    pub word: &'static str,
    secret: Secret,
    needs: Needs,
}

/// What else a name must have, where its word also has everyday meanings.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    /// One of these words before it. Without one, only a random value in an environment variable or a URL counts.
    Qualifier(&'static str),
    /// A random value, after `=` or in quotes.
    RandomValue,
}

pub(super) const NAMES: &[Name] = &[
    name("password", Secret::Password, Needs::Nothing),
    name("passwd", Secret::Password, Needs::Nothing),
    name("passphrase", Secret::Password, Needs::Nothing),
    name("passcode", Secret::Password, Needs::Nothing),
    name("pwd", Secret::Password, Needs::Nothing),
    name("pswd", Secret::Password, Needs::Nothing),
    name("_pw", Secret::Password, Needs::Nothing),
    name("pass", Secret::Password, Needs::Qualifier(PASS_QUALIFIERS)),
    name("identified by", Secret::Password, Needs::Nothing),
    name("密码", Secret::Password, Needs::Nothing),
    name("secret", Secret::Key, Needs::Nothing),
    name("key", Secret::Key, Needs::Qualifier(KEY_QUALIFIERS)),
    name("密钥", Secret::Key, Needs::Nothing),
    name("token", Secret::Token, Needs::Nothing),
    name("credentials", Secret::Token, Needs::Nothing),
    name("credential", Secret::Token, Needs::Nothing),
    name("令牌", Secret::Token, Needs::Nothing),
    name("authorization", Secret::Authorization, Needs::Nothing),
    name("bearer", Secret::Token, Needs::Nothing),
    name("cookie", Secret::Token, Needs::Nothing),
    name(
        "pat",
        Secret::Token,
        Needs::Qualifier("gh github gitlab azure devops docker"),
    ),
    name("masterauth", Secret::Password, Needs::Nothing),
    name("creds", Secret::Token, Needs::RandomValue),
    name("psk", Secret::Key, Needs::RandomValue),
    name("salt", Secret::Key, Needs::RandomValue),
    name("pepper", Secret::Key, Needs::RandomValue),
    name("auth", Secret::Token, Needs::RandomValue),
    name("signature", Secret::Token, Needs::Qualifier("amz goog")),
    name("sig", Secret::Token, Needs::RandomValue),
];

const PASS_QUALIFIERS: &str = "db database mysql pg postgres redis mongo smtp mail email ftp ssh proxy admin root user auth key store require";
const KEY_QUALIFIERS: &str = "api access secret private priv signing encryption crypto master license licence client \
    auth app application account subscription session shared storage service role admin deploy consumer hmac jwt aes";
/// Words that make a name one for something about a secret, or for something public.
const HARMLESS_WORDS: &str = "id ids name names file path dir url uri endpoint type kind hash digest sha checksum \
    fingerprint address arn ref env var field header label count length size limit usage time at expiry version \
    public pub publishable cache idempotency page next continuation cancellation sync gpg partition sort row primary foreign object host ssh lookup";

const fn name(word: &'static str, secret: Secret, needs: Needs) -> Name {
    Name {
        word,
        secret,
        needs,
    }
}

impl Name {
    pub(super) fn answer(&self, site: &Site) -> Option<Answer> {
        let (word, rest) = site.ahead.split_at(self.word.len());
        let suffix = run(rest, MAX_SUFFIX_BYTES, |byte| Alphabet::UrlSafe.has(byte));
        // Another word altogether, such as `tokenize` or `KEYBOARD`.
        let is_plural = suffix.eq_ignore_ascii_case(b"s");
        if !is_plural
            && suffix
                .first()
                .is_some_and(|&next| continues_word(word[word.len() - 1], next))
        {
            return None;
        }
        let name_end = word.len() + suffix.len();
        let awaited = Awaited::after(&site.ahead[name_end..], self.secret);
        let assignment = match awaited {
            Some(_) => Assignment::argument(site.ahead, name_end),
            None => Assignment::read(site.ahead, name_end)?,
        };
        let outside = trim_end(site.before, |byte| Alphabet::UrlSafe.has(byte));
        let prefix = &site.before[outside.len()..];
        let qualifier = trim_end(prefix, |byte| !byte.is_ascii_alphanumeric());
        let is_path = outside.ends_with(b"/") && assignment.name_quote.is_none();
        if is_path
            || words(suffix)
                .chain(words(qualifier).last())
                .any(|word| is_listed(word, HARMLESS_WORDS))
        {
            return None;
        }

        let is_variable = word.is_ascii() && !word.iter().any(u8::is_ascii_lowercase);
        let is_flag = prefix.starts_with(b"-");
        let is_parameter = matches!(outside, [.., b'?' | b'&']) && assignment.link == Link::Equals;
        let mut needs_both_cases = false;
        let is_certain = match self.needs {
            Needs::Nothing => true,
            Needs::Qualifier(list) if ends_with_any(qualifier, list) => true,
            // `API key: …`
            Needs::Qualifier(list)
                if prefix.is_empty()
                    && outside
                        .strip_suffix(b" ")
                        .is_some_and(|words| ends_with_any(words, list)) =>
            {
                false
            }
            Needs::Qualifier(_)
                if is_variable && prefix.ends_with(b"_") || is_parameter && prefix.is_empty() =>
            {
                false
            }
            // `pass=…` and `pass: …`, but not a test runner's `PASS: TestName`.
            Needs::Qualifier(_)
                if self.secret == Secret::Password
                    && prefix.is_empty()
                    && suffix.is_empty()
                    && (assignment.link == Link::Equals
                        || assignment.link == Link::Colon && !is_variable) =>
            {
                false
            }
            // `stripe_key = "…"`. A digest or an id would be in one case.
            Needs::Qualifier(_)
                if self.secret == Secret::Key
                    && !qualifier.is_empty()
                    && suffix.is_empty()
                    && assignment.is_literal() =>
            {
                needs_both_cases = true;
                false
            }
            Needs::RandomValue
                if suffix.is_empty()
                    && (site.starts_word() || is_variable)
                    && assignment.is_literal() =>
            {
                false
            }
            Needs::Qualifier(_) | Needs::RandomValue => return None,
        };
        if let Some(awaited) = awaited {
            let is_plain_name =
                !is_plural && !needs_both_cases && !matches!(self.needs, Needs::RandomValue);
            return is_plain_name.then_some(Answer::Open(Region::NextLine(awaited)));
        }
        let setting = match assignment.link {
            _ if !is_certain || !suffix.iter().all(|byte| !byte.is_ascii_alphabetic()) => {
                Setting::Doubtful
            }
            Link::Blank | Link::Equals if is_flag => Setting::Literal,
            // SQL's `PASSWORD '…'`
            Link::Blank
                if is_variable
                    && self.secret == Secret::Password
                    && assignment.quote.is_some_and(|quote| quote.mark == b'\'') =>
            {
                Setting::Literal
            }
            Link::Blank | Link::Argument => Setting::Doubtful,
            Link::Equals if is_variable || is_parameter || outside.ends_with(b";") => {
                Setting::Literal
            }
            Link::Element => Setting::Literal,
            Link::Equals | Link::Colon => Setting::Field,
            Link::Operator => Setting::Code,
        };
        // Lexers and language models have tokens too, but not in flags and environment variables.
        let secret = match self.secret {
            Secret::Token if is_flag || is_variable && !prefix.is_empty() => Secret::Key,
            secret => secret,
        };
        let hit = secret.find(site, &assignment, setting)?;
        (!needs_both_cases || has_both_cases(hit.extent.head(&site.ahead[hit.start..])))
            .then_some(Answer::Hide(hit))
    }
}

fn continues_word(last: u8, next: u8) -> bool {
    next.is_ascii_lowercase() || next.is_ascii_uppercase() && last.is_ascii_uppercase()
}

fn words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|byte| !byte.is_ascii_alphabetic())
        .flat_map(|part| part.chunk_by(|&last, &next| continues_word(last, next)))
}

fn ends_with_any(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|word| {
        name[name.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
    })
}
