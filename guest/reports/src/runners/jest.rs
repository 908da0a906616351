//! Jest.

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, tally};
use crate::{Counts, Flaw};

pub(super) const READER: Reader = Reader {
    id: "jest",
    read,
    looks_like_summary: |text| text.contains("0 passed"),
    red_lines: &["Test Suites: 1 failed, 1 passed, 2 total"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

const TRAILERS: &[&str] = &[
    "Snapshots:",
    "Time:",
    "Seed:",
    "Ran all test suites",
    "Force exiting Jest",
    "Test results written to",
];

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some(items) = line.strip_prefix("Tests:")
            && let Some((total, "total")) = items.rsplit(',').next().and_then(counted)
            && let Some(counts) = tally(items.split(','))
        {
            parser.summarize_out_of(number, counts, total);
        } else if let Some(suites) = line.strip_prefix("Test Suites:") {
            parser.begin(number);
            parser.says_failed |= suites.contains(" failed");
        } else if line.starts_with("No tests found, exiting") {
            parser.summarize(number, Counts::NONE);
        } else if line == "● Test suite failed to run" {
            parser.report.note(Flaw::UncountedFailure);
        } else if let Some(name) = line.strip_prefix("● ") {
            if name != "Console" {
                parser.report.name_failed_test(name);
            }
        } else if line.starts_with("Jest: ") && line.contains("threshold") {
            parser.says_failed = true;
        } else if line.starts_with("Test run was interrupted") {
            parser.says_stopped = true;
        } else if starts_with_any(line, TRAILERS) {
            parser.trail(number);
        }
    }
}
