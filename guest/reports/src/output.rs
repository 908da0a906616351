//! Reads a command's output: every runner's summary in it, and whether anything that matters follows the last.

use crate::runners::{self, SummaryParser};
use crate::text::{is_task_failure, plain, starts_with_any};
use crate::{Flaw, Format, Report, tap};

/// How much of a command's output was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    /// All of it.
    Whole,
    /// Its start may be missing: it went through `tail`, or was capped.
    End,
}

/// What task runners, shells and agents' clients print after a run that went well.
const TRAILERS: &[&str] = &[
    "npm notice",
    "npm warn",
    "Done in ",
    "✨",
    "real\t",
    "user\t",
    "sys\t",
    "Destroying test database",
    "congratulations :)",
    "Shell cwd was reset",
    "[exit code: 0]",
    "[stderr]",
    "go: downloading ",
    "% Coverage report",
];

/// Reads the test results in a command's output, standard error included. `None` if it shows no tests.
pub fn read_output(output: &str, seen: Seen) -> Option<Report> {
    let text = plain(output);
    let mut readings: Vec<SummaryParser> = runners::read_all(&text, seen).collect();
    // Node's summary is the better count of the TAP above it.
    if !readings
        .iter()
        .any(|reading| reading.report.format == Format::Node)
    {
        readings.extend(read_tap(&text, seen));
    }
    readings.sort_by_key(|reading| reading.last_line);
    let SummaryParser {
        mut report,
        last_line,
        ..
    } = readings.pop()?;
    for SummaryParser {
        report: earlier, ..
    } in readings
    {
        report.counts += earlier.counts;
        report.closing &= earlier.closing;
        report.partial |= earlier.partial;
        report.filtered |= earlier.filtered;
        earlier.flaw.into_iter().for_each(|flaw| report.note(flaw));
    }
    let after = || text.lines().skip(last_line + 1).map(str::trim);
    if report.counts.failed == 0 && after().any(is_task_failure) {
        report.note(Flaw::UncountedFailure);
    }
    report.closing &= report
        .flaw
        .is_none_or(|flaw| flaw == Flaw::UncountedFailure)
        && after().all(is_trailer);
    Some(report)
}

fn read_tap(text: &str, seen: Seen) -> Option<SummaryParser> {
    let tap = tap::read(text).ok().filter(|tap| tap.is_declared)?;
    let mut report = tap.report;
    // A plan at the end counts tests that were cut away, and nothing tells how those ended.
    if seen == Seen::End && report.flaw == Some(Flaw::Inconsistent) && !text.contains("TAP version")
    {
        report = Report {
            flaw: None,
            closing: false,
            partial: true,
            ..report
        };
    }
    Some(SummaryParser::finished(report, tap.last_line))
}

fn is_trailer(line: &str) -> bool {
    let is_table = line.matches('|').count() >= 3
        || line
            .chars()
            .all(|character| matches!(character, '-' | '=' | '|'));
    let is_make = line.starts_with("make") && line.contains(": Leaving directory");
    is_table || is_make || starts_with_any(line, TRAILERS)
}
