//! `dart test` and `flutter test`.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::whole_number;

pub(super) const READER: Reader = Reader {
    id: "dart",
    read,
    looks_like_summary: |text| text.contains("tests passed") && text.contains("+0"),
    red_lines: &["00:01 +2 -1: Some tests failed."],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        match progress(line) {
            Some((
                counts,
                "All tests passed!"
                | "All other tests passed!"
                | "All tests skipped."
                | "No tests ran.",
            )) => {
                parser.summarize(number, counts);
            }
            Some((counts, "Some tests failed.")) => {
                parser.says_failed = true;
                parser.summarize(number, counts);
            }
            Some((_, test)) => {
                parser.begin(number);
                if let Some(name) = test.strip_suffix(" [E]") {
                    parser.report.name_failed_test(name);
                }
            }
            None if matches!(line, "No tests ran." | "No tests were found.") => {
                parser.summarize(number, Counts::NONE)
            }
            None => {}
        }
    }
}

/// `00:01 +2 ~1 -1: cart totals`: the time, the green, skipped and red tests so far, and what is happening.
fn progress(line: &str) -> Option<(Counts, &str)> {
    if line.as_bytes().get(2) != Some(&b':') {
        return None;
    }
    let (figures, message) = line.get("00:01 ".len()..)?.split_once(": ")?;
    let mut counts = Counts::NONE;
    for figure in figures.split(' ') {
        let (sign, count) = figure.split_at_checked(1)?;
        counts += match (sign, whole_number(count)?) {
            ("+", passed) => Counts::passed(passed),
            ("~", skipped) => Counts::skipped(skipped),
            ("-", failed) => Counts::failed(failed),
            _ => return None,
        };
    }
    figures.starts_with('+').then_some((counts, message))
}
