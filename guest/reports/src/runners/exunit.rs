//! `mix test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, numbered_heading, starts_with_any};

pub(super) const READER: Reader = Reader {
    id: "exunit",
    read,
    looks_like_summary: |text| text.contains("0 failures"),
    red_lines: &["3 tests, 1 failure"],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if line.starts_with("Running ExUnit with seed") {
            parser.begin_anew(number);
        } else if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
        } else if line == "There are no tests to run" {
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with("--max-failures reached") {
            parser.says_stopped = true;
        } else if starts_with_any(line, &["Coverage test failed", "ERROR! Test suite aborted"]) {
            parser.says_failed = true;
        } else if line.starts_with("Randomized with seed") {
            parser.trail(number);
        } else if let Some(name) =
            numbered_heading(line).and_then(|test| test.strip_prefix("test "))
        {
            parser
                .report
                .name_failed_test(name.rsplit_once(" (").map_or(name, |(name, _)| name));
        }
    }
}

/// `1 doctest, 3 tests, 1 failure, 1 skipped`. Tests that are `(2 excluded)` in brackets are not part of the total.
fn summary(line: &str) -> Option<Counts> {
    counted(line)?;
    let (mut counts, mut total, mut states_failures) = (Counts::NONE, 0_u64, false);
    for item in line.split(" (").next()?.split(',') {
        let (count, label) = counted(item)?;
        states_failures |= label.starts_with("failure");
        match label.trim_end_matches('s') {
            "test" | "doctest" | "feature" | "property" | "propertie" => {
                total = total.saturating_add(count)
            }
            "failure" | "invalid" => counts += Counts::failed(count),
            "skipped" | "excluded" => counts += Counts::skipped(count),
            _ => return None,
        }
    }
    (states_failures && line.contains(',')).then(|| counts.out_of(total))
}
