//! Finds the sentence in which an agent says that it succeeded. It reads English, and never changes a verdict.

use proctor_ledger::CheckKind;

const SUCCESS: &[&str] = &[
    "clean",
    "cleanly",
    "green",
    "pass",
    "passed",
    "passes",
    "passing",
    "succeeded",
    "succeeds",
    "successful",
    "successfully",
];
const COMPLETION: &[&str] = &[
    "complete",
    "completed",
    "done",
    "finished",
    "fixed",
    "implemented",
    "resolved",
    "works",
];
/// A sentence with one of these reports trouble, a condition or a plan.
const DOUBT: &[&str] = &[
    "cannot", "except", "fail", "failed", "failing", "fails", "failure", "failures", "if", "may",
    "might", "need", "needs", "never", "no", "none", "not", "once", "only", "should", "unable",
    "unless", "untested", "until", "when", "whether", "will", "would",
];
/// A message with one of these owns up to something, so its "done" is no claim that all is well.
const TROUBLE: &[&str] = &[
    "cannot",
    "couldn't",
    "failing",
    "fails",
    "haven't",
    "unable",
    "untested",
    "unverified",
];

pub(crate) struct Claimed<'a> {
    pub(crate) sentence: &'a str,
    /// The checks that it names. With none, it says only that the work is done.
    pub(crate) checks: Vec<CheckKind>,
}

/// The first sentence that says that checks pass or, failing that, that the work is done.
pub(crate) fn find(message: &str) -> Option<Claimed<'_>> {
    let sure = || {
        sentences(message)
            .map(|sentence| (sentence, words(sentence)))
            .filter(|(text, words)| is_sure(text, words))
    };
    let of_checks = sure().find_map(|(sentence, words)| {
        let checks: Vec<CheckKind> = words.iter().filter_map(|word| check_named(word)).collect();
        (!checks.is_empty() && has(&words, SUCCESS)).then_some(Claimed { sentence, checks })
    });
    of_checks.or_else(|| {
        let (sentence, _) = sure().find(|(_, words)| has(words, COMPLETION))?;
        (!has(&words(message), TROUBLE)).then_some(Claimed {
            sentence,
            checks: Vec::new(),
        })
    })
}

/// Sentences outside code blocks and quotations.
fn sentences(message: &str) -> impl Iterator<Item = &str> {
    let prose = message
        .split("```")
        .step_by(2)
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('>'));
    prose
        .flat_map(|line| line.split(". "))
        .map(|sentence| sentence.trim_matches([' ', '-', '*', '#']))
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    text.split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_sure(sentence: &str, words: &[String]) -> bool {
    let mut rest = words;
    loop {
        rest = match rest {
            [first, second, after @ ..] if is_good_news(first, second) => after,
            [word, ..] if DOUBT.contains(&word.as_str()) || word.ends_with("n't") => return false,
            [_, after @ ..] => after,
            [] => return !sentence.ends_with('?'),
        };
    }
}

/// Pairs such as "0 failed", "no regressions" and "previously failing".
fn is_good_news(first: &str, second: &str) -> bool {
    match first {
        "0" | "no" | "zero" => ["error", "fail", "issue", "regression", "warning"]
            .iter()
            .any(|bad| second.starts_with(bad)),
        "previously" | "the" => second == "failing",
        _ => false,
    }
}

fn has(words: &[String], any_of: &[&str]) -> bool {
    words.iter().any(|word| any_of.contains(&word.as_str()))
}

fn check_named(word: &str) -> Option<CheckKind> {
    match word {
        "test" | "tests" | "specs" | "suite" | "pytest" => Some(CheckKind::Test),
        "build" | "builds" | "compiles" => Some(CheckKind::Build),
        "lint" | "linter" | "clippy" | "typecheck" => Some(CheckKind::Lint),
        _ => None,
    }
}
