//! The Test Anything Protocol, versions 12 to 14. Where a test has subtests, those are what is counted.

use proctor_base::limits::MAX_DOCUMENT_DEPTH;

use crate::text::whole_number;
use crate::{Counts, Flaw, Format, Report, Unreadable};

const SUBTEST_INDENT: usize = 4;

pub(crate) struct Tap {
    pub report: Report,
    /// A version or a plan was seen. Without one, a line that starts with `ok` may be anybody's.
    pub is_declared: bool,
    /// The number of the last line that is TAP or a comment.
    pub last_line: usize,
}

enum Line {
    Version,
    Plan(u64),
    Point(Point),
    /// The `}` after subtests that follow their parent.
    BlockEnd,
    BailOut,
}

#[derive(Clone, Copy)]
struct Point {
    ok: bool,
    number: Option<u32>,
    /// Marked SKIP or TODO.
    is_excused: bool,
    opens_block: bool,
}

/// The top level, or the subtests of one test.
#[derive(Default)]
struct Level {
    /// The tests planned, and how many had been seen by then.
    plan: Option<(u64, usize)>,
    numbers: Vec<u32>,
    counts: Counts,
    /// A test whose subtests are still to come.
    parent: Option<Point>,
}

struct Reader {
    levels: Vec<Level>,
    report: Report,
}

/// Reads lines of which none is blank.
pub(crate) fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Tap, Unreadable> {
    let mut reader = Reader {
        levels: Vec::new(),
        report: Report::empty(Format::TAP),
    };
    let (mut is_declared, mut last_line) = (false, None);
    let (mut follows_point, mut yaml_indent) = (false, None);
    for (number, written) in lines.enumerate() {
        let content = written.trim();
        let indent = indent_of(written);
        if yaml_indent.is_some_and(|yaml| indent >= yaml) {
            yaml_indent = yaml_indent.filter(|&yaml| indent > yaml || content != "...");
        } else if std::mem::take(&mut follows_point) && content == "---" && indent > 0 {
            yaml_indent = Some(indent);
        } else if let Some(line) = parse(content) {
            yaml_indent = None;
            follows_point = matches!(line, Line::Point(_));
            is_declared |= matches!(line, Line::Version | Line::Plan(_));
            if matches!(
                line,
                Line::Point(Point {
                    ok: false,
                    is_excused: false,
                    ..
                })
            ) {
                reader.report.name_failed_test(description(content));
            }
            reader.take(line, indent / SUBTEST_INDENT)?;
        } else if !content.starts_with('#') {
            continue;
        }
        last_line = Some(number);
    }
    if yaml_indent.is_some() {
        reader.report.note(Flaw::CutOff);
    }
    let is_tap = is_declared || !reader.levels.is_empty() || reader.report.flaw.is_some();
    reader.end_document();
    let (Some(last_line), true) = (last_line, is_tap) else {
        return Err(Unreadable::UnknownFormat);
    };
    Ok(Tap {
        report: reader.report,
        is_declared,
        last_line,
    })
}

impl Reader {
    fn take(&mut self, line: Line, depth: usize) -> Result<(), Unreadable> {
        if depth >= MAX_DOCUMENT_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        match line {
            Line::BailOut => self.report.note(Flaw::Stopped),
            Line::Version => {
                if depth == 0 {
                    self.end_document();
                }
                self.level(depth);
            }
            Line::Plan(planned) => {
                let level = self.level(depth);
                if level.plan.replace((planned, level.numbers.len())).is_some() {
                    self.report.note(Flaw::Inconsistent);
                }
            }
            Line::Point(point) if point.opens_block => {
                self.end_block(depth);
                self.level(depth).parent = Some(point);
            }
            Line::Point(point) => {
                self.end_block(depth);
                self.count(point, depth);
            }
            Line::BlockEnd => self.end_block(depth),
        }
        Ok(())
    }

    fn level(&mut self, depth: usize) -> &mut Level {
        if self.levels.len() <= depth {
            self.levels.resize_with(depth + 1, Level::default);
        }
        &mut self.levels[depth]
    }

    fn end_block(&mut self, depth: usize) {
        if let Some(parent) = self
            .levels
            .get_mut(depth)
            .and_then(|level| level.parent.take())
        {
            self.count(parent, depth);
        }
    }

