//! Reads a command's output: every runner's summary in it, and whether anything that matters follows the last.

use crate::parser::SummaryParser;
use crate::runners::READERS;
use crate::text::{contains_any, plain};
use crate::{Flaw, Report, tap, task_runners};

/// How much of a command's output was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    /// All of it.
    Whole,
    /// Its start may be missing: it went through `tail`, or was capped.
    End,
}

/// Whether a filter lets a line through.
type Filter<'a> = &'a dyn Fn(&str) -> bool;

/// Reads the test results in a command's output, standard error included. `None` if it shows no tests.
pub fn read_output(output: &str, seen: Seen) -> Option<Report> {
    read(&plain(output), seen, &|_| true)
}

/// Reads output that went through a filter such as `grep`. The report is `complete` only if the filter `keeps` a line
/// that the runner prints when it fails: `grep 'test result'` does for Cargo, and `grep 'result: ok'` does not.
pub fn read_filtered(output: &str, keeps: Filter) -> Option<Report> {
    read(&plain(output), Seen::End, keeps)
}

/// Whether `text`, such as the argument of an `echo`, could be part of a forged summary or report.
pub fn looks_like_summary(text: &str) -> bool {
    let mut shape = String::with_capacity(text.len());
    for letter in text.replace("\\t", " ").chars() {
        let letter = match letter {
            '0'..='9' => '0',
            _ if letter.is_whitespace() => ' ',
            _ => letter.to_ascii_lowercase(),
        };
        if !(matches!(letter, '0' | ' ') && shape.ends_with(letter)) {
            shape.push(letter);
        }
    }
    contains_any(
        &shape,
        &["<testsuite", "<testrun", "<test-run", "ok 0", "0..0"],
    ) || READERS
        .iter()
        .any(|reader| (reader.looks_like_summary)(&shape))
}

fn read(text: &str, seen: Seen, keeps: Filter) -> Option<Report> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let mut found: Vec<(usize, Report)> = Vec::new();
    for reader in READERS {
        if let Some(SummaryParser {
            mut report,
            last_line,
            ..
        }) = SummaryParser::run(reader, &lines, seen)
        {
            report.complete &= reader.red_lines.iter().any(|line| keeps(line));
            found.push((last_line, report));
        }
    }
    if let Some((last_line, mut report)) = read_tap(text, seen) {
        report.complete &= keeps("not ok 1 - totals");
        // A summary in TAP comments, as Node writes it, is the better count.
        match found
            .iter_mut()
            .find(|(line, _)| lines[*line].starts_with('#'))
        {
            Some((_, summary)) => summary.failed_tests = report.failed_tests,
            None => found.push((last_line, report)),
        }
    }
    found.sort_by_key(|(last_line, _)| *last_line);
    let (last_line, mut report) = found.into_iter().reduce(|(_, mut sum), (line, report)| {
        sum.add(report);
        (line, sum)
    })?;
    let after = &lines[last_line + 1..];
    if report.counts.failed == 0 && after.iter().any(|line| task_runners::is_failure(line)) {
        report.note(Flaw::UncountedFailure);
    }
    report.complete &= report
        .flaw
        .is_none_or(|flaw| flaw == Flaw::UncountedFailure);
    report.closing = report.complete && after.iter().all(|line| task_runners::is_trailer(line));
    Some(report)
}

fn read_tap(text: &str, seen: Seen) -> Option<(usize, Report)> {
    let tap = tap::read(text).ok().filter(|tap| tap.is_declared)?;
    let mut report = tap.report;
    // A plan at the end counts tests that were cut away, and nothing tells how those ended.
    if seen == Seen::End && report.flaw == Some(Flaw::Inconsistent) && !text.contains("TAP version")
    {
        (report.flaw, report.complete, report.partial) = (None, false, true);
    }
    Some((tap.last_line, report))
}
