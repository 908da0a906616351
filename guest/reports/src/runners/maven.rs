//! Maven's Surefire and Failsafe.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{labelled, starts_with_any};

pub(super) const READER: Reader = Reader {
    id: "maven",
    read,
    looks_like_summary: |text| text.contains("tests run: 0"),
    red_lines: &[
        "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
        "[INFO] BUILD FAILURE",
    ],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        let level = ["[INFO]", "[WARNING]", "[ERROR]"]
            .iter()
            .find_map(|level| line.strip_prefix(level));
        let message = level.map_or(line, str::trim_start);
        if message.starts_with("Tests run: ") {
            // Each class has such a line with its time. The module's total has none.
            match summary(message) {
                Some(counts) => parser.summarize(number, counts),
                None => parser.begin(number),
            }
        } else if message == "T E S T S" {
            parser.begin(number);
        } else if level.is_none() {
            continue;
        } else if matches!(message, "No tests to run." | "Tests are skipped.") {
            parser.summarize(number, Counts::NONE);
        } else if message == "BUILD SUCCESS" {
            parser.last_line = number;
        } else if message == "BUILD FAILURE" || message.starts_with("Failed to execute goal ") {
            parser.says_failed = true;
            parser.is_found |= message.contains("test failures");
        } else if message.ends_with("<<< FAILURE!") || message.ends_with("<<< ERROR!") {
            parser
                .report
                .name_failed_test(message.split(' ').next().unwrap_or_default());
        } else if message.is_empty()
            || starts_with_any(message, &["-----", "Total time:", "Finished at:"])
        {
            parser.trail(number);
        }
    }
}

/// `Tests run: 3, Failures: 1, Errors: 0, Skipped: 1`
fn summary(message: &str) -> Option<Counts> {
    let (mut counts, mut total) = (Counts::NONE, 0);
    for item in message.split(',') {
        match labelled(item)? {
            (count, "Tests run") => total = count,
            (count, "Failures" | "Errors") => counts += Counts::failed(count),
            (count, "Skipped") => counts += Counts::skipped(count),
            _ => {}
        }
    }
    Some(counts.out_of(total))
}
