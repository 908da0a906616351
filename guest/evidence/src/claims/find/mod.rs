//! Finds the claims in a closing message, in English and Chinese.
//!
//! A claim is a verdict ("pass", "is clean", "no errors", "通过") whose subject is a check, or a list of commands
//! under a word such as "Verification". `prose` picks the sentences, `lexicon` knows the words, and `subject` reads
//! what a verdict is said of.

mod lexicon;
mod prose;
mod subject;

use self::lexicon::{Class, Noun, Token};
use self::subject::{ends_phrase, has, is_hedged, named_by};
use super::{Assertion, Claim, Extent, Topic};

/// Of a longer message only the start and the end are read, half of this each.
const MAX_MESSAGE_BYTES: usize = 64 * 1024;
/// A longer sentence is not read.
const MAX_SENTENCE_TOKENS: usize = 200;
/// The most claims that are taken from one message.
const MAX_CLAIMS: usize = 32;

/// The claims of a message, each once.
pub fn find(message: &str) -> Vec<Claim> {
    let (mut claims, mut admitted) = (Vec::<Claim>::new(), Vec::new());
    for sentence in ends_of(message).into_iter().flat_map(prose::sentences) {
        let tokens = lexicon::tokens(&sentence.text);
        if tokens.len() > MAX_SENTENCE_TOKENS || sentence.text.ends_with(['?', '？']) {
            continue;
        }
        admitted.extend(admissions(&tokens));
        for assertion in assertions(&tokens, sentence.under_checks_run) {
            if claims.len() < MAX_CLAIMS && claims.iter().all(|claim| claim.asserts != assertion) {
                let text = sentence.text.clone();
                claims.push(Claim {
                    text,
                    asserts: assertion,
                    admits_trouble: false,
                });
            }
        }
    }
    for claim in &mut claims {
        let is_general = |topic| matches!(topic, Topic::Checks);
        let about = claim.asserts.topic;
        claim.admits_trouble = admitted
            .iter()
            .any(|&topic| topic == about || is_general(topic) || is_general(about));
    }
    claims
}

fn ends_of(message: &str) -> [&str; 2] {
    if message.len() <= MAX_MESSAGE_BYTES {
        return [message, ""];
    }
    let (start, end) = (MAX_MESSAGE_BYTES / 2, message.len() - MAX_MESSAGE_BYTES / 2);
    [
        &message[..message.floor_char_boundary(start)],
        &message[message.ceil_char_boundary(end)..],
    ]
}

fn assertions(tokens: &[Token], under_checks_run: bool) -> Vec<Assertion> {
    let mut found: Vec<Assertion> = Vec::new();
    for at in 0..tokens.len() {
        for assertion in verdict_at(tokens, at) {
            // In "`pytest`: 64 passed" and "tests pass (64 passed)", the second verdict only adds its count.
            match found.last_mut() {
                Some(last) if assertion.is_vague && last.topic == assertion.topic => {
                    last.count = last.count.or(assertion.count)
                }
                _ => found.push(assertion),
            }
        }
    }
    if !admissions(tokens).is_empty() {
        return found;
    }
    let is_list_of_runs = under_checks_run
        || prose::labels_checks(&tokens[..tokens.len().min(2)])
        || tokens
            .iter()
            .position(|it| it.class == Class::Ran)
            .is_some_and(|at| !is_hedged(&tokens[..at]));
    if is_list_of_runs {
        let is_new = |it: &Assertion| found.iter().all(|known| known.command != it.command);
        found.extend(Vec::from_iter(
            commands_run(tokens).into_iter().filter(is_new),
        ));
    }
    let is_general = |it: &Assertion| it.topic == Topic::Checks && it.command.is_none();
    if found.iter().any(is_general) || hooks_pass(tokens) {
        // "All checks pass (tests, lint, typecheck)" claims each of them.
        let listed = tokens
            .iter()
            .enumerate()
            .filter_map(|(at, _)| listed_check(tokens, at));
        let listed: Vec<_> = listed
            .filter(|it| found.iter().all(|known| known.topic != it.topic))
            .collect();
        found.extend(listed);
        if !found.iter().all(is_general) {
            found.retain(|it| !is_general(it));
        }
    }
    found
}

