//! Characters into words: quotes, escapes and expansions.

use crate::tokens::{self, End};
use crate::tree::word::{Atom, is_name, is_name_letter};
use crate::{MAX_NESTING, ParseError, Part, Result, Word, unescape};

/// A position in a script.
pub(crate) struct Scanner<'a> {
    pub(crate) rest: &'a str,
    depth: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, depth: usize) -> Self {
        Self { rest: text, depth }
    }

    /// A scanner for text that was cut out of this one's.
    pub(crate) fn within<'b>(&self, text: &'b str) -> Scanner<'b> {
        Scanner::new(text, self.depth)
    }

    pub(crate) fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            Err(ParseError::TooDeep)
        } else {
            Ok(())
        }
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = scan(self)?;
        self.ascend();
        Ok(result)
    }

    /// The next character. A backslash and newline vanish anywhere, even inside `$(`.
    pub(crate) fn peek(&mut self) -> Option<char> {
        while let Some(rest) = self.rest.strip_prefix("\\\n") {
            self.rest = rest;
        }
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        self.peek()?;
        self.next_raw()
    }

    fn next_raw(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    /// Moves past `text`, if that comes next.
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let start = self.rest;
        let found = text.chars().all(|letter| self.next() == Some(letter));
        if !found {
            self.rest = start;
        }
        found
    }

    pub(crate) fn sees(&mut self, text: &str) -> bool {
        Self::new(self.rest, self.depth).eat(text)
    }

    pub(crate) fn skip_blanks_and_comment(&mut self) {
        while self.eat(" ") || self.eat("\t") {}
        if self.peek() == Some('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    /// The next word, which is empty at an operator.
    pub(crate) fn word(&mut self) -> Result<Vec<Atom>> {
        let mut atoms = Vec::new();
        loop {
            if self.eat("<(") || self.eat(">(") {
                let script = self.nested(|scanner| tokens::script(scanner, End::Parenthesis))?;
                atoms.push(Atom::Part(Part::Process(script)));
            } else if self.peek().is_none_or(|next| ENDS_A_WORD.contains(&next)) {
                return Ok(atoms);
            } else {
                self.piece(&mut atoms)?;
            }
        }
    }

    /// One character, quoted string or expansion, outside double quotes.
    fn piece(&mut self, atoms: &mut Vec<Atom>) -> Result<()> {
        let literal = |text: String| Atom::Part(Part::Literal(text));
        let atom = match self.next().ok_or(ParseError::Unclosed("an expansion"))? {
            '\\' => literal(self.next_raw().unwrap_or('\\').into()),
            '\'' => {
                let (text, rest) = self
                    .rest
                    .split_once('\'')
                    .ok_or(ParseError::Unclosed("a quote"))?;
                self.rest = rest;
                literal(text.to_owned())
            }
            '"' => {
                atoms.push(literal(String::new()));
                atoms.extend(self.quoted(Some('"'))?.parts.into_iter().map(Atom::Part));
                return Ok(());
            }
            '`' => Atom::Part(self.backquoted(false)?),
            '$' if self.eat("'") => Atom::Part(self.ansi_quoted()?),
            '$' if self.sees("\"") => Atom::Part(Part::Computed {
                text: "$".into(),
                scripts: Vec::new(),
            }),
            '$' => self.dollar(false)?.map_or(Atom::Bare('$'), Atom::Part),
            letter => Atom::Bare(letter),
        };
        atoms.push(atom);
        Ok(())
    }

    /// The inside of double quotes or, with no `end`, of a heredoc.
    pub(crate) fn quoted(&mut self, end: Option<char>) -> Result<Word> {
        let mut word = Word::default();
        loop {
            let part = match self.next() {
                next if next == end => return Ok(word),
                None => return Err(ParseError::Unclosed("a quote")),
                Some('\\') => match self.next_raw() {
                    Some(next) if "$`\\".contains(next) || Some(next) == end => {
                        Part::Literal(next.into())
                    }
                    next => Part::Literal(['\\'].into_iter().chain(next).collect()),
                },
                Some('`') => self.backquoted(end.is_some())?,
                Some('$') => self
                    .dollar(true)?
                    .unwrap_or_else(|| Part::Literal("$".into())),
                Some(letter) => Part::Literal(letter.into()),
            };
            let in_heredoc = end.is_none();
            word.push(match part {
                Part::Substitution { script, .. } if in_heredoc => Part::Substitution {
                    script,
                    quoted: true,
                },
                part => part,
            });
        }
    }

    fn ansi_quoted(&mut self) -> Result<Part> {
        let (text, rest) = self
            .rest
            .split_once('\'')
            .ok_or(ParseError::Unclosed("a quote"))?;
        // A shell without `$'...'` ends the string at this quote, and Bash does not.
        if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
            return Err(ParseError::Unsupported("an escaped quote inside $'...'"));
        }
        self.rest = rest;
        let decoded = unescape(text);
        let certain = !decoded.contains('\0') && !text.contains("\\c") && !text.contains("\\x{");
        Ok(if certain {
            Part::Literal(decoded)
        } else {
            Part::Computed {
                text: text.into(),
                scripts: Vec::new(),
            }
        })
    }

    fn backquoted(&mut self, quoted: bool) -> Result<Part> {
        let mut text = String::new();
        loop {
            match self.next().ok_or(ParseError::Unclosed("a backquote"))? {
                '`' => break,
                '\\' => match self.next_raw() {
                    Some(next) if "$`\\".contains(next) || (quoted && next == '"') => {
                        text.push(next)
                    }
                    next => text.extend(['\\'].into_iter().chain(next)),
                },
                letter => text.push(letter),
            }
        }
        let script = self
            .within(&text)
            .nested(|scanner| tokens::script(scanner, End::Input))?;
        Ok(Part::Substitution { script, quoted })
    }

    /// What follows a dollar sign, unless that stands for itself.
    fn dollar(&mut self, quoted: bool) -> Result<Option<Part>> {
        let part = if self.eat("((") {
            self.arithmetic()?
        } else if self.eat("(") {
            Part::Substitution {
                script: self.nested(|scanner| tokens::script(scanner, End::Parenthesis))?,
                quoted,
            }
        } else if self.eat("[") {
            self.computed("$[", '[', ']')?
        } else if self.eat("{") {
            match self.computed("${", '{', '}')? {
                Part::Computed { text, .. } if is_parameter(&text[2..text.len() - 1]) => {
                    Part::Variable {
                        name: text[2..text.len() - 1].to_owned(),
                        quoted,
                    }
                }
                computed => computed,
            }
        } else {
            let mut name = String::new();
            match self.peek() {
                Some(special) if special.is_ascii_digit() || SPECIAL.contains(special) => {
                    name.extend(self.next())
                }
                // In zsh these begin an expansion.
                Some('=' | '~' | '^' | '+') if !quoted => {
                    return Ok(Some(Part::Computed {
                        text: "$".into(),
                        scripts: Vec::new(),
                    }));
                }
                _ => {
                    while self.peek().is_some_and(is_name_letter) {
                        name.extend(self.next());
                    }
                }
            }
            // In zsh, `$name:h` and `$name[...]` change the value, and a subscript can run code.
            let modifier = self
                .rest
                .strip_prefix(':')
                .is_some_and(|rest| rest.starts_with(|next| MODIFIERS.contains(next)));
            if !name.is_empty() && (modifier || self.sees("[")) {
                return Ok(Some(Part::Computed {
                    text: format!("${name}"),
                    scripts: Vec::new(),
                }));
            }
            return Ok((!name.is_empty()).then_some(Part::Variable { name, quoted }));
        };
        Ok(Some(part))
    }

    /// What follows `((`.
    pub(crate) fn arithmetic(&mut self) -> Result<Part> {
        let part = self.computed("((", '(', ')')?;
        if self.eat(")") {
            Ok(part)
        } else {
            Err(ParseError::Unsupported("`((` for a subshell"))
        }
    }

    /// Text up to the `close` that matches the `open` just passed.
    pub(crate) fn computed(&mut self, prefix: &str, open: char, close: char) -> Result<Part> {
        let start = self.rest;
        let mut atoms = Vec::new();
        self.nested(|scanner| {
            let mut level = 1_usize;
            while level > 0 {
                match scanner.peek() {
                    Some(next) if next == close => level -= 1,
                    Some(next) if next == open => level += 1,
                    _ => {}
                }
                scanner.piece(&mut atoms)?;
            }
            Ok(())
        })?;
        let text = format!("{prefix}{}", &start[..start.len() - self.rest.len()]);
        Ok(Word::from_atoms(atoms, false).into_computed(text))
    }
}

const ENDS_A_WORD: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')'];
const MODIFIERS: &str = "&AFPQSWacefghlqrstuwx";
const SPECIAL: &str = "@*#?-$!";

fn is_parameter(text: &str) -> bool {
    let is_number =
        |text: &str| !text.is_empty() && text.chars().all(|digit| digit.is_ascii_digit());
    match text
        .strip_suffix(']')
        .and_then(|element| element.split_once('['))
    {
        Some((array, index)) => is_name(array) && (is_number(index) || index == "@"),
        None => is_name(text) || is_number(text) || (text.len() == 1 && SPECIAL.contains(text)),
    }
}
