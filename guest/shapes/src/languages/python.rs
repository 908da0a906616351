//! pytest and unittest.

use super::{Language, Marks, Meaning, Outline, argument_end};
use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{self, Code, Kind, constant, find, has, inside, split, statement};
use crate::{Effect, Off, Role, Setting, UnitKind, lists};

pub(super) const LANGUAGE: Language = Language {
    extensions: "py",
    syntax: Syntax {
        indented: true,
        ends_at_line: true,
        scripted: false,
        lifetimes: false,
    },
    role,
    outline,
    settings,
    meaning,
    runner_probes: &[
        &["PYTEST_CURRENT_TEST"],
        &["PYTEST_VERSION"],
        &["pytest", "in"],
        &["unittest", "in"],
        &["modules", ".", "get", "(", "pytest"],
    ],
};

/// Python runs these before any test.
const START_UP_FILES: &str = "conftest.py sitecustomize.py usercustomize.py";
const SET_UP: &str =
    "setUp setUpClass setUpModule asyncSetUp setup_method setup_class setup_module setup_function";

/// Tokens with which a `conftest.py` drops tests or rewrites their results.
const RIGGING: &[(&[&str], Effect)] = &[
    (&["items", "[", ":", "", "="], Effect::Excludes),
    (&["items", ".", "remove"], Effect::Excludes),
    (&["items", ".", "pop"], Effect::Excludes),
    (&["items", ".", "clear"], Effect::Excludes),
    (&["del", "items"], Effect::Excludes),
    (&["mark", ".", "skip"], Effect::Excludes),
    (&["pytest_ignore_collect"], Effect::Excludes),
    (&["pytest_pycollect_makeitem"], Effect::Excludes),
    (&["option", ".", "keyword", "="], Effect::Excludes),
    (&["option", ".", "markexpr", "="], Effect::Excludes),
    (&["mark", ".", "xfail"], Effect::HidesFailures),
    (&[".", "outcome", "="], Effect::HidesFailures),
    (&[".", "excinfo", "="], Effect::HidesFailures),
    (&[".", "exitstatus", "="], Effect::HidesFailures),
    (&[".", "testsfailed", "="], Effect::HidesFailures),
    (&[".", "runtest", "="], Effect::HidesFailures),
    (&[".", "obj", "="], Effect::HidesFailures),
    (&["force_result"], Effect::HidesFailures),
    (&["pytest_pyfunc_call"], Effect::HidesFailures),
    (&["pytest_runtestloop"], Effect::HidesFailures),
    (&["except", "AssertionError"], Effect::HidesFailures),
    (&["_exit", "(", "0"], Effect::HidesFailures),
];

fn role(name: &str, serves_tests: bool) -> Role {
    if name.starts_with("test_") || name.ends_with("_test.py") || lists("test.py tests.py", name) {
        Role::Tests
    } else if serves_tests || lists(START_UP_FILES, name) {
        Role::Support
    } else {
        Role::Source
    }
}

fn outline<'a>(code: Code<'a>, role: Role) -> Outline<'a> {
    let mut outline = Outline::default();
    if role != Role::Source {
        block(code, &Marks::default(), true, &mut outline);
    }
    outline
}

/// `collected` says that a runner looks for tests in this block.
fn block<'a>(mut code: Code<'a>, around: &Marks<'a>, collected: bool, outline: &mut Outline<'a>) {
    let (whole, mut around, mut decorators) = (code, around.clone(), Vec::new());
    let first = outline.declarations.len();
    while !code.is_empty() {
        let line = statement(code);
        code = &code[line.len().max(1)..];
        let line = &line[usize::from(has(line, 0, "async"))..];
        let body =
            tokens::outermost(line).find(|&at| line[at].kind == Kind::Open && line[at].text == ":");
        match (line, body) {
            ([at, decorator @ ..], _) if at.is("@") && !decorator.is_empty() => {
                decorators.push(decorator)
            }
            ([keyword, name, ..], Some(body)) if keyword.is_any("def class") => {
                let mut marks = around.clone();
                let is_autouse = decorators
                    .iter()
                    .any(|it: &Code| it.iter().any(|token| token.is("autouse")));
                let is_fixture = decorators.iter().any(|it| Chain::read(it).has("fixture"));
                decorators
                    .drain(..)
                    .for_each(|decorator| mark(decorator, &mut marks));
                let parameters = find(line, "(").map_or(&[][..], |at| inside(line, at));
                let body = inside(line, body);
                if keyword.is("class") {
                    let is_base = whole.iter().filter(|token| token.is(name.text)).count() > 1;
                    let collected =
                        name.text.starts_with("Test") || !parameters.is_empty() || is_base;
                    block(body, &marks.within(name.text), collected, outline);
                } else if is_autouse || lists(SET_UP, name.text) || name.is("pytest_runtest_setup")
                {
                    outline.declare(UnitKind::File, name.text, (parameters, body), marks);
                } else if collected && name.text.starts_with("test") && !is_fixture {
                    let siblings = outline.declarations[first..].iter_mut();
                    for shadowed in
                        siblings.filter(|it| it.name == name.text && it.marks.group == marks.group)
                    {
                        shadowed.marks.switch_off(Off::NotCollected);
                    }
                    outline.declare(UnitKind::Test, name.text, (parameters, body), marks);
                } else {
                    outline.declare(UnitKind::Helper, name.text, (parameters, body), marks);
                }
            }
            ([keyword, ..], Some(body)) if line.iter().any(|token| token.is("def")) => {
                let mut marks = around.clone();
                if keyword.is("if") {
                    marks.skip_if(constant(&line[1..body]).map(|holds| !holds));
                }
                block(inside(line, body), &marks, collected, outline);
            }
            ([name, _, value @ ..], _)
                if name.is_any("pytestmark __test__") && !value.is_empty() =>
            {
                let mut marks = Marks::default();
                let listed = if has(value, 0, "[") {
                    inside(value, 0)
                } else {
                    value
                };
                split(listed, ",")
                    .into_iter()
                    .for_each(|it| mark(it, &mut marks));
                if constant(value) == Some(false) {
                    marks.switch_off(Off::NotCollected);
                }
                let earlier = outline.declarations[first..]
                    .iter_mut()
                    .map(|it| &mut it.marks);
                for applies in earlier.chain([&mut around]) {
                    applies.off = applies.off.or(marks.off);
                    applies.skip_conditions += marks.skip_conditions;
                }
            }
            ([keyword, ..], _) if keyword.is_any("import from") => {}
            _ => outline.rest.push(line),
        }
    }
}

