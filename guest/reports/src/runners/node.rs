//! `node --test`. Its spec and TAP reporters end alike, with a line for each figure.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{starts_with_any, whole_number, without_duration};

pub(super) const READER: Reader = Reader {
    id: "node",
    read,
    looks_like_summary: |text| text.contains("pass 0"),
    red_lines: &["ℹ fail 1"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: Some("tap"),
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut figures: Option<Counts> = None;
    let (mut has_error, mut has_todo) = (false, false);
    for (number, line) in lines {
        let note = line.strip_prefix("ℹ ").or(line.strip_prefix("# "));
        let (name, value) = note
            .and_then(|note| note.split_once(' '))
            .unwrap_or_default();
        match (name, whole_number(value), &mut figures) {
            ("pass", Some(passed), _) => figures = Some(Counts::passed(passed)),
            ("fail" | "cancelled", Some(failed), Some(counts)) => *counts += Counts::failed(failed),
            ("skipped" | "todo", Some(skipped), Some(counts)) => {
                has_todo |= name == "todo" && skipped > 0;
                *counts += Counts::skipped(skipped);
            }
            ("duration_ms", _, Some(_)) => {
                parser.summarize(number, figures.take().unwrap_or_default())
            }
            ("Error:", ..) => parser.says_failed |= value.contains("coverage"),
            _ if note.is_some() => parser.trail(number),
            _ => {}
        }
        if line.starts_with("ℹ tests ") {
            parser.begin_anew(number);
        }
        if has_error && let Some(name) = line.strip_prefix("✖ ") {
            parser.report.name_failed_test(without_duration(name));
        }
        // A suite whose hook fails is in none of the figures.
        has_error |= starts_with_any(
            line,
            &["✖ failing tests:", "not ok ", "code: 'ERR_TEST_FAILURE'"],
        );
    }
    // A to-do test may fail, and looks the same.
    parser.says_failed |= has_error && !has_todo;
    parser.report.complete &= !(has_error && has_todo);
}
