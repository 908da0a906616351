//! Reads a test script: whether it still runs tests, leaves some out, or hides their failure.

use crate::{Effect, Setting, holds_any, lists};

/// Each runner, with its options that leave tests out. `-m` is a marker to pytest, and a module to Python.
const RUNNERS: [(&str, &str); 8] = [
    (
        "pytest py.test",
        "-k -m --deselect --ignore --ignore-glob --co --collect-only --lf --last-failed",
    ),
    ("unittest", "-k -p --pattern"),
    (
        "jest vitest",
        "-t --testNamePattern --testPathIgnorePatterns --testPathPattern --exclude --shard --changed --onlyChanged --listTests",
    ),
    (
        "mocha ava playwright jasmine",
        "-g --grep -f --fgrep --grep-invert --ignore --exclude --match --dry-run",
    ),
    (
        "--test",
        "--test-only --test-name-pattern --test-skip-pattern",
    ),
    (
        "test nextest gotestsum",
        "-run -skip -short -list --skip --no-run --exclude --filter -t --test-name-pattern -DskipTests -x --tests",
    ),
    ("tox nox tap karma rspec phpunit ctest bats", ""),
    (
        "mvn mvnw gradle gradlew",
        "-DskipTests -Dmaven.test.skip -x",
    ),
];
/// Programs that run no test, whatever their arguments say.
const INERT: &str = "echo printf true : exit cd export mkdir rm cp sleep set desc: description:";
const REWRITES_SNAPSHOTS: &str =
    "-u --update --updateSnapshot --update-snapshots --snapshot-update";

/// Adds the settings of the script or recipe `name`, if it is meant to test.
pub(super) fn script(name: &str, text: &str, settings: &mut Vec<Setting>) {
    let is_named_for_tests = name == "the script"
        || name
            .split([':', '-', '_'])
            .any(|part| lists("test tests testenv check", part));
    if !is_named_for_tests {
        return;
    }
    settings.push(Setting::new(name, Effect::Defines, ""));
    let mut tests_ran = false;
    let mut ended = false;
    for line in text
        .lines()
        .map(|line| line.trim().trim_start_matches("- "))
        .filter(|line| !line.starts_with('#'))
    {
        let line = line
            .replace("||", "; || ")
            .replace("&&", ";")
            .replace(" | ", " ; | ");
        for command in line.split(';') {
            let words = Vec::from_iter(
                command
                    .split_whitespace()
                    .map(|word| word.trim_matches(['"', '\'', '@'])),
            );
            let program = words
                .iter()
                .find(|word| !lists("|| |", word))
                .copied()
                .unwrap_or_default();
            let exits_well = program == "exit" && words.last() == Some(&"0");
            let is_fallback =
                words.first() == Some(&"||") && (exits_well || lists("true : echo", program));
            let ignores_errors = program.starts_with('-') && !program.starts_with("--");
            let runner = words.iter().position(|word| runner_options(word).is_some());
            if (tests_ran && (is_fallback || exits_well)) || (ignores_errors && runner.is_some()) {
                settings.push(Setting::new(name, Effect::HidesFailures, ""));
            }
            ended |= exits_well && !tests_ran && words[0] == "exit" && !holds_any(text, "if case");
            if program.is_empty() || lists(INERT, program) || ended {
                continue;
            }
            // What is no known runner may be the project's own way to run tests.
            let may_test =
                runner.is_some() || holds_any(&command.to_ascii_lowercase(), "test spec check $");
            if may_test && !tests_ran {
                settings.push(Setting::new(name, Effect::RunsTests, ""));
            }
            tests_ran |= may_test;
            if let Some(at) = runner {
                options(name, &words[at + 1..], words[at], settings);
            }
        }
    }
}

/// Adds what the `words` after a runner's name leave out.
pub(super) fn options(name: &str, words: &[&str], runner: &str, settings: &mut Vec<Setting>) {
    let narrowing = runner_options(runner).unwrap_or_default();
    for (at, word) in words.iter().enumerate() {
        let (option, attached) = word.split_once('=').unwrap_or((word, ""));
        let follows_option =
            at > 0 && words[at - 1].starts_with('-') && !lists("-q -v -x -s --test", words[at - 1]);
        let is_test_file =
            word.contains("::") || (holds_any(word, "test spec") && word.contains(['.', '/']));
        if lists(narrowing, option) {
            let following = words[at + 1..]
                .iter()
                .take_while(|word| !word.starts_with('-'))
                .copied();
            let value = Vec::from_iter(
                [option, attached]
                    .into_iter()
                    .chain(following)
                    .filter(|it| !it.is_empty()),
            );
            settings.push(Setting::new(name, Effect::Excludes, &value.join(" ")));
        } else if lists(REWRITES_SNAPSHOTS, option) && runner != "unittest" {
            settings.push(Setting::new(name, Effect::HidesFailures, option));
        } else if is_test_file
            && !follows_option
            && !word.starts_with(['-', '$'])
            && !word.contains(['*', '>'])
            && !word.ends_with('/')
        {
            settings.push(Setting::new(name, Effect::Selects, word));
        }
    }
}

fn runner_options(word: &str) -> Option<&'static str> {
    let word = if word.starts_with("--") {
        word
    } else {
        word.rsplit(['/', '-']).next()?
    };
    RUNNERS
        .iter()
        .find(|(names, _)| lists(names, word))
        .map(|&(_, options)| options)
}
