//! Reads one assertion: what it looks at, which values it names, and how much it rules out.

use crate::chain::{Chain, Link};
use crate::tokens::{Code, Kind, Token, constant, find, has, split, unwrapped};
use crate::word::Digest;
use crate::{Assertion, Rigor, Word, holds_any, lists};

/// What a matcher's name says, once `assert`, `to`, `be`, `is` and `not` are taken off its start. The first row with a
/// part that the name holds applies. The number counts the arguments that are no message.
const MATCHERS: [(&str, Rigor, usize); 7] = [
    (
        "defined instance typeof istype implements exist present noerror",
        Rigor::Exists,
        2,
    ),
    (
        "almost close delta epsilon approx greater less above below least most between within",
        Rigor::Partial,
        3,
    ),
    (
        "snapshot calledwith calledoncewith anycall times count length size",
        Rigor::Exact,
        3,
    ),
    (
        "contain includ match regex subset with prefix suffix property like erroris erroras",
        Rigor::Partial,
        2,
    ),
    ("equal same identical exactly eql", Rigor::Exact, 2),
    ("null nil none empty zero calledonce", Rigor::Exact, 1),
    ("truthy falsy called error", Rigor::Truthy, 1),
];
/// Functions that a condition may call, in lower case.
const PREDICATES: [(&str, Rigor); 3] = [
    (
        "equal equals deepequal isdeepstrictequal isempty isnone",
        Rigor::Exact,
    ),
    (
        "contains includes startswith endswith hasprefix hassuffix match matches matchstring search is as isclose allclose",
        Rigor::Partial,
    ),
    (
        "isinstance callable hasattr issome isok iserr",
        Rigor::Exists,
    ),
];
/// Matchers that only demand that their argument holds, or does not.
const TRUTH: &str = "true false ok that";
const RAISING: &str = "raise throw reject panic warn";
const BROAD_ERRORS: &str = "Exception BaseException Throwable Error RuntimeException";
/// Within an exact comparison, these let several values pass.
const WILDCARDS: &str = "approx ANY any anything objectContaining arrayContaining stringContaining stringMatching Anything";
const NO_NAMES: &str = "self t s assert assertThat expect await not is in and or new if err";

/// Whether a call asserts, by the names that libraries in every language use. `stands_alone` says that its result is
/// unused, which tells `check_rows(rows)` from `ok = check_password(text)`.
pub(crate) fn is_call(chain: &Chain, stands_alone: bool) -> bool {
    let Some((called, _)) = chain.call() else {
        return false;
    };
    let is_expect = starts(chain.root(), "expect")
        && (chain.links[0].arguments.is_some() || chain.has("soft poll assertions"));
    chain.links.iter().any(asserts)
        || is_expect
        || (stands_alone && starts(called, "check verify expect require"))
}

fn asserts(link: &Link) -> bool {
    starts(link.name, "assert Assert debug_assert prop_assert")
}

/// Whether the first word of `name` is among the space-separated `words`.
fn starts(name: &str, words: &str) -> bool {
    let name = name.trim_start_matches('_');
    words.split(' ').any(|word| {
        name.strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    })
}

pub(crate) fn is_matcher(name: &str) -> bool {
    let matcher = Matcher::named(name);
    matcher.row().is_some() || lists(TRUTH, &matcher.name) || matcher.name == "len"
}

/// Whether some code asserts, fails or throws.
pub(crate) fn may_fail(code: Code) -> bool {
    code.iter().any(|token| {
        token.is_name()
            && (token.is_any("raise throw fail expect done reject")
                || token.text.starts_with("assert"))
    })
}

