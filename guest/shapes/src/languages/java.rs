//! JUnit 3 to 5, TestNG, AssertJ, Truth and Mockito.

use super::{Language, Marks, Meaning, Outline, no_settings};
use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{
    Code, Token, after, constant, count_phrase, find, has, inside, outermost, split,
};
use crate::{Off, Role, UnitKind, lists};

pub(super) const LANGUAGE: Language = Language {
    extensions: "java",
    syntax: Syntax {
        indented: false,
        ends_at_line: false,
        scripted: false,
        lifetimes: false,
    },
    role,
    outline,
    settings: no_settings,
    meaning,
    runner_probes: &[
        &["org.junit"],
        &["org.junit."],
        &["org.junit.Test"],
        &["junit"],
        &["surefire.test.class.path"],
    ],
};

const TEST_ANNOTATIONS: &str =
    "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property Theory";

fn role(name: &str, serves_tests: bool) -> Role {
    let stem = name.trim_end_matches(".java");
    let is_named = ["Test", "Tests", "TestCase", "IT"]
        .iter()
        .any(|end| stem.ends_with(end));
    match (serves_tests, is_named) {
        (_, true) => Role::Tests,
        (true, _) if stem.starts_with("Test") => Role::Tests,
        (true, _) => Role::Support,
        _ => Role::Source,
    }
}

fn outline<'a>(code: Code<'a>, role: Role) -> Outline<'a> {
    let mut outline = Outline::default();
    if role != Role::Source {
        members(code, &Marks::default(), false, &mut outline);
    }
    outline
}

/// `by_name` says that the class extends another, so JUnit 3 may run each `test…` method.
fn members<'a>(mut code: Code<'a>, around: &Marks<'a>, by_name: bool, outline: &mut Outline<'a>) {
    while !code.is_empty() {
        let (mut marks, mut kind) = (around.clone(), UnitKind::Helper);
        while has(code, 0, "@")
            && code
                .get(1)
                .is_some_and(|it| it.is_name() && !it.is("interface"))
        {
            let annotation = Chain::read(&code[1..]);
            code = &code[1 + annotation.code.len()..];
            mark(&annotation, &mut marks, &mut kind);
        }
        let is_field = find(code, "= ; {").is_some_and(|at| code[at].is("="));
        let end =
            find(code, if is_field { ";" } else { "; {" }).map_or(code.len(), |at| after(code, at));
        let member;
        (member, code) = code.split_at(end);
        let body = outermost(member).last().filter(|&at| member[at].is("{"));
        match (
            body,
            find(member, "class interface enum record"),
            find(member, "("),
        ) {
            (Some(body), Some(keyword), _) => {
                let by_name =
                    find(member, "extends").is_some() && !member.iter().any(|it| it.is("Test"));
                members(
                    inside(member, body),
                    &marks.within(member[keyword + 1].text),
                    by_name,
                    outline,
                );
            }
            (Some(body), None, Some(open @ 1..)) => {
                let name = member[open - 1].text;
                if by_name && name.starts_with("test") {
                    kind = UnitKind::Test;
                }
                if kind == UnitKind::Test && find(member, "private static").is_some() {
                    marks.switch_off(Off::NotCollected);
                }
                outline.declare(
                    kind,
                    name,
                    (inside(member, open), inside(member, body)),
                    marks,
                );
            }
            _ if has(member, 0, "import") || has(member, 0, "package") => {}
            _ => outline.rest.push(member),
        }
    }
}

fn mark<'a>(annotation: &Chain<'a>, marks: &mut Marks<'a>, kind: &mut UnitKind) {
    let (name, arguments) = (
        annotation.last().name,
        annotation.last().arguments.unwrap_or_default(),
    );
    match name {
        "Disabled" | "Ignore" => marks.switch_off(Off::Skipped),
        _ if name.starts_with("Disabled") || name.starts_with("Enabled") => marks.skip_if(None),
        _ if name.starts_with("Before") => *kind = UnitKind::File,
        _ if name.ends_with("Source") => marks.rows.push(arguments),
        _ if lists(TEST_ANNOTATIONS, name) => {
            *kind = UnitKind::Test;
            if count_phrase(arguments, &["enabled", "=", "false"]) > 0 {
                marks.switch_off(Off::Skipped);
            } else if arguments
                .iter()
                .any(|it| it.is_any("expected expectedExceptions"))
            {
                marks.switch_off(Off::ExpectedToFail);
            }
        }
        _ => {}
    }
}

fn meaning<'a>(chain: &Chain<'a>) -> Option<Meaning<'a>> {
    let (name, arguments) = chain.call()?;
    let condition = || {
        split(arguments, ",")
            .iter()
            .rev()
            .filter(|it| it.first().is_some_and(Token::is_name))
            .find_map(|it| constant(it))
    };
    Some(match name {
        "fail" | "AssertionError" => Meaning::Fails,
        "abort" | "SkipException" => Meaning::Skips(Off::Skipped),
        "assumeTrue" | "assumeFalse" if condition() == Some(name == "assumeFalse") => {
            Meaning::Skips(Off::Skipped)
        }
        _ if name.starts_with("assum") => Meaning::MaySkip,
        "of" | "arguments" if chain.has("Arguments arguments") => Meaning::Row,
        // `when(calc.mul(2, 3))` and `doReturn(6).when(calc).mul(2, 3)`.
        "when" | "given" => Meaning::Mocks(&arguments[find(arguments, "(")?.checked_sub(1)?]),
        "doReturn" | "doAnswer" => {
            Meaning::Mocks(chain.code.iter().rfind(|it| it.is(chain.last().name))?)
        }
        _ => return None,
    })
}
