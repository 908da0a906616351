//! Jest, Vitest, `node --test` and Mocha.

use super::{Lines, SummaryParser, tally};
use crate::text::{counted, starts_with_any, whole_number};
use crate::{Counts, Flaw};

const JEST_TRAILERS: &[&str] = &[
    "Snapshots:",
    "Time:",
    "Seed:",
    "Ran all test suites",
    "Force exiting Jest",
    "Test results written to",
];

pub(super) fn jest(lines: Lines, reading: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some(items) = line.strip_prefix("Tests:")
            && let Some((total, "total")) = items.rsplit(',').next().and_then(counted)
            && let Some(counts) = tally(items.split(','))
        {
            reading.summarize_out_of(number, counts, total);
        } else if let Some(suites) = line.strip_prefix("Test Suites:") {
            reading.begin(number);
            reading.says_failed |= suites.contains(" failed");
        } else if line.starts_with("No tests found, exiting") {
            reading.summarize(number, Counts::default());
        } else if line == "● Test suite failed to run" {
            reading.report.note(Flaw::UncountedFailure);
        } else if line.starts_with("Jest: ") && line.contains("threshold") {
            reading.says_failed = true;
        } else if line.starts_with("Test run was interrupted") {
            reading.says_stopped = true;
        } else if starts_with_any(line, JEST_TRAILERS) {
            reading.report.filtered |= line.contains(" matching ") || line.contains(" related to ");
            reading.trail(number);
        }
    }
}

pub(super) fn vitest(lines: Lines, reading: &mut SummaryParser) {
    let mut follows_files = false;
    for (number, line) in lines {
        if line.starts_with("RUN  v") {
            reading.begin_anew(number);
        } else if let Some((files, total)) =
            line.strip_prefix("Test Files ").and_then(vitest_summary)
        {
            reading.begin(number);
            reading.says_failed |= files.failed > 0;
            reading.says_stopped |= files.total() != total;
            follows_files = true;
        } else if let Some((counts, total)) = line.strip_prefix("Tests ").and_then(vitest_summary) {
            reading.summarize_out_of(number, counts, total);
            // Only the line above tells of a file that did not load.
            reading.report.closing &= std::mem::take(&mut follows_files);
        } else if line.starts_with("No test files found") {
            reading.summarize(number, Counts::default());
        } else if line.starts_with('⎯') && line.contains(" Failed Suites ")
            || line.strip_prefix("Errors ").and_then(counted).is_some()
        {
            reading.report.note(Flaw::UncountedFailure);
        } else if line.starts_with("ERROR: Coverage for ")
            || line
                .strip_prefix("Type Errors ")
                .and_then(counted)
                .is_some()
        {
            reading.says_failed = true;
        } else if starts_with_any(
            line,
            &[
                "Type Errors ",
                "Start at ",
                "Duration ",
                "JUNIT report written",
            ],
        ) {
            reading.trail(number);
        }
    }
}

/// `1 failed | 2 passed (3)`
fn vitest_summary(text: &str) -> Option<(Counts, u64)> {
    if text.trim() == "no tests" {
        return Some((Counts::default(), 0));
    }
    let (items, total) = text.strip_suffix(')')?.rsplit_once('(')?;
    Some((tally(items.split('|'))?, whole_number(total)?))
}

/// The spec and TAP reporters end alike, with a line for each figure.
pub(super) fn node(lines: Lines, reading: &mut SummaryParser) {
    let mut figures: Option<Counts> = None;
    let (mut has_error, mut has_todo) = (false, false);
    for (number, line) in lines {
        let note = line.strip_prefix("ℹ ").or(line.strip_prefix("# "));
        let (name, value) = note
            .and_then(|note| note.split_once(' '))
            .unwrap_or_default();
        let none = Counts::default();
        match (name, whole_number(value), &mut figures) {
            ("pass", Some(passed), _) => figures = Some(Counts { passed, ..none }),
            ("fail" | "cancelled", Some(failed), Some(counts)) => {
                *counts += Counts { failed, ..none }
            }
            ("skipped" | "todo", Some(skipped), Some(counts)) => {
                has_todo |= name == "todo" && skipped > 0;
                *counts += Counts { skipped, ..none };
            }
            ("duration_ms", _, Some(_)) => {
                reading.summarize(number, figures.take().unwrap_or_default())
            }
            ("Error:", ..) => reading.says_failed |= value.contains("coverage"),
            _ if note.is_some() => reading.trail(number),
            _ => {}
        }
        if line.starts_with("ℹ tests ") {
            reading.begin_anew(number);
        }
        // A suite whose hook fails is in none of the figures.
        has_error |= starts_with_any(
            line,
            &["✖ failing tests:", "not ok ", "code: 'ERR_TEST_FAILURE'"],
        );
    }
    // A to-do test may fail, and looks the same.
    reading.says_failed |= has_error && !has_todo;
    reading.report.closing &= !(has_error && has_todo);
}

pub(super) fn mocha(lines: Lines, reading: &mut SummaryParser) {
    let none = Counts::default();
    for (number, line) in lines {
        match counted(line) {
            Some((passed, label)) if label.starts_with("passing (") && label.ends_with(')') => {
                reading.summarize(number, Counts { passed, ..none });
            }
            Some((skipped, "pending")) if reading.is_found => {
                reading.summarize(number, Counts { skipped, ..none })
            }
            Some((failed, "failing")) if reading.is_found => {
                reading.summarize(number, Counts { failed, ..none })
            }
            _ => {}
        }
    }
}
