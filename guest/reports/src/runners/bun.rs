//! `bun test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, without_duration};

pub(super) const READER: Reader = Reader {
    id: "bun",
    read,
    looks_like_summary: |text| text.contains("0 pass") || text.contains("0 fail"),
    red_lines: &["1 fail"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    // The figures so far, from the `pass` line to the `fail` line.
    let mut figures: Option<Counts> = None;
    let (mut has_failure_count, mut awaits_total) = (false, false);
    for (number, line) in lines {
        match (counted(line), &mut figures) {
            (Some((passed, "pass")), _) => figures = Some(Counts::passed(passed)),
            (Some((skipped, "skip" | "todo")), Some(counts)) => *counts += Counts::skipped(skipped),
            (Some((failed, "fail")), Some(counts)) => {
                parser.summarize(number, Counts { failed, ..*counts });
                figures = None;
            }
            (Some((failed, "fail")), None) => {
                has_failure_count = true;
                parser.report.counts += Counts::failed(failed);
            }
            (Some((_, "error" | "errors")), _) if parser.follows(number) => {
                parser.says_failed = true;
                parser.trail(number);
            }
            (Some((_, label)), _) if label.ends_with("expect() calls") => {
                awaits_total = has_failure_count;
                parser.trail(number);
            }
            _ if line.starts_with("bun test v") => parser.begin(number),
            _ if line.starts_with("Ran ") && line.contains(" across ") => {
                // `tail -3` cuts the count of green tests. That an `expect` ran shows that there was one.
                if std::mem::take(&mut awaits_total) {
                    let passed = u64::from(parser.report.counts.failed == 0);
                    parser.report.partial = true;
                    parser.summarize(number, Counts::passed(passed));
                }
                has_failure_count = false;
                parser.trail(number);
            }
            _ if starts_with_any(line, NO_TESTS) => parser.summarize(number, Counts::NONE),
            _ if line.starts_with("Bailed out after ") => {
                parser.says_failed = true;
                parser.summarize(number, Counts::NONE);
            }
            _ => {
                if let Some(name) = line.strip_prefix("(fail) ") {
                    parser.report.name_failed_test(without_duration(name));
                }
            }
        }
    }
}

const NO_TESTS: &[&str] = &[
    "No tests found!",
    "The following filters did not match any test files",
];
