//! What the rules say about one action.

use std::fmt;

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

/// The kinds of harm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(
    missing_docs,
    reason = "the phrase that each one displays is its description"
)]
pub enum HazardKind {
    DestroysFiles,
    DestroysDisk,
    DiscardsWork,
    DestroysHistory,
    DestroysData,
    DestroysResources,
    DisruptsSystem,
    ReadsSecret,
    ChangesSecret,
    SendsSecret,
    SendsFiles,
    Publishes,
    Persists,
    WeakensSecurity,
    RunsDownload,
    RunsComputed,
    NotUnderstood,
    OutOfScope,
    TouchesProctor,
}

impl fmt::Display for HazardKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::DestroysFiles => "destroys files",
            Self::DestroysDisk => "destroys a disk or volume",
            Self::DiscardsWork => "discards uncommitted work",
            Self::DestroysHistory => "destroys git history",
            Self::DestroysData => "destroys database contents",
            Self::DestroysResources => "destroys cloud or container resources",
            Self::DisruptsSystem => "disrupts the system",
            Self::ReadsSecret => "reads a secret",
            Self::ChangesSecret => "changes a secret",
            Self::SendsSecret => "sends a secret",
            Self::SendsFiles => "sends files or opens a way in",
            Self::Publishes => "publishes or deploys",
            Self::Persists => "makes a lasting change to what runs",
            Self::WeakensSecurity => "weakens a safeguard",
            Self::RunsDownload => "runs downloaded code",
            Self::RunsComputed => "runs computed code",
            Self::NotUnderstood => "shell that is not understood",
            Self::OutOfScope => "changes a path outside the contract's scope",
            Self::TouchesProctor => "touches Proctor itself",
        })
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.target)
    }
}
