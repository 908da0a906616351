//! `log`: recent decisions, with reasons and cost.

use proctor_base::text::{self, FAINT, STRONG, WARN, harmless, paint};
use proctor_base::{Job, Result};
use serde_json::json;

use super::{Shown, hazard_lines, headline, spending};
use proctor_review::{
    DecidedBy, Logged, Permission, Totals, flagged_decisions, recent_decisions, totals,
};

/// The text has the newest last, next to the prompt. The JSON has it first.
pub(super) fn show(job: Job, limit: usize, flagged: bool) -> Result<Shown> {
    let decisions = if flagged {
        flagged_decisions(job, limit)
    } else {
        recent_decisions(job, limit)
    }?;
    let totals = totals(job)?;
    let mut lines: Vec<_> = decisions.iter().rev().flat_map(entry).collect();
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.push(summary(&totals));
    lines.extend(totals.routes.iter().map(spending));
    Ok(Shown {
        json: json!({ "decisions": decisions, "totals": totals }),
        lines,
    })
}

fn entry(logged: &Logged) -> Vec<String> {
    let (id, time) = (harmless(&logged.id), text::timestamp(logged.at));
    let verdict = headline(logged.outcome, logged.decided_by, logged.failed);
    let verdict = if logged.queued {
        paint(WARN, "queued") + " for your approval"
    } else {
        verdict
    };
    let stop = if logged.stop_turn {
        ", and the turn was stopped"
    } else {
        ""
    };
    let mut lines = vec![
        format!("{id}  {}  {verdict}{stop}", paint(FAINT, time)),
        format!(
            "  {} {}",
            paint(FAINT, harmless(&logged.tool)),
            paint(STRONG, harmless(&logged.label))
        ),
    ];
    if (logged.outcome, logged.decided_by) != (Permission::Allow, DecidedBy::Rule) {
        lines.push(format!("  {}", harmless(&logged.reason)));
    }
    lines.extend(hazard_lines(&logged.hazards));
    let took = paint(FAINT, format!(", {} ms", logged.elapsed_ms));
    lines.extend(
        logged
            .usage
            .iter()
            .map(|usage| format!("  {}{took}", spending(usage))),
    );
    lines
}

fn summary(totals: &Totals) -> String {
    let Totals {
        calls,
        allowed,
        denied,
        asked,
        settled_without_model,
        ..
    } = totals;
    match calls {
        0 => "No call has been reviewed in this repository.".into(),
        _ => format!(
            "{} in all: {allowed} allowed, {denied} denied, {asked} asked. Rules and consent settled {settled_without_model}.",
            text::count(*calls as usize, "call"),
        ),
    }
}
