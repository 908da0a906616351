//! What the rules say about one action.

use std::fmt;

use proctor_base::paths::AbsPath;
pub use proctor_programs::HazardKind;
use serde::Serialize;

/// The rules' answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judgement {
    /// The first of the verdicts that applies.
    pub verdict: RuleResult,
    /// Why, as a clause in lower case. It quotes the action, so it is untrusted text.
    pub reason: String,
    /// Each hazard once, in the order met. An action that a rule approves has none.
    pub hazards: Vec<Hazard>,
    /// The paths that it writes and that hold nothing which only the user has: they are new, or git has them.
    /// What they hold afterwards is the agent's own work, which it may replace.
    pub own_files: Vec<AbsPath>,
}

/// In order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleResult {
    /// It touches Proctor itself, or acts as the human. Nothing lifts this denial.
    SelfProtection,
    /// It wipes the system, the home folder or a disk.
    Catastrophe,
    /// A standing prohibition matches a command in it.
    Forbidden,
    /// The user wants to be asked about it.
    AlwaysAsk,
    /// A standing grant covers a command in it, and grants and rules together cover the rest.
    Granted,
    /// The rules approve all of it.
    Approved,
    /// The rules leave it to the model or the human.
    Undecided,
}

/// Something that a reviewer should know before the action runs. It displays as one short phrase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hazard {
    /// The kind of harm.
    pub kind: HazardKind,
    /// The resolved path, or the command. Untrusted text.
    pub target: String,
}

impl fmt::Display for Hazard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.target)
    }
}
