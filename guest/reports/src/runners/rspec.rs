//! RSpec.

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{counted, tally};

pub(super) const READER: Reader = Reader {
    id: "rspec",
    read,
    looks_like_summary: |text| text.contains("0 example"),
    red_lines: &["3 examples, 1 failure"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some((total, rest)) = counted(line)
            && rest.starts_with("example")
            && let Some(counts) = tally(line.split(','))
        {
            parser.says_failed |= line.ends_with("outside of examples");
            parser.summarize(number, counts.out_of(total));
        } else if line.starts_with("RSpec is shutting down") {
            parser.says_stopped = true;
        } else if line.starts_with("Randomized with seed") {
            parser.trail(number);
        } else if let Some((_, name)) = line
            .strip_prefix("rspec ")
            .and_then(|test| test.split_once(" # "))
        {
            parser.report.name_failed_test(name);
        }
    }
}
