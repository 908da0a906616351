//! Finds the part of a call's output that is one check's, and how much of what the check printed that is.

use std::collections::BTreeMap;
use std::ops::Range;

use proctor_programs::table::Prints;
use proctor_reports::{Report, Seen, read_filtered, read_output};
use proctor_session::CallResult;

use super::exits::Exits;
use super::filters::{Filter, Grep};
use super::marks;
use super::step::Step;
use super::streams::{Destination, Sink};

/// Clients drop blank lines at both ends of an output, so it may have had this many more than are seen.
const TRIMMED_LINES: usize = 3;

/// A call's output, cut into sections at the lines that its own `echo`s printed.
///
/// In `echo A; pytest; echo B; cat old.log`, the log stands after the line `B`, so it cannot pass for pytest's.
pub(super) struct Sections<'a> {
    steps: &'a [Step],
    lines: Vec<&'a str>,
    /// For each `echo` that was found, the number of its line.
    marks: BTreeMap<usize, usize>,
    truncated: bool,
}

/// The text in which a check's output stands.
pub(super) struct CheckOutput {
    pub text: String,
    /// The other steps that may have printed some of it.
    pub neighbours: Vec<usize>,
    pub visibility: OutputVisibility,
    pub report: Option<Report>,
}

/// How much of what a check printed is in the call's output.
#[derive(Default)]
pub(super) struct OutputVisibility {
    /// Some of its standard output.
    pub some: bool,
    pub start: bool,
    pub end: bool,
    /// Only the lines that all of these keep.
    pub greps: Vec<Grep>,
}

impl OutputVisibility {
    pub(super) fn is_whole(&self) -> bool {
        self.start && self.end && self.greps.is_empty()
    }

    /// Whether the lines with which a failure ends would be there.
    pub(super) fn shows_last_lines(&self) -> bool {
        self.end && self.greps.iter().all(|grep| grep.drops_only_blanks)
    }

    fn of(destination: &Destination, mut lines_seen: Option<usize>) -> Self {
        let shown = destination.is_shown();
        let mut visibility = Self {
            some: shown,
            start: shown,
            end: shown,
            greps: Vec::new(),
        };
        for filter in destination.filters.iter().rev() {
            let cut_nothing = |limit| lines_seen.is_some_and(|seen| seen + TRIMMED_LINES < limit);
            match filter {
                Filter::All => continue,
                Filter::Head(limit) | Filter::Tail(limit) if cut_nothing(*limit) => continue,
                Filter::Head(_) => visibility.end = false,
                Filter::Tail(_) => visibility.start = false,
                Filter::Grep(grep) => visibility.greps.push(grep.clone()),
            }
            lines_seen = None;
        }
        visibility
    }
}

impl<'a> Sections<'a> {
    pub(super) fn new(steps: &'a [Step], result: &'a CallResult, exits: &mut Exits<'a>) -> Self {
        let lines: Vec<&str> = result.output.lines().collect();
        Self {
            steps,
            marks: marks::find(steps, &lines, result.truncated, exits),
            lines,
            truncated: result.truncated,
        }
    }

    pub(super) fn of_check(&self, index: usize, exits: &Exits) -> CheckOutput {
        let streams = &self.steps[index].flow.streams;
        // If the check may not have run, its log may be an old one.
        let reader = if exits.has_started(index) {
            self.log_reader(index)
        } else {
            None
        };
        let shown = |destination: &Destination| match &reader {
            Some((_, log, onward)) if destination.sink == *log => {
                onward.behind(&destination.filters)
            }
            _ => destination.clone(),
        };
        let (out, err) = (shown(&streams.out), shown(&streams.err));
        let place = reader.as_ref().map_or(index, |(at, ..)| *at);
        let (own, last) = (self.section_of(place), self.section_of(self.steps.len()));
        let mut output = self.read(index, std::slice::from_ref(&own), [&out, &err]);
        if output.report.is_none()
            && own != last
            && [&out, &err].iter().any(|it| it.sink == Sink::Errors)
        {
            output = self.read(index, &[own, last.clone()], [&out, &err]);
        } else if own == last {
            output
                .neighbours
                .extend((0..own.0.start).filter(|at| self.may_print_last(*at)));
        }
        let in_background = |at: &usize| self.steps[*at].flow.background;
        output.neighbours.extend((0..index).filter(in_background));
        output.neighbours.retain(|at| *at != index && *at != place);
        output
    }

