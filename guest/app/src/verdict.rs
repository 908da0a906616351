//! A verdict in a few words.

use proctor_base::text::{self, BAD, GOOD, WARN, paint};
use proctor_evidence::{Outcome, Status, Verdict};

pub(crate) fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "PASSED",
        Status::Failed => "FAILED",
        Status::Inconclusive => "INCONCLUSIVE",
        Status::NotRun => "NOT RUN",
    }
}

pub(crate) fn painted(status: Status) -> String {
    let style = match status {
        Status::Passed => GOOD,
        Status::Failed => BAD,
        Status::Inconclusive | Status::NotRun => WARN,
    };
    paint(style, word(status))
}

/// "Proctor: FAILED. `pytest`: 2 tests passed, 1 failed."
pub(crate) fn line(outcome: &Outcome) -> String {
    let mut line = format!("Proctor: {}. {}", word(outcome.status), outcome.summary);
    let findings = outcome
        .criteria
        .iter()
        .filter(|it| it.counts())
        .map(|it| &it.finding);
    let unmet = findings.filter(|it| matches!(it.status, Verdict::Fail | Verdict::Unknown));
    if let Some(worst) = unmet.min_by_key(|it| it.status != Verdict::Fail)
        && !line.contains(&worst.reason)
    {
        line += &format!(" {}.", worst.reason);
    }
    if let [first, others @ ..] = outcome.test_changes.as_slice()
        && !line.contains(&first.sentence)
    {
        line += &match others.len() {
            0 => format!(" Changed test: {}.", first.sentence),
            more => format!(" Changed tests: {}, and {more} more.", first.sentence),
        };
    }
    text::harmless(&line)
}
