//! pytest.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{is_seconds, starts_with_any, tally};

pub(super) const READER: Reader = Reader {
    id: "pytest",
    read,
    looks_like_summary: |text| text.contains("0 passed") || text.contains("0 xpassed"),
    red_lines: &["1 failed, 3 passed in 0.10s"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        let title = line.trim_matches(['=', ' ']);
        if title == "test session starts" {
            parser.begin_anew(number);
        } else if let Some(counts) = summary(title) {
            parser.summarize(number, counts);
        } else if let Some(name) = failed_test(line) {
            parser.report.name_failed_test(name);
        } else if line.starts_with("!!") && line.ends_with("!!") {
            parser.says_stopped |= ["Interrupt", "Exit", "stopping after"]
                .iter()
                .any(|word| line.contains(word));
        } else if line.starts_with("(to show a full traceback on KeyboardInterrupt") {
            parser.says_stopped = true;
        } else if starts_with_any(
            line,
            &[
                "INTERNALERROR>",
                "FAIL Required test coverage",
                "ERROR: Coverage failure",
            ],
        ) {
            parser.says_failed = true;
        }
    }
}

/// `1 failed, 2 passed, 1 warning in 75.20s (0:01:15)`
fn summary(title: &str) -> Option<Counts> {
    let (items, time) = title.rsplit_once(" in ")?;
    if !is_seconds(time.split(' ').next()?) && !time.ends_with(" seconds") {
        return None;
    }
    let ran_nothing = items == "no tests ran"
        || items.contains("test collected")
        || items.contains("tests collected");
    if ran_nothing {
        Some(Counts::NONE)
    } else {
        tally(items.split(','))
    }
}

/// `FAILED tests/test_cart.py::test_total - assert 6 == 7`
fn failed_test(line: &str) -> Option<&str> {
    let rest = line
        .strip_prefix("FAILED ")
        .or(line.strip_prefix("ERROR "))?;
    rest.split(" - ").next().filter(|name| name.contains("::"))
}
