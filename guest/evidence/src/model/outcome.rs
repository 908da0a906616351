//! Where a task stands: what `status --json` prints, and what exports and pages are made from.

use proctor_base::settings::CriterionKind;
use proctor_base::{Code, Exit};
use proctor_programs::CheckKind;
pub use proctor_reports::Counts;
use serde::{Deserialize, Serialize};

use super::{Contract, Disposition, Effort, Execution, Severity};

/// The verdict on a contract or, without one, on the workspace's checks.
///
/// Its five axes are independent. The agent may have stopped (`execution`) and the person may have accepted the work
/// (`disposition`), while `status` is `failed` because a test is red.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Outcome {
    /// Verification: what the evidence says.
    pub status: Status,
    /// That verdict in one sentence.
    pub summary: String,
    /// With no contract, what would settle it. Under one, each criterion says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// How the agent's last turn ended.
    pub execution: Execution,
    /// What the person decided.
    pub disposition: Disposition,
    /// The weakest evidence behind the verdict.
    pub label_strength: Strength,
    /// Whether the record may leave this machine.
    pub eligibility: Eligibility,
    /// The contract, if there is one.
    pub contract: Option<Contract>,
    /// The verdict on each of its criteria, in order.
    pub criteria: Vec<CriterionOutcome>,
    /// The newest run of each test, build and lint command, newest first.
    pub checks: Vec<Evidence>,
    /// Every change to the tests of the task's start. Those that hold the pass back come first.
    pub test_changes: Vec<super::TestChange>,
    /// The commit that stands for the task's start, under `verify --base`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<String>,
    /// The fingerprint of the workspace's present content, unless it could not be taken.
    pub fingerprint: Option<String>,
    /// The paths that the fingerprint leaves out: report files and writable folders.
    pub left_out: Vec<String>,
    /// What the agent spent, and how it was rated.
    pub effort: Effort,
}

/// What the evidence says of a task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// There is nothing to judge.
    #[default]
    NotRun,
    /// Everything that counts passed, on the present content.
    Passed,
    /// Something that counts failed, on the present content.
    Failed,
    /// Evidence is missing, stale or in conflict.
    Inconclusive,
}

impl Status {
    /// The exit code that stands for it.
    pub fn exit(self) -> Exit {
        match self {
            Self::Passed => Exit::Success,
            Self::Failed => Exit::Failed,
            Self::NotRun | Self::Inconclusive => Exit::Inconclusive,
        }
    }
}

/// How far evidence can be trusted, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strength {
    /// There is none.
    #[default]
    Unknown,
    /// From a log with no fingerprints, or a plugin's claim.
    Weak,
    /// A summary in place of an exit code, a report that nobody saw being written, or a person's decision.
    Medium,
    /// Seen from start to end, or read from the files.
    Strong,
}

/// Whether a record may leave this machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eligibility {
    /// No human has approved an export of it.
    #[default]
    PrivateOnly,
    /// A human has.
    Exportable,
}

/// The verdict on one criterion.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CriterionOutcome {
    /// The criterion's id.
    pub id: String,
    pub description: String,
    pub kind: CriterionKind,
    pub required: bool,
    pub severity: Severity,
    #[serde(flatten)]
    pub finding: Finding,
}

impl CriterionOutcome {
    /// Whether it decides the contract's status.
    pub fn counts(&self) -> bool {
        self.required && self.severity == Severity::Blocking
    }
}

/// What the evidence says of one criterion.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Finding {
    pub status: Verdict,
    /// The tests behind it, if any were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// Why. It may name commands and relative paths.
    pub reason: String,
    /// The stable code of a verdict other than a pass.
    pub code: Option<Code>,
    /// What would settle it.
    pub remedy: Option<String>,
    /// No work of an agent can settle it.
    pub needs_human: bool,
    /// How far a pass or a failure can be trusted.
    pub strength: Strength,
    /// The newest evidence that bears on it, newest first.
    pub evidence: Vec<Evidence>,
}

/// The verdict on one criterion or one run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    /// The evidence does not say.
    #[default]
    Unknown,
    /// The task was abandoned.
    NotApplicable,
}

/// One run, report, file or decision that bears on a verdict.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// `ole-` and 16 hex digits, the same however often the event is replayed.
    pub id: String,
    pub source: Source,
    /// A short, redacted command line or a relative path.
    pub label: String,
    /// What sort of check it was, if a well-known one.
    pub purpose: Option<CheckKind>,
    /// When it ended, in epoch milliseconds. 0 for a file that was just read, or a log without times.
    pub time: u64,
    /// What it said of the content that it saw.
    pub verdict: Verdict,
    /// How it ended, or why it does not count.
    pub detail: String,
    /// The command's own exit code, if known.
    pub exit_code: Option<i32>,
    /// Its tests, if any were counted.
    pub counts: Option<Counts>,
    /// It is about the present content, and has not expired.
    pub fresh: bool,
    /// How far it can be trusted.
    pub strength: Strength,
    /// The sandbox in which `verify` ran it.
    pub sandbox: Option<String>,
    /// How carefully it must be shared.
    pub sensitivity: Sensitivity,
}

/// Where evidence came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// A command of an agent or a person, seen as it ran.
    #[default]
    Observed,
    /// A command in a log.
    Replayed,
    /// A command that `verify` ran.
    Verifier,
    /// The workspace's files.
    File,
    /// The human's disposition.
    Human,
    /// A plugin's claim.
    Claim,
}

/// How carefully a piece of evidence must be shared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sensitivity {
    /// Counts, exit codes and relative paths.
    Internal,
    /// A person's judgement.
    Confidential,
    /// Its command line held a secret.
    Secret,
    /// Nobody has classified it.
    #[default]
    UnknownSensitive,
}
