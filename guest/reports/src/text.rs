//! Reading a program's printed text.

use std::fmt::Write;

/// How task runners report that a step failed.
const TASK_FAILURES: &[&str] = &[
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

/// The text without colour codes or blank lines. A carriage return ends a line too.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len() + 1);
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
        let start = plain.len();
        // Line by line, so that an escape that never ends cannot swallow the summary.
        writeln!(plain, "{}", anstream::adapter::strip_str(line)).expect("a string takes any text");
        if plain[start..].trim_start().is_empty() {
            plain.truncate(start);
        }
    }
    plain
}

/// Splits `3 passed` into its number and its label.
pub(crate) fn counted(item: &str) -> Option<(u64, &str)> {
    let (number, label) = item.trim().split_once(' ')?;
    Some((whole_number(number)?, label))
}

/// Digits alone. A number too large to hold counts as the largest there is.
pub(crate) fn whole_number(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().unwrap_or(u64::MAX))
}

/// Such as `0.31s`.
pub(crate) fn is_seconds(text: &str) -> bool {
    text.strip_suffix('s')
        .is_some_and(|number| number.parse::<f64>().is_ok())
}

pub(crate) fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

pub(crate) fn is_task_failure(line: &str) -> bool {
    let is_make = line
        .split_once(": *** ")
        .is_some_and(|(program, _)| program.contains("make"));
    is_make || starts_with_any(line, TASK_FAILURES)
}
