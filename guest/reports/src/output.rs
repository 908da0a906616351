//! Reads a command's output: every runner's summary in it, and whether anything that matters follows the last.

use crate::parser::{Seen, SummaryParser};
use crate::runners::READERS;
use crate::text::{contains_any, plain};
use crate::{Flaw, Format, Report, tap, task_runners, tasks};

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
    let all: Vec<&str> = text.lines().collect();
    // Tasks that run side by side mix their lines, so each task is read by itself.
    let mut found = Vec::new();
    let mut is_read = vec![false; all.len()];
    for task in tasks::split(&all) {
        if let Some((_, mut report)) = read_stream(&task.lines, seen, keeps) {
            report.partial |= seen == Seen::End;
            task.numbers
                .iter()
                .for_each(|&number| is_read[number] = true);
            found.push((*task.numbers.last()?, report));
        }
    }
    if found.is_empty() {
        return read_stream(&all, seen, keeps).map(|(_, report)| report);
    }
    let (numbers, rest): (Vec<usize>, Vec<&str>) = all
        .iter()
        .enumerate()
        .filter(|(number, _)| !is_read[*number])
        .unzip();
    let unprefixed = read_stream(&rest, seen, keeps);
    found.extend(unprefixed.map(|(last_line, report)| (numbers[last_line], report)));
    let (last_line, mut report) = sum(found)?;
    judge_surroundings(
        &mut report,
        &rest,
        numbers.partition_point(|&number| number <= last_line),
    );
    // A red task may have been cut away, and only the task runner's last word would tell.
    if seen == Seen::End
        && !report.is_red()
        && !all.iter().any(|line| task_runners::is_success(line.trim()))
    {
        (report.complete, report.closing) = (false, false);
    }
    Some(report)
}

/// Reads what one task printed. Also gives the number of the last line that belongs to a runner.
fn read_stream(written: &[&str], seen: Seen, keeps: Filter) -> Option<(usize, Report)> {
    let lines: Vec<&str> = written.iter().map(|line| line.trim()).collect();
    let mut found: Vec<(usize, Report)> = Vec::new();
    let mut quoted = Vec::new();
    for reader in READERS {
        if let Some(mut parser) = SummaryParser::run(reader, &lines, seen) {
            parser.report.complete &= reader.red_lines.iter().any(|line| keeps(line));
            quoted.extend(reader.quotes.map(|id| (Format(id), found.len())));
            found.push((parser.last_line, parser.report));
        }
    }
    if let Some((last_line, mut report)) = read_tap(written, seen) {
        report.complete &= keeps("not ok 1 - totals");
        found.push((last_line, report));
    }
    for (format, quoter) in quoted {
        if let Some(quote) = found.iter().position(|(_, report)| report.format == format) {
            let is_red = found[quoter].1.is_red();
            found[quote].1.withdraw(is_red);
            found[quote].0 = found[quote].0.min(found[quoter].0.saturating_sub(1));
        }
    }
    let (last_line, mut report) = sum(found)?;
    judge_surroundings(&mut report, &lines, last_line + 1);
    Some((last_line, report))
}

/// Adds reports up, in the order of their last lines.
fn sum(mut found: Vec<(usize, Report)>) -> Option<(usize, Report)> {
    found.sort_by_key(|(last_line, _)| *last_line);
    found.into_iter().reduce(|(_, mut sum), (line, report)| {
        sum.add(report);
        (line, sum)
    })
}

/// Weighs what task runners printed around the tests, whose output ends before `lines[end]`.
fn judge_surroundings(report: &mut Report, lines: &[&str], end: usize) {
    let (before, after) = lines.split_at(end);
    let has_failure = |lines: &[&str]| {
        lines
            .iter()
            .any(|line| task_runners::is_failure_line(line.trim()))
    };
    if !report.is_red() {
        if has_failure(after) {
            report.note(Flaw::UncountedFailure);
        } else if has_failure(before) {
            // An earlier package failed, or a test printed this. The exit code can tell, and the summary cannot.
            report.complete = false;
        }
    }
    report.complete &= report
        .flaw
        .is_none_or(|flaw| flaw == Flaw::UncountedFailure);
    let last_words = after.iter().rev().map(|line| line.trim());
    let mut last_words = last_words.take_while(|line| !task_runners::is_success(line));
    report.closing &= report.complete && last_words.all(task_runners::is_trailer);
}

fn read_tap(lines: &[&str], seen: Seen) -> Option<(usize, Report)> {
    let starts = |start: &str| {
        lines
            .iter()
            .any(|line| line.trim_start().starts_with(start))
    };
    // With no version or plan, a line that starts with `ok` may be anybody's.
    let has_version = starts("TAP version ");
    if !has_version && !starts("1..") {
        return None;
    }
    let tap = tap::read(lines.iter().copied())
        .ok()
        .filter(|tap| tap.is_declared)?;
    let mut report = tap.report;
    // A plan at the end counts tests that were cut away, and nothing tells how those ended.
    if seen == Seen::End && report.flaw == Some(Flaw::Inconsistent) && !has_version {
        (report.flaw, report.complete, report.partial) = (None, false, true);
    }
    Some((tap.last_line, report))
}
