//! Words and operators into tokens that the grammar can read in linear time.
//!
//! The grammar sees only keywords, operators and placeholders. What a placeholder stands for is kept in an [`Item`].

mod grammar;
mod heredoc;
pub(crate) mod scanner;

use heredoc::Heredoc;
use scanner::Scanner;

use crate::tree::word::{Atom, assigned_name, is_name};
use crate::{Body, MAX_CASES, ParseError, Redirect, RedirectKind, Result, Script, Word, braces};

/// Where a script ends.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Input,
    Parenthesis,
}

/// One token.
pub(crate) enum Item {
    Operator(&'static str),
    Word(Vec<Atom>),
    /// Follows the operator `>`, whatever its own operator was.
    Redirect(Redirect),
    /// A command that was read whole.
    Command(Body),
}

const OPERATORS: [&str; 12] = [
    ";;&", ";;", ";&", ";", "&&", "&", "||", "|&", "|", "(", ")", "\n",
];
const REDIRECTS: [&str; 12] = [
    "<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">",
];
const BLOCKS: [(&str, &str); 6] = [
    ("{", "}"),
    ("if", "fi"),
    ("for", "done"),
    ("while", "done"),
    ("until", "done"),
    ("case", "esac"),
];
/// Keywords that a command may follow.
const LEADERS: [&str; 13] = [
    "{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac",
];

/// Reads a script up to its `end`.
pub(crate) fn script(scanner: &mut Scanner, end: End) -> Result<Script> {
    let (items, closers, heredocs) = (Vec::new(), Vec::new(), Vec::new());
    let mut lexer = Lexer {
        scanner,
        end,
        items,
        closers,
        heredocs,
        cases: 0,
        at_command: true,
    };
    while lexer.token()? {}
    match (lexer.heredocs.is_empty(), lexer.closers.is_empty()) {
        (false, _) => Err(ParseError::Unclosed("a heredoc")),
        (_, false) => Err(ParseError::Unclosed("a block")),
        _ => grammar::script(lexer.items),
    }
}

/// The word's text, if no part of it is quoted or expanded.
pub(crate) fn bare(atoms: &[Atom]) -> Option<String> {
    atoms
        .iter()
        .map(|atom| {
            if let Atom::Bare(letter) = atom {
                Some(*letter)
            } else {
                None
            }
        })
        .collect()
}

struct Lexer<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    end: End,
    items: Vec<Item>,
    /// What would close each open block.
    closers: Vec<&'static str>,
    /// Each with the index of its item.
    heredocs: Vec<(usize, Heredoc)>,
    cases: usize,
    /// Whether a keyword would count as one here.
    at_command: bool,
}

impl Lexer<'_, '_> {
    /// Reads one token. False at the end of the script.
    fn token(&mut self) -> Result<bool> {
        self.scanner.skip_blanks_and_comment();
        if self.scanner.peek().is_none() {
            return if self.end == End::Input {
                Ok(false)
            } else {
                Err(ParseError::Unclosed("a substitution"))
            };
        }
        let atoms = self.scanner.word()?;
        if !atoms.is_empty() {
            self.word(atoms)?;
        } else if self.scanner.eat("((") {
            self.arithmetic()?;
        } else if !self.redirect(None)? {
            let operator = OPERATORS
                .into_iter()
                .find(|operator| self.scanner.eat(operator));
            return self.operator(operator.ok_or(ParseError::Syntax)?);
        }
        Ok(true)
    }

    fn operator(&mut self, operator: &'static str) -> Result<bool> {
        match operator {
            "(" => {
                // The grammar would take `( (` for arithmetic.
                if matches!(self.items.last(), Some(Item::Operator("("))) {
                    self.items.push(Item::Operator("\n"));
                }
                self.open(")")?;
            }
            ")" if self.closers.is_empty() && self.end == End::Parenthesis => return Ok(false),
            ")" => self.close(")"),
            "|&" => {
                self.push_redirect(Redirect {
                    descriptor: Some(2),
                    kind: RedirectKind::Duplicate,
                    target: "1".into(),
                });
                return self.operator("|");
            }
            "\n" => {
                for (index, heredoc) in std::mem::take(&mut self.heredocs) {
                    if let Item::Redirect(redirect) = &mut self.items[index] {
                        redirect.target =
                            heredoc.read(self.scanner, self.end == End::Parenthesis)?;
                    }
                }
            }
            _ => {}
        }
        self.items.push(Item::Operator(operator));
        self.at_command = true;
        Ok(true)
    }

    fn word(&mut self, mut atoms: Vec<Atom>) -> Result<()> {
        let text = bare(&atoms).unwrap_or_default();
        if matches!(self.scanner.peek(), Some('<' | '>')) {
            if let [digit @ b'0'..=b'9'] = text.as_bytes() {
                return self.redirect(Some(u32::from(digit - b'0'))).map(drop);
            }
            // `{NAME}>file` sets a variable, and shells disagree on `10>file`.
            if text.parse::<u64>().is_ok()
                || (atoms[0] == Atom::Bare('{') && atoms.ends_with(&[Atom::Bare('}')]))
            {
                return Err(ParseError::Unsupported("a named or two-digit descriptor"));
            }
        }
        if assigned_name(&atoms).is_some_and(|(_, start)| start == atoms.len())
            && self.scanner.eat("(")
        {
            atoms.push(Atom::Part(self.scanner.computed("(", '(', ')')?));
        }
        let at_command = std::mem::replace(&mut self.at_command, false);
        if at_command {
            match text.as_str() {
                "[[" => return self.test(),
                "coproc" | "select" => return Err(ParseError::Unsupported("`coproc` or `select`")),
                "time" if self.is_timing_keyword() => {
                    self.at_command = true;
                    return Ok(());
                }
                "function" => return self.function(),
                keyword => self.keyword(keyword)?,
            }
        }
        if matches!(text.as_str(), "do" | "{") && self.follows_loop_variable() {
            self.keyword(&text)?;
        }
        self.items.push(Item::Word(atoms));
        Ok(())
    }

