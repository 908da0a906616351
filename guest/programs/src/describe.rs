//! Which command some words are, whichever way it was spelled and launched.

use proctor_base::{Error, Result, digest};
use proctor_shell::{Assignment, Inner, MAX_NESTING, Part, Word, peel, program_name};

use crate::builtins;
use crate::check::{CheckInfo, PlainWords, plain_text, unknown_options};
use crate::layout::{self, Origin};
use crate::patterns::{List, file_name, identifiers};
use crate::selection::{CheckKind, Selector};
use crate::table::{Class, Invocation, Role, program_key};
use crate::variables::{self, VariableEffect};

/// A script or task with one of these in its name may run tests.
const TEST_WORDS: List =
    List("*test* check* *_check* spec specs ci e2e verify validate qa precommit");

/// One command, seen through its launchers.
///
/// For `uv run --frozen python -m pytest -xq -k add`, the words are `pytest -xq -k add`, the check is a test with the
/// selector `Filter("add")`, and the identity is that of `pytest -k add`.
pub struct Description {
    /// The program that is behind all launchers, and its arguments.
    pub words: Vec<Word>,
    pub invocation: Invocation,
    /// `None` unless it is a well-known test, build or lint command.
    pub check: Option<CheckInfo>,
    /// The module of a `python -m`, which a file in the working folder would shadow.
    pub module: Option<String>,
    /// A program in it is a file that the project, or the agent, may have put in place of the real one.
    pub is_own_copy: bool,
    plain: PlainWords,
}

/// Describes a program and its arguments.
pub fn describe(words: &[Word]) -> Description {
    let mut words = words.to_vec();
    let (mut plain, mut doubts) = (PlainWords::default(), Vec::new());
    let (mut module, mut is_own_copy) = (None, false);
    let mut depth = 0;
    let (name, invocation) = loop {
        let (program, arguments) = (words.first().cloned().unwrap_or_default(), words.get(1..));
        let invocation = Invocation::new(&program_key(&program), arguments.unwrap_or_default());
        let origin = layout::origin(&program);
        is_own_copy |= origin == Origin::Project;
        if origin == Origin::Elsewhere {
            doubts.push(Selector::Unknown(program.to_string()));
        }
        let name = plain_name(&program, origin);
        let Some((inner, unknown)) = (depth < MAX_NESTING)
            .then(|| launched(&words, &invocation))
            .flatten()
        else {
            break (name, invocation);
        };
        if invocation.arguments.entry.runs_module {
            module = Some(inner[0].to_string());
        }
        if !unknown.is_empty() || origin != Origin::Installed {
            plain.push(&[name], true);
            plain.push(&unknown, true);
            doubts.extend(unknown.into_iter().take(1).map(Selector::Unknown));
        }
        (words, depth) = (inner, depth + 1);
    };
    let check = CheckInfo::read(&name, &invocation).map(|(mut check, own)| {
        check.selectors.extend(doubts);
        plain.all.extend(own.all);
        plain.suite.extend(own.suite);
        check
    });
    if check.is_none() {
        if module.is_some() {
            plain.push(&["python".into(), "-m".into()], false);
        }
        let arguments = words.iter().skip(1).map(plain_text);
        plain.push(&Vec::from_iter([name].into_iter().chain(arguments)), false);
    }
    Description {
        words,
        invocation,
        check,
        module,
        is_own_copy,
        plain,
    }
}

/// The command that this one starts, and those of its own words that may change what that command does.
fn launched(words: &[Word], invocation: &Invocation) -> Option<(Vec<Word>, Vec<String>)> {
    let (inner, unknown) = if let Some(wrapper) = peel(words) {
        let Inner::Command(inner) = wrapper.inner else {
            return None;
        };
        let is_harmless = |set| variables::effect(set) == VariableEffect::None;
        let changes_nothing = wrapper.transparent
            && wrapper.folder.is_none()
            && wrapper.assignments.iter().all(is_harmless);
        (inner, changes_nothing.then(Vec::new))
    } else if invocation.is_described() && !invocation.inner_command().is_empty() {
        let is_transparent = invocation.arguments.entry.transparent;
        let unknown = is_transparent.then(|| unknown_options(invocation));
        (invocation.inner_command(), unknown)
    } else {
        (guess_check(words, invocation)?, None)
    };
    let own = &words[..words.len().saturating_sub(inner.len())];
    let unknown = unknown.unwrap_or_else(|| own.iter().map(plain_text).collect());
    Some((inner, unknown))
}

