//! Jasmine.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, numbered_heading, starts_with_any};

pub(super) const READER: Reader = Reader {
    id: "jasmine",
    read,
    looks_like_summary: |text| text.contains("0 spec"),
    red_lines: &["3 specs, 1 failure"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut is_in_failures = false;
    for (number, line) in lines {
        if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
        } else if line == "No specs found" {
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with("Incomplete: ") {
            parser.says_stopped |= parser.report.counts.total() > 0;
            parser.trail(number);
        } else if starts_with_any(line, &["Finished in ", "Randomized with seed"]) {
            parser.trail(number);
        } else if matches!(line, "Failures:" | "Pending:") {
            is_in_failures = line == "Failures:";
        } else if is_in_failures && let Some(name) = numbered_heading(line) {
            parser.report.name_failed_test(name);
        }
    }
}

/// `3 specs, 1 failure, 1 pending spec`
fn summary(line: &str) -> Option<Counts> {
    counted(line)?;
    let mut items = line.split(',').map(counted);
    let (Some((total, "spec" | "specs")), Some((failed, "failure" | "failures"))) =
        (items.next()?, items.next()?)
    else {
        return None;
    };
    let skipped = items.next().flatten().map_or(0, |(pending, _)| pending);
    Some(
        Counts {
            skipped,
            ..Counts::failed(failed)
        }
        .out_of(total),
    )
}
