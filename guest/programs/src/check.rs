//! Which check a command is, and which of the tests it asks for.

use proctor_shell::{Part, Word};

use crate::patterns::List;
use crate::selection::{CheckKind, Selector};
use crate::table::{
    Arguments, CheckKeys, Class, Invocation, Operands, Role, Written, any_fits, tasks,
};

/// Options that mean the same to every test runner that has them, and so also behind `npm test --`.
static COMMON: CheckKeys = CheckKeys {
    neutral: List(
        "-q --verbose --quiet --silent --color --colors --no-color --no-colors --no-fail-fast --nocapture --no-capture
         --show-output --locked --offline --frozen --runInBand --ci --coverage --no-coverage --watchAll --watch=false
         --no-watch --run --forceExit --detectOpenHandles --no-cache --reporter= --reporters= --test-reporter=
         --test-reporter-destination= --outputFile= --outputFile.* --test-threads= --jobs= --maxWorkers= --timeout=
         --testTimeout= --tb= --junitxml= -timeout= -count=",
    ),
    fail_fast: List("--exitfirst --failfast -failfast --fail-fast --bail"),
    keeps_all: List("--all --recursive --globals -race"),
    filters: List(
        "-k= -t= -g= -run= --grep= --filter= --testNamePattern= --testPathPattern= --testPathPatterns= --shard=",
    ),
    may_run_nothing: List("--if-present --passWithNoTests -r --recursive"),
    only_lists: List("--help -h --version --listTests --collect-only --dry-run"),
    ..CheckKeys::EMPTY
};

/// What a test, build or lint command asks for.
///
/// `turbo run lint test --filter=api` has the kinds `Test` and `Lint`, and the selector `Package("api")`.
#[derive(Debug, Clone, Default)]
pub struct CheckInfo {
    /// Never empty for a well-known check. `Test` comes first.
    pub kinds: Vec<CheckKind>,
    pub checks_types: bool,
    pub selectors: Vec<Selector>,
    /// It stops at the first failure, so a red run's counts are a lower bound.
    pub fails_fast: bool,
    /// Its last lines say nothing of the packages before the last: `npm test --workspaces`.
    pub keeps_going: bool,
    /// It succeeds if it finds nothing to run: `npm test --if-present`.
    pub may_run_nothing: bool,
    /// It also fixes what it finds: `ruff check --fix`.
    pub rewrites: bool,
    /// It runs whatever the project calls by this name, and is no test runner or linter itself.
    pub is_task: bool,
    /// If it fails, its last lines say so.
    pub announces_failure: bool,
    keys: Vec<&'static CheckKeys>,
}

/// A command's words without those that change nothing.
#[derive(Default)]
pub(crate) struct PlainWords {
    pub all: Vec<String>,
    /// Without the selectors too.
    pub suite: Vec<String>,
}

impl PlainWords {
    pub(crate) fn push(&mut self, words: &[String], selects: bool) {
        self.all.extend_from_slice(words);
        if !selects {
            self.suite.extend_from_slice(words);
        }
    }

    fn respell(&mut self, spelling: &str) {
        let (other, plain) = spelling.split_once(" = ").unwrap_or_default();
        let other: Vec<String> = other.split(' ').map(str::to_owned).collect();
        for words in [&mut self.all, &mut self.suite] {
            if words.starts_with(&other) {
                words.splice(..other.len(), plain.split(' ').map(str::to_owned));
            }
        }
    }
}

/// What one argument does to a check.
enum Effect {
    None,
    FailsFast,
    KeepsAll,
    Selects(Selector),
    OnlyBuilds,
    OnlyLists,
}

impl CheckInfo {
    pub fn kind(&self) -> Option<CheckKind> {
        self.kinds.first().copied()
    }

    /// Whether the program prints this trimmed line only when it succeeds.
    pub fn is_success_line(&self, line: &str) -> bool {
        self.keys
            .iter()
            .any(|keys| any_fits(keys.success_lines, line))
    }

    pub fn has_success_line(&self) -> bool {
        self.keys.iter().any(|keys| !keys.success_lines.is_empty())
    }