/// The check in `with-secrets --env ci -- pytest` or `docker compose exec app pytest`.
fn guess_check(words: &[Word], invocation: &Invocation) -> Option<Vec<Word>> {
    let runs_arguments = invocation.arguments.entry.runs_arguments;
    let is_unknown = !invocation.is_described() && !builtins::is_builtin(words);
    let starts = (1..words.len().min(MAX_NESTING))
        .filter(|at| runs_arguments || (is_unknown && words[at - 1].literal() == Some("--")));
    let is_check = |rest: &&[Word]| {
        let inner = Invocation::new(&program_key(&rest[0]), &rest[1..]);
        inner.class().is_some_and(Class::is_check) || !inner.inner_command().is_empty()
    };
    starts.map(|at| &words[at..]).find(is_check).map(Vec::from)
}

/// A program's name without the folder in which it is installed, or a version: `python` for `.venv/bin/python3.12`.
fn plain_name(program: &Word, origin: Origin) -> String {
    let text = program_name(program).map_or_else(|| plain_text(program), str::to_owned);
    if origin != Origin::Installed || layout::is_project_launcher(&text) {
        return text;
    }
    let name = file_name(&text);
    let is_python = List("python[23] python[23].*").has(name);
    if is_python { "python" } else { name }.to_owned()
}

impl Description {
    /// The same for every spelling of the command, run with these variables.
    pub fn identity(&self, assignments: &[Assignment]) -> String {
        let matters = |set: &&Assignment| variables::effect(set) != VariableEffect::None;
        let assignments = assignments.iter().filter(matters);
        let settings: Vec<_> = assignments
            .map(|set| format!("{}={}", set.name, set.value))
            .collect();
        identity(&settings, &self.plain.all)
    }

    /// The identity that it would have without its selectors: that of `pytest`, for `pytest -k add`.
    pub fn suite(&self) -> String {
        identity(&[], &self.plain.suite)
    }

    /// Whether it is no test runner, and may run tests all the same: `git commit`, `make check`, `./run-tests.sh`.
    pub fn may_run_tests(&self) -> bool {
        let arguments = &self.invocation.arguments;
        // `./run-tests.sh`, or `forge test` for a program that the table does not know.
        let is_unknown = !self.invocation.is_described() && !builtins::is_builtin(&self.words);
        let start = self.words.iter().take(if is_unknown { 2 } else { 0 });
        let mut names = [Role::Task, Role::Run, Role::Source]
            .into_iter()
            .flat_map(|role| arguments.with_role(role))
            .chain(start.filter(|word| !word.literal_start().starts_with('-')))
            .map(|word| word.to_string().to_lowercase());
        let is_named_so = |name: String| identifiers(&name).any(|word| TEST_WORDS.has(word));
        let is_runner = self.invocation.class() == Some(Class::Test)
            || self.check.as_ref().and_then(CheckInfo::kind) == Some(CheckKind::Test);
        let runs_hooks = || self.invocation.fitting(|it| it.check.runs_hooks).is_some();
        !is_runner && (names.any(is_named_so) || runs_hooks())
    }

    /// Whether it may end with a status other than 0.
    pub fn may_fail(&self) -> bool {
        let reads_no_file = self.invocation.arguments.files_read().next().is_none();
        let never_fails =
            || reads_no_file && self.invocation.fitting(|it| it.never_fails).is_some();
        !builtins::never_fails(&self.words) && !never_fails()
    }
}

fn identity(settings: &[String], words: &[String]) -> String {
    let settings = settings.iter().map(String::as_str);
    let parts = settings.chain([""]).chain(words.iter().map(String::as_str));
    digest::id(&parts.collect::<Vec<_>>())
}

/// The identity of a criterion's command, which must be a program and its arguments and nothing else.
pub fn identity_of(line: &str) -> Result<String> {
    let refuse = |cause: &str| {
        Error::invalid(format!(
            "a criterion's command is one program and its arguments, and runs with no shell, but {cause}: \
             add each command as its own criterion, or put them in a script"
        ))
    };
    let script = proctor_shell::parse(line).map_err(|error| refuse(&error.to_string()))?;
    let simple = script
        .as_simple()
        .ok_or_else(|| refuse("this has a shell operator or no command"))?;
    let values = simple.assignments.iter().map(|set| &set.value);
    let mut parts = simple.words.iter().chain(values).flat_map(|it| &it.parts);
    if parts.any(|part| !matches!(part, Part::Literal(_) | Part::Glob(_) | Part::Tilde(_))) {
        return Err(refuse("this needs a shell to expand `$`"));
    }
    let (mut words, mut assignments) = (simple.words.clone(), simple.assignments.clone());
    while let Some(wrapper) = peel(&words).filter(|wrapper| wrapper.transparent) {
        let Inner::Command(inner) = wrapper.inner else {
            break;
        };
        if wrapper.folder.is_some() {
            return Err(refuse("this changes folder"));
        }
        assignments.extend(wrapper.assignments);
        words = inner;
    }
    if words.is_empty() {
        return Err(refuse("this names no program"));
    }
    Ok(describe(&words).identity(&assignments))
}