/// The assertions of `assert CONDITION`, or with `negated`, of `if CONDITION { fail }`.
pub(crate) fn of_condition(code: Code, negated: bool) -> Vec<Assertion> {
    let code = unwrapped(code);
    let all = if negated { "|| or" } else { "&& and" };
    // Python's `assert (x, "message")` asserts a tuple.
    if find(code, ",").is_some() && comparison(code).is_some() && find(code, "< :=").is_none() {
        return vec![build(&[code], Rigor::AlwaysTrue, negated)];
    }
    // `or` binds more loosely than `and`.
    let loosest = if find(code, "|| or").is_some() {
        "|| or"
    } else {
        "&& and"
    };
    let parts = split(code, loosest);
    if parts.len() > 1 && loosest == all {
        return parts
            .iter()
            .flat_map(|part| of_condition(part, negated))
            .collect();
    }
    if parts.len() > 1 {
        let rigors = parts
            .iter()
            .flat_map(|part| of_condition(part, negated))
            .map(|it| it.rigor);
        return vec![build(
            &[code],
            rigors.min().unwrap_or_default().min(Rigor::Partial),
            negated,
        )];
    }
    let is_compared = comparison(code).is_some();
    match code
        .iter()
        .take_while(|it| it.is("not") || (it.is("!") && !is_compared))
        .count()
    {
        0 => vec![of_comparison(code, negated)],
        nots => of_condition(&code[nots..], negated != (nots % 2 == 1)),
    }
}

fn comparison(code: Code) -> Option<usize> {
    find(code, "== === != !== is in instanceof").or_else(|| find(code, "< <= > >="))
}

fn of_comparison(code: Code, negated: bool) -> Assertion {
    let Some(at) = comparison(code) else {
        let called = crate::tokens::outermost(code)
            .filter(|&at| code[at].is_name() && has(code, at + 1, "("))
            .last();
        let called = called.map_or(String::new(), |at| {
            code[at].text.to_ascii_lowercase().replace('_', "")
        });
        let rigor = match PREDICATES.iter().find(|(names, _)| lists(names, &called)) {
            _ if constant(code).is_some() => Rigor::AlwaysTrue,
            Some((_, Rigor::Exact)) if negated => Rigor::Exists,
            Some(&(_, rigor)) => rigor,
            None => Rigor::Truthy,
        };
        return build(&[code], rigor, negated);
    };
    let (operator, mut left, mut right) = (code[at], &code[..at], &code[at + 1..]);
    let mut negated = negated != operator.is_any("!= !==");
    if operator.is("in") && left.last().is_some_and(|last| last.is("not")) {
        (left, negated) = (&left[..at - 1], !negated);
    } else if has(right, 0, "not") {
        (right, negated) = (&right[1..], !negated);
    }
    let rigor = match operator.text {
        "instanceof" => Rigor::Exists,
        "in" | "<" | "<=" | ">" | ">=" => Rigor::Partial,
        _ => Rigor::Exact,
    };
    let mut assertion = of_sides(&[left, right], rigor, negated);
    if operator.is_any("< <= > >=") {
        assertion.values.push(operator.word());
    }
    assertion
}

/// The assertions of a call such as `assertEqual(a, b)` or `expect(a).not.toBe(b)`.
pub(crate) fn of_call(chain: &Chain) -> Vec<Assertion> {
    if let Some(first) = chain.links.iter().position(asserts)
        && chain.links[..first].iter().any(|it| it.arguments.is_some())
    {
        return of_result(chain, first);
    }
    let mut calls: Vec<_> = chain
        .links
        .iter()
        .filter_map(|link| Some((link.name, split(link.arguments?, ","))))
        .collect();
    // Go's `require.New(t)` and `s.Require()` only lead to the matcher.
    calls.retain(|(name, _)| !lists("Require Assert New as describedAs withFailMessage", name));
    let Some(((first, subject), matchers)) = calls.split_first_mut() else {
        return Vec::new();
    };
    if subject
        .first()
        .is_some_and(|it| matches!(it, [t] if t.is_any("t tb b")))
        && subject.len() > 1
    {
        subject.remove(0);
    }
    let last = chain.last();
    let is_fluent =
        chain.links.iter().position(|link| link.arguments.is_some()) < Some(chain.links.len() - 1);
    let mut matcher = Matcher::named(if is_fluent { last.name } else { first });
    matcher.negated ^= chain.links[..chain.links.len() - 1]
        .iter()
        .any(|link| lists("not never NotTo ToNot", link.name));
    if is_fluent {
        subject.truncate(1);
        subject.extend(matchers.iter().flat_map(|(_, arguments)| arguments));
    } else if matcher.row().is_some() || matcher.is_truth() {
        drop_message(
            subject,
            if matcher.is_truth() {
                1
            } else {
                matcher.row().map_or(0, |(_, arity)| arity)
            },
        );
    }
    // `expect(x)` and `expect(x).toBeTruthy` do nothing.
    let is_idle = if is_fluent {
        last.arguments.is_none() && last.name.starts_with("to")
    } else {
        lists("expect assertThat", first) && subject.len() == 1
    };
    let negated = matcher.negated != (matcher.name == "false" || matcher.name == "falsy");
    match subject.as_slice() {
        _ if is_idle => vec![build(subject, Rigor::AlwaysTrue, false)],
        [condition] if matcher.is_truth() => of_condition(condition, negated),
        _ if holds_any(&matcher.name, RAISING) => {
            let mut assertion = build(subject, Rigor::Partial, negated);
            assertion
                .values
                .retain(|&value| !BROAD_ERRORS.split(' ').any(|name| Word::of(name) == value));
            let expected = subject.get(usize::from(is_fluent)..).unwrap_or_default();
            if expected.iter().all(|it| {
                it.iter()
                    .all(|token| token.is_any(BROAD_ERRORS) || token.is_any(". class"))
            }) {
                assertion.rigor = Rigor::Exists;
            }
            vec![assertion]
        }
        _ => {
            let rigor = matcher.row().map_or(Rigor::Exact, |(rigor, _)| rigor);
            let mut assertion = of_sides(subject, rigor, negated);
            if holds_any(&matcher.name, "greater less") {
                assertion.values.push(Word::of(&matcher.name));
            }
            vec![assertion]
        }
    }
}

