//! `mix test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{
    counted, items_outside_brackets, numbered_heading, starts_with_any, whole_number,
};

pub(super) const READER: Reader = Reader {
    id: "exunit",
    read,
    looks_like_summary: |text| text.contains("0 failures") || text.contains("0 passed"),
    red_lines: &["3 tests, 1 failure", "Result: 2/3 passed"],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if line.starts_with("Running ExUnit with seed") {
            parser.begin_anew(number);
        } else if let Some(counts) = summary(line).or_else(|| result(line)) {
            parser.summarize(number, counts);
        } else if line == "There are no tests to run" {
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with("--max-failures reached") {
            parser.says_stopped = true;
        } else if starts_with_any(line, &["Coverage test failed", "ERROR! Test suite aborted"]) {
            parser.says_failed = true;
        } else if starts_with_any(line, &["Randomized with seed", "Generating cover results"]) {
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

/// Since Elixir 1.20: `Result: 2/3 passed (1 doctest, 1/2 tests), 1 skipped`, or `Result: 0 tests`.
fn result(line: &str) -> Option<Counts> {
    let mut counts = Counts::NONE;
    for item in items_outside_brackets(line.strip_prefix("Result: ")?) {
        let (figure, label) = item.trim().split_once(' ')?;
        let (count, out_of) = figure.split_once('/').unwrap_or((figure, figure));
        counts += match (whole_number(count)?, label) {
            (passed, "passed") => Counts {
                passed,
                ..Counts::failed(whole_number(out_of)?.saturating_sub(passed))
            },
            (invalid, "invalid") => Counts::failed(invalid),
            (skipped, "skipped" | "excluded") => Counts::skipped(skipped),
            (0, "tests") => Counts::NONE,
            _ => return None,
        };
    }
    Some(counts)
}
