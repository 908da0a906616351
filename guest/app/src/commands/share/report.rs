//! `proctor report`, for a terminal.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use proctor_base::text::{BAD, FAINT, GOOD, STRONG, WARN, count, harmless, paint, timestamp};
use proctor_base::{Error, Result};
use proctor_evidence::Status;
use proctor_share::report::{CallState, Report, Session};

/// Reads `8h`, `2 days`, `2026-01-31` (in UTC) or `2026-01-31T18:00+01:00` as epoch milliseconds.
pub(super) fn parse_since(typed: &str, now_ms: u64) -> Result<u64> {
    let ago = |span: Span| {
        let now = Timestamp::from_millisecond(now_ms as i64)?.to_zoned_datetime(TimeZone::UTC);
        Ok(now.checked_sub(span.abs())?.timestamp())
    };
    let midnight = |date: Date| Ok(date.to_zoned_datetime(TimeZone::UTC)?.timestamp());
    let time: Result<Timestamp, jiff::Error> = (typed.parse().and_then(ago))
        .or_else(|_| typed.parse())
        .or_else(|_| Date::strptime("%F", typed).and_then(midnight));
    time.map(|time| time.as_millisecond().max(0) as u64).map_err(|_| {
        Error::invalid(format!(
            "--since {typed}: give a length of time such as 8h or 2d, a date, or a time such as 2026-01-31T18:00+01:00"
        ))
    })
}

pub(super) fn show(report: &Report, command: &str) -> String {
    let since = format!("Since {}", timestamp(report.since));
    let mut lines = vec![format!(
        "{}  {}",
        paint(STRONG, report.headline()),
        paint(FAINT, since)
    )];
    if report.waiting().next().is_some() {
        let advice = "Approve a call, then tell its agent to try again.";
        lines.push(format!("\n{}  {advice}", paint(WARN, "WAITING")));
    }
    for (session, call) in report.waiting() {
        lines.push(format!(
            "  {}  {}",
            paint(STRONG, harmless(&call.label)),
            harmless(&session.tree)
        ));
        lines.push(format!("    {}", harmless(&call.why())));
        lines.push(format!("    {command} approve {}", call.id));
    }
    for session in &report.sessions {
        lines.push(format!("\n{}", heading(report, session)));
        lines.extend(details(session).map(|line| format!("  {}", harmless(&line))));
    }
    if report.quiet_sessions > 0 {
        lines.push(format!(
            "\n{} changed nothing.",
            count(report.quiet_sessions, "session")
        ));
    }
    lines.join("\n")
}

fn heading(report: &Report, session: &Session) -> String {
    let verdict = match session.status {
        Some(Status::Passed) => paint(GOOD, "PASSED"),
        Some(Status::Failed) => paint(BAD, "FAILED"),
        Some(Status::Inconclusive) => paint(WARN, "INCONCLUSIVE"),
        Some(Status::NotRun) => paint(WARN, "NOT RUN"),
        None => paint(STRONG, "NO VERDICT"),
    };
    let when = format!(
        "{}, session {}",
        report.ago(session.last_active_at),
        harmless(&session.id)
    );
    format!(
        "{verdict}  {}  {}",
        harmless(&session.tree),
        paint(FAINT, when)
    )
}

fn details(session: &Session) -> impl Iterator<Item = String> {
    let verdict = [&session.summary].into_iter().chain(&session.reasons);
    let tests = session
        .test_changes
        .iter()
        .map(|change| format!("changed test: {change}"));
    let calls = session.calls.iter().flat_map(|call| {
        let times = if call.times > 1 {
            format!(" ({} times)", call.times)
        } else {
            String::new()
        };
        let line = format!("{}: {}{times}", call.state.words(), call.label);
        // A waiting call was explained at the top.
        let why = (call.state != CallState::Waiting).then(|| format!("  {}", call.why()));
        [line].into_iter().chain(why)
    });
    verdict
        .filter(|line| !line.is_empty())
        .cloned()
        .chain(tests)
        .chain(calls)
}

#[cfg(test)]
mod tests {
    use super::parse_since;

    #[test]
    fn a_time_is_a_length_a_date_or_an_instant() {
        const HOUR: u64 = 3_600_000;
        let since = |typed| parse_since(typed, 100 * HOUR).ok().map(|ms| ms / HOUR);
        assert_eq!(
            ["24h", "2d", "3 hours ago", "1 year"].map(since),
            [76, 52, 97, 0].map(Some)
        );
        assert_eq!(
            ["1970-01-02", "1970-01-02T18:00+01:00"].map(since),
            [24, 41].map(Some)
        );
        // Without an offset, the guest would have to guess the user's time zone.
        assert_eq!(
            ["1970-01-02T18:00", "yesterday", "24", ""].map(since),
            [None; 4]
        );
    }
}
