//! Perl's `prove`, which `make test` of a Perl module prints alike.

use super::{Lines, Reader};
use crate::Counts;
use crate::parser::SummaryParser;
use crate::text::{labelled, whole_number};

pub(super) const READER: Reader = Reader {
    id: "prove",
    read,
    looks_like_summary: |text| text.contains("result: pass") || text.contains("tests=0"),
    red_lines: &["Result: FAIL"],
    counts_per_binary: false,
    closes_with_summary: true,
    quotes: Some("tap"),
};

fn read(lines: Lines, parser: &mut SummaryParser) {
    let (mut total, mut failed) = (None, 0_u64);
    for (number, line) in lines {
        if line.starts_with("Files=")
            && let Some((tests, "Tests")) = line.split(',').nth(1).and_then(labelled)
        {
            parser.begin_anew(number);
            total = Some(tests);
        } else if let Some(result) = line.strip_prefix("Result: ")
            && let Some(total) = total.take()
        {
            parser.says_failed |= !matches!(result, "PASS" | "NOTESTS");
            parser.summarize(
                number,
                Counts::failed(std::mem::take(&mut failed)).out_of(total),
            );
        } else if let Some((file, count)) = failed_file(line) {
            failed = failed.saturating_add(count);
            parser.report.name_failed_test(file);
        }
    }
}

/// `t/cart.t (Wstat: 256 Tests: 3 Failed: 1)`
fn failed_file(line: &str) -> Option<(&str, u64)> {
    let (rest, count) = line.strip_suffix(')')?.rsplit_once(" Failed: ")?;
    Some((rest.split_once(" (Wstat: ")?.0, whole_number(count)?))
}
