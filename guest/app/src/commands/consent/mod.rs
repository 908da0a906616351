//! The subcommands that give consent and explain decisions, and their text.

mod explain;
mod log;
mod rules;
mod sharing;

use proctor_base::grants::Effect;
use proctor_base::ports::UserCommandLine;
use proctor_base::text::{self, BAD, FAINT, GOOD, WARN, paint};
use proctor_base::{Error, Job, Reply, Result};
use proctor_cli::{ConsentCommand, RuleSharing};

pub use self::explain::explain;
use proctor_review::{DecidedBy, Permission, Usage};

/// Runs a consent subcommand.
pub fn run_subcommand(
    job: Job,
    typed: &dyn UserCommandLine,
    subcommand: ConsentCommand,
    json: bool,
) -> Result<Reply> {
    let shown = match subcommand {
        ConsentCommand::Approve { id } => rules::approve(job, &id),
        ConsentCommand::Allow {
            rule,
            outside_sandbox,
        } => rules::add(job, typed, Effect::Allow, rule, outside_sandbox),
        ConsentCommand::Ask(rule) => rules::add(job, typed, Effect::Ask, rule, false),
        ConsentCommand::Forbid(rule) => rules::add(job, typed, Effect::Forbid, rule, false),
        ConsentCommand::Rules { revoke, sharing } => match (revoke, sharing) {
            (None, None) => rules::list(job),
            (Some(name), None) => rules::revoke(job, &name),
            (None, Some(RuleSharing::Export)) => sharing::export(job),
            (None, Some(RuleSharing::Import { file })) => sharing::import(job, typed, &file),
            (Some(_), Some(_)) => Err(Error::invalid("--revoke does not go with export or import")),
        },
        ConsentCommand::Log { limit, flagged } => log::show(job, limit, flagged),
    }?;
    Ok(if json {
        Reply::json(&shown.json)
    } else {
        Reply::text(shown.lines.join("\n"))
    })
}

/// A subcommand's result, for a program and for a person.
struct Shown {
    json: serde_json::Value,
    lines: Vec<String>,
}

/// Such as `deny by the model`.
fn headline(outcome: Permission, decided_by: DecidedBy, failed: bool) -> String {
    let style = match outcome {
        Permission::Allow => GOOD,
        Permission::Deny => BAD,
        Permission::Ask => WARN,
    };
    let how = match decided_by {
        DecidedBy::Rule => " by rule",
        DecidedBy::Grant => " by your consent",
        DecidedBy::Model => " by the model",
        DecidedBy::None if failed => " after a technical failure",
        DecidedBy::None => ", as no rule decides and no model is set",
    };
    paint(style, outcome) + how
}

fn hazard_lines(hazards: &[String]) -> impl Iterator<Item = String> {
    hazards
        .iter()
        .map(|hazard| format!("  {} {}", paint(WARN, "hazard"), text::harmless(hazard)))
}

/// Such as `deepseek-chat: 2 requests, 3100 tokens in (2048 cached), 40 out`.
fn spending(usage: &Usage) -> String {
    let Usage {
        model,
        requests,
        exact,
        estimated,
        ..
    } = usage;
    let mut line = format!(
        "{}: {}",
        text::harmless(model),
        text::count(*requests as usize, "request")
    );
    if exact.input > 0 {
        line += &format!(
            ", {} tokens in ({} cached), {} out",
            exact.input, exact.cached_input, exact.output
        );
    }
    if estimated.input > 0 {
        line += &format!(
            ", an estimated {} tokens in, {} out",
            estimated.input, estimated.output
        );
    }
    paint(FAINT, line)
}
