//! Reads code that is not test code.

use crate::languages::Language;
use crate::tokens::{self, Code, Kind, after, has};
use crate::word::Digest;
use crate::{Source, Word};

/// Shorter words turn up by chance.
const MIN_WORD_BYTES: usize = 4;
/// A longer text is data, and only its start is split into words.
const MAX_WORDS_IN_TEXT: usize = 40;

/// `tests` are the parts of `code` to leave out, in order.
pub(crate) fn read(language: &Language, code: Code, tests: &[Code]) -> Source {
    let (mut digest, mut declared, mut used) = (Digest::default(), Vec::new(), Vec::new());
    let mut runner_probes = 0;
    for part in between(code, tests) {
        tokens::digest(part, &mut digest);
        declarations(part, &mut declared);
        terms(part, &mut used);
        let probes = language.runner_probes.iter();
        runner_probes += probes
            .map(|probe| tokens::count_phrase(part, probe))
            .sum::<usize>();
    }
    used.extend(&declared);
    Source {
        digest: digest.value(),
        declared: declared.into_iter().collect(),
        terms: used.into_iter().collect(),
        runner_probes: runner_probes as u32,
    }
}

impl Source {
    pub(crate) fn join(self, other: Option<Self>) -> Self {
        let other = other.unwrap_or_default();
        Self {
            digest: self.digest.wrapping_add(other.digest),
            declared: self.declared.iter().chain(other.declared.iter()).collect(),
            terms: self.terms.iter().chain(other.terms.iter()).collect(),
            runner_probes: self.runner_probes + other.runner_probes,
        }
    }
}

/// What is left of `code` without `holes`, which are slices of it, in order. A part's brackets may be unpaired.
pub(crate) fn between<'a>(code: Code<'a>, holes: &[Code<'a>]) -> Vec<Code<'a>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for hole in holes {
        if let Some(at) = hole.first().and_then(|first| code.element_offset(first)) {
            parts.push(&code[start..at.max(start)]);
            start = start.max(at + hole.len());
        }
    }
    parts.push(&code[start..]);
    parts
}

fn declarations(code: Code, found: &mut Vec<Word>) {
    for (at, token) in code.iter().enumerate().filter(|(_, token)| token.is_name()) {
        let before = at.checked_sub(1).map(|before| &code[before]);
        let follows_keyword = before.is_some_and(|before| {
            before.is_name()
                && matches!(
                    before.text,
                    "def"
                        | "class"
                        | "func"
                        | "fn"
                        | "function"
                        | "type"
                        | "struct"
                        | "enum"
                        | "interface"
                        | "trait"
                )
        });
        let is_method = has(code, at + 1, "(")
            && before.is_none_or(|before| !before.is_dot())
            && !matches!(
                token.text,
                "if" | "for" | "while" | "switch" | "catch" | "func" | "function" | "match"
            )
            && (has(code, after(code, at + 1), "{")
                || has(code, after(code, at + 1), "throws")
                // Go's `func (r *Repo) Name(`.
                || (before.is_some_and(|before| before.kind == Kind::Close) && !token.starts_line));
        let is_assigned = has(code, at + 1, "=") || has(code, at + 1, ":");
        let is_exported = at >= 2 && (code[at - 2].is("export") || code[at - 2].is("exports"));
        if follows_keyword
            || is_method
            || (is_assigned && (is_exported || token.is_capitalised() && token.starts_line))
        {
            found.push(token.word());
        }
    }
}

/// The words that mean the same in another file: called names, members, types, keys, and texts with their words.
pub(crate) fn terms(code: Code, found: &mut Vec<Word>) {
    for (at, token) in code.iter().enumerate() {
        match token.kind {
            Kind::Name if !token.is_literal() => {
                let is_used = code
                    .get(at + 1)
                    .is_some_and(|next| next.is("(") || next.is(":") || next.is("!"));
                let is_compound = token
                    .text
                    .bytes()
                    .any(|byte| byte == b'_' || byte.is_ascii_uppercase());
                if is_used || is_compound || (at > 0 && code[at - 1].is_dot()) {
                    found.push(token.word());
                }
            }
            Kind::Text if token.text.len() >= MIN_WORD_BYTES && !tokens::is_docstring(code, at) => {
                found.push(token.word());
                let words = token
                    .text
                    .split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
                let words = words.filter(|word| word.len() >= MIN_WORD_BYTES);
                found.extend(words.take(MAX_WORDS_IN_TEXT).map(Word::of));
            }
            _ => {}
        }
    }
}
