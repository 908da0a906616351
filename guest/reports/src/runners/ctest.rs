//! CTest.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, whole_number};

pub(super) const READER: Reader = Reader {
    id: "ctest",
    read,
    looks_like_summary: |text| text.contains("% tests passed"),
    red_lines: &[
        "67% tests passed, 1 tests failed out of 3",
        "The following tests FAILED:",
    ],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if line.starts_with("Test project /") {
            parser.begin_anew(number);
        } else if let Some(counts) = summary(line) {
            parser.summarize(number, counts);
        } else if line == "No tests were found!!!" {
            parser.summarize(number, Counts::NONE);
        } else if !parser.is_found || parser.is_running {
            continue;
        } else if line.starts_with("Total Test time") || line == "The following tests did not run:"
        {
            parser.last_line = number;
        } else if let Some((name, state)) = listed_test(line) {
            parser.last_line = number;
            // The total includes the tests that skipped themselves, but not the disabled ones.
            let counts = &mut parser.report.counts;
            match state {
                "Skipped" => {
                    *counts = Counts {
                        skipped: counts.skipped + 1,
                        ..*counts
                    }
                    .out_of(counts.total())
                }
                "Disabled" => *counts += Counts::skipped(1),
                _ => parser.report.name_failed_test(name),
            }
        }
    }
}

/// `67% tests passed, 1 tests failed out of 3`, or `100% tests passed out of 3`
fn summary(line: &str) -> Option<Counts> {
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (failures, total) = rest
        .strip_prefix("% tests passed")?
        .rsplit_once(" out of ")?;
    let failed = match failures.strip_prefix(',') {
        Some(failures) => counted(failures)?.0,
        None => 0,
    };
    Some(Counts::failed(failed).out_of(whole_number(total)?))
}

/// `3 - taxes (Skipped)`
fn listed_test(line: &str) -> Option<(&str, &str)> {
    let (name, state) = counted(line)?.1.strip_prefix("- ")?.rsplit_once(" (")?;
    Some((name, state.split_once(')')?.0))
}
