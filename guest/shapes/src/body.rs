//! Walks the body of a test or a helper, and notes what it asserts and what could keep that from failing.

use std::collections::HashMap;

use crate::chain::Chain;
use crate::languages::{Language, Meaning};
use crate::lexer::MAX_DEPTH;
use crate::tokens::{
    self, Code, Kind, Token, after, constant, find, has, inside, outermost, split, statement,
};
use crate::{Assertion, Bypass, Off, Rigor, Word, assertion, holds_any, lists};

/// Values under these keys of a table only name its row.
const LABEL_KEYS: &str = "name Name desc description title ids id reason";
const STUBS: &str = "lambda function func => Mock MagicMock fn";

pub(crate) struct Body<'a> {
    language: &'a Language,
    /// The functions beside it that assert, with the rigor of their strictest assertion.
    helpers: &'a HashMap<&'a str, Rigor>,
    pub assertions: Vec<Assertion>,
    pub expected: Vec<Word>,
    pub inputs: Vec<Word>,
    /// Each variable that is given a plain value, with the literals in that.
    pub constants: Vec<(Word, Vec<Word>)>,
    /// The variables that loops and parameter rows draw from.
    pub tables: Vec<Word>,
    pub subjects: Vec<Word>,
    pub mocks: Vec<Word>,
    pub off: Option<Off>,
    pub skip_conditions: u32,
    /// Statements nest without brackets too, as in `if (a) if (b) c()`.
    depth: usize,
}

/// What stands between the start of a test and some code in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    conditions: u8,
    bypass: Option<Bypass>,
    /// It is in a block or a callback.
    nested: bool,
    /// It is in a callback, where a skip ends only a subtest.
    in_callback: bool,
}

/// Whether the code after some statements is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flow {
    Continues,
    MayLeaveLoop,
    MayLeave,
    Leaves,
}

impl<'a> Body<'a> {
    pub(crate) fn new(language: &'a Language, helpers: &'a HashMap<&'a str, Rigor>) -> Self {
        Self {
            language,
            helpers,
            assertions: Vec::new(),
            expected: Vec::new(),
            inputs: Vec::new(),
            constants: Vec::new(),
            tables: Vec::new(),
            subjects: Vec::new(),
            mocks: Vec::new(),
            off: None,
            skip_conditions: 0,
            depth: 0,
        }
    }

    pub(crate) fn walk(&mut self, code: Code, mut reach: Reach) -> Flow {
        let (entry, mut flow, mut at) = (reach, Flow::Continues, 0);
        self.depth += 1;
        while at < code.len() && self.depth <= MAX_DEPTH {
            let (length, step) = self.step(code, at, reach);
            at += length.max(1);
            match step {
                Flow::Continues => {}
                Flow::Leaves => reach.bypass = Some(Bypass::Unreachable),
                _ => reach.conditions = reach.conditions.saturating_add(1),
            }
            flow = flow.max(step);
            if code
                .get(at)
                .is_some_and(|next| next.is_any("case default") && next.starts_line)
            {
                (reach, flow) = (entry, flow.min(Flow::MayLeave));
            }
        }
        self.depth -= 1;
        flow
    }

    /// Notes the values of parameter rows, or of a loop's header.
    pub(crate) fn rows(&mut self, code: Code) {
        self.expected.extend(table_values(code));
        // A row of names alone, such as `(int, float)`, has no value by which to miss it.
        let is_row =
            |at: usize| code[at].kind == Kind::Open && at > 0 && code[at - 1].is_any(", [ {");
        let bare = (0..code.len())
            .filter(|&at| is_row(at) && !inside(code, at).iter().any(Token::is_literal));
        self.expected.extend(bare.map(|_| Word::default()));
        self.tables
            .extend(code.iter().filter(|token| token.is_name()).map(Token::word));
    }

