//! The names that projects give to their checks.

use proctor_shell::Word;

use super::Class;
use crate::patterns::List;

const TEST: List = List("test tests unittest unittests spec coverage");
const BUILD: List = List("build compile assemble");
const LINT: List = List("lint check typecheck types vet clippy tsc eslint mypy");
const FORMAT: List = List("fmt format prettier");
/// After a check's name, these make it rewrite files.
const REWRITES: List = List("fix write update");
/// After a check's name, these make it something else.
const NO_CHECK: List = List(
    "*deploy* *publish* release* prod* push upload clean* install* reset drop delete destroy migrate seed live
     staging remote",
);

/// The class of the first task, if all of them are checks or formatters.
pub(super) fn class<'a>(tasks: impl Iterator<Item = &'a Word>) -> Option<Class> {
    let classes = tasks
        .map(|task| of_name(task.literal()?))
        .collect::<Option<Vec<_>>>()?;
    [Class::Format, Class::Test]
        .into_iter()
        .find(|class| classes.contains(class))
        .or(classes.first().copied())
}

fn of_name(name: &str) -> Option<Class> {
    let name = name.replace("type-check", "typecheck");
    let words: Vec<&str> = name.split([':', '-', '_']).collect();
    let (first, rest) = words.split_first()?;
    if rest.iter().any(|word| {
        NO_CHECK.has(word) || !word.chars().all(|letter| letter.is_ascii_alphanumeric())
    }) {
        return None;
    }
    let kinds = [
        (TEST, Class::Test),
        (BUILD, Class::Build),
        (LINT, Class::Lint),
        (FORMAT, Class::Format),
    ];
    Some(
        match kinds.into_iter().find(|(names, _)| names.has(first))?.1 {
            _ if rest.iter().any(|word| REWRITES.has(word)) => Class::Format,
            Class::Format if rest.contains(&"check") => Class::Lint,
            class => class,
        },
    )
}
