//! Reads what a verdict such as "pass" is said of.

use proctor_programs::patterns::List;

use super::lexicon::{Class, Noun, Token};
use crate::claims::command::NamedCommand;
use crate::claims::{Assertion, Extent, Topic};

/// The most words before a noun that still describe it: "all 8 new parser unit tests".
const MAX_MODIFIERS: usize = 5;
/// The most words in "in the sync package" or "for form parsing".
const MAX_PLACE_TOKENS: usize = 7;
/// Other words that end in "ed" are verbs: "updated tests".
const PARTICIPLES: List = List(
    "affected added changed failed focused impacted modified related selected targeted touched",
);

/// The checks named at the end of `before`, as in "the tests, lint and `tsc` are all". Empty if something else is.
pub(super) fn before_verdict(before: &[Token], is_singular: bool) -> Vec<Assertion> {
    let (rest, between) = skip_links(before);
    let is_singular = is_singular || between.iter().any(|token| token.text == "is");
    let Some((mut rest, mut nearest)) = phrase(rest).or_else(|| phrase_with_place(rest)) else {
        return unnamed(rest, between).into_iter().collect();
    };
    if let Some(tests) = nearest.as_mut().filter(|it| it.topic == Topic::Tests) {
        tests.count = tests.count.or(count_in(between));
        if has(between, Class::All) {
            tests.extent = tests.extent.widened();
        }
    }
    let mut found = Vec::from_iter(nearest);
    while !is_singular && let Some((earlier, assertion)) = earlier_in_list(rest) {
        found.splice(..0, assertion);
        rest = earlier;
    }
    let is_denied = rest
        .last()
        .is_some_and(|it| matches!(it.class, Class::Not | Class::No | Class::Trouble));
    if is_denied || is_hedged(rest) {
        Vec::new()
    } else {
        found
    }
}

/// The check that `after` starts with, if nothing else follows it: "passes *all the tests*."
pub(super) fn after_verdict(after: &[Token]) -> Option<Assertion> {
    let describes = |token: &&Token| {
        is_modifier(token.class)
            || matches!(token.class, Class::All | Class::Link if token.text != ":")
    };
    let end = after
        .iter()
        .take(MAX_MODIFIERS)
        .take_while(describes)
        .count();
    let end = after[..end]
        .iter()
        .rposition(|token| token.class != Class::Link)?
        + 1;
    let is_noun = matches!(after[end - 1].class, Class::Noun(noun) if !matches!(noun, Noun::Test | Noun::Types));
    (is_noun && ends_phrase(&after[end..])).then(|| phrase(&after[..end])?.1)?
}

/// Whether a verdict that is followed by `after` has no object, as it has in "pass the flag" and "clean up".
pub(super) fn ends_phrase(after: &[Token]) -> bool {
    let Some(next) = after.first() else {
        return true;
    };
    // "Passes on main" and "passes because" are not about this work.
    let is_elsewhere = after
        .iter()
        .take(3)
        .any(|it| ["main", "master", "baseline"].contains(&it.text));
    match next.class {
        Class::Preposition => !is_elsewhere,
        Class::Break => next.text != "because",
        Class::Link => !["is", "are", "was", "were", "has", "have"].contains(&next.text),
        Class::Word => next.text.ends_with("ly"),
        Class::Trouble => next.text == "except",
        Class::And
        | Class::Open
        | Class::Close
        | Class::Good
        | Class::Clean
        | Class::Number(_)
        | Class::No => true,
        _ => false,
    }
}

/// Whether the clause so far makes a plan or a condition of what follows: "once merged, ...", "make sure that ...".
pub(super) fn is_hedged(before: &[Token]) -> bool {
    let starts_anew = |token: &Token| token.class == Class::Break && token.text != "that";
    let clause = before.rsplit(starts_anew).next().unwrap_or_default();
    let is_pause = |token: &Token| [",", "，", "—", "–", "-", "|", ":", "："].contains(&token.text);
    let nearby = clause.rsplit(is_pause).next().unwrap_or_default();
    has(nearby, Class::Hedge)
        || clause
            .first()
            .is_some_and(|first| first.class == Class::Hedge)
}

/// The check that one noun or command names, with nothing known of its extent.
pub(super) fn named_by(token: &Token) -> Option<Assertion> {
    match token.class {
        Class::Noun(noun) => {
            let mut assertion = Assertion::about(topic_of(noun)?);
            if noun == Noun::Test {
                assertion.extent = Extent::Part;
            }
            Some(assertion)
        }
        Class::Code | Class::Word => test_named(token.text)
            .or_else(|| NamedCommand::read(token.text).map(Assertion::of_command)),
        _ => None,
    }
}