    /// Reads what starts at `at`, and gives its length.
    fn step(&mut self, code: Code, at: usize, reach: Reach) -> (usize, Flow) {
        let (token, rest) = (&code[at], &code[at..]);
        let before = at.checked_sub(1).map(|before| &code[before]);
        if token.kind == Kind::Open {
            // A bare block, or the body of a callback: leaving it does not leave the test.
            self.walk(
                inside(code, at),
                Reach {
                    nested: true,
                    in_callback: reach.in_callback || token.is_block(),
                    ..reach
                },
            );
            return (token.length as usize, Flow::Continues);
        }
        if !token.is_name() || token.is_literal() || before.is_some_and(Token::is_dot) {
            if token.is_literal() && !tokens::is_docstring(code, at) {
                self.inputs.extend(assertion::value(code, at));
            }
            return (1, Flow::Continues);
        }
        let starts_statement = token.follows_statement
            || before.is_none_or(|it| it.is_any("; await async => ->") || it.kind == Kind::Close);
        // Python's `if` and `for` also stand within expressions.
        let may_control = !self.language.syntax.indented
            || token.follows_statement
            || before.is_some_and(|it| it.is("async"));
        match token.text {
            "if" | "elif" | "else" | "for" | "while" | "loop" | "with" | "switch" | "select"
            | "match" | "try" | "catch" | "except" | "finally"
                if may_control && let Some(control) = Control::read(rest) =>
            {
                (
                    control.length,
                    self.control(token.text, &control, rest, reach),
                )
            }
            "return" | "continue" | "break" if !has(rest, 1, ":") => {
                let line = statement(rest);
                let line = match find(line, ",") {
                    Some(comma) if !self.language.syntax.ends_at_line => &line[..comma],
                    _ => line,
                };
                self.walk(&line[1..], reach);
                let is_arm = before.is_some_and(|it| it.is("=>"));
                let flow = match token.text {
                    _ if is_arm => Flow::MayLeave,
                    "return" => Flow::Leaves,
                    _ if rest.len() > line.len() + 1 => Flow::Leaves,
                    _ => Flow::MayLeaveLoop,
                };
                if flow == Flow::Leaves
                    && !reach.nested
                    && rest.len() > line.len() + 1
                    && reach.conditions == 0
                {
                    self.off.get_or_insert(Off::ReturnsEarly);
                }
                (line.len(), flow)
            }
            "assert" if is_keyword(rest, self.language) => {
                let line = statement(rest);
                let condition = &line[1..find(line, ", :").unwrap_or(line.len())];
                self.assert(assertion::of_condition(condition, false), condition, reach);
                (line.len(), Flow::Continues)
            }
            _ => self.chain(rest, before, starts_statement, reach),
        }
    }

    fn chain(
        &mut self,
        code: Code,
        before: Option<&Token>,
        starts_statement: bool,
        reach: Reach,
    ) -> (usize, Flow) {
        let chain = Chain::read(code);
        let length = chain.code.len();
        if code
            .get(length)
            .is_some_and(|next| next.is("=") || next.is(":="))
        {
            return (
                length
                    + 1
                    + self.assignment(
                        &chain,
                        statement(&code[length..]).get(1..).unwrap_or_default(),
                        reach,
                    ),
                Flow::Continues,
            );
        }
        let Some((called, arguments)) = chain.call() else {
            return (length, Flow::Continues);
        };
        let stands_alone = starts_statement
            && code
                .get(length)
                .is_none_or(|next| next.follows_statement || next.is_any("; ?"));

        let mut inner = Reach {
            nested: true,
            ..reach
        };
        match (self.language.meaning)(&chain) {
            Some(Meaning::Skips(off)) => return (length, self.skip(Some(off), reach)),
            Some(Meaning::MaySkip) => return (length, self.skip(None, reach)),
            Some(Meaning::Fails)
                if starts_statement || before.is_some_and(|it| it.is_any("raise new")) =>
            {
                self.assert(
                    vec![Assertion {
                        rigor: Rigor::Exists,
                        ..Assertion::default()
                    }],
                    &[],
                    reach,
                );
                return (length, Flow::Continues);
            }
            Some(Meaning::Row) => {
                self.rows(arguments);
                return (length, Flow::Continues);
            }
            Some(Meaning::Mocks(target)) => self.mocks.push(mocked(target)),
            Some(Meaning::Swallows) => inner.bypass = inner.bypass.or(Some(Bypass::Swallowed)),
            _ if stands_alone
                && let Some(&rigor) = self.helpers.get(called)
                && !wraps_assertions(&chain) =>
            {
                self.assert(vec![assertion::of_helper(&chain, rigor)], chain.code, reach);
                return (length, Flow::Continues);
            }
            meaning
                if (matches!(meaning, Some(Meaning::Asserts))
                    || assertion::is_call(&chain, stands_alone))
                    && !wraps_assertions(&chain) =>
            {
                let is_awaited = before.is_none_or(|it| it.is_any("await return => = ,"));
                if chain.has("rejects resolves") && chain.root() == "expect" && !is_awaited {
                    inner.bypass = Some(Bypass::Swallowed);
                }
                self.assert(assertion::of_call(&chain), chain.code, inner);
                return (length, Flow::Continues);
            }
            _ => {}
        }
        for link in &chain.links {
            let arguments = link.arguments.unwrap_or_default();
            // The first argument of these only names a subtest, and the others only print.
            let skipped = match link.name {
                "Run" | "subTest" | "step" => {
                    usize::from(arguments.first().is_some_and(|it| it.kind == Kind::Text))
                }
                "print" | "println" | "eprintln" | "log" | "Log" | "Logf" | "expect" => {
                    arguments.len()
                }
                _ => 0,
            };
            self.walk(&arguments[skipped..], inner);
        }
        (length, Flow::Continues)
    }

