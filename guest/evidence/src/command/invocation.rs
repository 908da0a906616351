//! Which command a step is, whichever way it was spelled, and how much of a test suite it asks for.

use proctor_base::{Error, Result, digest};
use proctor_shell::{Assignment, Inner, Part, Word, lists, peel, program_name};

const HARMLESS_VARIABLES: &str = "CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TERM COLUMNS LANG LANGUAGE LC_ALL \
    LC_CTYPE TZ DEBUG VERBOSE TMPDIR RUST_BACKTRACE RUST_TEST_THREADS RUST_TEST_NOCAPTURE CARGO_TERM_COLOR \
    CARGO_TERM_QUIET CARGO_INCREMENTAL CARGO_BUILD_JOBS CARGO_NET_OFFLINE CARGO_TARGET_DIR PYTHONUNBUFFERED \
    PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 PYTHONFAULTHANDLER PY_COLORS NODE_NO_WARNINGS \
    GOCACHE GOMAXPROCS";
const HARMLESS_ENDINGS: [&str; 8] = [
    "_TOKEN",
    "_KEY",
    "_SECRET",
    "_PASSWORD",
    "_URL",
    "_HOST",
    "_PORT",
    "_LOG",
];

/// They find a program among the project's dependencies, and run it.
const LAUNCHERS: [&str; 12] = [
    "npx -y",
    "npx --yes",
    "npx --no-install",
    "npx",
    "bunx",
    "pnpm exec",
    "npm exec --",
    "uv run",
    "poetry run",
    "pipenv run",
    "pdm run",
    "bundle exec",
];
const DEPENDENCY_FOLDERS: [&str; 3] = [".venv/bin/", "venv/bin/", "node_modules/.bin/"];
/// Other spellings of the same command.
const SPELLINGS: [(&str, &str); 14] = [
    ("python -B", "python"),
    ("python -u", "python"),
    ("python -m pytest", "pytest"),
    ("py.test", "pytest"),
    ("python -m unittest discover", "python -m unittest"),
    ("npm t", "npm test"),
    ("npm run test", "npm test"),
    ("pnpm run test", "pnpm test"),
    ("yarn run test", "yarn test"),
    ("cargo t", "cargo test"),
    ("vitest run", "vitest"),
    ("vitest --run", "vitest"),
    ("make -s", "make"),
    ("pytest .", "pytest"),
];
/// The words of a runner's name that follow its program.
const SUBCOMMANDS: &str = "test tests check verify nextest run --test";

/// Options of test runners that change how results are shown or scheduled, and not which tests run.
const NEUTRAL_FLAGS: &str = "-- -v -vv -vvv -q -qq -ra -rA -rf --verbose --quiet --silent --no-color --no-header \
    --no-fail-fast --nocapture --no-capture --show-output --locked --offline --frozen --runInBand --ci --showlocals \
    --disable-warnings --buffer --locals --coverage --no-coverage -cover --color --colors --watchAll=false --watch=false";
/// The same, with a value after `=` or in the next word.
const NEUTRAL_OPTIONS: &str = "--tb --durations --junitxml --junit-xml --reporter --reporters --test-reporter \
    --test-reporter-destination --outputFile --test-threads --jobs --maxWorkers --capture --cov-report -timeout";
/// The same, with a value only after `=`.
const NEUTRAL_PREFIXES: [&str; 4] = ["--color=", "--cov=", "-count=1", "-coverprofile="];
const FAIL_FAST_FLAGS: &str =
    "-x -xq -qx -xv -vx -xvs --exitfirst --failfast -failfast --fail-fast --bail --maxfail=1";
/// Options that make another command of it, but leave no test out.
const WIDENING_FLAGS: &str = "--workspace --workspaces --all --all-features --all-targets --release --include-ignored \
    -race --cov --globals --strict-markers --recursive";

/// A command in its plainest spelling.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// The same for every spelling of the command.
    pub identity: String,
    /// For a test runner, the words that may select some tests and leave others out.
    pub selectors: Vec<String>,
    /// It stops at the first failure, so a red run's counts are a lower bound.
    pub fails_fast: bool,
    /// The module of a `python -m`, which a file in the working folder would shadow.
    pub module: Option<String>,
}