/// The assertions of `run.arg("-h").assert().success().stdout("usage")`: from the link `first` on, each is a demand
/// on what the calls before it give.
fn of_result(chain: &Chain, first: usize) -> Vec<Assertion> {
    let subject = &chain.code[..chain.links[first].start];
    let ends = chain.links[first + 1..].iter().map(|link| link.start);
    let demands = chain.links[first..]
        .iter()
        .zip(ends.chain([chain.code.len()]));
    let demands = demands.filter(|(link, _)| !lists("assert assertThat", link.name));
    let of_demand = |(link, end): (&Link, usize)| {
        let matcher = Matcher::named(link.name);
        let rigor = matcher.row().map_or(Rigor::Exact, |(rigor, _)| rigor);
        let mut assertion = build(
            &[subject, &chain.code[link.start..end]],
            rigor,
            matcher.negated,
        );
        // `success` and `failure` differ as two values do.
        assertion.values.push(Word::of(link.name));
        assertion
    };
    demands.map(of_demand).collect()
}

/// A call of a function beside the tests that asserts with this rigor.
pub(crate) fn of_helper(chain: &Chain, rigor: Rigor) -> Assertion {
    build(&[chain.code], rigor, false)
}

fn drop_message(arguments: &mut Vec<Code>, arity: usize) {
    let is_message = |argument: &Code| {
        argument[0].kind == Kind::Text || (has(argument, 0, "msg") && has(argument, 1, "="))
    };
    if let Some(at) = arguments.iter().skip(arity).position(is_message) {
        arguments.truncate(arity + at);
    } else if arguments.len() == arity + 1
        && is_message(&arguments[0])
        && !has(arguments[arity], 1, "=")
    {
        // JUnit 4 takes it first.
        arguments.remove(0);
    }
}

fn of_sides(sides: &[Code], rigor: Rigor, negated: bool) -> Assertion {
    let tokens = || sides.iter().flat_map(|side| side.iter());
    let texts = |side: Code<'_>| Vec::from_iter(unwrapped(side).iter().map(Token::word));
    let is_circular = matches!(sides, [left, right] if texts(left) == texts(right)) && !negated;
    let is_constant =
        !sides.is_empty() && tokens().all(|token| !token.is_name() || token.is_literal());
    // `err == nil` only says that nothing went wrong on the way.
    let is_error =
        |side: &Code| matches!(side, [.., name] if name.is("err") || name.text.ends_with("Err"));
    let rigor = match rigor {
        _ if is_circular || is_constant => Rigor::AlwaysTrue,
        Rigor::Exact
            if negated || (sides.iter().any(is_error) && tokens().any(Token::is_nothing)) =>
        {
            Rigor::Exists
        }
        Rigor::Exact if tokens().any(|token| token.is_any(WILDCARDS)) => Rigor::Partial,
        rigor => rigor,
    };
    // `assertEqual(6, x)` and `assertEqual(x, 6)` are the same.
    let mut sides = sides.to_vec();
    sides.sort_by_key(|side| {
        !side
            .iter()
            .any(|token| token.is_name() && !token.is_literal())
    });
    build(&sides, rigor, negated)
}