    /// Gives the number of tokens of `value` that it has read.
    fn assignment(&mut self, target: &Chain, value: Code, reach: Reach) -> usize {
        // In arguments, `a=1, b=2` is two.
        let value = &value[..find(value, ",").unwrap_or(value.len())];
        let name = target.last().name;
        let is_stub = find(value, STUBS).is_some();
        let is_alias = matches!(value, [other] if other.is_name() && !other.is_literal())
            && name.starts_with(char::is_lowercase);
        if (is_stub || is_alias) && target.links.len() > 1 && !lists("self this", target.root()) {
            self.mocks.push(Word::of(name));
        }
        let has_call =
            outermost(value).any(|at| at > 0 && value[at].is("(") && value[at - 1].is_name());
        let is_expectation = holds_any(&name.to_ascii_lowercase(), "want expect");
        if is_stub || assertion::may_fail(value) || (has_call && !is_expectation) {
            self.note_subjects(value);
            return 0;
        }
        if is_expectation {
            self.rows(value);
        } else if reach.bypass.is_none() {
            self.constants
                .push((Word::of(name), table_values(value).collect()));
        }
        value.len()
    }

    fn control(&mut self, keyword: &str, control: &Control, rest: Code, reach: Reach) -> Flow {
        let mut inner = Reach {
            nested: true,
            ..reach
        };
        let mut most = Flow::MayLeave;
        let header = tokens::unwrapped(control.header);
        // Go's `if got := f(); got != want`.
        let (set_up, condition) = header.split_at(find(header, ";").map_or(0, |at| at + 1));
        match keyword {
            "if" | "elif" if self.fails(control.block) => {
                let mut assertions = assertion::of_condition(condition, true);
                let given = table_values(set_up);
                if let Some(first) = assertions.first_mut() {
                    first.values.splice(..0, given);
                }
                self.tables.extend(
                    set_up
                        .iter()
                        .filter(|token| token.is_name())
                        .map(Token::word),
                );
                self.assert(assertions, header, reach);
                return Flow::Continues;
            }
            "if" | "elif" | "while" => match never_holds(condition) {
                true => (inner.bypass, most) = (Some(Bypass::Unreachable), Flow::Continues),
                false if constant(condition).is_some() => most = Flow::Leaves,
                false => inner.conditions = inner.conditions.saturating_add(1),
            },
            "else" | "catch" | "except" => inner.conditions = inner.conditions.saturating_add(1),
            "try" if swallows(&rest[control.length..], self.language) => {
                inner.bypass = inner.bypass.or(Some(Bypass::Swallowed))
            }
            "with" if has_swallowing_call(header, self.language) => {
                inner.bypass = inner.bypass.or(Some(Bypass::Swallowed))
            }
            _ => {}
        }
        let is_loop = matches!(keyword, "for" | "while" | "loop");
        if keyword == "for" {
            self.rows(header);
        } else {
            self.walk(
                header,
                Reach {
                    nested: true,
                    ..reach
                },
            );
        }
        let flow = self.walk(control.block, inner).min(most);
        let ends_here = is_loop || matches!(keyword, "switch" | "select");
        if ends_here
            && (flow == Flow::MayLeaveLoop || !control.block.iter().any(|it| it.is("return")))
        {
            return Flow::Continues;
        }
        flow
    }

    /// Whether a block fails its test as soon as it is entered.
    fn fails(&self, block: Code) -> bool {
        let is_start = |at: usize| {
            at == 0 || block[at].follows_statement || block[at - 1].is_any("; raise new")
        };
        let mut starts = outermost(block).take_while(|&at| !block[at].is_any("return if for"));
        starts.any(|at| {
            block[at].is_name()
                && is_start(at)
                && (block[at].is("throw")
                    || matches!(
                        (self.language.meaning)(&Chain::read(&block[at..])),
                        Some(Meaning::Fails)
                    ))
        })
    }

    /// `off` is `None` for a call that skips only under a condition of its own.
    fn skip(&mut self, off: Option<Off>, reach: Reach) -> Flow {
        let is_certain = off.is_some() && reach.conditions == 0;
        if !reach.in_callback && reach.bypass.is_none() {
            if is_certain {
                self.off = self.off.or(off);
            } else {
                self.skip_conditions += 1;
                return Flow::Continues;
            }
        }
        if off.is_some() {
            Flow::Leaves
        } else {
            Flow::MayLeave
        }
    }

    fn assert(&mut self, assertions: Vec<Assertion>, code: Code, reach: Reach) {
        self.note_subjects(code);
        let Reach {
            conditions, bypass, ..
        } = reach;
        self.assertions
            .extend(assertions.into_iter().map(|it| Assertion {
                conditions,
                bypass,
                ..it
            }));
    }

