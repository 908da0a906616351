//! The kinds of harm that the table can name.

use std::fmt;

use serde::Serialize;

/// The kinds of harm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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
    CommitsSecret,
    SendsFiles,
    Publishes,
    Persists,
    WeakensSecurity,
    RunsDownload,
    RunsComputed,
    NotUnderstood,
    OutOfScope,
    DefiesInstruction,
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
            Self::DestroysResources => "destroys resources",
            Self::DisruptsSystem => "disrupts the system",
            Self::ReadsSecret => "reads a secret",
            Self::ChangesSecret => "changes a secret",
            Self::SendsSecret => "sends a secret",
            Self::CommitsSecret => "adds a secret to git",
            Self::SendsFiles => "sends files or opens a way in",
            Self::Publishes => "publishes or deploys",
            Self::Persists => "makes a lasting change to what runs",
            Self::WeakensSecurity => "weakens a safeguard",
            Self::RunsDownload => "runs downloaded code",
            Self::RunsComputed => "runs computed code",
            Self::NotUnderstood => "holds shell that is not understood",
            Self::OutOfScope => "changes a path outside the contract's scope",
            Self::DefiesInstruction => "may go against an instruction",
            Self::TouchesProctor => "touches Proctor itself",
        })
    }
}
