//! `cargo nextest`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, items_outside_brackets, starts_with_any, tally};

pub(super) const READER: Reader = Reader {
    id: "nextest",
    read,
    looks_like_summary: |text| text.contains("run: 0 passed"),
    red_lines: &[
        "Summary [   0.035s] 2 tests run: 1 passed, 1 failed, 0 skipped",
        "error: test run failed",
    ],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

pub(super) const SUMMARY: &str = "Summary [";

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if is_start(line) {
            parser.begin_anew(number);
        } else if let Some((counts, is_whole)) = summary(line) {
            parser.summarize(number, counts);
            parser.says_stopped |= !is_whole;
        } else if line.starts_with("error: test run failed") {
            parser.says_failed = true;
        } else if starts_with_any(line, &["FAIL [", "TIMEOUT [", "SIGABRT [", "SIGSEGV ["]) {
            parser
                .report
                .name_failed_test(line.rsplit(' ').next().unwrap_or_default());
        } else if starts_with_any(line, &["FLAKY ", "SLOW ", "LEAK ", "SKIP "]) {
            parser.trail(number);
        }
    }
}

pub(super) fn is_start(line: &str) -> bool {
    line.strip_prefix("Starting ")
        .and_then(counted)
        .is_some_and(|(_, rest)| starts_with_any(rest, &["test across", "tests across"]))
}

/// `Summary [ 0.1s] 3/5 tests run: 2 passed (1 slow, 1 flaky), 1 failed, 1 skipped`
fn summary(line: &str) -> Option<(Counts, bool)> {
    let (_, rest) = line.strip_prefix(SUMMARY)?.split_once(']')?;
    let (run, items) = rest.split_once(" run: ")?;
    let counts = tally(items_outside_brackets(items))?;
    Some((
        counts,
        counted(run).is_some_and(|(run, _)| run == counts.passed.saturating_add(counts.failed)),
    ))
}
