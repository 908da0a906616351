//! Short flags that carry a password, and only for certain programs.

use super::Answer;
use super::assignment::Assignment;
use super::values::{Secret, Setting};
use crate::extent::Alphabet;
use crate::site::{Site, contains, run};

const MAX_USER_BYTES: usize = 128;

enum Takes {
    Password,
    /// `user:password`
    Login,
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
];

pub(super) fn flag(site: &Site) -> Option<Answer> {
    let line = site.line_before();
    let command = line
        .rsplit(|byte| matches!(byte, b';' | b'|' | b'&'))
        .next()?;
    let (_, flag, takes) = FLAGS.iter().find(|(program, flag, _)| {
        site.ahead.starts_with(flag.as_bytes()) && contains(command, program)
    })?;
    let mut argument = Assignment::argument(site.ahead, flag.len());
    let text = &site.ahead[argument.start..];
    match takes {
        Takes::Login => {
            let user = run(text, MAX_USER_BYTES, |byte| {
                Alphabet::Inert.has(byte) || b".${}".contains(&byte)
            });
            text.get(user.len()).filter(|&&byte| byte == b':')?;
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

fn is_port_mapping(text: &[u8]) -> bool {
    let address = run(text, MAX_USER_BYTES, |byte| {
        byte.is_ascii_digit() || byte == b'.'
    });
    !address.is_empty() && text.get(address.len()) == Some(&b':')
}