    /// Reads the command that is behind all launchers. `None` if it is no well-known check.
    pub(crate) fn read(name: &str, invocation: &Invocation) -> Option<(Self, PlainWords)> {
        let Invocation {
            globals, arguments, ..
        } = invocation;
        let keys = vec![&arguments.entry.check, &globals.entry.check];
        let mut info = Self {
            checks_types: keys.iter().any(|keys| keys.checks_types),
            rewrites: arguments.rewrites(),
            ..Self::default()
        };
        match arguments.entry.class? {
            Class::Test => info.kinds.push(CheckKind::Test),
            Class::Build => info.kinds.push(CheckKind::Build),
            Class::Lint => info.kinds.push(CheckKind::Lint),
            Class::Task => info.read_tasks(arguments)?,
            _ => return None,
        }
        if info.rewrites && arguments.entry.check.formats {
            return None;
        }
        info.keys = keys;
        let mut plain = info.read_arguments(name, invocation)?;
        for spelling in info.keys.iter().flat_map(|keys| keys.spellings) {
            plain.respell(spelling);
        }
        Some((info, plain))
    }

    fn read_tasks(&mut self, arguments: &Arguments) -> Option<()> {
        for word in arguments.with_role(Role::Task) {
            let name = word.literal()?;
            if name == "clean" || name.contains('=') {
                continue;
            }
            let task = tasks::read(name)?;
            self.kinds.push(task.kind?);
            self.checks_types |= task.checks_types;
            self.rewrites |= task.rewrites;
        }
        self.kinds.sort();
        self.kinds.dedup();
        self.is_task = true;
        self.kind().map(drop)
    }

    fn read_arguments(&mut self, name: &str, invocation: &Invocation) -> Option<PlainWords> {
        let keys = [self.keys.as_slice(), &[&COMMON]].concat();
        let Invocation {
            globals, arguments, ..
        } = invocation;
        let is_test = self.kind() == Some(CheckKind::Test);
        let mut plain = PlainWords::default();
        plain.push(&[name.to_owned()], false);
        let (leading, rest) = (globals.reread(&keys), arguments.reread(&keys));
        for (part, verbs) in [(&leading, &[][..]), (&rest, &arguments.verbs)] {
            plain.push(verbs, false);
            for argument in part {
                let words: Vec<String> = argument.words.iter().map(plain_text).collect();
                match effect(argument, &keys) {
                    Effect::OnlyLists => return None,
                    // A linter's options decide what it reports, so all of them are part of its identity.
                    Effect::Selects(Selector::Unknown(_)) | Effect::None if !is_test => {
                        plain.push(&words, false);
                    }
                    Effect::None => {}
                    Effect::FailsFast => self.fails_fast = true,
                    Effect::KeepsAll => plain.push(&words, false),
                    Effect::OnlyBuilds => {
                        self.kinds = vec![CheckKind::Build];
                        plain.push(&words, false);
                    }
                    Effect::Selects(selector) => {
                        plain.push(&words, argument.role != Some(Role::Task));
                        self.selectors.push(selector);
                    }
                }
            }
        }
        if keys[0].selects {
            let part = arguments.verbs.last().cloned().unwrap_or_default();
            self.selectors.push(Selector::Package(part));
        }
        let written = || leading.iter().chain(&rest);
        let has = |list: List| {
            list.0 == "*" || written().any(|it| it.options.iter().any(|name| list.has(name)))
        };
        self.fails_fast |= keys[0].stops_early && !has(List("--no-fail-fast"));
        self.may_run_nothing = is_test && keys.iter().any(|keys| has(keys.may_run_nothing));
        self.keeps_going = keys.iter().any(|keys| has(keys.keeps_going));
        self.announces_failure = keys.iter().any(|keys| !keys.failure_lines.is_empty())
            && !keys.iter().any(|keys| has(keys.silent));
        if keys[0].operands == Operands::Folders && written().all(|it| !it.options.is_empty()) {
            self.selectors.push(Selector::Package(".".into()));
        }
        Some(plain)
    }
}