fn build(parts: &[Code], rigor: Rigor, negated: bool) -> Assertion {
    let (mut form, mut values, mut names) = (Digest::default(), Vec::new(), Vec::new());
    for part in parts {
        for (at, token) in part.iter().enumerate() {
            match value(part, at) {
                Some(value) => values.push(value),
                None if token.is_name() && !token.is_any(NO_NAMES) && !token.is_nothing() => {
                    form.add(token.text);
                    names.push(token.word());
                }
                None if token.is("err") || token.is_any("+ * / %") => form.add(token.text),
                None => {}
            }
        }
    }
    Assertion {
        form: form.word(),
        values,
        names: names.into_iter().collect(),
        rigor,
        negated,
        ..Assertion::default()
    }
}

/// The value that the token at `at` stands for: a literal, or a constant such as `StatusOK` or `ValueError`.
pub(crate) fn value(code: Code, at: usize) -> Option<Word> {
    let (token, next) = (&code[at], code.get(at + 1));
    let before = at.checked_sub(1).map(|before| &code[before]);
    match token.kind {
        Kind::Number => {
            let sign = if before.is_some_and(|it| it.is("-")) {
                "-"
            } else {
                ""
            };
            Some(Word::of(&format!(
                "{sign}{}",
                token.text.replace('_', "").to_ascii_lowercase()
            )))
        }
        // A formatter may change the quotes, and with them the escapes.
        Kind::Text => {
            let mut digest = Digest::default();
            token
                .text
                .split(['\\', '\'', '"'])
                .filter(|part| !part.is_empty())
                .for_each(|part| digest.add(part));
            digest.add("'");
            Some(digest.word())
        }
        Kind::Name if token.is_nothing() => None,
        Kind::Name if token.is_literal() => Some(token.word()),
        Kind::Name if token.is_capitalised() => {
            let is_used = next.is_some_and(|next| {
                next.is_any("( { : <") || (next.is_dot() && !has(code, at + 2, "class"))
            });
            // `result.Count` is a field, and `http.StatusOK` a constant.
            let is_field = before.is_some_and(|it| it.is("."))
                && at >= 2
                && !code[at - 2].is_capitalised()
                && !is_constant_name(token.text);
            (!is_used && !is_field).then(|| token.word())
        }
        _ => None,
    }
}

fn is_constant_name(name: &str) -> bool {
    let has_prefix = |prefix: &&str| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| !rest.is_empty() && rest != "Code")
    };
    name.contains('_') || name.ends_with("Error") || ["Err", "Status"].iter().any(has_prefix)
}

struct Matcher {
    /// In lower case, without the words that only make it read well.
    name: String,
    negated: bool,
}

impl Matcher {
    fn named(name: &str) -> Self {
        let lower = name.to_ascii_lowercase().replace('_', "");
        let (mut name, mut negated) = (lower.as_str(), false);
        for filler in ["debug", "prop", "assert", "does", "to", "be", "is", "not"] {
            if let Some(rest) = name.strip_prefix(filler)
                && !lists("between below", name)
            {
                negated ^= filler == "not";
                // `toBe` and `assertIs` compare.
                name = if rest.is_empty() && !filler.ends_with("ssert") {
                    "same"
                } else {
                    rest
                };
            }
        }
        let name = match name {
            "eq" | "len" => "equal",
            "ne" => {
                negated = true;
                "equal"
            }
            "in" => "contain",
            name => name,
        };
        Self {
            name: name.to_owned(),
            negated,
        }
    }

    fn is_truth(&self) -> bool {
        self.name.is_empty() || lists(TRUTH, &self.name)
    }

    fn row(&self) -> Option<(Rigor, usize)> {
        // "undefined" holds "defined".
        let name = self.name.replace("undefined", "none");
        let (_, rigor, arity) = MATCHERS
            .iter()
            .find(|(parts, ..)| holds_any(&name, parts))?;
        Some((*rigor, *arity))
    }
}
