//! Playwright Test.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{counted, numbered_heading, without_duration};

pub(super) const READER: Reader = Reader {
    id: "playwright",
    read,
    looks_like_summary: |text| text.contains("0 passed"),
    red_lines: &["1 failed"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    // The red and flaky tests are listed between the figures, so a `tail` can end with `2 passed` in a red run.
    let mut has_all_figures = !parser.start_is_cut;
    // Figures that came with no announcement. They are Playwright's if a timed count of green tests follows.
    let mut unclaimed = Counts::NONE;
    for (number, line) in lines {
        let Some((count, label)) = counted(line) else {
            if line.starts_with("Running ") && line.contains(" using ") && line.contains(" worker")
            {
                parser.begin_anew(number);
            } else if line == "Error: No tests found" {
                parser.summarize(number, Counts::NONE);
            } else if line.starts_with("To open last HTML report run:")
                || line.ends_with("playwright show-report")
            {
                parser.trail(number);
            } else if parser.is_found
                && let Some(test) = numbered_heading(line)
            {
                parser
                    .report
                    .name_failed_test(test.trim_end_matches(['─', ' ']));
            }
            if !is_listed_test(line) {
                has_all_figures |= !parser.is_found || parser.is_running;
                unclaimed = Counts::NONE;
            }
            continue;
        };
        let counts = match without_duration(label) {
            "passed" if label != "passed" && !label.contains(',') => {
                parser.summarize(number, std::mem::take(&mut unclaimed));
                Counts::passed(count)
            }
            "flaky" => Counts::passed(count),
            "failed" => Counts::failed(count),
            "skipped" => Counts::skipped(count),
            "interrupted" | "did not run" => {
                parser.says_stopped = true;
                Counts::NONE
            }
            other if other.contains(" not a part of any test") => {
                parser.says_failed = true;
                Counts::NONE
            }
            _ => continue,
        };
        if parser.is_found {
            parser.summarize(number, counts);
        } else {
            unclaimed += counts;
        }
    }
    parser.report.complete = has_all_figures;
}

/// `[chromium] › cart.spec.js:3:1 › totals`, with no mark of progress or result in front.
fn is_listed_test(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or(line);
    let is_progress = first_word.starts_with('[') && first_word.contains('/');
    line.contains(" › ") && !is_progress && !matches!(first_word, "✓" | "✘" | "-" | "ok" | "x")
}
