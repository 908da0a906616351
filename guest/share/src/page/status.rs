//! Fills a page from the ledger's verdict and the reviewer's log.

use proctor_base::text::{count, timestamp};
use proctor_base::{Job, Result};
use proctor_evidence::{
    CriterionOutcome, DispositionStatus, Evidence, Outcome, Severity, Strength, TestChange,
    TimelineKind, Verdict,
};
use proctor_review::Logged;

use super::{Criterion, Notice, Page, PageEntry, Status, Step};
use crate::word;

/// Enough of a fingerprint to tell two apart by eye.
const SHOWN_DIGITS: usize = 12;

impl Page {
    /// The verdict and the evidence of an outcome. The caller adds the title, facts and timeline.
    pub fn of(outcome: &Outcome) -> Self {
        let criteria = match outcome.contract {
            Some(_) => outcome.criteria.iter().map(criterion).collect(),
            None => outcome.checks.iter().map(check).collect(),
        };
        Self {
            status: outcome.status,
            summary: outcome.summary.clone(),
            criteria,
            ..Self::default()
        }
    }
}

impl Notice {
    /// One for each change that holds the pass back, and one for all the others.
    pub fn of_test_changes(changes: &[TestChange]) -> Vec<Self> {
        let (held, listed): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.holds);
        let notice = |change: &&TestChange| Self {
            status: Status::Inconclusive,
            headline: format!("Holds the pass back: {}", change.sentence),
            detail: format!("In {}.", change.file),
        };
        let mut notices: Vec<_> = held.iter().map(notice).collect();
        if !listed.is_empty() {
            notices.push(Self {
                status: Status::NotRun,
                headline: format!(
                    "{} to the tests, holding nothing back",
                    count(listed.len(), "change")
                ),
                detail: Vec::from_iter(
                    listed
                        .iter()
                        .map(|it| format!("{} ({}).", it.sentence, it.file)),
                )
                .join(" "),
            });
        }
        notices
    }
}

pub fn of_status(job: Job, id: Option<&str>) -> Result<Page> {
    let outcome = proctor_ledger::outcome(job, id)?;
    let since = outcome
        .contract
        .as_ref()
        .map_or(0, |contract| contract.created_at);
    let mut decisions = proctor_review::recent_decisions(job, usize::MAX)?;
    decisions.retain(|decision| decision.at >= since);
    let entries = proctor_ledger::timeline(job, since)?;

    let mut timeline: Vec<_> = decisions
        .iter()
        .rev()
        .filter_map(decided)
        .chain(entries.iter().map(observed))
        .collect();
    timeline.sort_by_key(|entry| entry.at_ms);
    let folder = job
        .context
        .require_root()?
        .rsplit('/')
        .next()
        .unwrap_or_default();
    Ok(Page {
        title: outcome
            .contract
            .as_ref()
            .map_or(format!("{folder}, with no contract"), |it| {
                it.goal.to_string()
            }),
        facts: facts(job, &outcome),
        attention: outcome
            .criteria
            .iter()
            .filter_map(unsettled)
            .chain(Notice::of_test_changes(&outcome.test_changes))
            .chain(failed_reviews(&decisions))
            .collect(),
        timeline,
        home: job.context.home.to_string(),
        ..Page::of(&outcome)
    })
}

fn facts(job: Job, outcome: &Outcome) -> Vec<(String, String)> {
    let disposition = outcome.disposition.status;
    let facts = [
        (
            "Contract",
            outcome
                .contract
                .as_ref()
                .map(|contract| contract.id.clone()),
        ),
        (
            "Agent's last turn",
            outcome
                .effort
                .session
                .as_ref()
                .map(|_| word(outcome.execution)),
        ),
        (
            "Your word",
            (disposition != DispositionStatus::None).then(|| word(disposition)),
        ),
        (
            "Evidence",
            (outcome.label_strength != Strength::Unknown).then(|| word(outcome.label_strength)),
        ),
        (
            "Content",
            outcome
                .fingerprint
                .as_ref()
                .map(|digest| digest.chars().take(SHOWN_DIGITS).collect()),
        ),
        ("As of", Some(timestamp(job.clock.now_ms()))),
    ];
    facts
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect()
}

