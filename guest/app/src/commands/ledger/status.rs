//! An outcome for a person: the goal, a row for each criterion, and the verdict last, where the eye rests.

use proctor_base::text::{BAD, FAINT, GOOD, STRONG, WARN, paint};

use super::show::{self, line};
use crate::test_changes;
use proctor_evidence::{
    Contract, CriterionOutcome, DispositionStatus, Evidence, Outcome, Status, Strength, Verdict,
};

/// As wide as a row's number and mark.
const INDENT: &str = "              ";
const UNITS: [(u64, &str); 3] = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min")];

pub(super) fn show(outcome: &Outcome, now: u64, command: &str) -> String {
    let (heading, rows): (String, Vec<String>) = match &outcome.contract {
        Some(contract) => (
            heading(contract),
            (1..).zip(&outcome.criteria).map(criterion).collect(),
        ),
        None => {
            let heading = format!(
                "No contract: these are the workspace's own checks. `{command} new GOAL` starts one."
            );
            let doubt = match outcome.fingerprint {
                Some(_) => "; files have changed since",
                None => "; the files cannot be compared",
            };
            (
                paint(FAINT, heading),
                outcome
                    .checks
                    .iter()
                    .map(|it| check(it, doubt, now))
                    .collect(),
            )
        }
    };
    let closing: Vec<String> = std::iter::once(verdict(outcome))
        .chain(outcome.remedy.as_deref().map(next_step))
        .chain(your_decision(outcome, now))
        .collect();
    let sections = [
        heading,
        rows.join("\n"),
        test_changes::lines(&outcome.test_changes).join("\n"),
        closing.join("\n"),
    ];
    sections
        .into_iter()
        .filter(|section| !section.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

pub(super) fn verdict(outcome: &Outcome) -> String {
    let word = crate::verdict::painted(outcome.status);
    let strength = match (outcome.status, outcome.label_strength) {
        (Status::Passed, Strength::Medium) => paint(FAINT, " (evidence of medium strength)"),
        (Status::Passed, Strength::Weak) => paint(FAINT, " (weak evidence)"),
        _ => String::new(),
    };
    format!("{word}  {}{strength}", line(&outcome.summary))
}

fn heading(contract: &Contract) -> String {
    let origin = if contract.inherited {
        ", from the main checkout"
    } else {
        ""
    };
    let detail = paint(
        FAINT,
        format!("{}, revision {}{origin}", contract.id, contract.revision),
    );
    format!(
        "{}  {detail}",
        paint(STRONG, line(&contract.goal.to_string()))
    )
}

fn criterion((number, criterion): (usize, &CriterionOutcome)) -> String {
    let finding = &criterion.finding;
    let weight = show::weight(criterion.counts());
    let mut lines = vec![format!(
        "{number:3}  {}  {}{weight}",
        mark(finding.status),
        line(&criterion.description)
    )];
    if !finding.reason.is_empty() {
        let reason = line(&finding.reason);
        lines.push(if finding.status == Verdict::Pass {
            paint(FAINT, reason)
        } else {
            reason
        });
    }
    lines.extend(finding.remedy.as_deref().map(next_step));
    lines.join(&format!("\n{INDENT}"))
}

fn next_step(remedy: &str) -> String {
    format!("{} {}", paint(STRONG, "Next:"), line(remedy))
}

/// `doubt` says why a check that is not fresh may no longer hold.
fn check(check: &Evidence, doubt: &str, now: u64) -> String {
    let is_stale = !check.fresh && check.verdict != Verdict::Unknown;
    let (mark, since) = if is_stale {
        (paint(WARN, "stale  "), doubt)
    } else {
        (mark(check.verdict), "")
    };
    let detail = format!("{}, {}{since}", line(&check.detail), age(check.time, now));
    format!(
        "     {mark}  {}\n{INDENT}{}",
        line(&check.label),
        paint(FAINT, detail)
    )
}

fn mark(verdict: Verdict) -> String {
    match verdict {
        Verdict::Pass => paint(GOOD, "pass   "),
        Verdict::Fail => paint(BAD, "FAIL   "),
        Verdict::Unknown => paint(WARN, "unknown"),
        Verdict::NotApplicable => paint(FAINT, "n/a    "),
    }
}

fn your_decision(outcome: &Outcome, now: u64) -> Option<String> {
    let decision = &outcome.disposition;
    (decision.status != DispositionStatus::None).then(|| {
        paint(
            FAINT,
            format!(
                "You {} revision {}, {}.",
                show::disposition(decision.status),
                decision.revision,
                age(decision.updated_at, now)
            ),
        )
    })
}

fn age(time: u64, now: u64) -> String {
    let elapsed = now.saturating_sub(time);
    match UNITS.iter().find(|(length, _)| elapsed >= *length) {
        _ if time == 0 => "at an unknown time".to_owned(),
        Some((length, unit)) => format!("{} {unit} ago", elapsed / length),
        None => "just now".to_owned(),
    }
}
