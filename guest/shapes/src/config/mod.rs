//! Reads the files that tell a runner which tests to run.

mod commands;

use serde_json::Value;

use crate::Effect::{self, Excludes, HidesFailures, Selects};
use crate::{Setting, holds_any, lists};

type Reader = fn(&str, &mut Vec<Setting>);

/// Each reader, with the names of its files.
const FILES: [(&str, Reader); 7] = [
    ("package.json", package),
    ("jest.config.json .mocharc.json", |text, settings| {
        runner_json(&json(text), settings)
    }),
    (
        "pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini Cargo.toml nextest.toml",
        sections,
    ),
    (
        "Makefile makefile GNUmakefile justfile Justfile Taskfile.yml Taskfile.yaml",
        recipes,
    ),
    (
        "test.sh run_tests.sh run-tests.sh runtests.sh",
        |text, settings| commands::script("the script", text, settings),
    ),
    ("pom.xml", maven),
    ("build.gradle build.gradle.kts", gradle),
];

/// The keys of Jest, Vitest, Mocha, AVA and Playwright.
const RUNNER_KEYS: [(&str, Effect); 3] = [
    (
        "exclude ignore testPathIgnorePatterns modulePathIgnorePatterns testIgnore testNamePattern grep fgrep grepInvert",
        Excludes,
    ),
    (
        "include spec files testMatch testRegex roots testDir",
        Selects,
    ),
    (
        "dangerouslyIgnoreUnhandledErrors ignoreSnapshots update testResultsProcessor",
        HidesFailures,
    ),
];
/// These keys have an `include` or `exclude` that is not about tests.
const UNRELATED_KEYS: &str =
    "coverage deps optimizeDeps server typecheck benchmark plugins build watch";
const PYTEST_KEYS: [(&str, Effect); 2] = [
    ("norecursedirs", Excludes),
    (
        "testpaths python_files python_classes python_functions",
        Selects,
    ),
];

pub(crate) fn is_known(name: &str) -> bool {
    FILES.iter().any(|(names, _)| lists(names, name))
}

pub(crate) fn read(path: &str, text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    if let Some((_, reader)) = FILES
        .iter()
        .find(|(names, _)| lists(names, crate::path::file_name(path)))
    {
        reader(text, &mut settings);
    }
    settings
}

pub(crate) fn effect_of_runner_key(key: &str) -> Option<Effect> {
    effect_of(&RUNNER_KEYS, key)
}

pub(crate) fn is_unrelated_key(key: &str) -> bool {
    lists(UNRELATED_KEYS, key)
}

fn effect_of(keys: &[(&str, Effect)], key: &str) -> Option<Effect> {
    keys.iter()
        .find(|(names, _)| lists(names, key))
        .map(|&(_, effect)| effect)
}

/// A file that is not JSON stops its runner, so it can make nothing pass.
fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

fn package(text: &str, settings: &mut Vec<Setting>) {
    let package = json(text);
    for (name, script) in package["scripts"].as_object().into_iter().flatten() {
        commands::script(name, script.as_str().unwrap_or_default(), settings);
    }
    for runner in ["jest", "mocha", "ava"] {
        runner_json(&package[runner], settings);
    }
}

fn runner_json(config: &Value, settings: &mut Vec<Setting>) {
    for (key, value) in config.as_object().into_iter().flatten() {
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let values = values
            .iter()
            .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        if let Some(effect) = effect_of_runner_key(key) {
            settings.extend(values.map(|value| Setting::new(key, effect, &value)));
        }
    }
}

