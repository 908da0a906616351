//! The subcommands that give consent and explain decisions, and their text.

mod explain;
mod log;
mod rules;

use proctor_base::grants::Effect;
use proctor_base::ports::Typed;
use proctor_base::text::{self, BAD, FAINT, GOOD, WARN, paint};
use proctor_base::{Job, Reply, Result};
use proctor_cli::ConsentVerb;

pub use self::explain::explain;
use proctor_review::{DecidedBy, Permission, Usage};

/// Runs a consent subcommand.
pub fn run_verb(job: Job, typed: &dyn Typed, verb: ConsentVerb, json: bool) -> Result<Reply> {
    let shown = match verb {
        ConsentVerb::Approve { id } => rules::approve(job, &id),
        ConsentVerb::Allow { prefix } => rules::add_rule(job, typed, Effect::Allow, prefix),
        ConsentVerb::Forbid { prefix } => rules::add_rule(job, typed, Effect::Forbid, prefix),
        ConsentVerb::Rules { revoke: None } => rules::list(job),
        ConsentVerb::Rules { revoke: Some(name) } => rules::revoke(job, &name),
        ConsentVerb::Log { limit, flagged } => log::show(job, limit, flagged),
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
