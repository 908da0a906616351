//! Python's unittest, and the runners built on it, such as Django's.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, is_seconds, labelled};

pub(super) const READER: Reader = Reader {
    id: "unittest",
    read,
    looks_like_summary: |text| text.contains("ran 0"),
    red_lines: &["FAILED (failures=1)"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut ran = None;
    for (number, line) in lines {
        if let Some((tests, rest)) = line.strip_prefix("Ran ").and_then(counted)
            && rest
                .strip_prefix("test in ")
                .or(rest.strip_prefix("tests in "))
                .is_some_and(is_seconds)
        {
            parser.begin_anew(number);
            ran = Some(tests);
        } else if let Some(counts) = ran.and_then(|tests| verdict(line, tests)) {
            parser.summarize(number, counts);
            parser.says_failed |= line.starts_with("FAILED");
            ran = None;
        } else if let Some(test) = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "))
            && let Some((method, place)) = test.split_once(" (")
            && let Some((place, _)) = place.split_once(')')
        {
            // Before Python 3.11 the brackets hold only the class.
            let class = place
                .strip_suffix(method)
                .unwrap_or(place)
                .trim_end_matches('.');
            parser.report.name_failed_test(&format!("{class}.{method}"));
        }
    }
}

/// `OK`, or `FAILED (failures=1, skipped=2)`. Each failing subtest is one failure, so these can outnumber the tests.
fn verdict(line: &str, tests: u64) -> Option<Counts> {
    let details = ["OK", "FAILED", "NO TESTS RAN"]
        .iter()
        .find_map(|verdict| line.strip_prefix(verdict))?;
    let mut counts = Counts::NONE;
    if !details.is_empty() {
        for item in details.strip_prefix(" (")?.strip_suffix(')')?.split(", ") {
            counts += match labelled(item)? {
                (number, "skipped" | "SKIP" | "expected failures") => Counts::skipped(number),
                (number, _) => Counts::failed(number),
            };
        }
    }
    Some(counts.out_of(tests))
}
