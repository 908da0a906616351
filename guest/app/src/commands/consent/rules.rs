//! `approve`, `allow`, `forbid` and `rules`.

use proctor_base::grants::{Effect, StandingRule};
use proctor_base::ports::Typed;
use proctor_base::records::{Batch, Table};
use proctor_base::text::{self, BAD, FAINT, GOOD, WARN, harmless, paint};
use proctor_base::{Error, Job, Result};
use serde_json::{Value, json};

use super::{Shown, hazard_lines};
use proctor_review::approvals::{self, Approval};
use proctor_review::{APPROVAL_LIFETIME_MS, standing};

pub(super) fn approve(job: Job, id: &str) -> Result<Shown> {
    let approval = approvals::grant(job, id.trim())?;
    let mut lines = vec![format!(
        "{} {}",
        paint(GOOD, "Approved once:"),
        call_of(&approval)
    )];
    lines.extend(hazard_lines(&approval.hazards));
    lines.push(format!(
        "Tell the agent to make the same call again, within {} minutes.",
        APPROVAL_LIFETIME_MS / 60_000
    ));
    Ok(Shown {
        json: json!(approval),
        lines,
    })
}

pub(super) fn add_rule(
    job: Job,
    typed: &dyn Typed,
    effect: Effect,
    prefix: String,
) -> Result<Shown> {
    let rule = standing::add(job, typed, effect, prefix)?;
    let undo = format!(
        "It holds in {}. To undo it: proctor rules --revoke {}",
        harmless(job.context.require_root()?),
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
        shown.lines.push(
            "No standing rules here. Add one with `proctor allow` or `proctor forbid`.".into(),
        );
    }
    Ok(shown)
}

pub(super) fn revoke(job: Job, name: &str) -> Result<Shown> {
    let (mut rules, mut approvals) = (standing::stored(job)?, approvals::unused(job)?);
    rules.retain(|rule| rule.value.id() == name || rule.value.prefix == name);
    approvals.retain(|approval| approval.value.id == name);
    if rules.is_empty() && approvals.is_empty() {
        return Err(Error::invalid(
            "no rule or unused approval here has that id or prefix: `proctor rules` lists them",
        ));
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

fn listing(mut rules: Vec<StandingRule>, approvals: Vec<Approval>) -> Shown {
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
    json!({ "id": rule.id(), "effect": rule.effect, "prefix": rule.prefix })
}

fn rule_line(rule: &StandingRule) -> String {
    let style = if rule.effect == Effect::Allow {
        GOOD
    } else {
        BAD
    };
    format!(
        "{}  {}  {}",
        rule.id(),
        paint(style, format!("{:6}", rule.effect.verb())),
        harmless(&rule.prefix)
    )
}
