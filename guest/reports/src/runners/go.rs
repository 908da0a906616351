//! `go test`: plain, with `-v` and with `-json`.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Lines, Reader};
use crate::parser::SummaryParser;
use crate::text::{contains_any, is_seconds, whole_number};
use crate::{Counts, Flaw};

pub(super) const READER: Reader = Reader {
    id: "go",
    read,
    looks_like_summary: |text| text.contains("ok ") && contains_any(text, &["0s", "(cached)"]),
    red_lines: &["FAIL\texample.com/cart\t0.008s", "FAIL"],
    counts_per_binary: true,
    closes_with_summary: false,
    quotes: None,
};

/// The tests of one package. Go prints a test's result before those of its subtests, which are what is counted.
#[derive(Default)]
struct Package {
    counts: Counts,
    /// The last result, which waits to learn whether it has subtests.
    last: Option<(String, Counts)>,
    has_failure: bool,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "Output", default)]
    output: String,
}

fn read(lines: Lines, parser: &mut SummaryParser) {
    let mut package = Package::default();
    for (number, line) in lines {
        if !line.starts_with(['=', '-', 'o', 'F', '?', '{']) && !line.ends_with(" of statements") {
            continue;
        }
        let line = printed(line);
        let mut words = line.split_whitespace();
        match (words.next(), words.next(), words.next()) {
            (Some("==="), Some("RUN"), Some(_)) => parser.begin(number),
            (Some("---"), Some(verdict @ ("PASS:" | "FAIL:" | "SKIP:")), Some(name))
                if line.ends_with("s)") =>
            {
                parser.begin(number);
                package.add(verdict, name);
                if verdict == "FAIL:" {
                    parser.report.name_failed_test(name);
                }
            }
            (Some("ok"), Some(name), Some(time))
                if whole_number(name).is_none() && (is_seconds(time) || time == "(cached)") =>
            {
                let counts = package.finish();
                if counts.total() == 0 && !line.ends_with("[no tests to run]") {
                    parser.summarize_unlisted(number, 1);
                } else {
                    parser.summarize(number, counts);
                }
            }
            (Some("FAIL"), Some(_), Some(time))
                if is_seconds(time) || matches!(time, "[build" | "[setup") =>
            {
                let counts = package.finish();
                if counts.failed == 0 {
                    parser.report.note(Flaw::UncountedFailure);
                }
                parser.report.partial |= counts.passed == 0;
                parser.summarize(number, counts);
            }
            (Some("?"), Some(_), Some("[no")) if !parser.is_running => {
                parser.summarize(number, Counts::NONE)
            }
            (Some("FAIL"), None, _) => parser.says_failed = true,
            (Some(_), Some("coverage:"), _) | (None, ..) => parser.trail(number),
            _ => {}
        }
    }
    parser.report.counts += package.finish();
}

/// The text that a line of `-json` output stands for. Any other line stands for itself.
fn printed(line: &str) -> Cow<'_, str> {
    let event = line
        .starts_with(r#"{"Time":"#)
        .then(|| serde_json::from_str::<Event>(line).ok())
        .flatten();
    event.map_or(Cow::Borrowed(line), |event| {
        Cow::Owned(event.output.trim().to_owned())
    })
}

impl Package {
    fn add(&mut self, verdict: &str, name: &str) {
        let result = match verdict {
            "PASS:" => Counts::passed(1),
            "SKIP:" => Counts::skipped(1),
            _ => Counts::failed(1),
        };
        self.has_failure |= result == Counts::failed(1);
        if let Some((earlier, counts)) = self.last.replace((name.to_owned(), result))
            && !name
                .strip_prefix(&earlier)
                .is_some_and(|rest| rest.starts_with('/'))
        {
            self.counts += counts;
        }
    }

    fn finish(&mut self) -> Counts {
        let Self {
            mut counts,
            last,
            has_failure,
        } = std::mem::take(self);
        counts += last.map(|(_, counts)| counts).unwrap_or_default();
        // A test can fail although all its subtests pass.
        Counts {
            failed: counts.failed.max(has_failure.into()),
            ..counts
        }
    }
}
