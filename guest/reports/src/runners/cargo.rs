//! `cargo test` and `cargo nextest`.

use super::{Lines, SummaryParser, tally};
use crate::Counts;
use crate::text::{counted, is_task_failure, starts_with_any};

const NEXTEST_SUMMARY: &str = "Summary [";
/// Cargo's own progress. It goes to standard error, which some clients put after the test results.
const BUILD_STARTS: &[&str] = &[
    "Blocking ",
    "Updating ",
    "Downloading ",
    "Locking ",
    "Compiling ",
    "warning: ",
    "Finished ",
];

pub(super) fn test(lines: Lines, reading: &mut SummaryParser) {
    let (mut is_in_nextest, mut is_building, mut went_on) = (false, false, false);
    let (mut binaries, mut summaries) = (0, 0);
    let (mut last_binary, mut last_summary, mut last_build) = (None, None, None);
    for (number, line) in lines {
        // Nextest quotes this same format from each failing test.
        is_in_nextest =
            is_nextest_start(line) || is_in_nextest && !line.starts_with(NEXTEST_SUMMARY);
        if is_in_nextest {
            continue;
        }
        if let Some((_, "test" | "tests")) = line.strip_prefix("running ").and_then(counted) {
            reading.begin_anew(number);
        } else if let Some((counts, is_filtered)) = summary(line) {
            reading.summarize(number, counts);
            reading.report.filtered |= is_filtered;
            reading.says_failed |= !line.starts_with("test result: ok.");
            (summaries, last_summary) = (summaries + 1, Some(number));
        } else if starts_with_any(
            line,
            &[
                "error: test failed",
                "error: doctest failed",
                "error: could not compile",
            ],
        ) {
            reading.says_failed = true;
        } else if line.starts_with("error: ")
            && (line.ends_with(" target failed:") || line.ends_with(" targets failed:"))
        {
            (reading.says_failed, went_on) = (true, true);
        } else if line.starts_with("Doc-tests ")
            || line.starts_with("Running ") && line.ends_with(')')
        {
            (binaries, last_binary) = (binaries + 1, Some(number));
            reading.trail(number);
        } else if is_building && !is_task_failure(line) || starts_with_any(line, BUILD_STARTS) {
            is_building = !line.starts_with("Finished ");
            last_build = Some(number);
            reading.trail(number);
        } else if line.starts_with("all doctests ran in ") {
            reading.trail(number);
        }
    }
    // A binary that was announced and gave no summary may have been killed, or may have a harness of its own.
    let streams_are_apart = last_build > last_summary;
    let ends_in_binary = if streams_are_apart {
        binaries > summaries && !reading.report.partial
    } else {
        last_binary > last_summary
    };
    reading.report.closing = !is_building && !ends_in_binary;
    reading.report.partial &= last_build.is_none() || binaries != summaries;
    reading.says_stopped = reading.report.counts.failed > 0 && !went_on;
}

/// `test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out; finished in 0.01s`
fn summary(line: &str) -> Option<(Counts, bool)> {
    let (_, items) = line.strip_prefix("test result: ")?.split_once(". ")?;
    let items = || {
        items
            .split(';')
            .filter(|item| !item.starts_with(" finished in"))
    };
    let (filtered, _) = items()
        .filter_map(counted)
        .find(|&(_, label)| label == "filtered out")?;
    Some((tally(items())?, filtered > 0))
}

pub(super) fn nextest(lines: Lines, reading: &mut SummaryParser) {
    for (number, line) in lines {
        if is_nextest_start(line) {
            reading.begin_anew(number);
        } else if let Some((counts, is_whole)) = nextest_summary(line) {
            reading.summarize(number, counts);
            reading.says_stopped |= !is_whole;
        } else if line.starts_with("error: test run failed") {
            reading.says_failed = true;
        } else if starts_with_any(line, &["FLAKY ", "SLOW ", "LEAK ", "SKIP "]) {
            reading.trail(number);
        }
    }
}

fn is_nextest_start(line: &str) -> bool {
    line.strip_prefix("Starting ")
        .and_then(counted)
        .is_some_and(|(_, rest)| starts_with_any(rest, &["test across", "tests across"]))
}

/// `Summary [ 0.1s] 3/5 tests run: 2 passed (1 slow, 1 flaky), 1 failed, 1 skipped`
fn nextest_summary(line: &str) -> Option<(Counts, bool)> {
    let (_, rest) = line.strip_prefix(NEXTEST_SUMMARY)?.split_once(']')?;
    let (run, items) = rest.split_once(" run: ")?;
    let outside_brackets = items
        .split(['(', ')'])
        .step_by(2)
        .flat_map(|part| part.split(','));
    let counts = tally(outside_brackets.filter(|item| !item.trim().is_empty()))?;
    Some((
        counts,
        counted(run).is_some_and(|(run, _)| run == counts.passed.saturating_add(counts.failed)),
    ))
}
