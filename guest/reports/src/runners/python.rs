//! pytest and unittest.

use super::{Lines, SummaryParser, tally};
use crate::Counts;
use crate::text::{counted, is_seconds, starts_with_any, whole_number};

pub(super) fn pytest(lines: Lines, reading: &mut SummaryParser) {
    for (number, line) in lines {
        let title = line.trim_matches(['=', ' ']);
        if title == "test session starts" {
            reading.begin_anew(number);
        } else if let Some(counts) = pytest_summary(title) {
            reading.summarize(number, counts);
            reading.report.filtered |= title.contains(" deselected");
        } else if line.starts_with("!!") && line.ends_with("!!") {
            reading.says_stopped |= ["Interrupt", "Exit", "stopping after"]
                .iter()
                .any(|word| line.contains(word));
        } else if line.starts_with("(to show a full traceback on KeyboardInterrupt") {
            reading.says_stopped = true;
        } else if starts_with_any(
            line,
            &[
                "INTERNALERROR>",
                "FAIL Required test coverage",
                "ERROR: Coverage failure",
            ],
        ) {
            reading.says_failed = true;
        }
    }
}

/// `1 failed, 2 passed, 1 warning in 75.20s (0:01:15)`
fn pytest_summary(title: &str) -> Option<Counts> {
    let (items, time) = title.rsplit_once(" in ")?;
    if !is_seconds(time.split(' ').next()?) && !time.ends_with(" seconds") {
        return None;
    }
    let ran_nothing = items == "no tests ran"
        || items.contains("test collected")
        || items.contains("tests collected");
    if ran_nothing {
        Some(Counts::default())
    } else {
        tally(items.split(','))
    }
}

pub(super) fn unittest(lines: Lines, reading: &mut SummaryParser) {
    let mut ran = None;
    for (number, line) in lines {
        if let Some((tests, rest)) = line.strip_prefix("Ran ").and_then(counted)
            && rest
                .strip_prefix("test in ")
                .or(rest.strip_prefix("tests in "))
                .is_some_and(is_seconds)
        {
            reading.begin_anew(number);
            ran = Some(tests);
        } else if let Some(counts) = ran.and_then(|tests| unittest_verdict(line, tests)) {
            reading.summarize(number, counts);
            reading.says_failed |= line.starts_with("FAILED");
            ran = None;
        }
    }
}

/// `OK`, or `FAILED (failures=1, skipped=2)`. Each failing subtest is one failure, so these can outnumber the tests.
fn unittest_verdict(line: &str, tests: u64) -> Option<Counts> {
    let details = ["OK", "FAILED", "NO TESTS RAN"]
        .iter()
        .find_map(|verdict| line.strip_prefix(verdict))?;
    let mut counts = Counts::default();
    if !details.is_empty() {
        for item in details.strip_prefix(" (")?.strip_suffix(')')?.split(", ") {
            let (label, number) = item.split_once('=')?;
            let number = whole_number(number)?;
            counts += match label {
                "skipped" | "SKIP" | "expected failures" => Counts {
                    skipped: number,
                    ..Counts::default()
                },
                _ => Counts {
                    failed: number,
                    ..Counts::default()
                },
            };
        }
    }
    Some(Counts {
        passed: tests.saturating_sub(counts.total()),
        ..counts
    })
}
