//! Words, with their quotes removed and their expansions told apart.

use std::fmt;

use crate::{Assignment, Script};

/// One word. It displays without quotes, for a person to read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// In order. No literal is empty, and no two are adjacent.
    pub parts: Vec<Part>,
}

/// A piece of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    /// Text that stands for itself.
    Literal(String),
    /// An unquoted `*` or `?`, or a `[` and `]` that pair up.
    Glob(char),
    /// `~`, with the text that follows it up to the first slash.
    Tilde(String),
    /// `$NAME`, `${NAME}`, `${NAME[0]}`, `$1`, `$?` and the like.
    Variable {
        /// Without the dollar and braces.
        name: String,
        /// If not, the value is split and globbed.
        quoted: bool,
    },
    /// `$(...)` or backquotes.
    Substitution {
        /// Runs in a subshell.
        script: Script,
        /// If not, the output is split and globbed.
        quoted: bool,
    },
    /// `<(...)` or `>(...)`: the path of a pipe.
    Process(Script),
    /// Arithmetic, an array, or any other `${...}`. It can set variables and run code held in them.
    Computed {
        /// As written.
        text: String,
        /// The substitutions that can be seen in it.
        scripts: Vec<Script>,
    },
}

/// A word as scanned: characters that no quote protects, and finished parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Atom {
    Bare(char),
    Part(Part),
}

impl Word {
    /// The word's value, if it needs no expansion.
    pub fn literal(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [] => Some(""),
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }

    /// The literal text before the first expansion.
    pub fn literal_start(&self) -> &str {
        match self.parts.first() {
            Some(Part::Literal(text)) => text,
            _ => "",
        }
    }

    /// The word without the first `bytes` of its [`literal_start`](Self::literal_start).
    pub fn skip(&self, bytes: usize) -> Self {
        let start = self.literal_start();
        let rest = self
            .parts
            .iter()
            .skip(usize::from(!start.is_empty()))
            .cloned();
        std::iter::once(Part::Literal(start[bytes..].to_owned()))
            .chain(rest)
            .collect()
    }

    /// The word as the `NAME=value` argument of `env` or `export`.
    pub fn as_assignment(&self) -> Option<Assignment> {
        let (name, _) = self.literal_start().split_once('=')?;
        is_name(name).then(|| Assignment {
            name: name.to_owned(),
            value: self.skip(name.len() + 1),
        })
    }

    /// The scripts that expanding this word runs.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.parts.iter().flat_map(|part| match part {
            Part::Substitution { script, .. } | Part::Process(script) => {
                std::slice::from_ref(script)
            }
            Part::Computed { scripts, .. } => scripts,
            _ => &[],
        })
    }

    /// Adds a part at the end.
    pub fn push(&mut self, part: Part) {
        match (self.parts.last_mut(), part) {
            (_, Part::Literal(text)) if text.is_empty() => {}
            (Some(Part::Literal(last)), Part::Literal(text)) => last.push_str(&text),
            (_, part) => self.parts.push(part),
        }
    }

    /// The words with spaces between them, as `eval` joins its arguments.
    pub fn join(words: &[Self]) -> Self {
        let spaced = words.iter().flat_map(|word| {
            [Part::Literal(" ".into())]
                .into_iter()
                .chain(word.parts.clone())
        });
        spaced.skip(1).collect()
    }

    /// Finishes a scanned word. An assigned value has no `globs`.
    pub(crate) fn from_atoms(atoms: Vec<Atom>, globs: bool) -> Self {
        let open = atoms.iter().position(|atom| *atom == Atom::Bare('['));
        let close = atoms.iter().rposition(|atom| *atom == Atom::Bare(']'));
        let brackets = open
            .zip(close)
            .is_some_and(|(open, close)| open + 1 < close);
        let value_start = assigned_name(&atoms).map(|(_, start)| start);
        let mut word = Self::default();
        let mut atoms = atoms.into_iter().enumerate().peekable();
        let mut after_colon = false;
        while let Some((index, atom)) = atoms.next() {
            let starts_path = index == 0 || value_start == Some(index) || after_colon;
            after_colon = atom == Atom::Bare(':') && (!globs || value_start.is_some());
            word.push(match atom {
                Atom::Bare('~') if starts_path => {
                    let mut user = String::new();
                    while let Some((_, Atom::Bare(letter))) = atoms.next_if(
                        |(_, next)| matches!(next, Atom::Bare(letter) if !"/:".contains(*letter)),
                    ) {
                        user.push(letter);
                    }
                    match atoms.peek() {
                        Some((_, Atom::Part(_))) => Part::Computed {
                            text: format!("~{user}"),
                            scripts: Vec::new(),
                        },
                        _ => Part::Tilde(user),
                    }
                }
                Atom::Bare(wildcard @ ('*' | '?')) if globs => Part::Glob(wildcard),
                Atom::Bare(bracket @ ('[' | ']')) if globs && brackets => Part::Glob(bracket),
                Atom::Bare(letter) => Part::Literal(letter.into()),
                Atom::Part(part) => part,
            });
        }
        word
    }

    /// Gives up on the word's value, and keeps what it runs.
    pub(crate) fn into_computed(self, text: String) -> Part {
        let scripts = self.parts.into_iter().flat_map(|part| match part {
            Part::Substitution { script, .. } | Part::Process(script) => vec![script],
            Part::Computed { scripts, .. } => scripts,
            _ => Vec::new(),
        });
        Part::Computed {
            text,
            scripts: scripts.collect(),
        }
    }
}

/// The name in a scanned `NAME=value` or `NAME+=value`, and where the value starts.
pub(crate) fn assigned_name(atoms: &[Atom]) -> Option<(String, usize)> {
    let letter = |atom: &Atom| {
        if let Atom::Bare(letter) = atom {
            Some(*letter)
        } else {
            None
        }
    };
    let name: String = atoms
        .iter()
        .map_while(letter)
        .take_while(|letter| is_name_letter(*letter))
        .collect();
    let operator = match atoms[name.len()..] {
        [Atom::Bare('='), ..] => 1,
        [Atom::Bare('+'), Atom::Bare('='), ..] => 2,
        _ => return None,
    };
    let start = name.len() + operator;
    is_name(&name).then_some((name, start))
}

pub(crate) fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_letter)
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Part::Literal(text.to_owned()).into()
    }
}

impl From<Part> for Word {
    fn from(part: Part) -> Self {
        Self::from_iter([part])
    }
}

impl FromIterator<Part> for Word {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        let mut word = Self::default();
        parts.into_iter().for_each(|part| word.push(part));
        word
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.parts.iter().try_for_each(|part| match part {
            Part::Literal(text) | Part::Computed { text, .. } => formatter.write_str(text),
            Part::Glob(wildcard) => write!(formatter, "{wildcard}"),
            Part::Tilde(user) => write!(formatter, "~{user}"),
            Part::Variable { name, .. } => write!(formatter, "${{{name}}}"),
            Part::Substitution { .. } => formatter.write_str("$(…)"),
            Part::Process(_) => formatter.write_str("<(…)"),
        })
    }
}
