//! Reads what stands between a name and its value, in configuration, code, command lines and logs.

use crate::bytes::run;
use crate::shape::is_identifier;

const MAX_GAP_BYTES: usize = 64;
const MAX_TYPE_BYTES: usize = 24;
/// They may join a name to its value, in a URL, a page, a sentence or a template's parameters.
const LOOSE_LINKS: [&str; 8] = [
    "%3D",
    "&quot;:&quot;",
    "→",
    "-> ",
    "是",
    "为",
    ",ParameterValue=",
    "' + ",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// `name=value`
    Equals,
    /// `name: value`
    Colon,
    /// `name = value`, `name := value`, `name => value`
    Operator,
    /// `name value`
    Blank,
    /// `name("value")`, `"name", "value"`, `name || "value"`, `name == "value"`, `name = wrap("value")`
    Argument,
    /// `<name>value`
    Element,
}

/// A quotation mark, behind backslashes if it is inside a JSON string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Quote {
    pub mark: u8,
    pub backslashes: usize,
}

pub(super) struct Assignment {
    pub link: Link,
    pub name_quote: Option<Quote>,
    /// The quotes that a mask needs, should this be a JSON member whose value is a number.
    pub json_quote: Option<&'static str>,
    pub quote: Option<Quote>,
    /// Where the value starts, inside its quotes.
    pub start: usize,
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Assignment {
    /// Reads on from the end of a name.
    pub(super) fn read(text: &[u8], name_end: usize) -> Option<Self> {
        let mut cursor = Cursor { text, at: name_end };
        let mut name_quote = cursor.quote();
        if name_quote.is_some() {
            let _ = cursor.take("]") || cursor.take(")");
            name_quote = cursor.value_field().unwrap_or(name_quote);
        }
        let mut link = cursor.link(name_quote.is_some())?;
        cursor.gap();
        if link != Link::Element && cursor.wrapper() {
            link = Link::Argument;
        }
        if matches!(link, Link::Colon | Link::Blank) && name_quote.is_none() {
            cursor.type_annotation();
            cursor.yaml_anchor();
        }
        // Of Python's three quotes, the last will do.
        if matches!(
            cursor.rest(),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]
        ) {
            cursor.at += 2;
        }
        let quote = cursor.quote();
        if link == Link::Argument && quote.is_none() {
            return None;
        }
        let json_quote = name_quote
            .filter(|quote| quote.mark == b'"' && link == Link::Colon)
            .map(|quote| &r#"\\\""#[3 - quote.backslashes..]);
        Some(Self {
            link,
            name_quote,
            json_quote,
            quote,
            start: cursor.at,
        })
    }

    /// A command's argument, which starts at `start`.
    pub(super) fn argument(text: &[u8], start: usize) -> Self {
        let mut cursor = Cursor { text, at: start };
        let quote = cursor.quote();
        Self {
            link: Link::Blank,
            name_quote: None,
            json_quote: None,
            quote,
            start: cursor.at,
        }
    }

    pub(super) fn is_literal(&self) -> bool {
        self.link == Link::Equals || self.quote.is_some() && self.link != Link::Argument
    }
}

impl Cursor<'_> {
    fn rest(&self) -> &[u8] {
        &self.text[self.at..]
    }

    fn take(&mut self, wanted: &str) -> bool {
        let found = self.rest().starts_with(wanted.as_bytes());
        self.at += if found { wanted.len() } else { 0 };
        found
    }

    /// Passes the `,"value"` of `{"name":"PASSWORD","value":"…"}`, or its like in XML, and gives its closing quote.
    fn value_field(&mut self) -> Option<Option<Quote>> {
        let mut ahead = Cursor { ..*self };
        ahead.take(",");
        ahead.gap();
        ahead.quote();
        let closing = (ahead.take("value") || ahead.take("Value")).then(|| ahead.quote())?;
        matches!(ahead.rest(), [b':' | b'=', ..]).then(|| {
            self.at = ahead.at;
            closing
        })
    }