impl Invocation {
    pub(super) fn read(assignments: &[Assignment], words: &[Word]) -> Self {
        let mut argv = plain_words(words);
        let options = argv
            .iter()
            .skip(1)
            .take_while(|word| word.starts_with('-'))
            .count();
        let module = argv
            .get(options + 1)
            .filter(|_| argv[0] == "python" && argv[options] == "-m")
            .cloned();
        for (spelling, plain) in SPELLINGS {
            if let Some(length) = starts_with(&argv, spelling) {
                argv.splice(..length, plain.split(' ').map(str::to_owned));
            }
        }
        let (mut selectors, mut fails_fast) = (Vec::new(), false);
        if proctor_rules::check_kind(words) == Some(proctor_rules::Check::Test) {
            let runner = argv[0].clone();
            fails_fast = runner == "cargo" && !argv.iter().any(|word| word == "--no-fail-fast");
            let name_length = if starts_with(&argv, "python -m").is_some() {
                3
            } else {
                1
            };
            let mut arguments = argv.split_off(name_length.min(argv.len())).into_iter();
            // These runners take no subcommand, so `test` or `tests` is a path for them.
            let mut naming = !lists("python pytest jest vitest mocha", &runner);
            while let Some(argument) = arguments.next() {
                let option = argument.split('=').next().unwrap_or_default();
                if lists(FAIL_FAST_FLAGS, &argument)
                    && !lists("go gradle ./gradlew gradlew", &runner)
                {
                    fails_fast = true;
                } else if lists(NEUTRAL_OPTIONS, option) || lists(own_options(&runner), option) {
                    arguments
                        .by_ref()
                        .take(usize::from(option == argument))
                        .for_each(drop);
                } else if !is_neutral_flag(&runner, &argument) {
                    naming &= lists(SUBCOMMANDS, &argument);
                    if !naming && !lists(WIDENING_FLAGS, &argument) {
                        selectors.push(argument.clone());
                    }
                    naming &= lists("nextest run", &argument)
                        && argv.last().is_none_or(|last| last != "nextest");
                    argv.push(argument);
                }
            }
            if runner == "go" && selectors.is_empty() {
                // Without `./...`, only the package in the working folder is tested.
                selectors.push("--package".into());
            }
        }
        let set = assignments
            .iter()
            .filter(|set| !is_harmless(set))
            .map(|set| format!("{}={}", set.name, set.value));
        let parts: Vec<String> = set.chain([String::new()]).chain(argv).collect();
        let identity = digest::id(&parts.iter().map(String::as_str).collect::<Vec<_>>());
        Self {
            identity,
            selectors,
            fails_fast,
            module,
        }
    }

    /// Reads a criterion's command, which must be a program and its arguments and nothing else.
    pub fn of_criterion(line: &str) -> Result<Self> {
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
        let expands = |word: &Word| {
            word.parts
                .iter()
                .any(|part| !matches!(part, Part::Literal(_) | Part::Glob(_) | Part::Tilde(_)))
        };
        if simple
            .words
            .iter()
            .chain(simple.assignments.iter().map(|set| &set.value))
            .any(expands)
        {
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
        Ok(Self::read(&assignments, &words))
    }
}

/// Whether a variable leaves alone which program runs and which tests it finds.
pub(super) fn is_harmless(set: &Assignment) -> bool {
    let value = set.value.literal().unwrap_or_default();
    match set.name.as_str() {
        "NODE_ENV" => value == "test",
        "PYTHONPATH" => lists(". src ./src", value),
        name => {
            lists(HARMLESS_VARIABLES, name)
                || HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
        }
    }
}

/// The words as text, without launchers, the folder of an installed program, or Python's version.
fn plain_words(words: &[Word]) -> Vec<String> {
    // A quoted `$X` is other text than an expanded one.
    let text = |word: &Word| match word
        .parts
        .iter()
        .all(|part| matches!(part, Part::Literal(_) | Part::Glob(_)))
    {
        true => word.to_string(),
        false => format!("\0{word}"),
    };
    let mut argv: Vec<String> = words.iter().map(text).collect();
    if let Some(name) = words.first().and_then(program_name) {
        argv[0] = name.to_owned();
    }
    if let Some(length) = LAUNCHERS
        .iter()
        .find_map(|launcher| starts_with(&argv, launcher))
        && argv
            .get(length)
            .is_some_and(|program| !program.starts_with('-'))
    {
        argv.drain(..length);
    }
    if let Some(program) = argv.first_mut() {
        let relative = program.trim_start_matches("./");
        if let Some(name) = DEPENDENCY_FOLDERS
            .iter()
            .find_map(|folder| relative.strip_prefix(folder))
        {
            *program = name.to_owned();
        }
        if program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
            == "python"
        {
            *program = "python".into();
        }
    }
    argv
}

/// Neutral options with a value whose short names mean something else to other runners.
fn own_options(runner: &str) -> &'static str {
    match runner {
        "pytest" => "-n --numprocesses --timeout --color",
        "cargo" => "-j --color",
        _ => "",
    }
}

fn is_neutral_flag(runner: &str, argument: &str) -> bool {
    let own = match runner {
        "pytest" => "-s -sv -vs -l",
        "python" => "-b",
        "npm" | "pnpm" | "yarn" => "-s",
        _ => "",
    };
    // Many tools print their version for `-v`.
    let asks_version = argument == "-v" && !lists("pytest python cargo go", runner);
    !asks_version
        && (lists(NEUTRAL_FLAGS, argument)
            || lists(own, argument)
            || NEUTRAL_PREFIXES
                .iter()
                .any(|prefix| argument.starts_with(prefix)))
}

/// How many words `start` has, if `argv` begins with them.
fn starts_with(argv: &[String], start: &str) -> Option<usize> {
    let length = start.split(' ').count();
    argv.get(..length)?
        .iter()
        .map(String::as_str)
        .eq(start.split(' '))
        .then_some(length)
}