/// INI and TOML alike: a `key = value` goes on over indented lines. Only the words of a value matter here.
fn sections(text: &str, settings: &mut Vec<Setting>) {
    let (mut section, mut entries) = ("", Vec::<(&str, &str, String)>::new());
    for line in text
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line))
    {
        match (line.split_once('='), entries.last_mut()) {
            _ if line.trim_start().starts_with(['#', ';']) => {}
            _ if line.starts_with('[') => section = line.trim().trim_matches(['[', ']']),
            (_, Some((of, _, value))) if line.starts_with([' ', '\t']) && *of == section => {
                *value += &format!("\n{line}")
            }
            (Some((key, value)), _) => entries.push((section, key.trim(), value.to_owned())),
            _ => {}
        }
    }
    for (section, key, value) in entries {
        let value = value.replace(['[', ']', ',', '"', '\''], " ");
        match (key, effect_of(&PYTEST_KEYS, key)) {
            ("addopts", _) => commands::options(
                key,
                &Vec::from_iter(value.split_whitespace()),
                "pytest",
                settings,
            ),
            (_, Some(effect)) if section.contains("pytest") => {
                settings.extend(
                    value
                        .split_whitespace()
                        .map(|word| Setting::new(key, effect, word)),
                );
            }
            ("commands", _) if section.starts_with("testenv") => {
                commands::script(section.trim_start_matches("testenv:"), &value, settings)
            }
            ("ignore_outcome", _) => settings.push(Setting::new(key, HidesFailures, section)),
            ("default-filter", _) => settings.push(Setting::new(key, Excludes, value.trim())),
            ("test" | "autotests" | "doctest" | "harness", _)
                if value.trim() == "false" && !lists("bench example", section) =>
            {
                settings.push(Setting::new(&format!("{key} = false"), Excludes, section));
            }
            _ => {}
        }
    }
}

/// A recipe is a line `name: prerequisites`, and the indented lines below it.
fn recipes(text: &str, settings: &mut Vec<Setting>) {
    let text = text.replace("\\\n", " ");
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = Vec::from_iter(
        text.lines()
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')),
    );
    for (at, line) in lines.iter().enumerate() {
        let Some((name, prerequisites)) = line
            .split_once(':')
            .filter(|(_, rest)| !rest.starts_with('='))
        else {
            continue;
        };
        let name = name.split_whitespace().next().unwrap_or_default();
        if !line.starts_with('\t')
            && !name.starts_with(['.', '-'])
            && !lists("tasks cmds deps", name)
        {
            let below = lines[at + 1..]
                .iter()
                .take_while(|below| indent(below) > indent(line));
            let script =
                Vec::from_iter([prerequisites].into_iter().chain(below.copied())).join("\n");
            commands::script(name, &script, settings);
        }
    }
}

fn maven(text: &str, settings: &mut Vec<Setting>) {
    let mut in_runner = false;
    let text: String = text
        .split("<!--")
        .enumerate()
        .map(|(at, part)| {
            if at == 0 {
                part
            } else {
                part.split_once("-->").map_or("", |it| it.1)
            }
        })
        .collect();
    for (tag, value) in text
        .split('<')
        .filter_map(|element| element.split_once('>'))
    {
        let effect = match (tag, value.trim()) {
            ("artifactId", name) if name.ends_with("plugin") => {
                in_runner = holds_any(name, "surefire failsafe");
                continue;
            }
            ("skipTests" | "maven.test.skip", "true") => Excludes,
            ("testFailureIgnore" | "maven.test.failure.ignore", "true") => HidesFailures,
            ("skip", "true") | ("exclude" | "excludedGroups", _) if in_runner => Excludes,
            ("include" | "groups" | "test", _) if in_runner => Selects,
            _ => continue,
        };
        settings.push(Setting::new(tag, effect, value.trim()));
    }
}

fn gradle(text: &str, settings: &mut Vec<Setting>) {
    let mut test_depth: Option<usize> = None;
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//"))
    {
        if test_depth.is_none() && holds_any(line, "test Test") {
            test_depth = Some(0);
        }
        let Some(depth) = test_depth else { continue };
        let words = line.split(|it: char| !it.is_alphanumeric());
        let effects = words.filter_map(|word| match word {
            "ignoreFailures" if line.contains("true") => Some((word, HidesFailures)),
            "enabled" | "onlyIf" if line.contains("false") => Some((word, Excludes)),
            "exclude" if depth > 0 && !holds_any(line, "group module") => Some((word, Excludes)),
            "excludeTestsMatching" | "excludeTags" => Some((word, Excludes)),
            "includeTestsMatching" | "includeTags" => Some((word, Selects)),
            _ => None,
        });
        settings.extend(effects.map(|(word, effect)| Setting::new(word, effect, line)));
        let depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        test_depth = (depth > 0).then_some(depth);
    }
}
