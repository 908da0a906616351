//! Splits code into tokens and pairs its brackets, in one pass. Comments are dropped.

use crate::tokens::{Kind, Token};
use crate::{Unreadable, holds_any, lists};

/// Brackets within brackets. Readers of the tokens recurse this deep.
pub(crate) const MAX_DEPTH: usize = 200;
/// A quote that never closes is searched to its end in vain. This bounds how often each byte may be.
const MAX_VAIN_PASSES: usize = 64;
const OPERATORS: &str = "=== !== ... == != <= >= && || => -> := :: ?. += -=";
const PYTHON_BLOCKS: &str =
    "def class if elif else for while try except finally with async match case";

/// How one language writes comments, texts and blocks.
pub(crate) struct Syntax {
    /// Comments start with `#`, three quotes open a long text, and indentation makes blocks.
    pub indented: bool,
    /// A line's end can end a statement.
    pub ends_at_line: bool,
    /// `/…/` is a pattern, and `${…}` in backticks is code.
    pub scripted: bool,
    /// `'a` is a lifetime, `r#"…"#` a text, and a text may span lines.
    pub lifetimes: bool,
}

pub(crate) struct Lexed<'a> {
    /// Every opening bracket has its closing one. An indented block is put in brackets too, opened by its `:`.
    pub tokens: Vec<Token<'a>>,
    pub commented_assertions: u32,
}

pub(crate) fn lex<'a>(text: &'a str, syntax: &Syntax) -> Result<Lexed<'a>, Unreadable> {
    let mut lexer = Lexer {
        text,
        syntax,
        at: 0,
        line_start: Some(0),
        header_indent: None,
        searched_in_vain: 0,
        open: Vec::new(),
        lexed: Lexed {
            tokens: Vec::with_capacity(text.len() / 8),
            commented_assertions: 0,
        },
    };
    while lexer.at < text.len() {
        lexer.step();
        if lexer.open.len() > MAX_DEPTH || lexer.searched_in_vain > MAX_VAIN_PASSES * text.len() {
            return Err(Unreadable::TooDeep);
        }
    }
    lexer.close_down_to(0);
    Ok(lexer.lexed)
}

struct Lexer<'a, 's> {
    text: &'a str,
    syntax: &'s Syntax,
    at: usize,
    /// Where the line began, until it has a token.
    line_start: Option<usize>,
    /// The indentation of a line such as `if x`, until its `:`.
    header_indent: Option<usize>,
    searched_in_vain: usize,
    /// The index of each open bracket and, for an indented block, its header's indentation.
    open: Vec<(usize, Option<usize>)>,
    lexed: Lexed<'a>,
}

