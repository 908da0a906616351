//! Mocha.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, numbered_heading};

pub(super) const READER: Reader = Reader {
    id: "mocha",
    read,
    looks_like_summary: |text| text.contains("0 passing"),
    red_lines: &["1 failing"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        // Above the summary, a red test is listed as `1) adds tax`.
        if !parser.is_found
            && let Some(name) = numbered_heading(line)
        {
            parser.report.name_failed_test(name);
        }
        match counted(line) {
            Some((passed, label)) if label.starts_with("passing (") && label.ends_with(')') => {
                parser.summarize(number, Counts::passed(passed));
            }
            Some((skipped, "pending")) if parser.is_found => {
                parser.summarize(number, Counts::skipped(skipped))
            }
            Some((failed, "failing")) if parser.is_found => {
                parser.summarize(number, Counts::failed(failed))
            }
            _ => {}
        }
    }
}
