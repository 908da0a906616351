//! The records that only a host writes, on the human's typed word.

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::records::{Record, Table};

/// What a standing rule does to the commands that it matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Approves them.
    Allow,
    /// Denies them.
    Forbid,
}

impl Effect {
    /// The verb that makes such a rule.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Forbid => "forbid",
        }
    }
}

/// A standing rule, stored under `WORKSPACE-ID/RULE-ID`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandingRule {
    /// Allow or forbid.
    pub effect: Effect,
    /// The first words of the commands that it matches, as typed.
    pub prefix: String,
}

impl StandingRule {
    /// A prefix has one id, so a later rule for it replaces the earlier one.
    pub fn id(&self) -> String {
        digest::id(&[&self.prefix])
    }
}

impl Record for StandingRule {
    const TABLE: Table = Table::Rules;
}

/// Leave to run one command line. Its key says which; the line itself is not stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandGrant {}

impl CommandGrant {
    /// Binds the grant to the workspace, the exact line and its writable paths, in order.
    pub fn key(workspace_id: &str, line: &str, writable: &[String]) -> String {
        let parts: Vec<&str> = std::iter::once(line)
            .chain(writable.iter().map(String::as_str))
            .collect();
        format!("{workspace_id}/{}", digest::of_parts(&parts))
    }
}

impl Record for CommandGrant {
    const TABLE: Table = Table::Grants;
}
