//! One file for each language: how its tests are declared, and the words that its test libraries use.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{Code, Token};
use crate::{Off, Role, Setting, UnitKind, Word, lists};

const LANGUAGES: [&Language; 5] = [
    &go::LANGUAGE,
    &java::LANGUAGE,
    &javascript::LANGUAGE,
    &python::LANGUAGE,
    &rust::LANGUAGE,
];

pub(crate) struct Language {
    pub extensions: &'static str,
    pub syntax: Syntax,
    /// What a file is, from its name and whether it lies in a folder of tests.
    pub role: fn(&str, bool) -> Role,
    pub outline: for<'a> fn(Code<'a>, Role) -> Outline<'a>,
    /// What a file, given by its path, text and tokens, tells the runner.
    pub settings: fn(&str, &str, Code) -> Vec<Setting>,
    /// What a call does to its test, beyond what [`crate::assertion`] knows of every language.
    pub meaning: for<'a> fn(&Chain<'a>) -> Option<Meaning<'a>>,
    /// Tokens with which source code asks whether it runs under test.
    pub runner_probes: &'static [&'static [&'static str]],
}

pub(crate) fn of(path: &str) -> Option<&'static Language> {
    let extension = crate::path::extension(path);
    LANGUAGES
        .into_iter()
        .find(|language| lists(language.extensions, extension))
}

pub(crate) enum Meaning<'a> {
    Asserts,
    /// `t.Fatal(…)`: under an `if`, the assertion that the condition is false.
    Fails,
    Skips(Off),
    MaySkip,
    /// It replaces the function or module that this token names.
    Mocks(&'a Token<'a>),
    /// A failure within its arguments is caught.
    Swallows,
    /// Its arguments are one row of parameters.
    Row,
}

/// The test code of a file.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Test code outside the declarations.
    pub rest: Vec<Code<'a>>,
    /// In a source file, all that is test code, in order.
    pub test_code: Vec<Code<'a>>,
}

pub(crate) struct Declaration<'a> {
    pub kind: UnitKind,
    pub name: &'a str,
    pub parameters: Code<'a>,
    pub body: Code<'a>,
    pub marks: Marks<'a>,
}

/// What annotations say of a test: its own, and those of the classes, modules and groups around it.
#[derive(Clone, Default)]
pub(crate) struct Marks<'a> {
    pub group: Word,
    pub off: Option<Off>,
    pub skip_conditions: u32,
    pub rows: Vec<Code<'a>>,
    /// Annotations that are read as a part of its body, such as `@patch("calc.mul")`.
    pub preamble: Vec<Code<'a>>,
}

impl Marks<'_> {
    fn within(&self, name: &str) -> Self {
        Self {
            group: Word::of(&format!("{:?}{name}", self.group)),
            ..self.clone()
        }
    }

    fn switch_off(&mut self, off: Off) {
        self.off.get_or_insert(off);
    }

    /// `condition` is its value, if it is a constant.
    fn skip_if(&mut self, condition: Option<bool>) {
        match condition {
            Some(true) => self.switch_off(Off::Skipped),
            Some(false) => {}
            None => self.skip_conditions += 1,
        }
    }
}

impl<'a> Outline<'a> {
    fn declare(
        &mut self,
        kind: UnitKind,
        name: &'a str,
        (parameters, body): (Code<'a>, Code<'a>),
        marks: Marks<'a>,
    ) {
        if kind == UnitKind::File {
            self.rest.extend(marks.preamble);
            self.rest.push(body);
        } else {
            self.declarations.push(Declaration {
                kind,
                name,
                parameters,
                body,
                marks,
            });
        }
    }
}

fn no_settings(_: &str, _: &str, _: Code) -> Vec<Setting> {
    Vec::new()
}

/// The last name or text in the argument at `index`.
fn argument_end<'a>(arguments: Code<'a>, index: usize) -> Option<&'a Token<'a>> {
    crate::tokens::split(arguments, ",").get(index)?.last()
}
