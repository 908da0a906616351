//! Rust's `#[test]`, in files of their own and in modules beside the code.

use super::{Declaration, Language, Marks, Meaning, Outline};
use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{Code, Kind, after, find, has, inside, outermost};
use crate::{Effect, Off, Role, Setting, UnitKind, lists};

pub(super) const LANGUAGE: Language = Language {
    extensions: "rs",
    syntax: Syntax {
        indented: false,
        ends_at_line: false,
        scripted: false,
        lifetimes: true,
    },
    role,
    outline,
    settings,
    meaning,
    runner_probes: &[&["cfg", "!", "(", "test"], &["not", "(", "test", ""]],
};

const TEST_ATTRIBUTES: &str = "test rstest test_case quickcheck proptest wasm_bindgen_test";

fn role(name: &str, serves_tests: bool) -> Role {
    if serves_tests
        || name == "tests.rs"
        || name.ends_with("_tests.rs")
        || name.ends_with("_test.rs")
    {
        Role::Tests
    } else {
        Role::Source
    }
}

fn outline<'a>(code: Code<'a>, role: Role) -> Outline<'a> {
    let mut outline = Outline::default();
    if role == Role::Tests || code.iter().any(|token| token.is("test")) {
        items(code, &Marks::default(), role == Role::Tests, &mut outline);
    }
    outline
}

/// Splits off the first item: its attributes, and what follows them up to its `;` or its block's end.
fn item<'a>(code: &mut Code<'a>) -> (Vec<Code<'a>>, Code<'a>) {
    let mut attributes = Vec::new();
    while has(code, 0, "#") {
        let open = 1 + usize::from(has(code, 1, "!"));
        if !has(code, open, "[") {
            break;
        }
        attributes.extend(Some(inside(code, open)).filter(|attribute| !attribute.is_empty()));
        *code = &code[after(code, open)..];
        if open == 2 {
            return (attributes, &[]);
        }
    }
    let end = find(code, "; {").map_or(code.len(), |at| after(code, at));
    let (item, rest) = code.split_at(end);
    *code = rest;
    (attributes, item)
}

fn items<'a>(mut code: Code<'a>, around: &Marks<'a>, in_tests: bool, outline: &mut Outline<'a>) {
    let mut around = around.clone();
    while !code.is_empty() {
        let before = code;
        let (attributes, item) = item(&mut code);
        let mut marks = around.clone();
        attributes
            .iter()
            .for_each(|attribute| mark(attribute, &mut marks));
        let is_test = attributes.iter().any(|it| declares_test(it));
        let is_test_code = in_tests || is_test || attributes.iter().any(|it| is_for_tests(it));
        if is_test_code && !in_tests {
            outline.test_code.push(&before[..before.len() - code.len()]);
        }
        let Some(last) = outermost(item).last() else {
            around = marks;
            continue;
        };
        let named = |keyword| {
            item.get(find(item, keyword)? + 1)
                .filter(|name| name.is_name())
        };
        match (named("fn"), item[last].is("{")) {
            (Some(name), true) if is_test_code => {
                let kind = if is_test {
                    UnitKind::Test
                } else {
                    UnitKind::Helper
                };
                let parameters = find(item, "(").map_or(&[][..], |at| inside(item, at));
                outline.declare(kind, name.text, (parameters, inside(item, last)), marks);
            }
            (Some(_), _) => {}
            (None, true) if has(item, 0, "macro_rules") && is_test_code && item.len() > 2 => {
                // A macro that writes tests stands for all of them.
                let body = inside(item, last);
                let kind = if attributes_in(body).any(declares_test) {
                    attributes_in(body).for_each(|attribute| mark(attribute, &mut marks));
                    UnitKind::Test
                } else {
                    UnitKind::Helper
                };
                outline.declare(kind, item[2].text, (&[], body), marks);
            }
            (None, true) if let Some(writer) = writer_of_tests(item, outline) => {
                writer.marks.rows.push(inside(item, last));
            }
            (None, true) if find(item, "mod impl !").is_some() => {
                // A method stands in a group too, as it hides no function of the same name.
                let group = named("mod").or(find(item, "impl").map(|at| &item[at]));
                let marks = group.map_or(marks.clone(), |name| marks.within(name.text));
                items(inside(item, last), &marks, is_test_code, outline);
            }
            _ if !is_test_code || find(item, "use").is_some() => {}
            _ => match item {
                // A project's own `check!(name, …);`, which expands to a test.
                [_, bang, open, name, comma, ..]
                    if bang.is("!")
                        && open.kind == Kind::Open
                        && name.is_name()
                        && comma.is(",") =>
                {
                    outline.declare(
                        UnitKind::Test,
                        name.text,
                        (&[], &inside(item, 2)[2..]),
                        marks,
                    );
                }
                _ => outline.rest.push(item),
            },
        }
    }
}