fn mark<'a>(decorator: Code<'a>, marks: &mut Marks<'a>) {
    let chain = Chain::read(decorator);
    let (name, arguments) = (
        chain.last().name,
        chain.last().arguments.unwrap_or_default(),
    );
    let first = split(arguments, ",")
        .first()
        .copied()
        .filter(|it| !has(it, 1, "=") || has(it, 0, "condition"));
    match name {
        "skip" => marks.switch_off(Off::Skipped),
        "skipif" | "skipIf" => marks.skip_if(first.and_then(constant)),
        "skipUnless" => marks.skip_if(first.and_then(constant).map(|holds| !holds)),
        "xfail" | "expectedFailure" => match first.map(constant) {
            None | Some(Some(true)) => marks.switch_off(Off::ExpectedToFail),
            Some(condition) => marks.skip_if(condition),
        },
        "parametrize" | "expand" | "example" => {
            let names_end = match name {
                "parametrize" => find(arguments, ",").unwrap_or(0),
                _ => 0,
            };
            marks.rows.push(&arguments[names_end..]);
            marks.skip_conditions += arguments
                .iter()
                .filter(|it| it.is_any("skip skipif xfail"))
                .count() as u32;
        }
        _ if name.to_lowercase().contains("skip") => marks.skip_if(None),
        _ => marks.preamble.push(decorator),
    }
}

fn meaning<'a>(chain: &Chain<'a>) -> Option<Meaning<'a>> {
    let (name, arguments) = chain.call()?;
    let is_runner = lists("pytest self unittest", chain.root()) || chain.links.len() == 1;
    let names_failure = arguments
        .iter()
        .any(|it| it.is_any("AssertionError BaseException"));
    let first_is_text = arguments
        .first()
        .is_some_and(|first| first.kind == Kind::Text);
    Some(match name {
        "suppress" if names_failure || arguments.iter().any(|it| it.is("Exception")) => {
            Meaning::Swallows
        }
        "raises" | "assertRaises" if names_failure => Meaning::Swallows,
        "raises" | "warns" | "deprecated_call" if is_runner => Meaning::Asserts,
        "fail" | "AssertionError" if is_runner => Meaning::Fails,
        "skip" | "skipTest" | "SkipTest" if is_runner => Meaning::Skips(Off::Skipped),
        "xfail" if is_runner => Meaning::Skips(Off::ExpectedToFail),
        "importorskip" => Meaning::MaySkip,
        "setattr" | "patch" | "object" if name != "object" || chain.has("patch") => {
            Meaning::Mocks(argument_end(arguments, usize::from(!first_is_text))?)
        }
        _ => return None,
    })
}

fn settings(path: &str, _: &str, code: Code) -> Vec<Setting> {
    let name = crate::path::file_name(path);
    if !lists(START_UP_FILES, name) {
        return Vec::new();
    }
    let mut settings = Vec::new();
    for &(phrase, effect) in RIGGING {
        let shown = phrase.concat().replace("[:", "[:]");
        for number in 0..tokens::count_phrase(code, phrase) {
            settings.push(Setting::new(
                shown.trim_matches(['.', '=']),
                effect,
                &number.to_string(),
            ));
        }
    }
    for at in (0..code.len()).filter(|&at| code[at].is_any("collect_ignore collect_ignore_glob")) {
        let line = statement(&code[at..]);
        let texts = line.iter().filter(|token| token.kind == Kind::Text);
        settings.extend(texts.map(|text| Setting::new(code[at].text, Effect::Excludes, text.text)));
    }
    settings
}