    /// The steps between two marks, and the lines between them.
    fn section_of(&self, step: usize) -> (Range<usize>, Range<usize>) {
        let before = self.marks.range(..step).next_back();
        let after = self.marks.range(step + 1..).next();
        let start = before.map_or((0, 0), |(step, line)| (step + 1, line + 1));
        let end = after.map_or((self.steps.len(), self.lines.len()), |(step, line)| {
            (*step, *line)
        });
        (start.0..end.0, start.1..end.1)
    }

    /// Whether a step's results may stand at the very end, with the rest of standard error.
    fn may_print_last(&self, index: usize) -> bool {
        let step = &self.steps[index];
        let is_silent_in_place = || {
            let text = self.lines[self.section_of(index).1].join("\n");
            read_output(&text, Seen::End).is_none()
        };
        step.flow.streams.out.sink == Sink::Errors
            || (step.flow.streams.err.sink == Sink::Errors
                && step.is_meant_to_test()
                && is_silent_in_place())
    }

    /// The step that shows a check's log file right after it, that file, and where its lines then go.
    fn log_reader(&self, index: usize) -> Option<(usize, Sink, Destination)> {
        let is_aside = |step: &Step| {
            step.redirects.is_empty() && (step.words.is_empty() || step.name() == "echo")
        };
        let at = (index + 1..self.steps.len()).find(|at| !is_aside(&self.steps[*at]))?;
        let step = &self.steps[at];
        let (filter, file) = step.file_shown()?;
        let log = Sink::File(file);
        let streams = &self.steps[index].flow.streams;
        (!step.flow.branched && (streams.out.sink == log || streams.err.sink == log))
            .then(|| (at, log, step.flow.streams.out.behind(&[filter])))
    }

    fn read(
        &self,
        index: usize,
        sections: &[(Range<usize>, Range<usize>)],
        streams: [&Destination; 2],
    ) -> CheckOutput {
        let neighbours: Vec<usize> = sections
            .iter()
            .flat_map(|(steps, _)| steps.clone())
            .collect();
        let mut lines: Vec<&str> = (sections.iter())
            .flat_map(|(_, lines)| &self.lines[lines.clone()])
            .copied()
            .collect();
        let lines_seen = (!self.truncated).then_some(lines.len());
        for other in neighbours
            .iter()
            .filter(|at| **at != index)
            .map(|at| &self.steps[*at])
        {
            remove_output_of(other, &mut lines);
        }
        let [out, err] = streams.map(|stream| OutputVisibility::of(stream, lines_seen));
        let visibility = OutputVisibility {
            some: out.some,
            start: out.start && err.start && !self.truncated,
            end: out.end && err.end,
            greps: [out.greps, err.greps].concat(),
        };
        let text = lines.join("\n");
        let report = match () {
            _ if visibility.is_whole() => read_output(&text, Seen::Whole),
            _ if visibility.greps.is_empty() => read_output(&text, Seen::End),
            _ => read_filtered(&text, &|line| {
                visibility.greps.iter().all(|grep| grep.keeps(line))
            }),
        };
        CheckOutput {
            text,
            neighbours,
            visibility,
            report,
        }
    }
}

/// Takes out what is known to be another step's: a line that it echoes, or its diff.
fn remove_output_of(step: &Step, lines: &mut Vec<&str>) {
    if let Some(echo) = step
        .echo
        .as_ref()
        .filter(|it| !step.flow.branched && !it.text().is_empty())
    {
        // unittest's verdict is the same word, on standard error, which some clients report last.
        let found = match echo.text().as_str() {
            "OK" => lines.iter().position(|line| echo.fits(line)),
            _ => lines.iter().rposition(|line| echo.fits(line)),
        };
        found.map(|index| lines.remove(index));
    } else if step.command.invocation.prints() == Some(Prints::Diff) {
        let mut in_diff = false;
        lines.retain(|line| {
            let goes_on = line.starts_with(['+', '-', ' ', '@', '\\']) || line.is_empty();
            in_diff = line.starts_with("@@ -") || (in_diff && goes_on);
            !in_diff
        });
    }
}
