//! Jest, Vitest, Mocha, Jasmine, Playwright, AVA, Bun, Deno and `node:test`, in JavaScript and TypeScript.

use super::{Language, Marks, Meaning, Outline, argument_end};
use crate::chain::Chain;
use crate::lexer::Syntax;
use crate::tokens::{
    Code, Kind, after, constant, count_phrase, find, has, inside, outermost, split, statement,
};
use crate::{Effect, Off, Role, Setting, UnitKind, config, holds_any, lists};

pub(super) const LANGUAGE: Language = Language {
    extensions: "js jsx mjs cjs ts tsx mts cts",
    syntax: Syntax {
        indented: false,
        ends_at_line: true,
        scripted: true,
        lifetimes: false,
    },
    role,
    outline,
    settings,
    meaning,
    runner_probes: &[
        &["JEST_WORKER_ID"],
        &["NODE_TEST_CONTEXT"],
        &["VITEST_WORKER_ID"],
        &["env", ".", "VITEST"],
        &["env", "[", "VITEST"],
        &["typeof", "jest"],
        &["NODE_ENV", "===", "test"],
        &["NODE_ENV", "==", "test"],
        &["NODE_ENV", "!==", "test"],
        &["MODE", "===", "test"],
    ],
};

const TESTS: &str = "it test specify xit xtest fit";
const GROUPS: &str = "describe suite context xdescribe fdescribe";
const MODIFIERS: &str = "only skip todo fixme fails failing fail ignore each for skipIf runIf if concurrent sequential serial parallel";
const RUNNER_CONFIGS: &str = "jest.config. vitest.config. vite.config. vitest.workspace. playwright.config. ava.config. .mocharc.";
/// The methods of the `t` that AVA and tap hand to a test.
const CONTEXT_ASSERTIONS: &str = "is not true false truthy falsy ok notOk equal same deepEqual notDeepEqual strictSame like match regex throws throwsAsync rejects snapshot";

fn role(name: &str, serves_tests: bool) -> Role {
    if holds_any(name, RUNNER_CONFIGS) {
        Role::Config
    } else if holds_any(name, ".test. .spec. _test. -test. .cy. .test-d.")
        || name.starts_with("test.")
    {
        Role::Tests
    } else if serves_tests
        || holds_any(
            name,
            "jest.setup. vitest.setup. setupTests. test-setup. test-utils. test-helpers.",
        )
    {
        Role::Support
    } else {
        Role::Source
    }
}

fn outline<'a>(code: Code<'a>, role: Role) -> Outline<'a> {
    let mut reader = Reader::default();
    if matches!(role, Role::Tests | Role::Support) {
        reader.block(code, &Marks::default(), false);
    }
    if reader.has_focus {
        for &index in &reader.unfocused {
            reader.outline.declarations[index]
                .marks
                .switch_off(Off::ShutOut);
        }
    }
    reader.outline
}

