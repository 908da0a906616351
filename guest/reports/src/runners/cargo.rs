//! `cargo test`.

use super::{Lines, Reader, nextest};
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, tally};
use crate::{Counts, task_runners};

pub(super) const READER: Reader = Reader {
    id: "cargo",
    read,
    looks_like_summary: |text| text.contains("test result:"),
    red_lines: &[
        "test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s",
        "error: test failed, to rerun pass `--lib`",
    ],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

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

fn read(lines: Lines, parser: &mut SummaryParser) {
    let (mut is_in_nextest, mut is_building, mut went_on) = (false, false, false);
    let (mut binaries, mut summaries) = (0, 0);
    let (mut last_binary, mut last_summary, mut last_build) = (None, None, None);
    for (number, line) in lines {
        // Nextest quotes this same format from each failing test.
        is_in_nextest =
            nextest::is_start(line) || is_in_nextest && !line.starts_with(nextest::SUMMARY);
        if is_in_nextest {
            continue;
        }
        if let Some((_, "test" | "tests")) = line.strip_prefix("running ").and_then(counted) {
            parser.begin_anew(number);
        } else if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
            parser.says_failed |= !line.starts_with("test result: ok.");
            (summaries, last_summary) = (summaries + 1, Some(number));
        } else if starts_with_any(
            line,
            &[
                "error: test failed",
                "error: doctest failed",
                "error: could not compile",
            ],
        ) {
            parser.says_failed = true;
        } else if line.starts_with("error: ")
            && (line.ends_with(" target failed:") || line.ends_with(" targets failed:"))
        {
            (parser.says_failed, went_on) = (true, true);
        } else if line.starts_with("Doc-tests ")
            || line.starts_with("Running ") && line.ends_with(')')
        {
            (binaries, last_binary) = (binaries + 1, Some(number));
            parser.trail(number);
        } else if is_building && !task_runners::is_failure_line(line)
            || starts_with_any(line, BUILD_STARTS)
        {
            is_building = !line.starts_with("Finished ");
            last_build = Some(number);
            parser.trail(number);
        } else if let Some(name) = failed_test(line) {
            parser.report.name_failed_test(name);
        } else if line.starts_with("all doctests ran in ") {
            parser.trail(number);
        }
    }
    // A binary that was announced and gave no summary may have been killed, or may have a harness of its own.
    let streams_are_apart = last_build > last_summary;
    let ends_in_binary = if streams_are_apart {
        binaries > summaries && !parser.report.partial
    } else {
        last_binary > last_summary
    };
    parser.report.complete = !is_building && !ends_in_binary;
    parser.report.partial &= last_build.is_none() || binaries != summaries;
    parser.says_stopped = parser.report.counts.failed > 0 && !went_on;
}

/// `test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out; finished in 0.01s`
fn summary(line: &str) -> Option<Counts> {
    let (_, items) = line.strip_prefix("test result: ")?.split_once(". ")?;
    let (items, _) = items.split_once(" filtered out")?;
    tally(items.rsplit(';').skip(1))
}

/// `test cart::totals ... FAILED`, or the heading of what it printed.
fn failed_test(line: &str) -> Option<&str> {
    let listed = || line.strip_prefix("test ")?.strip_suffix(" ... FAILED");
    let quoted = || line.strip_prefix("---- ")?.strip_suffix(" stdout ----");
    listed()
        .or_else(quoted)
        .map(|name| name.trim_end_matches(" - should panic"))
}
