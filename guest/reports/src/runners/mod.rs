//! One reader for each test runner. To add a runner, add a function to `READERS` and its real output to the tests.

mod cargo;
mod go;
mod javascript;
mod python;

use crate::text::counted;
use crate::{Counts, Flaw, Format, Report, Seen};

/// Trimmed lines with their numbers.
type Lines<'a> = &'a mut dyn Iterator<Item = (usize, &'a str)>;
type Reader = fn(Lines, &mut SummaryParser);

const READERS: &[(Format, Reader)] = &[
    (Format::Cargo, cargo::test),
    (Format::Nextest, cargo::nextest),
    (Format::Pytest, python::pytest),
    (Format::Unittest, python::unittest),
    (Format::Go, go::test),
    (Format::Jest, javascript::jest),
    (Format::Vitest, javascript::vitest),
    (Format::Node, javascript::node),
    (Format::Mocha, javascript::mocha),
];

/// What one runner's reader found. A runner that ran several times is summed.
pub(crate) struct SummaryParser {
    pub report: Report,
    /// The number of the last line that belongs to the runner.
    pub last_line: usize,
    /// The runner was recognized.
    is_found: bool,
    /// Tests have begun, and their summary has not come.
    is_running: bool,
    /// The runner says that the run failed. That is news only if no test failed.
    says_failed: bool,
    /// The runner says that it did not run all that it meant to.
    says_stopped: bool,
}

pub(crate) fn read_all(text: &str, seen: Seen) -> impl Iterator<Item = SummaryParser> {
    READERS.iter().filter_map(move |&(format, read)| {
        let mut reading = SummaryParser {
            is_found: false,
            ..SummaryParser::finished(Report::empty(format), 0)
        };
        // These two print a summary for each binary or package, and none for the whole.
        reading.report.partial = seen == Seen::End && matches!(format, Format::Cargo | Format::Go);
        read(&mut text.lines().map(str::trim).enumerate(), &mut reading);
        reading.is_found.then(|| reading.conclude())
    })
}

impl SummaryParser {
    pub(crate) fn finished(report: Report, last_line: usize) -> Self {
        Self {
            report,
            last_line,
            is_found: true,
            is_running: false,
            says_failed: false,
            says_stopped: false,
        }
    }

    fn begin(&mut self, line: usize) {
        (self.is_found, self.is_running, self.last_line) = (true, true, line);
    }

    /// For a runner that announces each run once: an earlier run that is still open has crashed.
    fn begin_anew(&mut self, line: usize) {
        if self.is_running {
            self.report.note(Flaw::CutOff);
        }
        self.begin(line);
    }

    fn summarize(&mut self, line: usize, counts: Counts) {
        (self.is_found, self.is_running, self.last_line) = (true, false, line);
        self.report.counts += counts;
    }

    /// A summary that also states how many tests there were.
    fn summarize_out_of(&mut self, line: usize, counts: Counts, total: u64) {
        self.says_stopped |= counts.total() != total;
        self.summarize(line, counts);
    }

    /// Takes `line` as the runner's own, provided that nothing else stands between it and the summary.
    fn trail(&mut self, line: usize) {
        if self.is_found && self.last_line + 1 == line {
            self.last_line = line;
        }
    }

    fn conclude(mut self) -> Self {
        let has_failed_test = self.report.counts.failed > 0;
        self.report.partial |= self.says_stopped;
        for (applies, flaw) in [
            (self.is_running, Flaw::CutOff),
            (self.says_stopped && !has_failed_test, Flaw::Stopped),
            (self.says_failed && !has_failed_test, Flaw::UncountedFailure),
        ] {
            if applies {
                self.report.note(flaw);
            }
        }
        self
    }
}

/// Sums items such as `3 passed` and `1 failed`. `None` unless each is a number with a label, and one is about tests.
fn tally<'a>(items: impl Iterator<Item = &'a str>) -> Option<Counts> {
    let mut sum = None;
    for item in items {
        let (number, label) = counted(item)?;
        let none = Counts::default();
        let counts = match label {
            "passed" | "xpassed" => Counts {
                passed: number,
                ..none
            },
            "failed" | "error" | "errors" | "timed out" | "exec failed" | "subtests failed" => {
                Counts {
                    failed: number,
                    ..none
                }
            }
            "skipped" | "ignored" | "todo" | "pending" | "xfailed" | "expected fail" => Counts {
                skipped: number,
                ..none
            },
            "deselected" | "total" | "warning" | "warnings" => none,
            _ => continue,
        };
        *sum.get_or_insert(none) += counts;
    }
    sum
}