#[derive(Default)]
struct Reader<'a> {
    outline: Outline<'a>,
    /// Something in the file is marked `.only`.
    has_focus: bool,
    /// The tests that are not.
    unfocused: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, mut code: Code<'a>, marks: &Marks<'a>, focused: bool) {
        let mut marks = marks.clone();
        while !code.is_empty() {
            let line = statement(code);
            code = &code[line.len().max(1)..];
            if (0..line.len()).any(|at| declaration(line, at).is_some()) {
                self.line_with_tests(line, &marks, focused);
            } else if let Some((name, function)) = helper(line) {
                self.outline
                    .declare(UnitKind::Helper, name, function, Marks::default());
            } else if has(line, 0, "return") {
                marks.switch_off(Off::NotCollected);
            } else if !has(line, 0, "import") {
                self.outline.rest.push(line);
            }
        }
    }

    /// A test, a group, or a loop, condition or function around some.
    fn line_with_tests(&mut self, line: Code<'a>, marks: &Marks<'a>, focused: bool) {
        let (mut marks, mut at) = (marks.clone(), 0);
        while at < line.len() {
            if let Some(chain) = declaration(line, at) {
                self.declare(&chain, marks.clone(), focused);
                at += chain.code.len();
                continue;
            }
            if line[at].kind == Kind::Open {
                let code = inside(line, at);
                if (0..code.len()).any(|at| declaration(code, at).is_some()) {
                    self.block(code, &marks, focused);
                } else if at > 0 && line[at - 1].is("if") {
                    marks.skip_if(constant(code).map(|holds| !holds));
                } else {
                    marks.rows.push(code);
                }
            }
            at = after(line, at);
        }
    }

    fn declare(&mut self, chain: &Chain<'a>, mut marks: Marks<'a>, mut focused: bool) {
        let arguments = split(chain.last().arguments.unwrap_or_default(), ",");
        let options = arguments.iter().find(|argument| has(argument, 0, "{"));
        let options = options.map_or(Vec::new(), |options| split(inside(options, 0), ","));
        let options = options
            .iter()
            .map(|option| (option[0].text, Some(option.get(2..).unwrap_or_default())));
        let links = chain.links.iter().enumerate();
        let links = links.map(|(index, link)| {
            let is_last = index + 1 == chain.links.len();
            (link.name, if is_last { None } else { link.arguments })
        });
        for (name, value) in links.chain(options) {
            let holds = value.map_or(Some(true), constant);
            match name {
                "only" | "fit" | "fdescribe" => focused |= holds != Some(false),
                "skip" | "skipIf" | "todo" | "fixme" | "ignore" | "xit" | "xtest" | "xdescribe" => {
                    marks.skip_if(holds)
                }
                "runIf" | "if" => marks.skip_if(holds.map(|holds| !holds)),
                "fails" | "failing" | "fail" => marks.switch_off(Off::ExpectedToFail),
                "each" | "for" => marks.rows.extend(value),
                _ => {}
            }
        }
        self.has_focus |= focused;
        let title = arguments[0].iter().find(|token| token.kind == Kind::Text);
        let title = title.or(arguments[0].last()).map_or("", |token| token.text);
        let callback = arguments[1..]
            .iter()
            .find_map(|argument| function(argument));
        let named = arguments[1..].iter().find(|argument| argument[0].is_name());
        let callback = callback.or(named.map(|named| (&[][..], *named)));
        if chain.has(GROUPS) {
            return self.block(
                callback.unwrap_or_default().1,
                &marks.within(title),
                focused,
            );
        }
        if callback.is_none() {
            marks.switch_off(Off::Skipped);
        }
        if !focused {
            self.unfocused.push(self.outline.declarations.len());
        }
        self.outline
            .declare(UnitKind::Test, title, callback.unwrap_or_default(), marks);
    }
}

/// The test or group that starts at `at`.
fn declaration<'a>(code: Code<'a>, at: usize) -> Option<Chain<'a>> {
    let root = code[at].text;
    let is_known = |name: &str| lists(TESTS, name) || lists(GROUPS, name);
    // A project's own `itOnLinux` or `databaseTest`.
    let is_variant = root.ends_with("Test")
        || ["it", "test"].iter().any(|it| {
            root.strip_prefix(it)
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        });
    let is_member = at > 0 && (code[at - 1].is_dot() || code[at - 1].is("function"));
    if !code[at].is_name() || is_member || !(is_variant || is_known(root) || root == "Deno") {
        return None;
    }
    let chain = Chain::read(&code[at..]);
    let arguments = split(chain.last().arguments?, ",");
    let has_title = arguments.first()?[0].kind == Kind::Text;
    let has_callback = arguments[1..]
        .iter()
        .any(|argument| function(argument).is_some());
    let is_modifier = |name: &str| name.is_empty() || lists(MODIFIERS, name) || is_known(name);
    let declares = if is_variant {
        has_title && has_callback
    } else {
        has_title || has_callback
    };
    (declares && chain.links[1..].iter().all(|link| is_modifier(link.name))).then_some(chain)
}

