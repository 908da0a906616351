//! PHPUnit.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, labelled, numbered_heading};

pub(super) const READER: Reader = Reader {
    id: "phpunit",
    read,
    looks_like_summary: |text| text.contains("ok (0 test") || text.contains("assertions: 0"),
    red_lines: &["Tests: 3, Assertions: 2, Failures: 1.", "FAILURES!"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut is_in_failures = false;
    for (number, line) in lines {
        if let Some((passed, rest)) = line.strip_prefix("OK (").and_then(counted)
            && rest.starts_with("test")
        {
            parser.summarize(number, Counts::passed(passed));
        } else if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
        } else if line == "No tests executed!" {
            parser.summarize(number, Counts::NONE);
        } else if matches!(line, "FAILURES!" | "ERRORS!") {
            parser.says_failed = true;
        } else if line.starts_with("Generating code coverage report") {
            parser.trail(number);
        } else if line.starts_with("There w") {
            is_in_failures = line.contains(" failure") || line.contains(" error");
        } else if is_in_failures && let Some(name) = numbered_heading(line) {
            parser.report.name_failed_test(name);
        }
    }
}

/// `Tests: 3, Assertions: 2, Failures: 1, Skipped: 1.`
fn summary(line: &str) -> Option<Counts> {
    let mut items = line.strip_suffix('.')?.split(',').map(labelled);
    let (Some((total, "Tests")), Some((_, "Assertions"))) = (items.next()?, items.next()?) else {
        return None;
    };
    let mut counts = Counts::NONE;
    for item in items {
        match item? {
            (count, "Failures" | "Errors") => counts += Counts::failed(count),
            (count, "Skipped" | "Incomplete") => counts += Counts::skipped(count),
            _ => {}
        }
    }
    Some(counts.out_of(total))
}
