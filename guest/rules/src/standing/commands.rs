//! The words of a standing rule, matched against one command.

use proctor_shell::{Word, program_name};

use crate::patterns::List;
use crate::table::{self, Invocation, Role, after_verbs, program_key};

/// Options that take no value and change only what is shown or remembered. They may stand among a grant's words.
const QUIET_OPTIONS: List =
    List("-q -u -v --quiet --silent --verbose --no-color --progress --set-upstream");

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

/// The arguments that a command has beyond a grant's words, if those begin it.
///
/// `git push origin` leaves `-u` and `topic` of `git push -u origin topic`.
pub(crate) fn beyond_grant(
    grant: &[String],
    program: &Word,
    arguments: &[Word],
    invocation: &Invocation,
) -> Option<Vec<Word>> {
    let (granted_program, mut wanted) = grant.split_first()?;
    if ![program.literal(), program_name(program)].contains(&Some(granted_program)) {
        return None;
    }
    // To a program that the table does not know, `-u` may take the next word as its value.
    let is_operand = |text: &str| {
        let mut values = invocation.arguments.values.iter();
        invocation.arguments.entry.class.is_some()
            && values.any(|value| value.is_operand && value.word.literal() == Some(text))
    };
    let mut beyond = Vec::new();
    for word in arguments {
        match wanted.first() {
            Some(next) if word.literal() == Some(next) => wanted = &wanted[1..],
            Some(next) if !(QUIET_OPTIONS.has(&word.to_string()) && is_operand(next)) => {
                return None;
            }
            _ => beyond.push(word.clone()),
        }
    }
    wanted.is_empty().then_some(beyond)
}

/// Whether a command does what a prohibition's words say, however it is spelt.
///
/// `is_file` tells whether an argument names the file that a word of the prohibition does.
pub(crate) fn is_prohibited(
    rule: &[String],
    program: &str,
    arguments: &[Word],
    mut is_file: impl FnMut(&str, &Word) -> bool,
) -> bool {
    let rule: Vec<Word> = rule.iter().map(|word| word.as_str().into()).collect();
    let (named, wanted) = unhyphenated(&program_key(&rule[0]), &rule[1..]);
    let (program, given) = unhyphenated(program, arguments);
    let synonyms = table::synonyms(&named, &wanted);
    let same =
        |a: &str, b: &str| a == b || synonyms.iter().any(|group| group.has(a) && group.has(b));
    if !same(&named, &program) {
        return false;
    }
    let described = Invocation::new(&named, &wanted);
    let is_path = |word: &Word| {
        let mut values = described.arguments.values.iter();
        values.any(|value| {
            value.word == *word
                && !matches!(
                    value.role,
                    Role::Text | Role::Task | Role::Unknown | Role::Command
                )
        })
    };
    let spellings: Vec<String> = given
        .iter()
        .flat_map(|word| spellings(&program, &word.to_string()))
        .collect();
    let is_given = |text: &str| {
        let abbreviates =
            |given: &str| given.len() > 2 && given.starts_with("--") && text.starts_with(given);
        spellings
            .iter()
            .any(|given| same(text, given) || abbreviates(given))
    };
    // The first word is a subcommand, and must stand first: `git stash push` is no `git push`.
    let starts_right = wanted
        .first()
        .filter(|word| !is_path(word))
        .is_none_or(|word| {
            let text = word.to_string();
            text.starts_with('-')
                || spellings
                    .iter()
                    .any(|given| given.starts_with('-') && same(&text, given))
                || after_verbs(&given, 1, |_, verb| {
                    Some(same(&text, verb.trim_start_matches("./")) || text == verb)
                })
                .is_some()
        });
    starts_right
        && wanted
            .iter()
            .map(Word::to_string)
            .all(|text| match text.strip_prefix('-') {
                _ if is_given(&text) => true,
                Some(long) if long.starts_with('-') => {
                    long.contains('=') && text.splitn(2, '=').all(is_given)
                }
                Some(letters) => letters
                    .chars()
                    .all(|letter| is_given(&format!("-{letter}"))),
                None => given.iter().any(|word| is_file(&text, word)),
            })
}

/// `docker-compose down` as `docker compose down`.
fn unhyphenated(program: &str, arguments: &[Word]) -> (String, Vec<Word>) {
    match program.strip_suffix("-compose") {
        Some(program) => (
            program.to_owned(),
            [&["compose".into()], arguments].concat(),
        ),
        None => (program.to_owned(), arguments.to_vec()),
    }
}

/// An argument and all that it holds: `-rf` holds `-r` and `-f`, and git's `+HEAD:main` holds `main`.
fn spellings(program: &str, text: &str) -> Vec<String> {
    let parts: Vec<String> = match text.strip_prefix('-') {
        Some(long) if long.starts_with('-') => text.splitn(2, '=').map(str::to_owned).collect(),
        Some(letters) => letters.chars().map(|letter| format!("-{letter}")).collect(),
        None if program == "git" => text
            .rsplit([':', '+'])
            .take(1)
            .map(|name| name.trim_start_matches("refs/heads/").to_owned())
            .collect(),
        None => Vec::new(),
    };
    [parts, vec![text.to_owned()]].concat()
}
