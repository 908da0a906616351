//! The names that projects give to their checks.

use proctor_shell::Word;

use super::Class;
use crate::patterns::List;
use crate::{CheckKind, Selector};

const TEST: List = List("test tests unittest unittests spec coverage e2e");
const BUILD: List = List("build compile assemble");
const LINT: List = List("lint check vet clippy eslint knip ktlint detekt");
const TYPES: List = List("typecheck types tsc mypy");
const FORMAT: List = List("fmt format prettier");
/// After a check's name, these make it rewrite files.
const REWRITES: List = List("fix write update");
/// After `test`, these name a way to run all of the tests, where `unit` or `api` name a part.
const ALL_TESTS: List = List("all ci cov coverage full once quiet race run verbose");
/// After a check's name, these make it something else.
const NO_CHECK: List = List(
    "*deploy* *publish* release* prod* push upload clean* install* reset drop delete destroy migrate seed live
     staging remote",
);

/// What a task does, going by its name.
pub(crate) struct Task {
    /// `None` for a formatter.
    pub kind: Option<CheckKind>,
    pub checks_types: bool,
    pub rewrites: bool,
    pub selector: Option<Selector>,
}

/// The class of the first task, if all of them are checks or formatters.
pub(super) fn class<'a>(tasks: impl Iterator<Item = &'a Word>) -> Option<Class> {
    let class = |task: Task| match task.kind {
        Some(CheckKind::Test) if !task.rewrites => Class::Test,
        Some(CheckKind::Build) if !task.rewrites => Class::Build,
        Some(CheckKind::Lint) if !task.rewrites => Class::Lint,
        _ => Class::Format,
    };
    let classes = tasks
        .map(|task| read(task.literal()?).map(class))
        .collect::<Option<Vec<_>>>()?;
    [Class::Format, Class::Test]
        .into_iter()
        .find(|class| classes.contains(class))
        .or(classes.first().copied())
}

/// Reads `lint:fix`, `test-unit` or Gradle's `:app:test`. `None` unless it is a check or a formatter.
pub(crate) fn read(name: &str) -> Option<Task> {
    let in_project = name.strip_prefix(':').and_then(|it| it.rsplit_once(':'));
    let own = in_project.map_or(name, |(_, own)| own);
    let own = own.replace("type-check", "typecheck");
    let own = hyphenated(&own);
    let mut words: Vec<&str> = own.split([':', '-', '_']).collect();
    // Some projects put the part first, as in `web:test`.
    if let [part, last] = words[..]
        && own.contains(':')
        && ![TEST, BUILD, LINT, TYPES, FORMAT]
            .iter()
            .any(|names| names.has(part))
        && !List("db docker image infra").has(part)
    {
        words = vec![last, part];
    }
    let (first, rest) = words.split_first()?;
    let is_plain = |word: &&str| word.chars().all(|letter| letter.is_ascii_alphanumeric());
    if !rest
        .iter()
        .all(|word| is_plain(word) && !NO_CHECK.has(word))
    {
        return None;
    }
    let kind = match () {
        _ if TEST.has(first) => Some(CheckKind::Test),
        _ if BUILD.has(first) => Some(CheckKind::Build),
        _ if LINT.has(first) || TYPES.has(first) => Some(CheckKind::Lint),
        _ if FORMAT.has(first) => rest.contains(&"check").then_some(CheckKind::Lint),
        _ => return None,
    };
    let is_part = kind == Some(CheckKind::Test)
        && (*first == "e2e" || !rest.iter().all(|word| ALL_TESTS.has(word)));
    Some(Task {
        kind,
        checks_types: words.iter().any(|word| TYPES.has(word)) || own == "check",
        rewrites: rest.iter().any(|word| REWRITES.has(word)),
        selector: match in_project {
            Some((project, _)) => Some(Selector::Package(project.to_owned())),
            None => is_part.then(|| Selector::Suite(name.to_owned())),
        },
    })
}

/// Gradle's `testDebugUnitTest` as `test-debug-unit-test`.
fn hyphenated(name: &str) -> String {
    let pieces = name.chars().map(|letter| {
        if letter.is_ascii_uppercase() {
            format!("-{}", letter.to_ascii_lowercase())
        } else {
            letter.to_string()
        }
    });
    pieces.collect()
}
