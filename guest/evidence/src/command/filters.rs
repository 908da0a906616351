//! Programs that pass a check's lines on unchanged, though perhaps not all of them.

use proctor_programs::Description;
use proctor_programs::builtins;
use proctor_programs::patterns::List;
use proctor_programs::table::Role;
use proctor_shell::Word;
use regex_lite::{Regex, RegexBuilder};

/// What `head` and `tail` show when they are given no number.
const DEFAULT_LINES: usize = 10;
const MAX_PATTERN_BYTES: usize = 1024;
/// Matching takes time in proportion to this, and `a{999}{999}` is a short pattern.
const MAX_COMPILED_BYTES: usize = 64 * 1024;
/// Options of `grep` and `rg` with which each line that they print is a line of their input.
const WHOLE_LINE_OPTIONS: List = List(
    "-[0-9ABCEFPaeisvw] --color --line-buffered --ignore-case --invert-match --extended-regexp",
);

const BLANK_LINE: [&str; 2] = ["^$", r"^\s*$"];

#[derive(Debug, Clone)]
pub(super) enum Filter {
    /// `cat` or `tee`.
    All,
    Head(usize),
    Tail(usize),
    Grep(Grep),
}

#[derive(Debug, Clone)]
pub(super) struct Grep {
    pattern: Regex,
    inverted: bool,
    pub drops_only_blanks: bool,
}

impl Grep {
    pub(super) fn keeps(&self, line: &str) -> bool {
        self.pattern.is_match(line) != self.inverted
    }
}

impl Filter {
    /// The filter that a command is, and the one file that it reads in place of its input.
    pub(super) fn of(words: &[Word], command: &Description) -> Option<(Self, Option<String>)> {
        let arguments = &command.invocation.arguments;
        let mut files = arguments.files_read();
        let file = match (files.next(), files.next()) {
            (Some(file), None) => Some(file.literal()?.to_owned()),
            (None, _) => None,
            _ => return None,
        };
        let filter = match builtins::name(words) {
            "tee" => Self::All,
            "cat" if arguments.options.is_empty() => Self::All,
            "head" => Self::Head(line_count(command)?),
            "tail" => Self::Tail(line_count(command)?),
            name @ ("grep" | "egrep" | "rg") => Self::Grep(grep(name, command)?),
            _ => return None,
        };
        Some((filter, file))
    }
}

/// The 20 in `tail -20` and `tail -n 20`.
fn line_count(command: &Description) -> Option<usize> {
    let arguments = &command.invocation.arguments;
    let digits: String = match arguments.options.as_slice() {
        [] => return Some(DEFAULT_LINES),
        [option] if option == "-n" || option == "--lines" => {
            arguments.with_role(Role::Text).next()?.literal()?.into()
        }
        options => options.iter().map(|option| &option[1..]).collect(),
    };
    let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|count| is_number && *count > 0)
}

fn grep(name: &str, command: &Description) -> Option<Grep> {
    let arguments = &command.invocation.arguments;
    let has = |names| arguments.options.iter().any(|it| List(names).has(it));
    if !arguments
        .options
        .iter()
        .all(|it| WHOLE_LINE_OPTIONS.has(it))
    {
        return None;
    }
    let operands = arguments.values.iter().filter(|it| it.is_operand);
    let patterns: Vec<&Word> = if has("-e") {
        arguments.values_of("-e").collect()
    } else {
        operands.map(|it| &it.word).take(1).collect()
    };
    let translate = |pattern: &Word| {
        let pattern = pattern
            .literal()
            .filter(|it| it.len() <= MAX_PATTERN_BYTES)?;
        Some(match name {
            _ if has("-F") => regex_lite::escape(pattern),
            "grep" if !has("-E -P --extended-regexp") => extended(pattern),
            _ => pattern.to_owned(),
        })
    };
    let patterns: Vec<String> = patterns.into_iter().map(translate).collect::<Option<_>>()?;
    let edge = if has("-w") { r"\b" } else { "" };
    let pattern = RegexBuilder::new(&format!("{edge}(?:{}){edge}", patterns.join("|")))
        .size_limit(MAX_COMPILED_BYTES)
        .case_insensitive(has("-i --ignore-case"))
        .build()
        .ok()?;
    let inverted = has("-v --invert-match");
    Some(Grep {
        pattern,
        inverted,
        drops_only_blanks: inverted && patterns.iter().all(|it| BLANK_LINE.contains(&it.as_str())),
    })
}

/// A basic regular expression as an extended one: `a\|b(` becomes `a|b\(`.
fn extended(basic: &str) -> String {
    let mut pattern = String::new();
    let mut letters = basic.chars();
    let is_operator = |letter| "|(){}+?".contains(letter);
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(next) if is_operator(next) => pattern.push(next),
                next => pattern.extend(['\\'].into_iter().chain(next)),
            },
            _ if is_operator(letter) => pattern.extend(['\\', letter]),
            _ => pattern.push(letter),
        }
    }
    pattern
}
