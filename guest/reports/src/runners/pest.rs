//! Pest, and `php artisan test`, which prints alike.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{items_outside_brackets, tally};

pub(super) const READER: Reader = Reader {
    id: "pest",
    read,
    looks_like_summary: |text| text.contains("0 passed"),
    red_lines: &["Tests:    1 failed, 2 passed (3 assertions)"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: None,
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    for (number, line) in lines {
        if let Some(items) = line.strip_prefix("Tests:")
            && (items.ends_with(" assertion)") || items.ends_with(" assertions)"))
        {
            parser.summarize(
                number,
                tally(items_outside_brackets(items)).unwrap_or(Counts::NONE),
            );
        } else if let Some(name) = line.strip_prefix("⨯ ") {
            parser
                .report
                .name_failed_test(name.split("  ").next().unwrap_or(name));
        } else if line.starts_with("Duration: ") || line.starts_with("Parallel: ") {
            parser.trail(number);
        }
    }
}
