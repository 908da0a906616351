//! `approve`, `allow`, `ask`, `forbid` and `rules`.

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::ports::UserCommandLine;
use proctor_base::records::{Batch, Table};
use proctor_base::text::{self, BAD, FAINT, GOOD, WARN, harmless, paint};
use proctor_base::{Error, Job, Result};
use proctor_cli::Rule;
use serde_json::{Value, json};

use super::{Shown, hazard_lines};
use proctor_review::approvals::{self, Approval};
use proctor_review::standing;

pub(super) fn approve(job: Job, id: &str) -> Result<Shown> {
    let approval = approvals::grant(job, id.trim())?;
    let mut lines = vec![format!(
        "{} {}",
        paint(GOOD, "Approved once:"),
        call_of(&approval)
    )];
    lines.extend(hazard_lines(&approval.hazards));
    let minutes = approval
        .expires_at
        .saturating_sub(job.clock.now_ms())
        .div_ceil(60_000);
    let time = if minutes < 120 {
        format!("{minutes} minutes")
    } else {
        format!("{} hours", minutes / 60)
    };
    lines.push(format!(
        "Tell the agent, in the same session, to make that call again within {time}."
    ));
    Ok(Shown {
        json: json!(approval),
        lines,
    })
}

pub(super) fn add(
    job: Job,
    typed: &dyn UserCommandLine,
    effect: Effect,
    given: Rule,
    outside_sandbox: bool,
) -> Result<Shown> {
    let texts = [
        (Subject::Tool, given.tool),
        (Subject::Read, given.read),
        (Subject::Write, given.write),
    ];
    let (subject, prefix) = texts
        .into_iter()
        .find_map(|(subject, text)| Some((subject, text?)))
        .unwrap_or((Subject::Command, given.prefix.unwrap_or_default()));
    let rule = StandingRule {
        because: given.because.unwrap_or_default(),
        outside_sandbox,
        global: given.global,
        ..StandingRule::new(effect, subject, prefix)
    };
    standing::add(job, typed, std::slice::from_ref(&rule))?;
    let place = if rule.global {
        "every repository".into()
    } else {
        harmless(&job.repository()) + " and its worktrees"
    };
    let undo = format!(
        "It holds in {place}. To undo it: {} rules --revoke {}",
        job.context.command,
        rule.id()
    );
    Ok(Shown {
        json: rule_json(&rule),
        lines: vec![rule_line(&rule), undo],
    })
}

pub(super) fn list(job: Job) -> Result<Shown> {
    let approvals = approvals::unused(job)?
        .into_iter()
        .map(|stored| stored.value)
        .collect();
    let mut shown = listing(standing::all(job)?, approvals);
    if shown.lines.is_empty() {
        shown.lines.push(format!(
            "No standing rules here. Add one with `{0} allow` or `{0} forbid`.",
            job.context.command
        ));
    }
    Ok(shown)
}

pub(super) fn revoke(job: Job, name: &str) -> Result<Shown> {
    let (mut rules, mut approvals) = (standing::stored(job)?, approvals::unused(job)?);
    rules.retain(|rule| {
        [
            rule.value.id(),
            rule.value.name(),
            rule.value.prefix.clone(),
        ]
        .iter()
        .any(|it| it == name)
    });
    approvals.retain(|approval| approval.value.id == name);
    if rules.is_empty() && approvals.is_empty() {
        return Err(Error::invalid(format!(
            "no rule or unused approval here has that id or prefix: `{} rules` lists them",
            job.context.command
        )));
    }
    let mut batch = Batch::default();
    for rule in &rules {
        batch.delete(Table::Rules, &rule.key);
    }
    for approval in &approvals {
        batch.delete(Table::Approvals, &approval.key);
    }
    job.records.commit(&batch)?;
    let mut shown = listing(
        rules.into_iter().map(|stored| stored.value).collect(),
        approvals.into_iter().map(|stored| stored.value).collect(),
    );
    shown
        .lines
        .iter_mut()
        .for_each(|line| line.insert_str(0, "Revoked "));
    Ok(shown)
}

pub(super) fn listing(mut rules: Vec<StandingRule>, approvals: Vec<Approval>) -> Shown {
    rules.sort_by(|a, b| a.prefix.cmp(&b.prefix));
    let approval_line = |approval: &Approval| {
        let until = paint(
            FAINT,
            format!("until {}", text::timestamp(approval.expires_at)),
        );
        format!(
            "{:16}  {}    {}  {until}",
            harmless(&approval.id),
            paint(WARN, "once"),
            call_of(approval)
        )
    };
    Shown {
        json: json!({ "rules": rules.iter().map(rule_json).collect::<Value>(), "approvals": approvals }),
        lines: rules
            .iter()
            .map(rule_line)
            .chain(approvals.iter().map(approval_line))
            .collect(),
    }
}

fn call_of(approval: &Approval) -> String {
    harmless(format!("{} {}", approval.tool, approval.label).trim_end())
}

fn rule_json(rule: &StandingRule) -> Value {
    let mut json = json!(rule);
    json["id"] = rule.id().into();
    json
}

fn rule_line(rule: &StandingRule) -> String {
    let style = match rule.effect {
        Effect::Allow => GOOD,
        Effect::Ask => WARN,
        Effect::Forbid => BAD,
    };
    let notes = [
        rule.global.then_some("in every repository"),
        rule.outside_sandbox.then_some("also outside the sandbox"),
        (!rule.because.is_empty()).then_some(&rule.because),
    ];
    let notes: String = notes
        .into_iter()
        .flatten()
        .map(|note| paint(FAINT, format!("  ({})", harmless(note))))
        .collect();
    format!(
        "{}  {}  {}{notes}",
        rule.id(),
        paint(style, format!("{:6}", rule.effect.verb())),
        harmless(&rule.name())
    )
}
