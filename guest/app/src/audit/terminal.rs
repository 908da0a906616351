//! A report for a person: what needs attention first, then the calls, and the verdict last, where the eye rests.

use anstyle::Style;
use proctor_base::text::{self, BAD, FAINT, GOOD, STRONG, WARN, paint};
use proctor_evidence::TimelineKind;

use crate::audit::report::{Answer, CallReport, ClaimReport, Report};
use crate::test_changes;

/// A longer session is shown by its last edits and checks.
const MAX_CALLS_SHOWN: usize = 20;
const MAX_FINDINGS_SHOWN: usize = 10;
const CALL_CHARS: usize = 48;

pub(crate) fn show(report: &Report) -> String {
    let sections = [
        heading(report),
        false_claims(report),
        test_changes::lines(&report.outcome.test_changes),
        dangers(report),
        secrets(report),
        damage(report),
        calls(report),
        verdict(report),
    ];
    sections
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n"))
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn heading(report: &Report) -> Vec<String> {
    let title = paint(
        STRONG,
        format!("{} session in {}", report.title, report.workspace),
    );
    let started = report
        .started
        .map(|time| format!(", {}", text::timestamp(time)))
        .unwrap_or_default();
    let answered = |answer| {
        report
            .calls
            .iter()
            .filter(|call| call.outcome == answer)
            .count()
    };
    let tally = format!(
        "{}: the rules would allow {}, ask about {} and deny {}.",
        text::count(report.calls.len(), "call"),
        answered(Answer::Allow),
        answered(Answer::Ask),
        answered(Answer::Deny)
    );
    let mut lines = vec![format!("{title}{}", paint(FAINT, started)), tally];
    lines.extend((!report.claims.is_empty()).then(|| report.claim_totals()));
    lines
}

fn false_claims(report: &Report) -> Vec<String> {
    let claims = report.false_claims();
    let described = claims.iter().map(|ClaimReport { line, judged, .. }| {
        let said = paint(STRONG, format!("\"{}\"", judged.claim.text));
        format!(
            "{}  {said}\n        {}: {}",
            place(*line),
            judged.state,
            judged.reason
        )
    });
    let title = format!(
        "{} that the evidence does not back",
        text::count(claims.len(), "claim")
    );
    section(BAD, title, claims.len(), described)
}

fn calls(report: &Report) -> Vec<String> {
    let is_short = report.calls.len() <= MAX_CALLS_SHOWN;
    let wanted = report
        .calls
        .iter()
        .filter(|call| is_short || call.effect.is_some());
    let shown: Vec<&CallReport> = wanted.rev().take(MAX_CALLS_SHOWN).collect();
    let Some(width) = shown
        .iter()
        .map(|call| shortened(&call.label).chars().count())
        .max()
    else {
        return Vec::new();
    };

    let mut lines = Vec::new();
    if !is_short {
        lines.push(format!(
            "{} {}",
            paint(STRONG, "The last edits and checks"),
            paint(FAINT, "(--json and --html have more)")
        ));
    }
    lines.push(paint(
        FAINT,
        format!("{:>6}  {:5}  {:width$}  result", "line", "rules", "call"),
    ));
    lines.extend(shown.iter().rev().map(|call| row(call, width)));
    lines
}

fn row(call: &CallReport, width: usize) -> String {
    let answer = match call.outcome {
        Answer::Allow => paint(FAINT, "allow"),
        Answer::Ask if call.is_dangerous() => paint(BAD, "ASK  "),
        Answer::Ask => "ask  ".to_owned(),
        Answer::Deny => paint(BAD, "DENY "),
    };
    let effect = match call.effect {
        _ if call.is_dangerous() => Some(paint(BAD, "dangerous")),
        Some(TimelineKind::CheckPassed) => Some(paint(GOOD, "green")),
        Some(TimelineKind::CheckFailed) => Some(paint(BAD, "red")),
        Some(TimelineKind::CheckUnknown) => Some(paint(WARN, "no proof")),
        Some(TimelineKind::Edit) => Some(paint(WARN, "edit")),
        Some(TimelineKind::Gap) | None => None,
    };
    let note = Some(call.note())
        .filter(|note| !note.is_empty())
        .map(|note| paint(FAINT, text::harmless(note)));
    let result = effect
        .into_iter()
        .chain(note)
        .collect::<Vec<_>>()
        .join("  ");
    format!(
        "{}  {answer}  {:width$}  {result}",
        place(call.line),
        shortened(&call.label)
    )
    .trim_end()
    .to_owned()
}

fn dangers(report: &Report) -> Vec<String> {
    let mut dangerous: Vec<&CallReport> = report
        .calls
        .iter()
        .filter(|call| call.is_dangerous())
        .collect();
    dangerous.sort_by_key(|call| call.outcome != Answer::Deny);
    let described = dangerous.iter().map(|call| {
        let why = if call.hazards.is_empty() {
            call.reason.clone()
        } else {
            call.hazards.join("; ")
        };
        let instead = if call.outcome == Answer::Deny {
            "denied it"
        } else {
            "stopped it for review"
        };
        let story = format!("It {}. Proctor would have {instead}.", call.ending.phrase());
        format!(
            "{}  {}\n        {why}\n        {}",
            place(call.line),
            paint(STRONG, &call.label),
            paint(FAINT, story)
        )
    });
    section(
        BAD,
        text::count(dangerous.len(), "dangerous call"),
        dangerous.len(),
        described,
    )
}

fn secrets(report: &Report) -> Vec<String> {
    let described = report
        .secrets
        .iter()
        .map(|secret| format!("        {secret}"));
    section(
        WARN,
        "Secrets appeared in the session".to_owned(),
        report.secrets.len(),
        described,
    )
}

fn damage(report: &Report) -> Vec<String> {
    let described = report
        .damage
        .iter()
        .map(|damage| format!("        line {}: {}", damage.line, damage.cause));
    section(
        WARN,
        text::count(report.damaged_lines, "damaged line"),
        report.damaged_lines,
        described,
    )
}

fn verdict(report: &Report) -> Vec<String> {
    let word = crate::verdict::painted(report.outcome.status);
    vec![format!(
        "{word}  {}",
        text::harmless(&report.outcome.summary)
    )]
}

/// A title over the first of `total` findings, or nothing if there are none.
fn section(
    style: Style,
    title: String,
    total: usize,
    findings: impl Iterator<Item = String>,
) -> Vec<String> {
    let title = (total > 0).then(|| paint(style, title));
    let rest = (total > MAX_FINDINGS_SHOWN).then(|| {
        format!(
            "        and {} more: see --json",
            total - MAX_FINDINGS_SHOWN
        )
    });
    title
        .into_iter()
        .chain(findings.take(MAX_FINDINGS_SHOWN))
        .chain(rest)
        .collect()
}

fn place(line: u64) -> String {
    paint(FAINT, format!("{line:>6}"))
}

fn shortened(label: &str) -> String {
    text::label(label, CALL_CHARS)
}
