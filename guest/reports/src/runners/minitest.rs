//! Minitest, which `rails test` runs, and test-unit.

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{counted, starts_with_any, tally};

pub(super) const READER: Reader = Reader {
    id: "minitest",
    read,
    looks_like_summary: |text| text.contains("0 assertions"),
    red_lines: &["3 runs, 2 assertions, 1 failures, 0 errors, 0 skips"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut follows_heading = false;
    for (number, line) in lines {
        if line == "# Running:" {
            parser.begin_anew(number);
        } else if let Some((total, rest)) = counted(line)
            && starts_with_any(rest, &["runs, ", "tests, "])
            && rest.contains(" assertions, ")
            && let Some(counts) = tally(line.split(','))
        {
            parser.summarize(number, counts.out_of(total));
        } else if line.starts_with("Interrupted. Exiting") {
            parser.says_stopped = true;
        } else if line.starts_with("You have skipped tests.") {
            parser.trail(number);
        } else if follows_heading {
            // `CartTest#test_totals [test/cart_test.rb:4]:`
            parser.report.name_failed_test(
                line.split(" [")
                    .next()
                    .unwrap_or(line)
                    .trim_end_matches(':'),
            );
        }
        follows_heading =
            parser.is_running && (line.ends_with("Failure:") || line.ends_with("Error:"));
    }
}
