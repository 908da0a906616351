//! A goal and its criteria.

use proctor_base::records::{Record, Table};
use serde::{Deserialize, Serialize};

use crate::Criterion;

/// A goal and its criteria, as stored.
///
/// `proctor new "Fix mul"` and `proctor criterion add-test` give the goal "Fix mul", one criterion, and revision 2.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    /// `olc-` and 16 hex digits.
    pub id: String,
    /// Starts at 1. Each edit raises it, and voids the evidence from before.
    pub revision: u64,
    /// What the task is.
    pub goal: Goal,
    /// The session that it was made for, if any.
    pub session: Option<String>,
    /// Notes for people. They are never checked.
    pub constraints: Vec<Constraint>,
    /// What must hold.
    pub criteria: Vec<Criterion>,
    /// Whether `verify` may run its commands.
    pub auto_run: bool,
    /// When it was made, in epoch milliseconds.
    pub created_at: u64,
    /// When its revision last rose.
    pub updated_at: u64,
    /// The person's decision on it.
    pub disposition: Disposition,
    /// How many runs the workspace had recorded when its revision last rose.
    pub runs_before: u64,
    /// It is the main checkout's, and is applied to a worktree that has no contract of its own.
    #[serde(skip)]
    pub inherited: bool,
}

impl Record for Contract {
    const TABLE: Table = Table::Contracts;
}

/// What a new contract is made from.
#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// What the task is.
    pub goal: Goal,
    /// The session that it is for.
    pub session: Option<String>,
    /// With a key, a second draft for the same session gives the first one's contract.
    pub external_key: Option<String>,
    /// Notes for people.
    pub constraints: Vec<Constraint>,
    /// What must hold.
    pub criteria: Vec<Criterion>,
    /// Whether `verify` may run its commands, once a human has granted them.
    pub auto_run: bool,
}

impl Draft {
    /// A goal, with nothing else yet.
    pub fn new(goal: Goal) -> Self {
        Self {
            goal,
            session: None,
            external_key: None,
            constraints: Vec::new(),
            criteria: Vec::new(),
            auto_run: false,
        }
    }
}

/// The parts of a contract that a revision replaces.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Revision {
    pub goal: Option<Goal>,
    pub constraints: Option<Vec<Constraint>>,
    pub criteria: Option<Vec<Criterion>>,
}

/// What the task is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Goal {
    /// In words.
    Explicit { text: String },
    /// As a message in a session's log.
    Reference {
        #[serde(alias = "sessionId")]
        session_id: String,
        seq: u64,
    },
}

impl std::fmt::Display for Goal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Explicit { text } => formatter.write_str(text),
            Self::Reference { session_id, seq } => {
                write!(formatter, "message {seq} of session {session_id}")
            }
        }
    }
}

/// A note on how the task is to be done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    /// Its author's name for it.
    pub id: String,
    pub description: String,
}

/// The person's latest decision on a contract.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disposition {
    pub status: DispositionStatus,
    /// The contract's revision that it was about, or 0.
    pub revision: u64,
    /// When it was given, or 0.
    pub updated_at: u64,
    /// The content that it was about.
    pub fingerprint: Option<String>,
}

/// What the human said of the work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DispositionStatus {
    /// Nothing yet.
    #[default]
    None,
    /// It is good.
    Accepted,
    /// It is not.
    Rejected,
    /// It needs more work.
    Revised,
    /// It is no longer wanted.
    Abandoned,
}

impl Contract {
    /// Whether work on it goes on: the human has neither accepted this revision nor abandoned it.
    pub fn is_open(&self) -> bool {
        match self.disposition.status {
            DispositionStatus::Abandoned => false,
            DispositionStatus::Accepted => self.disposition.revision != self.revision,
            _ => true,
        }
    }
}
