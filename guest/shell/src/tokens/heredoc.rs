//! The bodies of heredocs.

use super::scanner::Scanner;
use crate::tree::word::Atom;
use crate::{ParseError, Part, Result, Word};

/// A heredoc whose body starts after the next newline.
pub(crate) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl Heredoc {
    pub(crate) fn new(delimiter: Vec<Atom>, strips_tabs: bool) -> Result<Self> {
        let expands = delimiter.iter().all(|atom| matches!(atom, Atom::Bare(_)));
        let text = |atom| match atom {
            Atom::Bare(letter) => Ok(letter.to_string()),
            Atom::Part(Part::Literal(text)) => Ok(text),
            Atom::Part(_) => Err(ParseError::Unsupported(
                "an expansion as a heredoc's delimiter",
            )),
        };
        Ok(Self {
            delimiter: delimiter.into_iter().map(text).collect::<Result<_>>()?,
            expands,
            strips_tabs,
        })
    }

    /// Takes the body and its closing line from the scanner.
    pub(crate) fn read(&self, scanner: &mut Scanner, in_substitution: bool) -> Result<Word> {
        let mut body = String::new();
        // The line so far, where backslashes have joined several.
        let mut joined = String::new();
        loop {
            if scanner.rest.is_empty() {
                return Err(ParseError::Unclosed("a heredoc"));
            }
            let (line, rest) = scanner.rest.split_once('\n').unwrap_or((scanner.rest, ""));
            scanner.rest = rest;
            let line = self.stripped(line);
            let continued = body.ends_with("\\\n") && self.expands;
            if line == self.delimiter && !continued {
                break;
            }
            joined.push_str(line);
            if self.expands && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
                joined.pop();
            } else {
                let whole = self.stripped(&joined);
                // Bash also ends the body at `EOF)`, and at a delimiter made of joined lines.
                let closes =
                    in_substitution && whole.starts_with(&self.delimiter) && whole.contains(')');
                if closes || whole == self.delimiter || line == self.delimiter {
                    return Err(ParseError::Unsupported(
                        "a heredoc whose end depends on the shell",
                    ));
                }
                joined.clear();
            }
            body.extend([line, "\n"]);
        }
        if self.expands {
            scanner.within(&body).quoted(None)
        } else {
            Ok(body.as_str().into())
        }
    }

    fn stripped<'a>(&self, line: &'a str) -> &'a str {
        if self.strips_tabs {
            line.trim_start_matches('\t')
        } else {
            line
        }
    }
}
