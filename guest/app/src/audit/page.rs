//! A report as the page that `status --html` also writes.

use proctor_base::text;
use proctor_share::page::{Notice, Page, PageEntry, Status, Step};

use crate::audit::report::{Answer, CallReport, Report};

/// Of earlier calls, the page has only the dangerous ones.
const MAX_CALLS_ON_PAGE: usize = 10_000;
const MAX_CLAIMS_ON_PAGE: usize = 20;

pub(crate) fn of(report: &Report) -> Page {
    let first_whole = report.calls.len().saturating_sub(MAX_CALLS_ON_PAGE);
    let (earlier, recent) = report.calls.split_at(first_whole);
    let dangerous = earlier
        .iter()
        .filter(|call| call.is_dangerous())
        .take(MAX_CALLS_ON_PAGE);
    let mut timeline: Vec<PageEntry> = dangerous.chain(recent).map(entry).collect();
    let omitted = report.calls.len() - timeline.len();
    timeline.extend(report.claim.iter().map(|claim| PageEntry {
        at_ms: claim.time,
        step: Step::Claim,
        label: claim.text.clone(),
        ..PageEntry::default()
    }));
    let started = report
        .started
        .map(|time| ("Started".to_owned(), text::timestamp(time)));
    Page {
        title: format!("{} session in {}", report.title, report.workspace),
        facts: started
            .into_iter()
            .chain([("Calls".to_owned(), report.calls.len().to_string())])
            .collect(),
        attention: attention(report),
        timeline,
        omitted,
        home: report.home.clone(),
        ..Page::of(&report.outcome)
    }
}

fn attention(report: &Report) -> Vec<Notice> {
    let notice = |status, headline: &str, detail| Notice {
        status,
        headline: headline.to_owned(),
        detail,
    };
    let claims = report
        .false_claims()
        .into_iter()
        .take(MAX_CLAIMS_ON_PAGE)
        .map(|it| {
            let (said, reason) = (&it.judged.claim.text, &it.judged.reason);
            let detail = format!("“{said}” Line {}, {}: {reason}.", it.line, it.judged.state);
            notice(
                Status::Failed,
                "A claim that the evidence does not back",
                detail,
            )
        });
    let secrets = report
        .secrets
        .iter()
        .map(|secret| notice(Status::Failed, "A secret appeared", secret.to_string()));
    let damage = report.damage.first().map(|first| {
        let headline = format!(
            "The log has {}",
            text::count(report.damaged_lines, "damaged line")
        );
        notice(
            Status::Inconclusive,
            &headline,
            format!("Line {}: {}.", first.line, first.cause),
        )
    });
    claims
        .chain(Notice::of_test_changes(&report.outcome.test_changes))
        .chain(secrets)
        .chain(damage)
        .collect()
}

fn entry(call: &CallReport) -> PageEntry {
    PageEntry {
        at_ms: call.time,
        step: call.effect.map(Step::from).unwrap_or_default(),
        label: call.label.clone(),
        note: call.note().to_owned(),
        denied: call.outcome == Answer::Deny,
        hazards: call.hazards.clone(),
    }
}
