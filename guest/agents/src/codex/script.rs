//! Reads the tool calls out of a code-mode script, for rollouts that log only the script and what it printed.
//!
//! Nearly all such scripts are one call with literal arguments, and one `text(...)` that prints its result:
//! `const r = await tools.exec_command({cmd: "cargo test"}); text(JSON.stringify(r))`.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// A longer script is not read.
const MAX_SCRIPT_BYTES: usize = 1024 * 1024;
/// With one of these, the script's text does not tell which calls ran, or how often.
const CONTROL_FLOW: [&str; 7] = ["if", "for", "while", "switch", "function", "map", "forEach"];

pub(super) struct Script {
    /// Each tool's name and arguments, in order.
    pub calls: Vec<(String, Value)>,
    /// It holds no text of its own that it could pass off as a command's result.
    pub prints_only_results: bool,
}

#[derive(Clone, PartialEq)]
enum Token<'a> {
    /// A name or a number.
    Word(&'a str),
    Text(String),
    /// A template with a `${...}` in it.
    Computed,
    Mark(char),
}

impl Script {
    /// `None` unless every call is sure to run once, with arguments that are written out.
    pub(super) fn read(source: &str) -> Option<Self> {
        use Token::{Mark, Text, Word};

        let tokens = tokens(source)?;
        let mut script = Self {
            calls: Vec::new(),
            prints_only_results: true,
        };
        let (mut rest, mut constants, mut branches) = (&tokens[..], HashMap::new(), false);
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (Word("const"), [Word(name), Mark('='), Text(text), Mark(';'), after @ ..]) => {
                    constants.insert(*name, text.as_str());
                    after
                }
                (Word("tools"), [Mark('.'), Word(tool), Mark('('), after @ ..]) if !branches => {
                    let (arguments, [Mark(')'), after @ ..]) = literal(after, &constants, 0)?
                    else {
                        return None;
                    };
                    script.calls.push(((*tool).to_owned(), arguments));
                    after
                }
                (Word("tools"), _) => return None,
                (Word(word), _) => {
                    branches |= CONTROL_FLOW.contains(word);
                    script.prints_only_results &= !constants.contains_key(word);
                    after
                }
                // Every runner's summary, and every exit code, has a digit in it.
                (Text(text), _) => {
                    script.prints_only_results &= !text.contains(|it: char| it.is_ascii_digit());
                    after
                }
                _ => after,
            };
        }
        Some(script)
    }
}

/// The value that `tokens` start with, and the tokens after it.
fn literal<'a, 'b>(
    tokens: &'a [Token<'b>],
    constants: &HashMap<&str, &str>,
    depth: usize,
) -> Option<(Value, &'a [Token<'b>])> {
    use Token::{Mark, Text, Word};

    let (first, mut rest) = tokens.split_first()?;
    let close = match first {
        Text(text) => return Some((text.as_str().into(), rest)),
        Word(word) => {
            let constant = constants.get(word).map(|text| Value::from(*text));
            return Some((constant.or_else(|| word.parse().ok())?, rest));
        }
        _ if depth >= proctor_base::limits::MAX_DOCUMENT_DEPTH => return None,
        Mark('{') => Mark('}'),
        Mark('[') => Mark(']'),
        _ => return None,
    };
    let (mut fields, mut items) = (Map::new(), Vec::new());
    while *rest.first()? != close {
        let (name, start) = match rest {
            [Word(name), Mark(':'), start @ ..] => (Some(*name), start),
            [Text(name), Mark(':'), start @ ..] => (Some(name.as_str()), start),
            // `{cmd}` is `{cmd: cmd}`.
            [Word(name), ..] if close == Mark('}') => (Some(*name), rest),
            _ => (None, rest),
        };
        let (value, after) = literal(start, constants, depth + 1)?;
        match name {
            Some(name) => drop(fields.insert(name.to_owned(), value)),
            None => items.push(value),
        }
        rest = after.strip_prefix(&[Mark(',')]).unwrap_or(after);
    }
    let value = if close == Mark('}') {
        fields.into()
    } else {
        items.into()
    };
    Some((value, &rest[1..]))
}

fn tokens(source: &str) -> Option<Vec<Token<'_>>> {
    let is_word = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if source.len() > MAX_SCRIPT_BYTES => return None,
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' | '`' => {
                let (token, length) = string(rest, first)?;
                tokens.push(token);
                length
            }
            _ if is_word(first) => {
                let length = rest.find(|letter| !is_word(letter)).unwrap_or(rest.len());
                tokens.push(Token::Word(&rest[..length]));
                length
            }
            _ => {
                tokens.push(Token::Mark(first));
                first.len_utf8()
            }
        };
        rest = rest[length..].trim_start();
    }
    Some(tokens)
}

/// The string that `source` starts with, and its length there.
fn string(source: &str, quote: char) -> Option<(Token<'static>, usize)> {
    let (mut text, mut is_computed) = (String::new(), false);
    let mut letters = source.char_indices().skip(1);
    loop {
        match letters.next()? {
            (_, '\\') => text.push(match letters.next()?.1 {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digits: String = letters.by_ref().take(4).map(|(_, it)| it).collect();
                    let code = u32::from_str_radix(&digits, 16).ok()?;
                    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
                }
                other => other,
            }),
            (at, letter) if letter == quote => {
                let token = if is_computed {
                    Token::Computed
                } else {
                    Token::Text(text)
                };
                return Some((token, at + 1));
            }
            (at, letter) => {
                is_computed |= quote == '`' && source[at..].starts_with("${");
                text.push(letter);
            }
        }
    }
}
