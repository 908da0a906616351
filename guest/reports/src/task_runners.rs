//! What task runners, shells and agents' clients print around the tests.

use crate::tasks::without_prefix;
use crate::text::{counted, starts_with_any};

/// What shells and clients add. The lines of task runners are in the program table.
const TRAILERS: &[&str] = &[
    "real\t",
    "user\t",
    "sys\t",
    "$ ",
    "Shell cwd was reset",
    "[exit code: 0]",
    "[stderr]",
    "ld: warning",
];

/// Whether a trimmed line is how a task runner or a build tool reports a failure, also behind a prefix such as `[lint]`.
pub fn is_failure_line(line: &str) -> bool {
    either_fits(line, proctor_programs::is_failure_line)
}

fn either_fits(line: &str, fits: fn(&str) -> bool) -> bool {
    let message = without_prefix(line);
    fits(line) || (message.len() < line.len() && fits(message))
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
    let fits =
        |line: &str| starts_with_any(line, TRAILERS) || proctor_programs::is_trailer_line(line);
    is_table || either_fits(line, fits)
}
