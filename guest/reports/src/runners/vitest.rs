//! Vitest.

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, tally, whole_number};
use crate::{Counts, Flaw};

pub(super) const READER: Reader = Reader {
    id: "vitest",
    read,
    looks_like_summary: |text| text.contains("0 passed"),
    red_lines: &["Test Files  1 failed | 1 passed (2)"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut follows_files = false;
    for (number, line) in lines {
        if line.starts_with("RUN  v") {
            parser.begin_anew(number);
        } else if let Some((files, total)) = line.strip_prefix("Test Files ").and_then(summary) {
            parser.begin(number);
            parser.says_failed |= files.failed > 0;
            parser.says_stopped |= files.total() != total;
            follows_files = true;
        } else if let Some((counts, total)) = line.strip_prefix("Tests ").and_then(summary) {
            parser.summarize_out_of(number, counts, total);
            // Only the line above tells of a file that did not load.
            parser.report.complete &= std::mem::take(&mut follows_files);
        } else if let Some(name) = line.strip_prefix("FAIL  ") {
            parser.report.name_failed_test(name);
        } else if line.starts_with("No test files found") {
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with('⎯') && line.contains(" Failed Suites ")
            || line.strip_prefix("Errors ").and_then(counted).is_some()
        {
            parser.report.note(Flaw::UncountedFailure);
        } else if line.starts_with("ERROR: Coverage for ")
            || line
                .strip_prefix("Type Errors ")
                .and_then(counted)
                .is_some()
        {
            parser.says_failed = true;
        } else if starts_with_any(
            line,
            &[
                "Type Errors ",
                "Start at ",
                "Duration ",
                "JUNIT report written",
            ],
        ) {
            parser.trail(number);
        }
    }
}

/// `1 failed | 2 passed (3)`
fn summary(text: &str) -> Option<(Counts, u64)> {
    if text.trim() == "no tests" {
        return Some((Counts::NONE, 0));
    }
    let (items, total) = text.strip_suffix(')')?.rsplit_once('(')?;
    Some((tally(items.split('|'))?, whole_number(total)?))
}
