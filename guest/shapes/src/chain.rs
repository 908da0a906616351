//! A name with its members and calls, such as `expect(x).not.toBe(1)`.

use crate::lists;
use crate::tokens::{Code, Kind, after, has, inside};

pub(crate) struct Chain<'a> {
    /// Never empty.
    pub links: Vec<Link<'a>>,
    /// Its tokens.
    pub code: Code<'a>,
}

pub(crate) struct Link<'a> {
    /// Empty for a call of a call's result, as in `it.each(rows)(…)`.
    pub name: &'a str,
    pub arguments: Option<Code<'a>>,
    /// How many of the chain's tokens come before it.
    pub start: usize,
}

impl<'a> Chain<'a> {
    /// The chain that starts at the name `code[0]`.
    pub(crate) fn read(code: Code<'a>) -> Self {
        let link = |start: usize| Link {
            name: code[start].text,
            start,
            arguments: None,
        };
        let (mut links, mut at) = (vec![link(0)], 1);
        while let Some(token) = code.get(at).filter(|token| !token.follows_statement) {
            let next = code.get(at + 1);
            if token.is_dot() && next.is_some_and(|next| next.is_name()) {
                links.push(link(at + 1));
                at += 2;
                continue;
            }
            let is_macro = token.is("!") && next.is_some_and(|next| next.kind == Kind::Open);
            let open = at + usize::from(is_macro) + type_arguments(&code[at..]);
            let (arguments, end) = if is_macro || has(code, open, "(") {
                (inside(code, open), after(code, open))
            } else if token.kind == Kind::Text && code[at - 1].is("each") {
                (&code[at..=at], at + 1)
            } else {
                break;
            };
            match links.last_mut() {
                Some(last) if last.arguments.is_none() => last.arguments = Some(arguments),
                _ => links.push(Link {
                    name: "",
                    start: at,
                    arguments: Some(arguments),
                }),
            }
            at = end;
        }
        Self {
            links,
            code: &code[..at],
        }
    }

    pub(crate) fn root(&self) -> &'a str {
        self.links[0].name
    }

    pub(crate) fn last(&self) -> &Link<'a> {
        &self.links[self.links.len() - 1]
    }

    /// The first link whose name is among the space-separated `names`.
    pub(crate) fn link(&self, names: &str) -> Option<&Link<'a>> {
        self.links.iter().find(|link| lists(names, link.name))
    }

    pub(crate) fn has(&self, names: &str) -> bool {
        self.link(names).is_some()
    }

    /// The first link that is called.
    pub(crate) fn call(&self) -> Option<(&'a str, Code<'a>)> {
        self.links
            .iter()
            .find_map(|link| Some((link.name, link.arguments?)))
    }
}

/// The length of the `<Row>` in `it.each<Row>(…)`, or 0.
fn type_arguments(code: Code) -> usize {
    const MAX_TOKENS: usize = 64;
    if !code[0].is("<") {
        return 0;
    }
    let end = crate::tokens::outermost(code)
        .take(MAX_TOKENS)
        .take_while(|&at| !code[at].is_any("; && || and or") && !code[at].follows_statement)
        .find(|&at| code[at].is(">") && has(code, at + 1, "("));
    end.map_or(0, |end| end + 1)
}
