//! The human's standing rules, matched against one command.
//!
//! A grant is read as narrowly as its words allow, and a prohibition as widely.

use proctor_base::grants::{Effect, StandingRule};
use proctor_shell::{Word, program_name};

use crate::patterns::file_name;
use crate::table::after_verbs;

/// The standing rules of one effect, each with its words.
fn prefixes(rules: &[StandingRule], effect: Effect) -> impl Iterator<Item = (&str, Vec<String>)> {
    let rules = rules.iter().filter(move |rule| rule.effect == effect);
    rules.filter_map(|rule| Some((rule.prefix.as_str(), words_of(&rule.prefix)?)))
}

/// The words of a prefix, if it is the plain words of one command.
pub(crate) fn words_of(prefix: &str) -> Option<Vec<String>> {
    let script = proctor_shell::parse(prefix).ok()?;
    let simple = script
        .as_simple()
        .filter(|simple| simple.assignments.is_empty() && !simple.words.is_empty())?;
    simple
        .words
        .iter()
        .map(|word| word.literal().map(str::to_owned))
        .collect()
}

/// The grant whose words begin the command `program arguments`.
pub(crate) fn grant<'a>(
    rules: &'a [StandingRule],
    program: &Word,
    arguments: &[Word],
) -> Option<&'a str> {
    let begins = |prefix: &[String]| {
        [program.literal(), program_name(program)].contains(&Some(&prefix[0]))
            && prefix.len() <= arguments.len() + 1
            && prefix[1..]
                .iter()
                .zip(arguments)
                .all(|(wanted, word)| word.literal() == Some(wanted))
    };
    prefixes(rules, Effect::Allow)
        .find(|(_, words)| begins(words))
        .map(|(prefix, _)| prefix)
}

/// The prohibition whose verbs come first among the operands, and whose options stand anywhere.
pub(crate) fn prohibition<'a>(
    rules: &'a [StandingRule],
    program: &str,
    arguments: &[Word],
) -> Option<&'a str> {
    let has_option = |wanted: &str| {
        let given = || {
            arguments
                .iter()
                .map(Word::literal_start)
                .filter(|text| text.starts_with('-'))
        };
        let has_letter =
            |letter| given().any(|text| !text.starts_with("--") && text.contains(letter));
        match wanted.starts_with("--") {
            true => given().any(|text| {
                text.starts_with(wanted) || (text.len() > 2 && wanted.starts_with(text))
            }),
            false => wanted.chars().skip(1).all(has_letter),
        }
    };
    let applies = |prefix: &[String]| {
        let (options, verbs): (Vec<_>, Vec<_>) =
            prefix[1..].iter().partition(|word| word.starts_with('-'));
        file_name(&prefix[0]).eq_ignore_ascii_case(program)
            && options.iter().all(|option| has_option(option))
            && after_verbs(arguments, verbs.len(), |index, text| {
                Some(verbs[index] == text)
            })
            .is_some()
    };
    prefixes(rules, Effect::Forbid)
        .find(|(_, words)| applies(words))
        .map(|(prefix, _)| prefix)
}
