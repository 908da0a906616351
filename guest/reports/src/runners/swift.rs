//! `swift test` and `xcodebuild test`: XCTest, and then Swift Testing.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any};

pub(super) const READER: Reader = Reader {
    id: "swift",
    read,
    looks_like_summary: |text| text.contains("executed 0 test") || text.contains("test run with 0"),
    red_lines: &[
        "Executed 3 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds",
        "** TEST FAILED **",
    ],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let (mut follows_outermost_suite, mut has_xctest_summary) = (false, !parser.start_is_cut);
    let mut listed = Counts::NONE;
    for (number, line) in lines {
        // Swift Testing puts a symbol in front of each line, and it depends on the terminal.
        let event = line
            .split_once(' ')
            .map_or("", |(_, event)| event.trim_start());
        if std::mem::take(&mut follows_outermost_suite)
            && let Some(counts) = xctest_summary(line)
        {
            has_xctest_summary = true;
            parser.summarize(number, counts);
        } else if starts_with_any(
            line,
            &["Test Suite 'All tests' ", "Test Suite 'Selected tests' "],
        ) {
            follows_outermost_suite = true;
            parser.begin(number);
        } else if let Some((name, _)) = line
            .strip_prefix("Test Case '")
            .and_then(|test| test.split_once("' failed ("))
        {
            parser.report.name_failed_test(name);
        } else if event == "Test run started." {
            parser.begin(number);
        } else if let Some((total, rest)) = event.strip_prefix("Test run with ").and_then(counted) {
            parser.says_failed |= !rest.contains(" passed after ");
            parser.summarize(number, std::mem::take(&mut listed).out_of(total));
        } else if let Some(test) = event.strip_prefix("Test ")
            && parser.is_running
        {
            if let Some((name, _)) = test.split_once(" failed after ") {
                listed += Counts::failed(1);
                parser.report.name_failed_test(name);
            } else if test.ends_with(" skipped.") || test.contains(" skipped: ") {
                listed += Counts::skipped(1);
            }
        } else if line == "** TEST FAILED **" {
            parser.says_failed = true;
        } else if line == "** TEST SUCCEEDED **" {
            parser.last_line = number;
        }
    }
    // Swift Testing runs after a red XCTest too.
    parser.report.complete = has_xctest_summary;
}

/// `Executed 3 tests, with 1 test skipped and 2 failures (0 unexpected) in 0.1 (0.1) seconds`. Each assertion that
/// fails is one failure, so these can outnumber the tests.
fn xctest_summary(line: &str) -> Option<Counts> {
    let (total, rest) = counted(line.strip_prefix("Executed ")?)?;
    let mut counts = Counts::NONE;
    for item in rest.split_once(", with ")?.1.split(" and ") {
        counts += match counted(item)? {
            (count, label) if label.starts_with("failure") => Counts::failed(count),
            (count, _) => Counts::skipped(count),
        };
    }
    Some(counts.out_of(total))
}