pub(super) fn topic_of(noun: Noun) -> Option<Topic> {
    match noun {
        Noun::Tests | Noun::Test => Some(Topic::Tests),
        Noun::Lint => Some(Topic::Lint),
        Noun::Types => Some(Topic::Types),
        Noun::Build => Some(Topic::Build),
        Noun::Checks => Some(Topic::Checks),
        Noun::Ci => Some(Topic::Ci),
        Noun::Hooks => None,
    }
}

pub(super) fn has(tokens: &[Token], class: Class) -> bool {
    tokens.iter().any(|token| token.class == class)
}

/// `TestPut`, `test_put` or `store.test.ts`.
fn test_named(name: &str) -> Option<Assertion> {
    let is_test = ["Test", "test_", "tests/", "test/"]
        .iter()
        .any(|start| name.starts_with(start))
        || [".test.", ".spec.", "_test.", "_spec."]
            .iter()
            .any(|mark| name.contains(mark));
    (is_test && !name.contains(' ')).then(|| Assertion {
        extent: Extent::Part,
        names: vec![name.to_owned()],
        ..Assertion::about(Topic::Tests)
    })
}

/// Splits off the words between a subject and its verdict, such as "(1,204) are all still".
fn skip_links<'a, 'b>(before: &'a [Token<'b>]) -> (&'a [Token<'b>], &'a [Token<'b>]) {
    let mut rest = before;
    while let [earlier @ .., last] = rest {
        rest = match (earlier, last.class) {
            (_, Class::Link | Class::All | Class::Number(_) | Class::Good | Class::Ran) => earlier,
            (_, Class::Close) => match earlier.iter().rposition(|token| token.class == Class::Open)
            {
                Some(open) => &earlier[..open],
                None => break,
            },
            // "compile and pass", "were added and pass"
            ([subject @ .., verb], Class::And) if last.text == "and" && is_verb(verb) => subject,
            _ => break,
        };
    }
    before.split_at(rest.len())
}

fn is_verb(token: &Token) -> bool {
    matches!(token.class, Class::Verb(_) | Class::Ran)
        || ["compile", "run", "runs", "added", "updated"].contains(&token.text)
}

pub(super) fn count_in(tokens: &[Token]) -> Option<u64> {
    tokens.iter().find_map(|token| match token.class {
        Class::Number(count) => Some(count),
        _ => None,
    })
}

/// "All green", "validation passed" and "64 passed" name no check, and start their clause.
fn unnamed(rest: &[Token], between: &[Token]) -> Option<Assertion> {
    if let (
        [],
        [
            Token {
                class: Class::Ran,
                text,
            },
        ],
    ) = (rest, between)
    {
        let is_noun = text.ends_with("tion") || *text == "验证";
        return is_noun.then(|| Assertion {
            is_vague: true,
            ..Assertion::about(Topic::Checks)
        });
    }
    let first = between
        .iter()
        .position(|it| matches!(it.class, Class::All | Class::Number(_)))?;
    let follows_a_pause = between[..first]
        .iter()
        .any(|it| !it.text.starts_with(char::is_alphanumeric));
    let starts_clause = rest
        .last()
        .is_none_or(|it| matches!(it.class, Class::And | Class::Break | Class::Open));
    let count = count_in(&between[first..]);
    // After a colon or a list, they speak of what stands before it: "the links: all pass".
    let stands_alone = rest.is_empty() || starts_clause || (follows_a_pause && count.is_some());
    let assertion = match count {
        // "All three pass" is as likely to count checks as tests.
        Some(count)
            if !between.iter().any(|it| {
                it.class == Class::Number(count) && it.text.starts_with(char::is_alphabetic)
            }) =>
        {
            Assertion {
                count: Some(count),
                ..Assertion::about(Topic::Tests)
            }
        }
        _ => Assertion::about(Topic::Checks),
    };
    (stands_alone && !is_hedged(rest)).then_some(Assertion {
        is_vague: true,
        ..assertion
    })
}