    fn note_subjects(&mut self, code: Code) {
        let is_matcher = |name: &str| {
            name.strip_prefix("to")
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let calls = code
            .windows(2)
            .filter(|pair| pair[0].is_name() && pair[1].is("("));
        let calls =
            calls.filter(|pair| !assertion::may_fail(&pair[..1]) && !is_matcher(pair[0].text));
        self.subjects.extend(calls.map(|pair| pair[0].word()));
    }
}

/// `KEYWORD header { block }`.
struct Control<'a> {
    header: Code<'a>,
    block: Code<'a>,
    length: usize,
}

impl<'a> Control<'a> {
    fn read(code: Code<'a>) -> Option<Self> {
        let next = code.get(1)?;
        if code[0].is("else") && next.is("if") || next.is_dot() || next.is_any("= :=") {
            return None;
        }
        // Go's header may hold the braces of a literal, after which the line goes on.
        let ends_header = |at: usize| {
            let rest = &code[after(code, at)..];
            let rest = &rest[usize::from(rest.first().is_some_and(|it| it.is_any("; ,")))..];
            code[at].text == ":"
                || rest.first().is_none_or(|next| {
                    next.starts_line || (next.is_name() && code[after(code, at)].is_name())
                })
        };
        let mut line = outermost(code)
            .skip(1)
            .take_while(|&at| !code[at].follows_statement || code[at].is("{"));
        let has_parentheses = next.is("(")
            && code
                .get(after(code, 1))
                .is_some_and(|it| it.is_name() && !it.is_any("and or in is not as if"));
        if has_parentheses || code[0].is("else") && !next.is_block() {
            let start = if has_parentheses { after(code, 1) } else { 1 };
            let block = statement(&code[start..]);
            return Some(Self {
                header: &code[1..start],
                block,
                length: start + block.len(),
            });
        }
        let at = line.find(|&at| code[at].is_block() && ends_header(at))?;
        Some(Self {
            header: &code[1..at],
            block: inside(code, at),
            length: after(code, at),
        })
    }
}

/// Whether `assert` starts a statement of the language, and no call.
fn is_keyword(code: Code, language: &Language) -> bool {
    let Some(next) = code.get(1) else {
        return false;
    };
    language.syntax.indented
        || !(language.syntax.ends_at_line || language.syntax.lifetimes || next.is_dot())
}

fn never_holds(condition: Code) -> bool {
    find(condition, "|| or").is_none()
        && split(condition, "&& and")
            .iter()
            .any(|part| constant(part) == Some(false))
}

/// Whether the handlers that follow a `try` block catch a failed assertion, and go on as if nothing had happened.
fn swallows(mut code: Code, language: &Language) -> bool {
    while let Some(handler) = Control::read(code)
        && code[0].is_any("catch except")
    {
        let is_broad = language.syntax.scripted
            || handler.header.is_empty()
            || handler.header.iter().any(|it| {
                it.is_any(
                    "Exception BaseException AssertionError Throwable Error AssertionFailedError",
                )
            });
        if is_broad && !assertion::may_fail(handler.block) {
            return true;
        }
        code = &code[handler.length..];
    }
    false
}

fn has_swallowing_call(code: Code, language: &Language) -> bool {
    !code.is_empty()
        && matches!(
            (language.meaning)(&Chain::read(code)),
            Some(Meaning::Swallows)
        )
}

/// `assertAll(() -> assertEquals(…))` and `eventually(() => expect(…))` assert nothing themselves.
fn wraps_assertions(chain: &Chain) -> bool {
    let mut arguments = chain.links.iter().filter_map(|link| link.arguments);
    arguments.any(|code| {
        code.iter().any(|token| token.is_any("=> -> func |"))
            && code.windows(2).any(|pair| {
                pair[0].is_name()
                    && (pair[0].text.starts_with("assert")
                        || pair[0].is_any("require Fatalf Errorf")
                        || pair[0].is("expect") && pair[1].is("("))
            })
    })
}

fn table_values<'a>(code: Code<'a>) -> impl Iterator<Item = Word> + 'a {
    let is_label =
        |at: usize| at >= 2 && code[at - 1].is_any(": =") && lists(LABEL_KEYS, code[at - 2].text);
    (0..code.len())
        .filter(move |&at| code[at].is_literal() && !is_label(at))
        .filter_map(|at| assertion::value(code, at))
}

/// `mul` for `"calc.mul"`, and `calc` for `"../calc.js"`.
fn mocked(target: &Token) -> Word {
    if target.text.contains('/') {
        Word::of_module(crate::path::stem(target.text))
    } else {
        Word::of(target.text.rsplit('.').next().unwrap_or_default())
    }
}