/// For `sizes! { … }`, the file's macro of that name, if it writes tests from such rows.
fn writer_of_tests<'o, 'a>(
    item: Code,
    outline: &'o mut Outline<'a>,
) -> Option<&'o mut Declaration<'a>> {
    let is_called = |it: &Declaration| has(item, 1, "!") && item[0].is(it.name);
    let mut declared = outline.declarations.iter_mut();
    declared.find(|it| it.kind == UnitKind::Test && is_called(it))
}

/// Every attribute in some code, at any depth.
fn attributes_in(code: Code<'_>) -> impl Iterator<Item = Code<'_>> {
    let starts = (0..code.len()).filter(move |&at| has(code, at, "#") && has(code, at + 1, "["));
    let attributes = starts.map(move |at| inside(code, at + 1));
    attributes.filter(|attribute| !attribute.is_empty())
}

fn declares_test(attribute: Code) -> bool {
    lists(TEST_ATTRIBUTES, Chain::read(attribute).last().name)
}

fn is_for_tests(attribute: Code) -> bool {
    attribute[0].is("cfg")
        && attribute.iter().any(|it| it.is("test"))
        && !attribute.iter().any(|it| it.is("not"))
}

fn mark<'a>(attribute: Code<'a>, marks: &mut Marks<'a>) {
    let chain = Chain::read(attribute);
    let arguments = chain.last().arguments.unwrap_or_default();
    match chain.root() {
        "ignore" => marks.switch_off(Off::Skipped),
        "should_panic" => {
            marks.switch_off(Off::ExpectedToFail);
            marks.rows.push(attribute);
        }
        "cfg" => match arguments {
            [only] if only.is("test") => {}
            [only] if only.is_any("false FALSE never") => marks.switch_off(Off::NotCollected),
            [any, _, _] if any.is("any") => marks.switch_off(Off::NotCollected),
            _ => marks.skip_if(None),
        },
        "cfg_attr" if arguments.iter().any(|token| token.is("ignore")) => marks.skip_if(None),
        "case" | "test_case" => marks.rows.push(arguments),
        _ => {}
    }
}

fn meaning<'a>(chain: &Chain<'a>) -> Option<Meaning<'a>> {
    match chain.call()?.0 {
        "panic" | "unreachable" => Some(Meaning::Fails),
        "catch_unwind" => Some(Meaning::Swallows),
        _ => None,
    }
}

/// Without its `mod tests;`, a file of tests is never compiled.
fn settings(path: &str, _: &str, mut code: Code) -> Vec<Setting> {
    let (mut settings, in_tests) = (Vec::new(), Role::of(path) == Role::Tests);
    while !code.is_empty() {
        if let (attributes, [.., keyword, name, end]) = item(&mut code)
            && keyword.is("mod")
            && end.is(";")
            && if in_tests {
                attributes.is_empty()
            } else {
                attributes.iter().any(|it| is_for_tests(it))
            }
        {
            settings.push(Setting::new(name.text, Effect::Includes, name.text));
        }
    }
    settings
}
