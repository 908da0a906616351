//! rtk, which condenses other runners' output to a line. The report names the runner behind it.

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{items_outside_brackets, tally, whole_number};
use crate::{Counts, Format};

pub(super) const READER: Reader = Reader {
    id: "rtk",
    read,
    looks_like_summary: |text| text.contains("0 passed") || text.contains("pass (0)"),
    red_lines: &[
        "Go test: 3 passed, 1 failed in 2 packages",
        "PASS (3) FAIL (1)",
    ],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

const LABELS: [(&str, &Reader); 4] = [
    ("Go test: ", &super::go::READER),
    ("Pytest: ", &super::pytest::READER),
    ("cargo test: ", &super::cargo::READER),
    ("cargo nextest: ", &super::nextest::READER),
];

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        let line = line.strip_prefix("✓ ").unwrap_or(line);
        if let Some((runner, counts)) = LABELS.iter().find_map(|(label, runner)| {
            Some((runner, labelled_summary(line.strip_prefix(label)?)?))
        }) {
            parser.report.format = Format(runner.id);
            parser.summarize(number, counts);
        } else if let Some(counts) = javascript_summary(line) {
            // It leaves out a test file that did not load.
            parser.report.complete = false;
            parser.summarize(number, counts);
        } else if line.starts_with("[full output: ") {
            parser.trail(number);
        }
    }
}

/// `3 passed, 1 failed in 2 packages`, or `3 passed, 1 ignored (2 suites, 0.01s)`
fn labelled_summary(text: &str) -> Option<Counts> {
    if text.starts_with("No tests ") {
        return Some(Counts::NONE);
    }
    tally(items_outside_brackets(text.split(" in ").next()?))
}

/// `PASS (3) FAIL (0) skipped (1)`
fn javascript_summary(line: &str) -> Option<Counts> {
    let (passed, rest) = line.strip_prefix("PASS (")?.split_once(") FAIL (")?;
    let mut others = rest.split(['(', ')']).step_by(2).map(whole_number);
    Some(Counts {
        passed: whole_number(passed)?,
        failed: others.next()??,
        skipped: others.next().flatten().unwrap_or(0),
    })
}
