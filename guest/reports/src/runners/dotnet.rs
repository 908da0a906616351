//! `dotnet test`, through VSTest or the Microsoft Testing Platform.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{labelled, starts_with_any, without_duration};

pub(super) const READER: Reader = Reader {
    id: "dotnet",
    read,
    looks_like_summary: |text| text.contains("passed: 0") || text.contains("succeeded: 0"),
    red_lines: &[
        "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3",
        "Test summary: total: 3, failed: 1, succeeded: 2",
    ],
    counts_per_binary: true,
    closes_with_summary: true,
    quotes: None,
};

/// Each is followed by a line for every figure.
const HEADINGS: &[&str] = &[
    "Test Run Successful.",
    "Test Run Failed.",
    "Test run summary: ",
];
const NO_TESTS: &[&str] = &[
    "No test is available in ",
    "No test matches the given testcase filter",
];
const FAILURES: &[&str] = &[
    "Test Run Failed.",
    "Test run summary: Failed!",
    "Test Run Aborted",
    "The active test run was aborted",
    "Build FAILED",
    "Build failed with ",
];
const TRAILERS: &[&str] = &[
    "Total time: ",
    "duration: ",
    "Build succeeded",
    "Results File: ",
    "Attachments:",
];

fn read(lines: Lines, parser: &mut SummaryParser) {
    let (mut has_start, mut has_grand_total, mut is_in_figures) =
        (!parser.start_is_cut, false, false);
    for (number, line) in lines {
        has_start |= number == 0
            && starts_with_any(
                line,
                &["Determining projects to restore", "Restore complete"],
            );
        has_grand_total |= starts_with_any(line, &["Test summary: ", "Test run summary: "]);
        // A project that did not compile is left out, and the others still run.
        parser.says_failed |=
            starts_with_any(line, FAILURES) || line.ends_with("proj]") && line.contains(": error ");
        let figures = ["Passed!", "Failed!", "Skipped!", "Test summary:"]
            .iter()
            .find_map(|start| line.strip_prefix(start));
        if let Some(counts) =
            figures.and_then(|figures| sum(figures.trim_start_matches([' ', '-'])))
        {
            parser.summarize(number, counts);
        } else if starts_with_any(line, HEADINGS) {
            is_in_figures = true;
            parser.begin(number);
        } else if is_in_figures && let Some(counts) = sum(line) {
            parser.summarize(number, counts);
        } else if starts_with_any(line, NO_TESTS) {
            parser.summarize(number, Counts::NONE);
        } else if starts_with_any(line, TRAILERS) {
            is_in_figures = false;
            parser.trail(number);
        } else if let Some(test) = line
            .strip_prefix("Failed ")
            .filter(|test| test.ends_with("s]"))
        {
            parser.report.name_failed_test(without_duration(test));
        }
    }
    // VSTest goes on after a red project, and has no last word on the whole run.
    parser.report.complete = has_start || has_grand_total;
}

/// `Failed: 0, Passed: 2, Skipped: 1, Total: 3, Duration: 5 ms`
fn sum(figures: &str) -> Option<Counts> {
    let mut sum = None;
    for (count, label) in figures.split(',').filter_map(labelled) {
        *sum.get_or_insert_default() += match label {
            "Passed" | "succeeded" => Counts::passed(count),
            "Failed" | "failed" | "error" => Counts::failed(count),
            "Skipped" | "skipped" => Counts::skipped(count),
            "Total" | "total" | "Total tests" => Counts::NONE,
            _ => return None,
        };
    }
    sum
}
