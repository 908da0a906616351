//! The rules. Each has a keyword of three bytes or more, and is asked only where that keyword stands.

mod assignment;
mod authorization;
mod cookies;
pub(crate) mod logins;
mod names;
mod next_line;
pub(crate) mod personal;
pub(crate) mod private_keys;
mod programs;
mod urls;
mod values;
mod vendors;

use crate::bytes::run;
use crate::site::{Hit, Site};
use names::{NAMES, Name};
use next_line::Awaited;
use vendors::{VENDORS, Vendor};

pub(crate) const MASK_START: &str = "[REDACTED:";
/// The kind of a secret of which nothing more is known.
pub(crate) const PLAIN_KIND: &str = "secret";
const MAX_KIND_BYTES: usize = 32;

/// A stretch of text in which values need no keyword of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    PrivateKey,
    Cookies,
    Authorization,
    /// After an AWS key id.
    AwsKeyPair,
    /// The rest of a line whose arguments are secrets, such as `vault login …`.
    SecretArguments,
    NextLine(Awaited),
}

pub(crate) enum Answer {
    Hide(Hit),
    /// The value is the last `length` bytes before the site.
    HideBehind {
        kind: &'static str,
        length: usize,
    },
    Open(Region),
    Close(Region),
    /// A mask from an earlier pass.
    Masked {
        length: usize,
    },
}

/// A rule that is code, because its secret has a syntax of its own.
pub(crate) struct Syntax {
    keyword: &'static str,
    answer: fn(&Site) -> Option<Answer>,
}

const SYNTAXES: &[Syntax] = &[
    Syntax {
        keyword: MASK_START,
        answer: |site| earlier_mask(site.ahead),
    },
    Syntax {
        keyword: "-BEGIN ",
        answer: private_keys::begin,
    },
    Syntax {
        keyword: "Private-Lines:",
        answer: |_| Some(Answer::Open(Region::PrivateKey)),
    },
    Syntax {
        keyword: "-END ",
        answer: |_| Some(Answer::Close(Region::PrivateKey)),
    },
    Syntax {
        keyword: "cookie",
        answer: cookies::header,
    },
    Syntax {
        keyword: " -b ",
        answer: cookies::curl_flag,
    },
    Syntax {
        keyword: "authorization",
        answer: authorization::header,
    },
    Syntax {
        keyword: "://",
        answer: |site| urls::credentials(site).map(Answer::Hide),
    },
    Syntax {
        keyword: "eyJ",
        answer: |site| vendors::jwt(site).map(Answer::Hide),
    },
    Syntax {
        keyword: " -a",
        answer: programs::flag,
    },
    Syntax {
        keyword: " -p",
        answer: programs::flag,
    },
    Syntax {
        keyword: " -u",
        answer: programs::flag,
    },
    Syntax {
        keyword: " --",
        answer: programs::flag,
    },
    Syntax {
        keyword: " -b",
        answer: programs::flag,
    },
    Syntax {
        keyword: " -k",
        answer: programs::flag,
    },
    Syntax {
        keyword: " -w",
        answer: programs::flag,
    },
    Syntax {
        keyword: "echo ",
        answer: programs::piped,
    },
    Syntax {
        keyword: "printf ",
        answer: programs::piped,
    },
    Syntax::before_secret_arguments("htpasswd -"),
    Syntax::before_secret_arguments("vault login "),
    Syntax::before_secret_arguments("vault kv put "),
    Syntax::before_secret_arguments("secrets set "),
    Syntax::before_secret_arguments("-SecureString "),
    Syntax::before_secret_arguments("cli AUTH "),
    Syntax::before_secret_arguments("Password for "),
    Syntax::before_secret_arguments(":5432:"),
    Syntax {
        keyword: "<<<",
        answer: programs::here_string,
    },
    Syntax {
        keyword: "auth",
        answer: logins::pair,
    },
    Syntax {
        keyword: "login(",
        answer: logins::pair,
    },
    Syntax {
        keyword: "credential",
        answer: logins::pair,
    },
    Syntax {
        keyword: "@tcp(",
        answer: logins::before_host,
    },
    Syntax {
        keyword: "@unix(",
        answer: logins::before_host,
    },
    Syntax {
        keyword: "@localhost:",
        answer: logins::before_host,
    },
    Syntax {
        keyword: "@127.0.0.1:",
        answer: logins::before_host,
    },
];

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Syntax(&'static Syntax),
    Vendor(&'static Vendor),
    Name(&'static Name),
}

impl Syntax {
    const fn before_secret_arguments(keyword: &'static str) -> Self {
        Self {
            keyword,
            answer: |_| Some(Answer::Open(Region::SecretArguments)),
        }
    }
}

impl Region {
    /// A value that starts at or just after this site in the region.
    pub(crate) fn value(self, site: &Site) -> Option<Hit> {
        match self {
            Self::PrivateKey => private_keys::line(site),
            Self::Cookies => cookies::value(site),
            Self::Authorization => authorization::parameter(site),
            Self::SecretArguments => programs::random_argument(site),
            Self::AwsKeyPair => logins::aws_secret(site),
            Self::NextLine(awaited) if Awaited::is_due(site) => awaited.value(site),
            Self::NextLine(_) => None,
        }
    }

    pub(crate) fn ends_with_line(self) -> bool {
        matches!(
            self,
            Self::Cookies | Self::Authorization | Self::SecretArguments
        )
    }

    /// Whether this site was the last that could hold a value.
    pub(crate) fn ends_at(self, site: &Site) -> bool {
        matches!(self, Self::NextLine(_)) && Awaited::is_due(site)
    }
}

impl Rule {
    pub(crate) const COUNT: usize = SYNTAXES.len() + VENDORS.len() + NAMES.len();

    pub(crate) const fn numbered(number: usize) -> Self {
        if number < SYNTAXES.len() {
            Self::Syntax(&SYNTAXES[number])
        } else if number < SYNTAXES.len() + VENDORS.len() {
            Self::Vendor(&VENDORS[number - SYNTAXES.len()])
        } else {
            Self::Name(&NAMES[number - SYNTAXES.len() - VENDORS.len()])
        }
    }

    pub(crate) const fn keyword(self) -> &'static str {
        match self {
            Self::Syntax(syntax) => syntax.keyword,
            Self::Vendor(vendor) => vendor.prefix,
            Self::Name(name) => name.word,
        }
    }

    pub(crate) fn answer(self, site: &Site) -> Option<Answer> {
        match self {
            Self::Syntax(syntax) => (syntax.answer)(site),
            Self::Vendor(vendor) => vendor.token(site).map(Answer::Hide),
            Self::Name(name) => name.answer(site),
        }
    }
}

fn earlier_mask(text: &[u8]) -> Option<Answer> {
    let rest = text.strip_prefix(MASK_START.as_bytes())?;
    let kind = run(rest, MAX_KIND_BYTES, |byte| {
        byte.is_ascii_lowercase() || byte == b'-'
    });
    (rest.get(kind.len()) == Some(&b']')).then_some(Answer::Masked {
        length: MASK_START.len() + kind.len() + 1,
    })
}
