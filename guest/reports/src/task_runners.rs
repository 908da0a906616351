//! What task runners, shells and agents' clients print around the tests.

use crate::tasks::without_prefix;
use crate::text::{counted, starts_with_any};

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
    "[ELIFECYCLE]",
    "Error: ERR_PNPM_",
    "ERROR task failed",
    "ERROR  run failed",
    "Failed tasks:",
    "lerna ERR!",
    "evaluation failed :(",
    "rake aborted!",
    "SimpleCov failed with exit",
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
    "Shell cwd was reset",
    "[exit code: 0]",
    "[stderr]",
    "go: downloading ",
    "% Coverage report",
    "Coverage report generated",
    "Line Coverage: ",
    "Branch Coverage: ",
    "$ ",
    "Finished in ",
    "Exited with code 0",
    "Cached: ",
    "Time: ",
    "Run duration: ",
    "Cache: ",
    "Critical path: ",
    "Recoverable time: ",
    "Nx read the output from the cache",
    "ld: warning",
    "0 issues.",
];

pub(crate) fn is_failure(line: &str) -> bool {
    let is_make = line.starts_with(['m', 'g'])
        && line
            .split_once(": *** ")
            .is_some_and(|(program, _)| program.contains("make"));
    let message = without_prefix(line);
    let is_bun = message
        .strip_prefix("Exited with code ")
        .is_some_and(|code| code != "0");
    is_make || is_bun || starts_with_any(line, FAILURES) || starts_with_any(message, FAILURES)
}

/// A task runner's last word on a run in which every step went well. pnpm says `Done` for each package, and ends with
/// an error if one failed.
pub(crate) fn is_success(line: &str) -> bool {
    let turbo = line
        .strip_prefix("Tasks:")
        .and_then(|tasks| tasks.split_once(','));
    turbo.is_some_and(|(successful, all)| {
        counted(successful).map(|(count, _)| (count, "total")) == counted(all)
    }) || line.ends_with(": Done")
        || starts_with_any(
            line,
            &["NX   Successfully ran target", "congratulations :)"],
        )
}

pub(crate) fn is_trailer(line: &str) -> bool {
    let is_table = line.matches('|').count() >= 3
        || line
            .chars()
            .all(|character| matches!(character, '-' | '=' | '|'));
    let is_make = line.starts_with("make") && line.contains(": Leaving directory");
    let message = without_prefix(line);
    is_table
        || is_make
        || line == "Done"
        || starts_with_any(line, TRAILERS)
        || starts_with_any(message, TRAILERS)
}
