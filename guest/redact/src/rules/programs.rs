//! Flags and input that carry a password, and only for certain programs.

use super::Answer;
use super::assignment::Assignment;
use super::values::{Secret, Setting};
use crate::bytes::{contains, run};
use crate::extent::Alphabet;
use crate::shape::is_identifier;
use crate::site::{Hit, Site};

const MAX_USER_BYTES: usize = 128;
const MAX_COMMAND_BYTES: usize = 160;

enum Takes {
    Password,
    /// `user:password`
    Login,
    /// `NAME=secret`
    Pair,
}

/// A program, its flag with the blanks around it, and what the flag takes.
const FLAGS: &[(&str, &str, Takes)] = &[
    ("curl", " -u ", Takes::Login),
    ("curl", " --user ", Takes::Login),
    ("mysql", " -p", Takes::Password),
    ("mariadb", " -p", Takes::Password),
    ("mongo", " -p ", Takes::Password),
    (" login", " -p ", Takes::Password),
    ("sshpass", " -p ", Takes::Password),
    ("sqlcmd", " -P ", Takes::Password),
    ("redis-cli", " -a ", Takes::Password),
    ("curl", " -u", Takes::Login),
    ("curl", " --proxy-user ", Takes::Login),
    ("http ", " -a ", Takes::Login),
    ("http ", " --auth ", Takes::Login),
    ("gh secret", " --body ", Takes::Password),
    ("gh secret", " --body=", Takes::Password),
    ("gh secret", " -b ", Takes::Password),
    ("gh secret", " -b", Takes::Password),
    ("secret", " --value ", Takes::Password),
    ("secret", " --value=", Takes::Password),
    ("put-parameter", " --value ", Takes::Password),
    ("secret", " --from-literal=", Takes::Pair),
    ("secret", " --from-literal ", Takes::Pair),
    ("ldap", " -w ", Takes::Password),
    ("-password", " -w ", Takes::Password),
    ("mosquitto", " -P ", Takes::Password),
    ("openssl", " -k ", Takes::Password),
    ("zip", " -P ", Takes::Password),
    ("7z ", " -p", Takes::Password),
];

/// Commands that read a secret from standard input.
const READERS: &[&str] = &[
    "--password-stdin",
    "--with-token",
    "--with-api-key",
    "secret set",
    "secret put",
    "secret create",
    "secrets create",
    "secrets versions add",
    "vercel env add",
    "sudo -S",
    "chpasswd",
];

pub(super) fn flag(site: &Site) -> Option<Answer> {
    let (_, flag, takes) = FLAGS.iter().find(|(program, flag, _)| {
        site.ahead.starts_with(flag.as_bytes()) && contains(command_before(site), program)
    })?;
    let mut argument = Assignment::argument(site.ahead, flag.len());
    let text = &site.ahead[argument.start..];
    match takes {
        Takes::Login | Takes::Pair => {
            let separator = if matches!(takes, Takes::Pair) {
                b'='
            } else {
                b':'
            };
            let user = run(text, MAX_USER_BYTES, |byte| {
                byte != separator && (Alphabet::Inert.has(byte) || b".${}".contains(&byte))
            });
            text.get(user.len()).filter(|&&byte| byte == separator)?;
            argument.start += user.len() + 1;
        }
        // As in `docker run --name mysql -p3306:3306`.
        Takes::Password if is_port_mapping(text) => return None,
        Takes::Password => {}
    }
    Secret::Password
        .find(site, &argument, Setting::Literal)
        .map(Answer::Hide)
}

/// `echo … | docker login --password-stdin`. The site is at `echo` or `printf`.
pub(super) fn piped(site: &Site) -> Option<Answer> {
    let mut start = run(site.ahead, "printf".len(), |byte| byte != b' ').len() + 1;
    for option in ["-n ", "%s ", "'%s' ", "\"%s\" "] {
        if site.ahead[start..].starts_with(option.as_bytes()) {
            start += option.len();
        }
    }
    let hit = Secret::Password.find(
        site,
        &Assignment::argument(site.ahead, start),
        Setting::Literal,
    )?;
    let end = hit.start + hit.extent.head(&site.ahead[hit.start..]).len();
    let pipe = end + run(&site.ahead[end..], 4, |byte| b"\\\"' ".contains(&byte)).len();
    let reader = run(
        site.ahead[pipe..].strip_prefix(b"|")?,
        MAX_COMMAND_BYTES,
        |byte| !b"\n;|&".contains(&byte),
    );
    let judged = hit.judged.max(pipe + 1 + reader.len());
    reads_secret(reader).then_some(Answer::Hide(Hit { judged, ..hit }))
}

/// `gh auth login --with-token <<< …`
pub(super) fn here_string(site: &Site) -> Option<Answer> {
    if !reads_secret(command_before(site)) {
        return None;
    }
    let start = "<<<".len() + usize::from(site.ahead.starts_with(b"<<< "));
    Secret::Password
        .find(
            site,
            &Assignment::argument(site.ahead, start),
            Setting::Literal,
        )
        .map(Answer::Hide)
}

/// A random word that starts after this blank or separator.
pub(super) fn random_argument(site: &Site) -> Option<Hit> {
    if !matches!(site.ahead[0], b' ' | b'=' | b':') {
        return None;
    }
    let argument = Assignment::argument(site.ahead, 1);
    let word = run(&site.ahead[argument.start..], MAX_USER_BYTES, is_identifier);
    // In `NAME=value`, the value has its own turn.
    if matches!(site.ahead[argument.start + word.len()..], [b'=', next, ..] if is_identifier(next))
    {
        return None;
    }
    Secret::Key.find(site, &argument, Setting::Doubtful)
}

fn reads_secret(command: &[u8]) -> bool {
    READERS.iter().any(|reader| contains(command, reader))
}

fn command_before<'a>(site: &'a Site) -> &'a [u8] {
    let line = site.line_before();
    let start = line
        .iter()
        .rposition(|byte| matches!(byte, b';' | b'|' | b'&'));
    &line[start.map_or(0, |separator| separator + 1)..]
}

fn is_port_mapping(text: &[u8]) -> bool {
    let address = run(text, MAX_USER_BYTES, |byte| {
        byte.is_ascii_digit() || byte == b'.'
    });
    !address.is_empty() && text.get(address.len()) == Some(&b':')
}