    fn count(&mut self, point: Point, depth: usize) {
        let counts = match self.close_levels(depth + 1) {
            Some(inner) if point.is_excused => Counts {
                skipped: inner.total().max(1),
                ..Counts::default()
            },
            Some(inner) if !point.ok => Counts {
                failed: inner.failed.max(1),
                ..inner
            },
            Some(inner) => inner,
            None if point.is_excused => Counts::skipped(1),
            None if point.ok => Counts::passed(1),
            None => Counts::failed(1),
        };
        let level = self.level(depth);
        level.counts += counts;
        level
            .numbers
            .push(point.number.unwrap_or(level.numbers.len() as u32 + 1));
    }

    /// Checks the levels from `depth` down against their plans, and returns all that they counted.
    fn close_levels(&mut self, depth: usize) -> Option<Counts> {
        let mut sum = None;
        while self.levels.len() > depth {
            self.end_block(self.levels.len() - 1);
            let mut level = self.levels.pop()?;
            // Deeper levels that are still open never got their parent's line.
            if let Some(flaw) = if sum.is_some() {
                Some(Flaw::CutOff)
            } else {
                level.flaw()
            } {
                self.report.note(flaw);
            }
            *sum.get_or_insert_default() += level.counts;
        }
        sum
    }

    fn end_document(&mut self) {
        if let Some(counts) = self.close_levels(0) {
            self.report.counts += counts;
            self.report.summaries += 1;
        }
    }
}

impl Level {
    fn flaw(&mut self) -> Option<Flaw> {
        let Some((planned, seen_before)) = self.plan else {
            return Some(Flaw::CutOff);
        };
        let seen = self.numbers.len();
        if seen_before == 0 && (seen as u64) < planned {
            return Some(Flaw::CutOff);
        }
        self.numbers.sort_unstable();
        let is_each_once = self
            .numbers
            .iter()
            .map(|&number| u64::from(number))
            .eq(1..=planned);
        (!is_each_once || seen_before != 0 && seen_before != seen).then_some(Flaw::Inconsistent)
    }
}

fn indent_of(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks
        .map(|blank| if blank == b'\t' { SUBTEST_INDENT } else { 1 })
        .sum()
}

fn parse(line: &str) -> Option<Line> {
    let starts_with = |start: &str| {
        line.get(..start.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(start))
    };
    if let Some(rest) = line.strip_prefix("1..") {
        whole_number(rest.split('#').next()?.trim_end()).map(Line::Plan)
    } else if starts_with("TAP version ") {
        Some(Line::Version)
    } else if starts_with("Bail out!") {
        Some(Line::BailOut)
    } else if line == "}" {
        Some(Line::BlockEnd)
    } else {
        point(line).map(Line::Point)
    }
}

fn point(line: &str) -> Option<Point> {
    let negated = line.strip_prefix("not ");
    let rest = negated
        .unwrap_or(line)
        .strip_prefix("ok")
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))?;
    let number = rest
        .split_whitespace()
        .next()
        .and_then(whole_number)
        .map(|number| number.try_into().unwrap_or(0));
    let is_excused = rest
        .match_indices('#')
        .any(|(at, _)| rest[..at].ends_with([' ', '\t']) && is_directive(&rest[at + 1..]));
    Some(Point {
        ok: negated.is_none(),
        number,
        is_excused,
        opens_block: rest.ends_with(" {"),
    })
}

/// `TODO` as a word, or any word that starts with `SKIP`.
fn is_directive(comment: &str) -> bool {
    let Some((word, after)) = comment.trim_start().split_at_checked("skip".len()) else {
        return false;
    };
    word.eq_ignore_ascii_case("skip")
        || word.eq_ignore_ascii_case("todo") && !after.starts_with(char::is_alphanumeric)
}

/// `adds tax` for `not ok 2 - adds tax # time=3ms`.
fn description(point: &str) -> &str {
    let after_number = point["not ok".len()..]
        .trim_start()
        .trim_start_matches(|letter: char| letter.is_ascii_digit());
    let text = after_number.trim_start_matches([' ', '-']);
    text.split_once(" # ").map_or(text, |(text, _)| text)
}