    fn keyword(&mut self, keyword: &str) -> Result<()> {
        self.at_command = LEADERS.contains(&keyword);
        self.cases += usize::from(keyword == "case");
        if self.cases > MAX_CASES {
            return Err(ParseError::TooManyCases);
        }
        match BLOCKS.into_iter().find(|(opener, _)| *opener == keyword) {
            Some((_, closer)) => self.open(closer)?,
            None => self.close(keyword),
        }
        Ok(())
    }

    /// With options, `time` is left to be peeled as a wrapper.
    fn is_timing_keyword(&mut self) -> bool {
        self.scanner.skip_blanks_and_comment();
        !self.scanner.sees("-")
    }

    fn follows_loop_variable(&self) -> bool {
        matches!(self.items.as_slice(), [.., Item::Word(keyword), _] if bare(keyword).as_deref() == Some("for"))
    }

    /// Passes `function NAME` on as `NAME()`.
    fn function(&mut self) -> Result<()> {
        self.scanner.skip_blanks_and_comment();
        self.items.push(Item::Word(self.scanner.word()?));
        self.scanner.skip_blanks_and_comment();
        if !self.scanner.sees("(") {
            self.items
                .extend([Item::Operator("("), Item::Operator(")")]);
            self.at_command = true;
        }
        Ok(())
    }

    fn open(&mut self, closer: &'static str) -> Result<()> {
        self.closers.push(closer);
        self.scanner.descend()
    }

    fn close(&mut self, closer: &str) {
        if self
            .closers
            .pop_if(|expected| *expected == closer)
            .is_some()
        {
            self.scanner.ascend();
        }
    }

    fn test(&mut self) -> Result<()> {
        let mut words = Vec::new();
        loop {
            self.scanner.skip_blanks_and_comment();
            let atoms = self.scanner.word()?;
            if bare(&atoms).as_deref() == Some("]]") {
                self.items.push(Item::Command(Body::Test(words)));
                return Ok(());
            }
            if !atoms.is_empty() {
                words.push(Word::from_atoms(atoms, false));
            } else if ["&&", "||", "|", "(", ")", "<", ">"]
                .into_iter()
                .any(|operator| self.scanner.eat(operator))
            {
                // A shell without `[[` would run or redirect here.
                words.push(Word::default().into_computed("operator".into()).into());
            } else {
                return Err(ParseError::Unclosed("`[[`"));
            }
        }
    }

    fn arithmetic(&mut self) -> Result<()> {
        let expression = self.scanner.arithmetic()?;
        let word = |text: &str| Item::Word(text.chars().map(Atom::Bare).collect());
        if matches!(self.items.last(), Some(Item::Word(keyword)) if bare(keyword).as_deref() == Some("for"))
        {
            self.items.extend([
                word("_"),
                word("in"),
                Item::Word(vec![Atom::Part(expression)]),
            ]);
        } else {
            self.items
                .push(Item::Command(Body::Arithmetic(expression.into())));
        }
        self.at_command = false;
        Ok(())
    }

    /// Reads a redirection, if one comes next.
    fn redirect(&mut self, descriptor: Option<u32>) -> Result<bool> {
        let Some(operator) = REDIRECTS
            .into_iter()
            .find(|operator| self.scanner.eat(operator))
        else {
            return Ok(false);
        };
        self.scanner.skip_blanks_and_comment();
        let atoms = self.scanner.word()?;
        if atoms.is_empty() {
            return Err(ParseError::Syntax);
        }
        let is_descriptor =
            bare(&atoms).is_some_and(|text| text == "-" || text.parse::<u8>().is_ok());
        let kind = match operator {
            "<<<" | "<<-" | "<<" => RedirectKind::Text,
            "<&" | ">&" if is_descriptor => RedirectKind::Duplicate,
            "<&" | ">&" if atoms[0] == Atom::Bare('-') => {
                return Err(ParseError::Unsupported("a word after `>&-`"));
            }
            "<" | "<&" => RedirectKind::Read,
            ">>" | "&>>" => RedirectKind::Append,
            _ => RedirectKind::Write,
        };
        let target = match operator {
            "<<" | "<<-" => {
                self.heredocs.push((
                    self.items.len() + 1,
                    Heredoc::new(atoms, operator == "<<-")?,
                ));
                Word::default()
            }
            "<<<" => Word::from_atoms(atoms.into_iter().chain([Atom::Bare('\n')]).collect(), false),
            _ => <[Word; 1]>::try_from(braces::expand(atoms))
                .map(|[word]| word)
                .map_err(|_| ParseError::Syntax)?,
        };
        // Bash expands the target of `>&` a second time.
        let plain = |text: &str| {
            text.split(['/', '.', '-'])
                .all(|name| name.is_empty() || is_name(name))
        };
        if operator == ">&" && !is_descriptor && !target.literal().is_some_and(plain) {
            return Err(ParseError::Unsupported("an expansion after `>&`"));
        }
        self.push_redirect(Redirect {
            descriptor,
            kind,
            target,
        });
        Ok(true)
    }

    fn push_redirect(&mut self, redirect: Redirect) {
        self.items
            .extend([Item::Operator(">"), Item::Redirect(redirect)]);
        self.at_command = false;
    }
}
