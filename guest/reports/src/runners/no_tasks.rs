//! A monorepo tool that found nothing to run, and exits with 0.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::starts_with_any;

pub(super) const READER: Reader = Reader {
    id: "no-tasks",
    read,
    looks_like_summary: |_| false,
    red_lines: &[],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if starts_with_any(line, MESSAGES) {
            parser.summarize(number, Counts::NONE);
        }
    }
}

/// Of Turbo, Nx and pnpm.
const MESSAGES: &[&str] = &[
    "WARNING  No tasks were executed",
    "No tasks were executed",
    "NX   No tasks were run",
    "No projects matched the filters",
    "None of the selected packages has a ",
];
