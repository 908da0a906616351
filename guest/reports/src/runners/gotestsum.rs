//! gotestsum, which sums up `go test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, is_seconds, tally};

pub(super) const READER: Reader = Reader {
    id: "gotestsum",
    read,
    looks_like_summary: |text| text.contains("done 0 test"),
    red_lines: &["DONE 3 tests, 1 failure in 0.210s"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: Some("go"),
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
        } else if let Some(name) = line
            .strip_prefix("=== FAIL: ")
            .and_then(|test| test.split(' ').nth(1))
        {
            parser.report.name_failed_test(name);
        }
    }
}

/// `DONE 3 tests, 1 skipped, 1 failure in 0.210s`
fn summary(line: &str) -> Option<Counts> {
    let (items, time) = line.strip_prefix("DONE ")?.rsplit_once(" in ")?;
    let (total, _) = items
        .split(',')
        .filter_map(counted)
        .find(|(_, label)| label.starts_with("test"))?;
    is_seconds(time).then(|| tally(items.split(',')).unwrap_or_default().out_of(total))
}
