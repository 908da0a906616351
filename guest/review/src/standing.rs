//! The user's standing rules. Only the host can store one; `proctor-rules` matches them.

use proctor_base::grants::{GLOBAL, StandingRule};
use proctor_base::ports::UserCommandLine;
use proctor_base::records::Stored;
use proctor_base::{Error, Job, Result};

use crate::owners;

/// Standing rules that hold in one repository. Every review reads them all.
pub const MAX_STANDING_RULES: usize = 200;
/// The length of a standing rule's text, and of its reason.
pub const MAX_PREFIX_BYTES: usize = 1024;

/// The rules of this repository, and those for all.
pub fn stored(job: Job) -> Result<Vec<Stored<StandingRule>>> {
    let mut rules = Vec::new();
    for owner in owners(job).into_iter().chain([GLOBAL.to_owned()]) {
        rules.extend(job.records.all(&format!("{owner}/"))?);
    }
    Ok(rules)
}

pub fn all(job: Job) -> Result<Vec<StandingRule>> {
    Ok(stored(job)?.into_iter().map(|rule| rule.value).collect())
}

/// Stores rules, each in place of any earlier one with the same name. If one is refused, none is stored.
pub fn add(job: Job, typed: &dyn UserCommandLine, rules: &[StandingRule]) -> Result<()> {
    for rule in rules {
        check(job, rule)?;
    }
    let is_replaced = |old: &&StandingRule| rules.iter().any(|rule| rule.id() == old.id());
    if all(job)?.iter().filter(|old| !is_replaced(old)).count() + rules.len() > MAX_STANDING_RULES {
        return Err(Error::invalid(format!(
            "a repository can have {MAX_STANDING_RULES} standing rules: revoke some with `{} rules`",
            job.context.command
        )));
    }
    rules
        .iter()
        .try_for_each(|rule| typed.grant_rule(rule).map(drop))
}

fn check(job: Job, rule: &StandingRule) -> Result<()> {
    if !rule.global {
        job.context.require_root()?;
    }
    for text in [&rule.prefix, &rule.because] {
        if text.len() > MAX_PREFIX_BYTES {
            return Err(Error::too_large("the rule", MAX_PREFIX_BYTES));
        }
        // The store would mask it, and the masked rule would match nothing.
        if proctor_redact::redact(text) != *text {
            return Err(Error::invalid(
                "the rule holds a secret, which is never stored: end it before the secret",
            ));
        }
    }
    match proctor_rules::flaw(rule.subject, &rule.prefix) {
        Some(flaw) => Err(Error::invalid(format!(
            "the rule `{}` could never match: {flaw}",
            rule.name()
        ))),
        None => Ok(()),
    }
}