impl<'a> Lexer<'a, '_> {
    fn step(&mut self) {
        let rest = &self.text[self.at..];
        let bytes = rest.as_bytes();
        let indented = self.syntax.indented;
        match bytes[0] {
            b'\n' => {
                self.at += 1;
                if !indented || !self.is_in_brackets() {
                    self.line_start = Some(self.at);
                }
            }
            0..=b' ' => {
                self.at += bytes
                    .iter()
                    .take_while(|&&it| it <= b' ' && it != b'\n')
                    .count()
            }
            b'\\' if indented => self.at += 1 + usize::from(rest[1..].starts_with('\n')),
            b'#' if indented => self.comment(rest.find('\n').unwrap_or(rest.len())),
            b'/' if !indented && rest.starts_with("//") => {
                self.comment(rest.find('\n').unwrap_or(rest.len()))
            }
            b'/' if !indented && rest.starts_with("/*") => {
                self.comment(rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
            }
            b'/' if self.syntax.scripted && self.expects_value() => self.pattern(rest),
            b'"' | b'\'' | b'`' => self.quoted(rest),
            b'0'..=b'9' => self.take(Kind::Number, number_length(bytes)),
            byte if is_name_byte(byte) => self.name(rest),
            b'(' | b'[' | b'{' => self.open(None),
            b':' if self.header_indent.is_some()
                && !self.is_in_brackets()
                && !rest.starts_with(":=") =>
            {
                let indent = self.header_indent.take();
                self.open(indent);
            }
            b')' => self.close("("),
            b']' => self.close("["),
            b'}' => self.close("{"),
            _ => {
                let may_go_on = bytes.get(1).is_some_and(|next| b"=.&|>:".contains(next));
                let mut operators = OPERATORS.split(' ').take_while(|_| may_go_on);
                self.take(
                    Kind::Operator,
                    operators
                        .find(|it| rest.starts_with(it))
                        .map_or(1, str::len),
                );
            }
        }
    }

    fn is_in_brackets(&self) -> bool {
        self.open.last().is_some_and(|(_, indent)| indent.is_none())
    }

    fn comment(&mut self, length: usize) {
        let words = self.text[self.at..self.at + length].trim_start_matches(['/', '*', '#', ' ']);
        let may_assert = words.starts_with(['a', 'e', 's', 't', 'r']);
        if may_assert && holds_any(words, "assert expect( t.Error t.Fatal require.") {
            self.lexed.commented_assertions += 1;
        }
        self.at += length;
    }

    fn name(&mut self, rest: &'a str) {
        let length = rest.bytes().take_while(|&byte| is_name_byte(byte)).count();
        let (name, after) = rest.split_at(length);
        if self.syntax.lifetimes && matches!(name, "r" | "br" | "cr") {
            let hashes = after.bytes().take_while(|&byte| byte == b'#').count();
            if let Some(inside) = after[hashes..].strip_prefix('"') {
                let closing = format!("\"{}", &after[..hashes]);
                let end = inside.find(&closing).unwrap_or(inside.len());
                return self.push(Kind::Text, &inside[..end], length + 2 * closing.len() + end);
            }
        }
        let is_prefix =
            after.starts_with(['"', '\'']) && lists("r b f u rb br rf fr R B F U", name);
        if is_prefix && !self.syntax.scripted {
            self.at += length;
        } else {
            self.take(Kind::Name, length);
        }
    }

    fn quoted(&mut self, rest: &'a str) {
        let Syntax {
            scripted,
            lifetimes,
            ..
        } = *self.syntax;
        let is_long =
            !scripted && !lifetimes && (rest.starts_with("\"\"\"") || rest.starts_with("'''"));
        let (quote, inside) = rest.split_at(if is_long { 3 } else { 1 });
        let is_lifetime = lifetimes
            && quote == "'"
            && !inside.starts_with('\\')
            && inside.chars().nth(1) != Some('\'');
        let end = match quote {
            _ if is_lifetime => None,
            "`" if scripted => template_end(inside.as_bytes()),
            "`" => inside.find('`'),
            _ => text_end(inside.as_bytes(), quote.as_bytes(), is_long || lifetimes),
        };
        match end {
            Some(end) => self.push(Kind::Text, &inside[..end], end + 2 * quote.len()),
            None if is_lifetime => self.take(Kind::Operator, 1),
            None => self.unclosed(rest, is_long || lifetimes || quote == "`"),
        }
    }

    /// Whether a `/` here would start a pattern, and not divide.
    fn expects_value(&self) -> bool {
        self.lexed.tokens.last().is_none_or(|last| match last.kind {
            Kind::Operator => last.text != "<",
            Kind::Name => last.text == "return",
            kind => kind == Kind::Open,
        })
    }

    fn pattern(&mut self, rest: &'a str) {
        let (mut in_class, mut escaped) = (false, false);
        for (at, byte) in rest.bytes().enumerate().skip(1) {
            match byte {
                b'\n' => break,
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'[' | b']' => in_class = byte == b'[',
                b'/' if !in_class => return self.push(Kind::Text, &rest[1..at], at + 1),
                _ => {}
            }
        }
        self.unclosed(rest, false);
    }

    /// An apostrophe or a slash in JSX.
    fn unclosed(&mut self, rest: &str, spans_lines: bool) {
        self.searched_in_vain += if spans_lines {
            rest.len()
        } else {
            rest.find('\n').unwrap_or(rest.len())
        };
        self.take(Kind::Operator, 1);
    }

    fn open(&mut self, indent: Option<usize>) {
        self.take(Kind::Open, 1);
        self.open.push((self.lexed.tokens.len() - 1, indent));
    }

    /// A bracket that closes nothing is dropped, and one that skips others closes them too.
    fn close(&mut self, opening: &str) {
        let tokens = &self.lexed.tokens;
        if let Some(depth) = self
            .open
            .iter()
            .rposition(|&(at, _)| tokens[at].text == opening)
        {
            self.close_down_to(depth);
        }
        self.line_start = None;
        self.at += 1;
    }

    fn close_down_to(&mut self, depth: usize) {
        let tokens = &mut self.lexed.tokens;
        for (at, _) in self.open.drain(depth..).rev() {
            tokens.push(Token::new(Kind::Close, ""));
            tokens[at].length = (tokens.len() - at) as u32;
        }
    }

    fn take(&mut self, kind: Kind, length: usize) {
        self.push(kind, &self.text[self.at..self.at + length], length);
    }

    fn push(&mut self, kind: Kind, text: &'a str, length: usize) {
        let mut token = Token::new(kind, text);
        if let Some(line_start) = self.line_start.take() {
            token.starts_line = true;
            token.follows_statement = self.syntax.indented
                || (self.syntax.ends_at_line
                    && !token.continues_line()
                    && self.lexed.tokens.last().is_none_or(Token::may_end_line));
            if self.syntax.indented {
                let indent = self.at - line_start;
                let ended = self
                    .open
                    .iter()
                    .position(|&(_, header)| header >= Some(indent));
                self.close_down_to(ended.unwrap_or(self.open.len()));
                self.header_indent = token.is_any(PYTHON_BLOCKS).then_some(indent);
            }
        }
        self.lexed.tokens.push(token);
        self.at = (self.at + length).min(self.text.len());
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn number_length(bytes: &[u8]) -> usize {
    let goes_on = |at: usize| {
        let before_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match bytes[at] {
            b'.' => before_digit,
            b'-' => before_digit && bytes[at - 1] == b'e',
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    (1..bytes.len())
        .find(|&at| !goes_on(at))
        .unwrap_or(bytes.len())
}

fn text_end(inside: &[u8], quote: &[u8], spans_lines: bool) -> Option<usize> {
    let mut at = 0;
    loop {
        match *inside.get(at)? {
            b'\\' => at += 2,
            b'\n' if !spans_lines => return None,
            byte if byte == quote[0] && inside[at..].starts_with(quote) => return Some(at),
            _ => at += 1,
        }
    }
}

/// A template may hold code, which may hold templates.
fn template_end(inside: &[u8]) -> Option<usize> {
    let (mut at, mut open) = (0, vec![b'`']);
    loop {
        let in_text = open.last() == Some(&b'`');
        match *inside.get(at)? {
            b'\\' => at += 1,
            b'`' if open.len() == 1 => return Some(at),
            b'`' if in_text => drop(open.pop()),
            b'}' if !in_text => drop(open.pop()),
            byte @ (b'`' | b'{') if !in_text => open.push(byte),
            b'$' if in_text && inside.get(at + 1) == Some(&b'{') => {
                open.push(b'{');
                at += 1;
            }
            _ => {}
        }
        at += 1;
    }
}