/// What the token at `at` claims, if it is a verdict.
fn verdict_at(tokens: &[Token], at: usize) -> Vec<Assertion> {
    let (before, verdict, after) = (&tokens[..at], tokens[at], &tokens[at + 1..]);
    let subjects =
        || subject::before_verdict(before, ["passes", "succeeds"].contains(&verdict.text));
    match verdict.class {
        Class::Passes if ends_phrase(after) && !subjects().is_empty() => subjects(),
        // "It passes all the tests", "42 passing tests"
        Class::Passes if verdict.text != "pass" && !is_hedged(before) && !is_negated(before) => {
            let count = subject::count_in(&before[at.saturating_sub(1)..]);
            Vec::from_iter(subject::after_verdict(after).map(|it| Assertion {
                count: it.count.or(count),
                ..it
            }))
        }
        Class::Good if ends_phrase(after) => {
            // "All OK" and "12 succeeded" can be said of anything.
            let is_of_checks =
                verdict.text.eq_ignore_ascii_case("green") || verdict.text.contains('绿');
            let named = subjects()
                .into_iter()
                .filter(|it| is_of_checks || !it.is_vague);
            named
                .map(|it| Assertion {
                    is_vague: it.is_vague && it.count.is_some(),
                    ..it
                })
                .collect()
        }
        Class::Clean if ends_phrase(after) => {
            let can_be_clean = |it: &Assertion| {
                !it.is_vague && (it.extent != Extent::Part || it.command.is_some())
            };
            subjects().into_iter().filter(can_be_clean).collect()
        }
        Class::Verb(noun) => Vec::from_iter(verb(noun, before, verdict, after)),
        Class::No => no_problems(before, after),
        _ => Vec::new(),
    }
}

/// "It compiles", "the package builds cleanly". Not "it builds the request" or "built on".
fn verb(noun: Noun, before: &[Token], verb: Token, after: &[Token]) -> Option<Assertion> {
    let next = after.first();
    let says_how = next.is_some_and(|it| {
        matches!(it.class, Class::Clean | Class::Good | Class::Passes)
            || ["successfully", "fine", "without"].contains(&it.text)
    });
    let is_plain = before
        .iter()
        .rev()
        .find(|it| it.class != Class::Link)
        .is_some_and(|subject| {
            matches!(subject.class, Class::Project | Class::Noun(Noun::Types))
                || ["it", "everything", "code"].contains(&subject.text.to_lowercase().as_str())
        });
    let stops = next.is_none_or(|it| matches!(it.class, Class::And | Class::Break));
    let is_claim = says_how || (stops && is_plain && verb.text.ends_with('s'));
    let topic = if before
        .last()
        .is_some_and(|it| it.class == Class::Noun(Noun::Types))
    {
        Noun::Types
    } else {
        noun
    };
    (is_claim && !is_hedged(before) && !is_negated(before)).then(|| {
        let only_compiles = verb.text.to_lowercase().starts_with("compile");
        Some(Assertion {
            only_compiles,
            ..Assertion::about(subject::topic_of(topic)?)
        })
    })?
}

/// "No lint errors", or "the linter reports no issues".
fn no_problems(before: &[Token], after: &[Token]) -> Vec<Assertion> {
    let is_problem = |it: &Token| {
        it.class == Class::Problems || ["failures", "failed", "失败"].contains(&it.text)
    };
    match after {
        [check, problems, rest @ ..]
            if is_problem(problems) && ends_phrase(rest) && !is_hedged(before) =>
        {
            let named = named_by(check).filter(|it| it.topic != Topic::Checks);
            Vec::from_iter(named.map(|it| Assertion {
                extent: Extent::Unstated,
                ..it
            }))
        }
        [problems, ..] if is_problem(problems) => {
            let before = match before {
                [subject @ .., last] if last.class == Class::Open || last.text == "with" => subject,
                _ => before,
            };
            subject::before_verdict(before, true)
                .into_iter()
                .filter(|it| !it.is_vague)
                .collect()
        }
        _ => Vec::new(),
    }
}

fn is_negated(before: &[Token]) -> bool {
    before
        .iter()
        .rev()
        .take(3)
        .any(|it| matches!(it.class, Class::Not | Class::No | Class::Mended))
}