/// The words of a launcher that are not known to leave the tests alone.
pub(crate) fn unknown_options(launcher: &Invocation) -> Vec<String> {
    let keys = [
        &launcher.arguments.entry.check,
        &launcher.globals.entry.check,
    ];
    [&launcher.globals, &launcher.arguments]
        .into_iter()
        .flat_map(|part| part.reread(&keys))
        .filter(|it| !it.options.is_empty() && !matches!(effect(it, &keys), Effect::None))
        .flat_map(|argument| argument.words)
        .map(|word| plain_text(&word))
        .collect()
}

fn effect(argument: &Written, keys: &[&CheckKeys]) -> Effect {
    let text = Word::join(&argument.words).to_string();
    if argument.options.is_empty() || argument.role == Some(Role::Task) {
        return operand_effect(argument, text, keys[0]);
    }
    let value = || argument.value.as_ref().map_or(text.clone(), plain_text);
    let of_option = |name: &String| {
        let known = keys.iter().find_map(|keys| {
            let has =
                |list: List| list.has(name) || list.has(&format!("{name}=")) || list.has(&text);
            Some(match () {
                _ if has(keys.only_lists) => Effect::OnlyLists,
                _ if has(keys.only_builds) => Effect::OnlyBuilds,
                _ if has(keys.fail_fast) => Effect::FailsFast,
                _ if has(keys.filters) => Effect::Selects(Selector::Filter(value())),
                _ if has(keys.packages) => Effect::Selects(Selector::Package(value())),
                _ if has(keys.paths) => Effect::Selects(Selector::Path(value())),
                _ if has(keys.keeps_all) => Effect::KeepsAll,
                _ if has(keys.neutral) => Effect::None,
                _ => return None,
            })
        });
        known.unwrap_or_else(|| match argument.role {
            Some(Role::Folder) => Effect::Selects(Selector::Path(value())),
            _ => Effect::Selects(Selector::Unknown(text.clone())),
        })
    };
    // Of the letters in `-xvk`, the one that does the most counts.
    let weight = |effect: &Effect| match effect {
        Effect::None => 0,
        Effect::FailsFast => 1,
        Effect::KeepsAll => 2,
        Effect::Selects(_) => 3,
        Effect::OnlyBuilds | Effect::OnlyLists => 4,
    };
    let effects = argument.options.iter().map(of_option);
    effects.max_by_key(weight).unwrap_or(Effect::None)
}

fn operand_effect(argument: &Written, text: String, keys: &CheckKeys) -> Effect {
    let is_known = argument.words.iter().all(is_plain);
    let names_a_line = text
        .rsplit_once(':')
        .is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    Effect::Selects(match keys.operands {
        _ if !is_known => Selector::Unknown(text),
        _ if keys.neutral.has(&text) => return Effect::None,
        _ if keys.keeps_all.has(&text) => return Effect::KeepsAll,
        _ if argument.role == Some(Role::Task) => {
            let name = argument.value.as_ref().map_or(text, Word::to_string);
            match tasks::read(&name) {
                Some(task) => match task.selector {
                    Some(selector) => selector,
                    None => return Effect::KeepsAll,
                },
                None if name == "clean" => return Effect::None,
                None => Selector::Unknown(name),
            }
        }
        _ if text.contains("::") || names_a_line => Selector::Filter(text),
        Operands::Filters => Selector::Filter(text),
        Operands::Packages => Selector::Package(text),
        Operands::Folders if !text.ends_with("...") => Selector::Package(text),
        Operands::Paths | Operands::Folders => Selector::Path(text),
    })
}

fn is_plain(word: &Word) -> bool {
    word.parts
        .iter()
        .all(|part| matches!(part, Part::Literal(_) | Part::Glob(_)))
}

/// A word as a part of an identity, in which a quoted `$X` is other text than an expanded one.
pub(crate) fn plain_text(word: &Word) -> String {
    if is_plain(word) {
        word.to_string()
    } else {
        format!("\0{word}")
    }
}