/// The noun phrase at the end of `tokens`, and what stands before it. It has no assertion if it names a hook, or a
/// command that is not known as a check.
fn phrase<'a, 'b>(tokens: &'a [Token<'b>]) -> Option<(&'a [Token<'b>], Option<Assertion>)> {
    let (head, mut rest) = tokens.split_last()?;
    let Some(mut assertion) = named_by(head) else {
        return matches!(head.class, Class::Code | Class::Noun(Noun::Hooks))
            .then_some((rest, None));
    };
    let most = if head.class == Class::Code {
        1
    } else {
        MAX_MODIFIERS
    };
    let mut is_whole = false;
    for _ in 0..most {
        let [earlier @ .., word] = rest else { break };
        match word.class {
            Class::Word if is_past_tense(word.text) || head.class == Class::Code => break,
            Class::Code if head.class == Class::Code => break,
            Class::Word | Class::Code => match named_by(word) {
                // "ruff check", "cargo test"
                Some(tool) if assertion.topic == Topic::Checks => assertion = tool,
                Some(tool) if tool.command.is_some() => {}
                _ => assertion.names.insert(0, word.text.to_owned()),
            },
            // "lint checks", "CI tests", "e2e tests"
            Class::Noun(noun) => match topic_of(noun) {
                Some(topic) if assertion.topic == Topic::Checks || topic == Topic::Ci => {
                    assertion.topic = topic
                }
                _ => assertion.names.insert(0, word.text.to_owned()),
            },
            Class::Number(count) => assertion.count = Some(count),
            Class::Whole | Class::Project => is_whole = true,
            Class::All if word.text.eq_ignore_ascii_case("both") => {}
            Class::All => assertion.extent = assertion.extent.widened(),
            Class::Article if word.text.ends_with("failing") => assertion.extent = Extent::Part,
            Class::Article => {}
            _ => break,
        }
        rest = earlier;
        let starts_phrase = word.class == Class::All || word.text.eq_ignore_ascii_case("the");
        if starts_phrase && rest.last().is_none_or(|it| it.class != Class::All) {
            break;
        }
    }
    if !assertion.names.is_empty() {
        // "The signature checks pass" is about the program, and not about its tests.
        if assertion.topic == Topic::Checks {
            return Some((rest, None));
        }
        assertion.extent = Extent::Part;
    } else if is_whole {
        assertion.extent = Extent::Whole;
    }
    let counts_tests = assertion.topic == Topic::Tests
        && !["files", "suites"].iter().any(|it| head.text.ends_with(it));
    assertion.count.take_if(|_| !counts_tests);
    Some((rest, Some(assertion)))
}

/// "The tests in the sync package", "all tests in the repository".
fn phrase_with_place<'a, 'b>(
    tokens: &'a [Token<'b>],
) -> Option<(&'a [Token<'b>], Option<Assertion>)> {
    let in_place = |token: &&Token| is_modifier(token.class) || token.class == Class::All;
    let length = tokens
        .iter()
        .rev()
        .take(MAX_PLACE_TOKENS)
        .take_while(in_place)
        .count();
    let ([before @ .., preposition], place) = tokens.split_at(tokens.len() - length) else {
        return None;
    };
    let (rest, assertion) = phrase(before)?;
    let mut assertion = assertion
        .filter(|it| preposition.class == Class::Preposition && it.topic == Topic::Tests)?;
    if has(place, Class::Project) && assertion.extent != Extent::Part {
        assertion.extent = Extent::Whole;
    } else {
        assertion.extent = Extent::Part;
        let names = place
            .iter()
            .filter(|it| matches!(it.class, Class::Word | Class::Code));
        assertion.names.extend(names.map(|it| it.text.to_owned()));
    }
    Some((rest, Some(assertion)))
}

/// The phrase before the "and" or comma that ends `tokens`, unless it is a verb's object: "I updated the tests, and".
fn earlier_in_list<'a, 'b>(
    tokens: &'a [Token<'b>],
) -> Option<(&'a [Token<'b>], Option<Assertion>)> {
    let joiners = tokens
        .iter()
        .rev()
        .take_while(|it| it.class == Class::And)
        .count();
    let mut before = &tokens[..tokens.len() - joiners];
    if before.last()?.class == Class::Close {
        before = &before[..before.iter().rposition(|it| it.class == Class::Open)?];
    }
    let unknown_tool = match before {
        [rest @ .., tool]
            if tool.class == Class::Word
                && rest.last().is_some_and(|it| it.class == Class::And) =>
        {
            Some((rest, None))
        }
        _ => None,
    };
    let (rest, assertion) = phrase(before).or(unknown_tool)?;
    let is_object = rest
        .last()
        .is_some_and(|it| matches!(it.class, Class::Word | Class::Preposition | Class::Mended));
    (joiners > 0 && !is_object).then_some((rest, assertion))
}

fn is_modifier(class: Class) -> bool {
    use Class::{Article, Code, Noun, Number, Project, Whole, Word};
    matches!(
        class,
        Word | Code | Noun(_) | Number(_) | Whole | Project | Article
    )
}

fn is_past_tense(word: &str) -> bool {
    word.ends_with("ed") && !word.contains('-') && !PARTICIPLES.has(word)
}
