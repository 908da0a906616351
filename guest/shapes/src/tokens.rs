//! Tokens, and how to find one's way in a slice of them.

use crate::word::Digest;
use crate::{Word, lists};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Number,
    /// Without its quotes.
    Text,
    Operator,
    Open,
    Close,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// For an opening bracket, the number of tokens up to and with its closing one. Otherwise 1.
    pub length: u32,
    pub kind: Kind,
    pub starts_line: bool,
    /// The end of the line before it ended a statement.
    pub follows_statement: bool,
}

/// A run of tokens in which every bracket is closed.
pub(crate) type Code<'a> = &'a [Token<'a>];

impl<'a> Token<'a> {
    pub(crate) fn new(kind: Kind, text: &'a str) -> Self {
        Self {
            text,
            length: 1,
            kind,
            starts_line: false,
            follows_statement: false,
        }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.text == text && self.kind != Kind::Text
    }

    /// Whether it is among the space-separated `texts`.
    pub(crate) fn is_any(&self, texts: &str) -> bool {
        self.kind != Kind::Text && lists(texts, self.text)
    }

    pub(crate) fn is_name(&self) -> bool {
        self.kind == Kind::Name
    }

    pub(crate) fn is_block(&self) -> bool {
        self.kind == Kind::Open && matches!(self.text, "{" | ":")
    }

    /// `.`, `?.` or `::`.
    pub(crate) fn is_dot(&self) -> bool {
        self.kind == Kind::Operator && matches!(self.text, "." | "?." | "::")
    }

    pub(crate) fn is_literal(&self) -> bool {
        match self.kind {
            Kind::Name => {
                matches!(self.text, "true" | "True" | "false" | "False") || self.is_nothing()
            }
            kind => matches!(kind, Kind::Number | Kind::Text),
        }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.is_name() && matches!(self.text, "None" | "nil" | "null" | "undefined")
    }

    pub(crate) fn is_capitalised(&self) -> bool {
        self.is_name() && self.text.starts_with(char::is_uppercase)
    }

    pub(crate) fn word(&self) -> Word {
        Word::of(self.text)
    }

    pub(crate) fn continues_line(&self) -> bool {
        self.kind == Kind::Operator && !self.is_any("! @ * ; &")
    }

    pub(crate) fn may_end_line(&self) -> bool {
        self.kind != Kind::Operator || self.is_any("; ! + : >")
    }
}

/// Whether the token at `at` exists and is `text`.
pub(crate) fn has(code: Code, at: usize, text: &str) -> bool {
    code.get(at).is_some_and(|token| token.is(text))
}

/// The index after the token at `at`, or after its brackets.
pub(crate) fn after(code: Code, at: usize) -> usize {
    at + code[at].length as usize
}

/// What lies between the bracket at `at` and its partner.
pub(crate) fn inside<'a>(code: Code<'a>, at: usize) -> Code<'a> {
    &code[at + 1..after(code, at) - 1]
}

/// The indices of the tokens that no bracket encloses.
pub(crate) fn outermost<'a>(code: Code<'a>) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(Some(0), |&at| Some(at + code.get(at)?.length as usize))
        .take_while(|&at| at < code.len())
}

/// The index of the first of the space-separated `texts` that no bracket encloses.
pub(crate) fn find(code: Code, texts: &str) -> Option<usize> {
    outermost(code).find(|&at| code[at].is_any(texts))
}

/// The parts between outermost `separators`, without empty ones.
pub(crate) fn split<'a>(mut code: Code<'a>, separators: &str) -> Vec<Code<'a>> {
    let mut parts = Vec::new();
    while let Some(at) = find(code, separators) {
        parts.push(&code[..at]);
        code = &code[at + 1..];
    }
    parts.push(code);
    parts.retain(|part| !part.is_empty());
    parts
}

/// The statement that `code` starts with, without its `;`.
pub(crate) fn statement<'a>(code: Code<'a>) -> Code<'a> {
    let end = outermost(code).find(|&at| {
        code[at].is(";") || code[at].kind == Kind::Close || (at > 0 && code[at].follows_statement)
    });
    &code[..end.unwrap_or(code.len())]
}

/// `x` for `((x))`.
pub(crate) fn unwrapped(mut code: Code<'_>) -> Code<'_> {
    while has(code, 0, "(") && after(code, 0) == code.len() {
        code = inside(code, 0);
    }
    code
}

/// Whether a condition is `true`, `false` or another lone literal, and which way it goes.
pub(crate) fn constant(code: Code) -> Option<bool> {
    match unwrapped(code) {
        [only] if only.is_literal() => {
            Some(!only.is_nothing() && !only.is_any("false False 0") && !only.text.is_empty())
        }
        [not, only] if not.is_any("! not") => constant(std::slice::from_ref(only)).map(|it| !it),
        _ => None,
    }
}

/// Adds what a formatter would not change.
pub(crate) fn digest(code: Code, digest: &mut Digest) {
    for (at, token) in code.iter().enumerate() {
        if !token.is(",") && !token.is(";") && !is_docstring(code, at) {
            digest.add(token.text);
            if token.kind == Kind::Text {
                digest.add("");
            }
        }
    }
}

/// Whether the token at `at` is a text that stands alone as a statement.
pub(crate) fn is_docstring(code: Code, at: usize) -> bool {
    let before = at.checked_sub(1).map(|before| &code[before]);
    code[at].kind == Kind::Text
        && code[at].follows_statement
        && before.is_none_or(|before| before.kind == Kind::Open && before.text == ":")
        && code
            .get(at + 1)
            .is_none_or(|next| next.follows_statement || next.kind == Kind::Close)
}

/// Whether `code` holds these tokens in a row. A text matches by its content.
pub(crate) fn count_phrase(code: Code, phrase: &[&str]) -> usize {
    code.windows(phrase.len())
        .filter(|window| {
            window
                .iter()
                .map(|token| token.text)
                .eq(phrase.iter().copied())
        })
        .count()
}
