//! The human's standing rules. Only the host can store one; `proctor-rules` matches them.

use proctor_base::grants::{Effect, StandingRule};
use proctor_base::ports::Typed;
use proctor_base::records::Stored;
use proctor_base::{Error, Job, Result};

/// Standing rules in one workspace. Every review reads them all.
pub const MAX_STANDING_RULES: usize = 200;
/// The length of a standing rule's prefix.
pub const MAX_PREFIX_BYTES: usize = 1024;

pub fn stored(job: Job) -> Result<Vec<Stored<StandingRule>>> {
    job.records.all(&format!("{}/", job.context.workspace_id()))
}

pub fn all(job: Job) -> Result<Vec<StandingRule>> {
    Ok(stored(job)?.into_iter().map(|rule| rule.value).collect())
}

/// Stores a rule, in place of any earlier one with the same prefix.
pub fn add(job: Job, typed: &dyn Typed, effect: Effect, prefix: String) -> Result<StandingRule> {
    job.context.require_root()?;
    if prefix.len() > MAX_PREFIX_BYTES {
        return Err(Error::too_large("the prefix", MAX_PREFIX_BYTES));
    }
    // The store would mask it, and the masked rule would match nothing.
    if proctor_redact::redact(&prefix) != prefix {
        return Err(Error::invalid(
            "the prefix holds a secret, which is never stored: end it before the secret",
        ));
    }
    if !proctor_rules::is_valid_prefix(&prefix) {
        return Err(Error::invalid(
            "a prefix is the plain first words of one command, such as \"git push\": \
             no operator, redirection, variable, wildcard or open quote",
        ));
    }
    if all(job)?
        .iter()
        .filter(|rule| rule.prefix != prefix)
        .count()
        >= MAX_STANDING_RULES
    {
        let full = format!(
            "this workspace has {MAX_STANDING_RULES} standing rules: revoke some with `proctor rules`"
        );
        return Err(Error::invalid(full));
    }
    typed.grant_rule(effect, &prefix)?;
    Ok(StandingRule { effect, prefix })
}