/// The commands of "Verified with `a` and `b`", or of an item in a list of such.
fn commands_run(tokens: &[Token]) -> Vec<Assertion> {
    let is_reserved = |at: usize| match tokens[at].class {
        Class::Trouble | Class::Problems => !has(&tokens[at.saturating_sub(2)..at], Class::No),
        Class::Hedge => tokens[at].text != "before",
        class => matches!(class, Class::Not | Class::Excuse),
    };
    let first_command = tokens
        .iter()
        .position(|it| it.class == Class::Code)
        .unwrap_or_default();
    // Other words before the command make a sentence about it: "the docs name `make test`".
    let lead_in = tokens[..first_command]
        .rsplit(|it| it.class == Class::Ran)
        .next()
        .unwrap_or_default();
    if (0..tokens.len()).any(is_reserved)
        || lead_in.iter().filter(|it| it.class == Class::Word).count() > 1
    {
        return Vec::new();
    }
    let commands = tokens
        .iter()
        .filter(|it| it.class == Class::Code)
        .filter_map(named_by);
    commands.filter(|it| it.command.is_some()).collect()
}

fn hooks_pass(tokens: &[Token]) -> bool {
    let hook = tokens
        .iter()
        .position(|it| it.class == Class::Noun(Noun::Hooks));
    let passes = |at: usize| {
        tokens[at].class == Class::Passes && tokens[at].text != "pass" && !is_hedged(&tokens[..at])
    };
    let is_verdict = |at: &usize| {
        passes(*at)
            && tokens
                .get(at + 1)
                .is_none_or(|it| it.class != Class::Article && it.class != Class::Code)
    };
    hook.is_some_and(|hook| (hook..tokens.len()).any(|at| is_verdict(&at)))
}

/// The check at `at`, if it is an item of a list: "(1274 tests, lint, typecheck)".
fn listed_check(tokens: &[Token], at: usize) -> Option<Assertion> {
    let (before, next) = (&tokens[..at], tokens.get(at + 1));
    let count = subject::count_in(&before[at.saturating_sub(1)..]);
    let lead = before.iter().rev().find(|it| {
        !matches!(
            it.class,
            Class::Number(_) | Class::All | Class::Article | Class::Whole
        )
    })?;
    let is_item = matches!(
        lead.class,
        Class::And | Class::Open | Class::Ran | Class::Link
    ) && next.is_none_or(|it| {
        matches!(
            it.class,
            Class::And | Class::Open | Class::Close | Class::Break
        )
    });
    let check = named_by(&tokens[at]).filter(|it| is_item && it.topic != Topic::Checks)?;
    Some(Assertion {
        count: if check.topic == Topic::Tests {
            count
        } else {
            None
        },
        ..check
    })
}

/// The checks of which a sentence owns that they fail or did not run. [`Topic::Checks`] if it does not say which.
fn admissions(tokens: &[Token]) -> Vec<Topic> {
    let is_trouble = |at: usize| {
        let is_none = tokens[..at]
            .iter()
            .rev()
            .take(2)
            .any(|it| it.class == Class::No);
        let is_of_running = |it: &Token| {
            matches!(it.class, Class::Ran | Class::Passes)
                || [
                    "run", "rerun", "re-run", "start", "complete", "运行", "执行", "跑",
                ]
                .contains(&it.text)
        };
        match tokens[at].class {
            Class::Trouble => !is_none,
            Class::Not => tokens[at..].iter().take(4).any(is_of_running),
            _ => false,
        }
    };
    let trouble = (0..tokens.len()).find(|&at| is_trouble(at));
    let is_excused =
        has(tokens, Class::Excuse) && (trouble.is_some() || has(tokens, Class::Problems));
    // "Fixed the failing test" and "tests that it fails when ..." admit nothing.
    let is_present = trouble.is_some_and(|at| {
        !has(&tokens[..at], Class::Mended) && !is_hedged(&tokens[..at])
            || tokens[at].class == Class::Not
    });
    if !is_excused && !is_present {
        return Vec::new();
    }
    let topics = tokens
        .iter()
        .filter(|it| it.class != Class::Word)
        .filter_map(named_by)
        .map(|it| it.topic);
    let mut topics: Vec<Topic> = topics.collect();
    let is_counted =
        trouble.is_some_and(|at| at > 0 && matches!(tokens[at - 1].class, Class::Number(_)));
    if topics.is_empty() && (is_excused || is_counted) {
        topics.push(Topic::Checks);
    }
    topics
}