    fn link(&mut self, name_is_quoted: bool) -> Option<Link> {
        let spaced = self.gap();
        if LOOSE_LINKS.iter().any(|link| self.take(link)) {
            return Some(Link::Blank);
        }
        let (link, length) = match self.rest() {
            [b'=' | b'!', b'=', b'=', ..] => (Link::Argument, 3),
            [b'=' | b'!', b'=', ..] | [b'|', b'|', ..] | [b'?', b'?' | b':', ..] => {
                (Link::Argument, 2)
            }
            [b'o', b'r', b' ', ..] if spaced => (Link::Argument, 2),
            [b'=', b'~', ..] | [b':', b':', ..] => return None,
            // The default in `${TOKEN:-value}`.
            [b':', b'-', next, ..] if next.is_ascii_alphanumeric() => (Link::Operator, 2),
            // Markdown's `**Password:** value`, `**Password**: value` and `| Password | value |`.
            [b':', b'*', b'*', b' ', ..] | [b'*', b'*', b':', ..] => (Link::Colon, 3),
            [b'|', b' ', ..] | [b'i', b's', b' ' | b':', ..] if spaced && !name_is_quoted => {
                (Link::Blank, 2 + usize::from(self.rest()[0] == b'i'))
            }
            [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => (Link::Operator, 2),
            [b'=', b' ', ..] if !spaced => return None,
            [b'=', ..] => (if spaced { Link::Operator } else { Link::Equals }, 1),
            [b':', ..] => (Link::Colon, 1),
            colon if colon.starts_with("：".as_bytes()) => (Link::Colon, "：".len()),
            [b',', ..] if name_is_quoted => (Link::Argument, 1),
            _ if name_is_quoted => return None,
            [b'(', ..] => (Link::Argument, 1),
            [b'>', ..] if !spaced => (Link::Element, 1),
            _ if spaced => (Link::Blank, 0),
            _ => return None,
        };
        self.at += length;
        Some(link)
    }

    /// Passes blanks and colour codes, and says whether there was a blank.
    fn gap(&mut self) -> bool {
        let (limit, mut spaced) = (self.at + MAX_GAP_BYTES, false);
        while self.at < limit {
            if self.take(" ") || self.take("\t") {
                spaced = true;
            } else if self.take("\x1b[") {
                self.at += run(self.rest(), MAX_GAP_BYTES, |byte| {
                    byte.is_ascii_digit() || byte == b';'
                })
                .len();
                self.take("m");
            } else {
                break;
            }
        }
        spaced
    }

    /// Passes the `SecretStr(` of `SecretStr("…")`, or the `b` of `b"…"`.
    fn wrapper(&mut self) -> bool {
        let name = run(self.rest(), MAX_TYPE_BYTES, |byte| {
            is_identifier(byte) || b":.[]@".contains(&byte)
        });
        let length = match (name, &self.rest()[name.len()..]) {
            ([_, ..], [b'(', b'"' | b'\'', ..] | [b'(', b'\\', b'"', ..]) => name.len() + 1,
            ([b'b' | b'r' | b'u' | b'@'], [b'"' | b'\'', next, ..])
                if next.is_ascii_alphanumeric() =>
            {
                1
            }
            _ => 0,
        };
        self.at += length;
        length > 0
    }

    /// Passes the `&str = ` of `KEY: &str = "…"`.
    fn type_annotation(&mut self) {
        let name = run(self.rest(), MAX_TYPE_BYTES, |byte| {
            is_identifier(byte) || b"&[]?".contains(&byte)
        })
        .len();
        if matches!(
            self.rest()[name..],
            [b' ', b'=', b' ', b'"' | b'\'' | b'`' | b'\\', ..]
        ) {
            self.at += name + " = ".len();
        }
    }

    /// Passes the `&name ` of `password: &name value`.
    fn yaml_anchor(&mut self) {
        let anchor = run(self.rest(), MAX_TYPE_BYTES, |byte| {
            is_identifier(byte) || byte == b'&'
        });
        if anchor.starts_with(b"&")
            && matches!(self.rest()[anchor.len()..], [b' ', next, ..] if next.is_ascii_alphanumeric() || next == b'[')
        {
            self.at += anchor.len() + 1;
        }
    }

    fn quote(&mut self) -> Option<Quote> {
        let backslashes = run(self.rest(), 3, |byte| byte == b'\\').len();
        let mark = *self
            .rest()
            .get(backslashes)
            .filter(|mark| matches!(mark, b'"' | b'\'') && backslashes != 2)?;
        self.at += backslashes + 1;
        Some(Quote { mark, backslashes })
    }
}
