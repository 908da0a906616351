//! What a command checks, and how much of it, in the terms of claims.

use proctor_programs::patterns::List;
use proctor_programs::{CheckInfo, CheckKind, Selector, describe, layout};
use proctor_shell::Body;

use super::Topic;

/// A longer code span is no command that somebody would name.
const MAX_COMMAND_BYTES: usize = 1000;
/// A task of such a name may run any check.
const GENERAL_TASKS: List = List("check checks ci verify validate all qa precommit");
/// Other linters that check types, such as `go vet`, check more.
const TYPE_CHECKERS: List = List("type tsc tsgo mypy pyright");
/// These run tests and linters as part of a build.
const TESTING_BUILDS: List = List("mvn gradle nix docker");
/// A folder of such a name may well hold all the tests.
const TOP_FOLDERS: List = List("src lib test tests spec __tests__");

/// How many of a project's tests a command asks for, from the fewest to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breadth {
    /// `pytest -k add`
    Filter,
    /// `pytest tests/test_add.py`
    File,
    /// `go test ./store`
    Package,
    /// `pytest services/api`, or a run in that folder. The project may have no other tests.
    Folder,
    /// `npm run test:unit`
    Suite,
    /// Nothing is known to be left out.
    #[default]
    All,
}

/// A check that is named in a message, in a task runner's output or in a stored run's label.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct NamedCommand {
    /// Behind any launcher.
    pub words: Vec<String>,
    pub identity: String,
    /// Never empty. [`Topic::Checks`] for a script or a task that may be a check, such as `make ci`.
    pub topics: Vec<Topic>,
    pub may_cover: Vec<Topic>,
    pub breadth: Breadth,
}

impl NamedCommand {
    /// The last well-known check in a line.
    pub(super) fn read(line: &str) -> Option<Self> {
        Self::all_in(line).pop()
    }

    pub(super) fn all_in(line: &str) -> Vec<Self> {
        let script = (line.len() <= MAX_COMMAND_BYTES).then(|| proctor_shell::parse(line).ok());
        let chains = script.iter().flatten().flat_map(|script| &script.chains);
        let commands = chains
            .flat_map(|chain| chain.pipelines())
            .flat_map(|it| &it.commands);
        let read = |command: &proctor_shell::Command| {
            let Body::Simple(simple) = &command.body else {
                return None;
            };
            let description = describe(&simple.words);
            let words = Vec::from_iter(description.words.iter().map(ToString::to_string));
            let (identity, text) = (description.identity(&simple.assignments), words.join(" "));
            let (topics, may_cover, breadth) = match &description.check {
                Some(info) => (
                    topics(info, &text),
                    may_cover(info, &text),
                    Breadth::of(info, ""),
                ),
                None if description.may_run_tests() && words[0] != "git" => {
                    (vec![Topic::Checks], Vec::new(), Breadth::All)
                }
                None => return None,
            };
            Some(Self {
                words,
                identity,
                topics,
                may_cover,
                breadth,
            })
        };
        commands.filter_map(read).collect()
    }
}

pub(super) fn topics(info: &CheckInfo, command: &str) -> Vec<Topic> {
    let of_kind = |kind: &CheckKind| match kind {
        CheckKind::Test => Topic::Tests,
        CheckKind::Build => Topic::Build,
        CheckKind::Lint
            if info.checks_types
                && TYPE_CHECKERS.occurs_in(command)
                && !command.contains("lint") =>
        {
            Topic::Types
        }
        CheckKind::Lint => Topic::Lint,
    };
    let mut topics = Vec::from_iter(info.kinds.iter().map(of_kind));
    if info.checks_types && !topics.contains(&Topic::Types) {
        topics.push(Topic::Types);
    }
    topics
}

/// The checks that a command may run besides its own: `make check` may run any, and most builds check types.
pub(super) fn may_cover(info: &CheckInfo, command: &str) -> Vec<Topic> {
    match info.kind() {
        _ if info.is_task && command.split(' ').any(|word| GENERAL_TASKS.has(word)) => {
            Topic::LOCAL.into()
        }
        Some(CheckKind::Build) if TESTING_BUILDS.occurs_in(command) => Topic::LOCAL.into(),
        Some(CheckKind::Lint) if info.checks_types => vec![Topic::Build],
        Some(CheckKind::Lint | CheckKind::Test) if !info.is_task => Vec::new(),
        Some(_) => vec![Topic::Types],
        None => Topic::LOCAL.into(),
    }
}

impl Breadth {
    /// Of a command that runs in `folder`, which is relative to its tree's root.
    pub(super) fn of(info: &CheckInfo, folder: &str) -> Self {
        let of_selector = |selector: &Selector| match selector {
            Selector::Filter(_) => Self::Filter,
            Selector::Package(_) => Self::Package,
            Selector::Suite(_) => Self::Suite,
            Selector::Unknown(_) => Self::All,
            Selector::Path(path) => match path.trim_end_matches(['.', '/']).rsplit('/').next() {
                Some(name) if name.is_empty() || TOP_FOLDERS.has(name) => Self::All,
                Some(name) if name.contains('.') || layout::is_test(name) => Self::File,
                _ => Self::Folder,
            },
        };
        let place = if folder.is_empty() {
            Self::All
        } else {
            Self::Folder
        };
        info.selectors.iter().map(of_selector).fold(place, Ord::min)
    }

    pub(super) fn is_wide(self) -> bool {
        self >= Self::Suite
    }
}