fn unsettled(criterion: &CriterionOutcome) -> Option<Notice> {
    let finding = &criterion.finding;
    let state = match finding.status {
        _ if !counts(criterion) => return None,
        Verdict::Pass | Verdict::NotApplicable => return None,
        Verdict::Fail => "Failed",
        Verdict::Unknown if finding.needs_human => "Waiting for you",
        Verdict::Unknown => "Unproven",
    };
    let headline = format!("{state}: {}", criterion.description);
    Some(Notice {
        status: status(finding.status),
        headline,
        detail: finding.remedy.clone().unwrap_or_default(),
    })
}

fn failed_reviews(newest_first: &[Logged]) -> Option<Notice> {
    let failed: Vec<_> = newest_first
        .iter()
        .filter(|decision| decision.failed)
        .collect();
    Some(Notice {
        status: Status::Inconclusive,
        headline: format!("{} could not be reviewed", count(failed.len(), "call")),
        detail: failed.first()?.reason.clone(),
    })
}

fn counts(criterion: &CriterionOutcome) -> bool {
    criterion.required && criterion.severity == Severity::Blocking
}

fn criterion(judged: &CriterionOutcome) -> Criterion {
    let finding = &judged.finding;
    let newest = finding
        .evidence
        .iter()
        .find(|evidence| evidence.fresh)
        .or(finding.evidence.first());
    let mut details = newest.map(details).unwrap_or_default();
    details.extend((!counts(judged)).then(|| "does not block".to_owned()));
    Criterion {
        description: judged.description.clone(),
        status: status(finding.status),
        reason: finding.reason.clone(),
        // What blocks the task has its remedy under "Needs your attention".
        remedy: match &finding.remedy {
            Some(remedy) if !counts(judged) => remedy.clone(),
            _ => String::new(),
        },
        fresh: newest.map(|evidence| evidence.fresh),
        details,
    }
}

fn check(evidence: &Evidence) -> Criterion {
    Criterion {
        description: format!("`{}`", evidence.label),
        status: if evidence.fresh {
            status(evidence.verdict)
        } else {
            Status::Inconclusive
        },
        reason: evidence.detail.clone(),
        remedy: String::new(),
        fresh: Some(evidence.fresh),
        details: details(evidence),
    }
}

fn details(evidence: &Evidence) -> Vec<String> {
    let tests = |it: proctor_evidence::Counts| {
        format!(
            "{} passed, {} failed, {} skipped",
            it.passed, it.failed, it.skipped
        )
    };
    let details = [
        evidence.counts.map(tests),
        (evidence.strength != Strength::Unknown)
            .then(|| format!("{} evidence", word(evidence.strength))),
        evidence
            .sandbox
            .as_ref()
            .map(|sandbox| format!("sandbox: {sandbox}")),
        (evidence.time > 0).then(|| timestamp(evidence.time)),
    ];
    details.into_iter().flatten().collect()
}

impl From<TimelineKind> for Step {
    fn from(kind: TimelineKind) -> Self {
        match kind {
            // What is missing from the record may have been an edit.
            TimelineKind::Edit | TimelineKind::Gap => Self::Edit,
            TimelineKind::CheckPassed => Self::Check(Status::Passed),
            TimelineKind::CheckFailed => Self::Check(Status::Failed),
            TimelineKind::CheckUnknown => Self::Check(Status::Inconclusive),
        }
    }
}

fn observed(entry: &proctor_evidence::TimelineEntry) -> PageEntry {
    PageEntry {
        at_ms: Some(entry.time),
        step: entry.kind.into(),
        label: entry.label.clone(),
        note: entry.detail.clone(),
        ..PageEntry::default()
    }
}

/// Only denials and hazards: the log forgets ordinary calls much sooner than the ledger forgets edits.
fn decided(decision: &Logged) -> Option<PageEntry> {
    let denied = decision.outcome == proctor_review::Permission::Deny && !decision.failed;
    let note = match decision.outcome {
        proctor_review::Permission::Allow => format!("Allowed: {}", decision.reason),
        proctor_review::Permission::Ask => "Left to you to decide.".to_owned(),
        proctor_review::Permission::Deny => decision.reason.clone(),
    };
    (denied || !decision.hazards.is_empty()).then(|| PageEntry {
        at_ms: Some(decision.at),
        step: Step::Call,
        label: decision.label.clone(),
        note,
        denied,
        hazards: decision.hazards.clone(),
    })
}

fn status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Pass => Status::Passed,
        Verdict::Fail => Status::Failed,
        Verdict::Unknown => Status::Inconclusive,
        Verdict::NotApplicable => Status::NotRun,
    }
}
