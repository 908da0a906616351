//! AVA.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, without_duration};

pub(super) const READER: Reader = Reader {
    id: "ava",
    read,
    looks_like_summary: |text| text.contains("0 test") && text.contains(" passed"),
    red_lines: &["1 test failed"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    // A red run states no count of its green tests.
    let mut listed_as_passed = 0;
    let mut is_in_summary = false;
    for (number, line) in lines {
        let figure = counted(line).map(|(count, label)| {
            (
                count,
                label
                    .trim_start_matches("tests ")
                    .trim_start_matches("test "),
            )
        });
        match figure {
            Some((count, "passed")) if is_in_summary => {
                listed_as_passed = 0;
                parser.summarize(number, Counts::passed(count));
            }
            Some((failed, "failed")) if is_in_summary => {
                let passed = std::mem::take(&mut listed_as_passed);
                parser.summarize(
                    number,
                    Counts {
                        passed,
                        ..Counts::failed(failed)
                    },
                );
            }
            Some((count, "skipped" | "todo" | "known failure" | "known failures"))
                if is_in_summary =>
            {
                parser.summarize(number, Counts::skipped(count));
            }
            Some((_, label))
                if is_in_summary
                    && starts_with_any(label, &["hook", "unhandled", "uncaught", "remained"]) =>
            {
                parser.says_failed = true;
                parser.summarize(number, Counts::NONE);
            }
            _ => {
                is_in_summary = line == "─";
                listed_as_passed += u64::from(line.starts_with("✔ "));
                if let Some(name) = line.strip_prefix("✘ [fail]: ") {
                    parser.report.name_failed_test(without_duration(name));
                }
            }
        }
    }
}
