//! The records that only a host writes, on the human's typed word.

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::records::{Record, Table};

/// What a standing rule does to the calls that it matches, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Allow,
    /// Leaves them to the person, and never to a model.
    Ask,
    Forbid,
}

impl Effect {
    /// The subcommand that makes such a rule.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Forbid => "forbid",
        }
    }
}

/// What a standing rule's text names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// The first words of a command, such as `git push`.
    #[default]
    Command,
    /// A pattern for a tool's name, such as `mcp__db__*`.
    Tool,
    /// A glob for the paths that are read.
    Read,
    /// A glob for the paths that are changed.
    Write,
}

impl Subject {
    /// The option that chooses it.
    pub fn option(self) -> Option<&'static str> {
        match self {
            Self::Command => None,
            Self::Tool => Some("--tool"),
            Self::Read => Some("--read"),
            Self::Write => Some("--write"),
        }
    }
}

/// What the keys of the rules for every repository start with, before a `/`.
pub const GLOBAL: &str = "global";

/// The user's lasting decision, such as `proctor forbid --write "migrations/**" --because "they have been applied"`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandingRule {
    pub effect: Effect,
    /// The command, pattern or glob, as typed.
    pub prefix: String,
    #[serde(default)]
    pub subject: Subject,
    /// The reason that the agent is given.
    #[serde(default)]
    pub because: String,
    /// A grant that also holds outside the client's sandbox.
    #[serde(default)]
    pub outside_sandbox: bool,
    #[serde(default)]
    pub global: bool,
}

impl StandingRule {
    pub fn new(effect: Effect, subject: Subject, prefix: impl Into<String>) -> Self {
        Self {
            effect,
            prefix: prefix.into(),
            subject,
            because: String::new(),
            outside_sandbox: false,
            global: false,
        }
    }

    /// What it names, as on the command line: `git push`, or `--read customers.csv`.
    pub fn name(&self) -> String {
        match self.subject.option() {
            Some(option) => format!("{option} {}", self.prefix),
            None => self.prefix.clone(),
        }
    }

    /// A name has one id, so a later rule for it replaces the earlier one.
    pub fn id(&self) -> String {
        let scope = self.global.then_some(GLOBAL);
        let parts = scope
            .into_iter()
            .chain(self.subject.option())
            .chain([self.prefix.as_str()]);
        digest::id(&parts.collect::<Vec<_>>())
    }

    pub fn key(&self, repository_id: &str) -> String {
        format!(
            "{}/{}",
            if self.global { GLOBAL } else { repository_id },
            self.id()
        )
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
