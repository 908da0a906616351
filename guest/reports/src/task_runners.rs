//! What task runners, shells and agents' clients print around the tests.

use crate::text::starts_with_any;

/// How they report that a step failed.
const FAILURES: &[&str] = &[
    "npm error",
    "npm ERR!",
    "ELIFECYCLE",
    "ERR_PNPM_",
    "error Command failed",
    "error: Recipe",
    "error: recipe",
    "error: script",
    "task: Failed to run task",
];

/// What they print after a run that went well.
const TRAILERS: &[&str] = &[
    "npm notice",
    "npm warn",
    "Done in ",
    "✨",
    "real\t",
    "user\t",
    "sys\t",
    "Destroying test database",
    "congratulations :)",
    "Shell cwd was reset",
    "[exit code: 0]",
    "[stderr]",
    "go: downloading ",
    "% Coverage report",
];

pub(crate) fn is_failure(line: &str) -> bool {
    let is_make = line
        .split_once(": *** ")
        .is_some_and(|(program, _)| program.contains("make"));
    is_make || starts_with_any(line, FAILURES)
}

pub(crate) fn is_trailer(line: &str) -> bool {
    let is_table = line.matches('|').count() >= 3
        || line
            .chars()
            .all(|character| matches!(character, '-' | '=' | '|'));
    let is_make = line.starts_with("make") && line.contains(": Leaving directory");
    is_table || is_make || starts_with_any(line, TRAILERS)
}
