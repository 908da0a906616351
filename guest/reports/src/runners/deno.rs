//! `deno test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, items_outside_brackets, tally};

pub(super) const READER: Reader = Reader {
    id: "deno",
    read,
    looks_like_summary: |text| text.contains("| 0 passed"),
    red_lines: &["FAILED | 2 passed | 1 failed (41ms)"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some((_, rest)) = line.strip_prefix("running ").and_then(counted)
            && rest.contains(" from ")
        {
            parser.begin(number);
        } else if let Some(items) = line
            .strip_prefix("ok | ")
            .or(line.strip_prefix("FAILED | "))
            && let Some(counts) = tally(items_outside_brackets(items))
        {
            parser.says_failed |= line.starts_with("FAILED");
            parser.summarize(number, counts);
        } else if line == "error: No test modules found" {
            parser.summarize(number, Counts::NONE);
        } else if line.starts_with("error: Test failed") {
            parser.says_failed = true;
        } else if parser.is_running
            && let Some((name, _)) = line.split_once(" ... FAILED (")
        {
            parser.report.name_failed_test(name);
        }
    }
}
