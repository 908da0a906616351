//! `rules export` and `rules import`: a repository's prohibitions as a file for a team.

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::ports::UserCommandLine;
use proctor_base::text::{self, harmless};
use proctor_base::{Error, Job, Result};
use proctor_review::standing;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Shown;
use super::rules::listing;

const HEADING: &str =
    "# Rules for coding agents. They hold once you run: proctor rules import FILE";

/// It has no place for a grant, since anyone can write a file.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    forbid: Vec<SharedRule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ask: Vec<SharedRule>,
    #[serde(default, skip_serializing)]
    allow: Option<serde::de::IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
struct SharedRule {
    #[serde(flatten)]
    target: Target,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    because: String,
}

/// One key, such as `command = "git push"`.
type Target = std::collections::BTreeMap<Subject, String>;

pub(super) fn export(job: Job) -> Result<Shown> {
    let mut rules = standing::all(job)?;
    rules.sort_by_key(StandingRule::name);
    let shared = |effect| {
        let rules = rules
            .iter()
            .filter(|rule| rule.effect == effect && !rule.global);
        rules
            .map(|rule| SharedRule {
                target: [(rule.subject, rule.prefix.clone())].into(),
                because: rule.because.clone(),
            })
            .collect()
    };
    let file = RuleFile {
        forbid: shared(Effect::Forbid),
        ask: shared(Effect::Ask),
        allow: None,
    };
    let mut lines = vec![HEADING.to_owned()];
    for (table, rules) in [("forbid", &file.forbid), ("ask", &file.ask)] {
        for rule in rules {
            lines.push(format!("\n[[{table}]]"));
            // A JSON string is a TOML string too.
            let fields = json!(rule).as_object().cloned().unwrap_or_default();
            lines.extend(
                fields
                    .iter()
                    .rev()
                    .map(|(key, value)| format!("{key} = {}", text::json(value))),
            );
        }
    }
    Ok(Shown {
        json: json!(file),
        lines,
    })
}

/// A rule that is here already stays, unless the file's is stricter.
pub(super) fn import(job: Job, typed: &dyn UserCommandLine, path: &str) -> Result<Shown> {
    let refusal =
        |cause: &dyn std::fmt::Display| Error::invalid(format!("{path} was not imported: {cause}"));
    let content =
        String::from_utf8(typed.read_file(path)?).map_err(|_| refusal(&"it is not UTF-8 text"))?;
    let file: RuleFile = toml::from_str(content.trim_start_matches('\u{feff}'))
        .map_err(|error| refusal(&error.message()))?;
    if file.allow.is_some() {
        return Err(refusal(&format!(
            "a file never grants. Remove its `allow` entries, and type those that you want with `{} allow`",
            job.context.command
        )));
    }
    let (mut known, mut added) = (standing::all(job)?, Vec::new());
    for (effect, shared) in [(Effect::Forbid, file.forbid), (Effect::Ask, file.ask)] {
        for SharedRule { target, because } in shared {
            let Ok([(subject, prefix)]) = <[_; 1]>::try_from(Vec::from_iter(target)) else {
                return Err(refusal(
                    &"each rule needs exactly one of `command`, `tool`, `read` and `write`",
                ));
            };
            let rule = StandingRule {
                because,
                ..StandingRule::new(effect, subject, prefix)
            };
            if !known
                .iter()
                .any(|old| old.id() == rule.id() && old.effect >= effect)
            {
                known.push(rule.clone());
                added.push(rule);
            }
        }
    }
    standing::add(job, typed, &added).map_err(|error| refusal(&error.message))?;
    let summary = format!(
        "Added {} to {}.",
        text::count(added.len(), "rule"),
        harmless(&job.repository())
    );
    let mut shown = listing(added, Vec::new());
    shown.lines.push(summary);
    Ok(shown)
}