/// The parameters and body of `(a) => …` or `function (a) {…}`.
fn function<'a>(code: Code<'a>) -> Option<(Code<'a>, Code<'a>)> {
    let keyword = find(code, "=> function")?;
    let last = outermost(code).last()?;
    let parameters = find(code, "(").map_or(&[][..], |at| inside(code, at));
    let is_block = code[last].is("{") && (code[keyword].is("function") || code[last - 1].is("=>"));
    Some((
        parameters,
        if is_block {
            inside(code, last)
        } else {
            &code[keyword + 1..]
        },
    ))
}

/// `function check(…) {…}` or `const check = (…) => …`.
fn helper<'a>(line: Code<'a>) -> Option<(&'a str, (Code<'a>, Code<'a>))> {
    let start = line
        .iter()
        .position(|token| !token.is_any("export default async"))?;
    let name = line
        .get(start + 1)
        .filter(|name| name.is_name() && line[start].is_any("function const let var"))?;
    Some((name.text, function(line)?))
}

fn meaning<'a>(chain: &Chain<'a>) -> Option<Meaning<'a>> {
    let (name, arguments) = chain.call()?;
    let is_runner = lists("t ctx context this test", chain.root()) && chain.links.len() == 2;
    let is_mocker = lists("vi jest mock sinon t", chain.root());
    let catches = chain.link("catch").and_then(|link| link.arguments);
    Some(match name {
        "skip" | "todo" | "fixme" | "pending"
            if is_runner || (name == "pending" && chain.links.len() == 1) =>
        {
            match split(arguments, ",")
                .first()
                .map_or(Some(true), |it| constant(it))
            {
                Some(true) => Meaning::Skips(Off::Skipped),
                _ => Meaning::MaySkip,
            }
        }
        "fail" if chain.root() == "test" => Meaning::Skips(Off::ExpectedToFail),
        "fail" | "unreachable" => Meaning::Fails,
        "mock" | "doMock" | "module" | "unstable_mockModule" if is_mocker => {
            Meaning::Mocks(argument_end(arguments, 0)?)
        }
        "method" | "stub" | "replace" if is_mocker => Meaning::Mocks(argument_end(arguments, 1)?),
        "spyOn"
            if chain
                .links
                .iter()
                .any(|link| link.name.starts_with("mock") || link.name == "and") =>
        {
            Meaning::Mocks(argument_end(arguments, 1)?)
        }
        _ if catches.is_some_and(|handler| !crate::assertion::may_fail(handler)) => {
            Meaning::Swallows
        }
        _ if chain.root() == "t" && lists(CONTEXT_ASSERTIONS, name) => Meaning::Asserts,
        // supertest's `request(app).get("/").expect(200)`.
        _ if chain.has("should") || (chain.links.len() > 2 && chain.last().name == "expect") => {
            Meaning::Asserts
        }
        _ => return None,
    })
}

fn settings(path: &str, _: &str, code: Code) -> Vec<Setting> {
    let mut settings = Vec::new();
    if Role::of(path) == Role::Config {
        // Vite has an `include` and an `exclude` of its own, outside the `test` key.
        let is_for_runner = !crate::path::file_name(path).starts_with("vite.");
        keys(code, is_for_runner, &mut settings);
    } else if count_phrase(code, &[".", "only"]) > 0 {
        // With no other test in its file, it still shuts out Mocha's and Playwright's other files.
        let mut reader = Reader::default();
        reader.block(code, &Marks::default(), false);
        if reader.has_focus && reader.unfocused.is_empty() {
            settings.push(Setting::new(".only", Effect::Excludes, ""));
        }
    }
    settings
}

fn keys(code: Code, is_for_runner: bool, settings: &mut Vec<Setting>) {
    for entry in split(code, ",") {
        let key = if has(entry, 1, ":") {
            entry[0].text
        } else {
            ""
        };
        if is_for_runner && let Some(effect) = config::effect_of_runner_key(key) {
            let values = entry[2..]
                .iter()
                .filter(|token| token.is_literal() && !token.is("false"));
            settings.extend(values.map(|value| Setting::new(key, effect, value.text)));
        } else if !config::is_unrelated_key(key) {
            for at in outermost(entry).filter(|&at| entry[at].kind == Kind::Open) {
                keys(inside(entry, at), is_for_runner || key == "test", settings);
            }
        }
    }
}
