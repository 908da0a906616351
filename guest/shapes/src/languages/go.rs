//! Go's `testing` package, and testify.

use super::{Language, Marks, Meaning, Outline};
use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{Code, after, count_phrase, find, has, inside, outermost, statement};
use crate::{Effect, Off, Role, Setting, UnitKind, lists};

pub(super) const LANGUAGE: Language = Language {
    extensions: "go",
    syntax: Syntax {
        indented: false,
        ends_at_line: true,
        scripted: false,
        lifetimes: false,
    },
    role,
    outline,
    settings,
    meaning,
    runner_probes: &[
        &["testing", ".", "Testing"],
        &["Lookup", "(", "test.v"],
        &[",", ".test", ""],
    ],
};

/// These have an `Error` or a `Fatal` that fails no test.
const NOT_TESTING: &str = "fmt http log slog logger errors status";

fn role(name: &str, serves_tests: bool) -> Role {
    match name.ends_with("_test.go") {
        true if !name.starts_with(['_', '.']) => Role::Tests,
        false if !serves_tests => Role::Source,
        _ => Role::Support,
    }
}

fn outline<'a>(mut code: Code<'a>, role: Role) -> Outline<'a> {
    let mut outline = Outline::default();
    while role != Role::Source && !code.is_empty() {
        let line = statement(code);
        code = &code[line.len().max(1)..];
        match function(line) {
            Some(("init" | "TestMain", _, function)) => {
                outline.declare(UnitKind::File, "", function, Marks::default())
            }
            Some((name, receiver, function)) => {
                let is_test = role == Role::Tests
                    && ["Test", "Fuzz", "Example"].iter().any(|prefix| {
                        name.strip_prefix(prefix)
                            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
                    });
                let kind = if is_test {
                    UnitKind::Test
                } else {
                    UnitKind::Helper
                };
                let marks = if receiver.is_empty() {
                    Marks::default()
                } else {
                    Marks::default().within(receiver)
                };
                outline.declare(kind, name, function, marks);
            }
            None if line
                .first()
                .is_some_and(|it| it.is_any("package import type")) => {}
            None => outline.rest.push(line),
        }
    }
    outline
}

/// The name, receiver type, parameters and body of `func (s *Suite) TestName(t *testing.T) {…}`.
fn function<'a>(line: Code<'a>) -> Option<(&'a str, &'a str, (Code<'a>, Code<'a>))> {
    let body = outermost(line)
        .last()
        .filter(|&at| line[0].is("func") && line[at].is("{"))?;
    let (name, receiver) = if has(line, 1, "(") {
        (after(line, 1), inside(line, 1).last())
    } else {
        (1, None)
    };
    let parameters = name + find(&line[name..], "(")?;
    let receiver = receiver.map_or("", |token| token.text);
    Some((
        line[name].text,
        receiver,
        (inside(line, parameters), inside(line, body)),
    ))
}

fn meaning<'a>(chain: &Chain<'a>) -> Option<Meaning<'a>> {
    let (name, arguments) = (chain.last().name, chain.last().arguments?);
    let is_testing = chain.links.len() > 1 && !lists(NOT_TESTING, chain.root());
    Some(match name {
        // `err.Error()` has no argument.
        "Error" | "Errorf" | "Fatal" | "Fatalf" if is_testing && !arguments.is_empty() => {
            Meaning::Fails
        }
        "Fail" | "FailNow" | "Failf" if is_testing => Meaning::Fails,
        "Skip" | "Skipf" | "SkipNow" if is_testing => Meaning::Skips(Off::Skipped),
        _ if chain.has("require Require Expect")
            || (lists("s suite is", chain.root()) && crate::assertion::is_matcher(name)) =>
        {
            Meaning::Asserts
        }
        _ => return None,
    })
}

fn settings(path: &str, text: &str, code: Code) -> Vec<Setting> {
    if !path.ends_with("_test.go") {
        return Vec::new();
    }
    let header = text
        .lines()
        .take_while(|line| !line.starts_with("package "));
    let constraints = header.filter_map(|line| {
        line.strip_prefix("//go:build")
            .or(line.strip_prefix("// +build"))
    });
    let mut settings: Vec<_> = constraints
        .map(|tags| Setting::new("go:build", Effect::Excludes, tags.trim()))
        .collect();
    let main = (1..code.len()).find(|&at| code[at].is("TestMain") && code[at - 1].is("func"));
    if let Some(main) = main.map(|at| statement(&code[at..])) {
        let parameter = main.get(2).map_or("", |token| token.text);
        let passes_tests_on = main.iter().filter(|token| token.is(parameter)).count() > 1;
        if !passes_tests_on
            || count_phrase(main, &["Exit", "(", "0"]) == count_phrase(main, &["Exit", "("]).max(1)
        {
            settings.push(Setting::new("TestMain", Effect::HidesFailures, ""));
        }
    }
    settings
}
