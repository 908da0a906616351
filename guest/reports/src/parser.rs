//! What a reader tells about the lines that it recognizes, and the report that follows from that.

use crate::report::{Counts, Flaw, Format, Report};

/// How much of a command's output was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    /// All of it.
    Whole,
    /// Its start may be missing: it went through `tail`, or was capped.
    End,
}

/// All that is known of one test runner's output.
pub(crate) struct Reader {
    /// Stored with each run, so it must never change.
    pub id: &'static str,
    /// Finds the runner's lines. It is given every output, whichever command printed it.
    pub read: fn(Lines, &mut SummaryParser),
    /// Whether some text, such as the argument of an `echo`, holds part of a green summary. The text is in lower case,
    /// with each number written `0` and each run of white space as one space: `12  Passed` arrives as `0 passed`.
    pub looks_like_summary: fn(&str) -> bool,
    /// Examples of what every red run prints. A filter must keep one of them, or it may have hidden a failure.
    pub red_lines: &'static [&'static str],
    /// It prints a summary for each binary or package, so counts seen through `tail` are a lower bound.
    pub counts_per_binary: bool,
    /// Its output shows where a run ends. Without that, a run that was killed looks complete.
    pub closes_with_summary: bool,
    /// The id of a format that it may print above its summary, and whose tests must not be counted twice.
    pub quotes: Option<&'static str>,
}

/// Trimmed lines with their numbers. None is blank.
pub(crate) type Lines<'a> = &'a mut dyn Iterator<Item = (usize, &'a str)>;

/// Collects one runner's results from one output. A runner that ran several times is summed.
pub(crate) struct SummaryParser {
    pub report: Report,
    /// The number of the last line that belongs to the runner.
    pub last_line: usize,
    /// The output may lack its first lines.
    pub start_is_cut: bool,
    /// The runner was recognized.
    pub is_found: bool,
    /// Tests have begun, and their summary has not come.
    pub is_running: bool,
    /// The runner says that the run failed. That is news only if no test failed.
    pub says_failed: bool,
    /// The runner says that it did not run all that it meant to.
    pub says_stopped: bool,
    counts_per_binary: bool,
}

impl SummaryParser {
    /// What `reader` finds in `lines`, if its runner printed any of them.
    pub(crate) fn run(reader: &Reader, lines: &[&str], seen: Seen) -> Option<Self> {
        let report = Report {
            partial: reader.counts_per_binary && seen == Seen::End,
            closes_with_summary: reader.closes_with_summary,
            ..Report::empty(Format(reader.id))
        };
        let mut parser = Self {
            report,
            last_line: 0,
            start_is_cut: seen == Seen::End,
            is_found: false,
            is_running: false,
            says_failed: false,
            says_stopped: false,
            counts_per_binary: reader.counts_per_binary,
        };
        (reader.read)(&mut lines.iter().copied().enumerate(), &mut parser);
        parser.is_found.then(|| parser.conclude())
    }

    /// Tests are running, and a summary must follow.
    pub(crate) fn begin(&mut self, line: usize) {
        (self.is_found, self.is_running, self.last_line) = (true, true, line);
    }

    /// For a runner that announces each run once: an earlier run that is still open has crashed.
    pub(crate) fn begin_anew(&mut self, line: usize) {
        if self.is_running {
            self.report.note(Flaw::CutOff);
        }
        self.begin(line);
    }

    pub(crate) fn summarize(&mut self, line: usize, counts: Counts) {
        // Some runners spread a summary over adjacent lines.
        let continues = self.follows(line) && !self.is_running && !self.counts_per_binary;
        self.report.summaries += usize::from(!continues);
        (self.is_found, self.is_running, self.last_line) = (true, false, line);
        self.report.counts += counts;
    }

    /// Packages or tasks passed without naming their tests. Each stands for one.
    pub(crate) fn summarize_unlisted(&mut self, line: usize, passed: u64) {
        self.report.unlisted += passed;
        self.report.partial |= passed > 0;
        self.summarize(line, Counts::passed(passed));
    }

    /// A summary that also states how many tests there were.
    pub(crate) fn summarize_out_of(&mut self, line: usize, counts: Counts, total: u64) {
        self.says_stopped |= counts.total() != total;
        self.summarize(line, counts);
    }

    /// Takes `line` as the runner's own, provided that nothing else stands between it and the summary.
    pub(crate) fn trail(&mut self, line: usize) {
        if self.follows(line) {
            self.last_line = line;
        }
    }

    /// Whether `line` comes right after the runner's last.
    pub(crate) fn follows(&self, line: usize) -> bool {
        self.is_found && self.last_line + 1 == line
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
        if !self.report.is_red() {
            self.report.failed_tests.clear();
        }
        self
    }
}
