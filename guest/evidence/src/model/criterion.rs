//! The ten kinds of criterion. Their JSON is that of `outcome-loop.contract.v1`.

use proctor_base::Settings;
use proctor_base::paths::WorkspacePath;
use proctor_base::settings::CriterionKind;
use proctor_session::Scope;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outcome_loop::{Algorithm, Framework};

/// One thing that must hold for the task to be done.
///
/// `criterion add-test --command pytest` is "The tests of `pytest` pass", with a [`Specification::TestReport`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    /// Given by the ledger when the criterion joins a contract.
    #[serde(default)]
    pub id: String,
    /// What it means, for a person.
    pub description: String,
    /// An optional criterion is judged, but does not count.
    #[serde(default = "yes")]
    pub required: bool,
    /// Only a blocking criterion counts.
    #[serde(default)]
    pub severity: Severity,
    pub specification: Specification,
    #[serde(default)]
    pub freshness: Expiry,
    /// Where its command or its tests run, if not in the root.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub folder: WorkspacePath,
    /// Paths below the root to which its command may write when `verify` runs it.
    #[serde(default)]
    pub writable: Vec<String>,
}

/// Whether a criterion can hold the task back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    #[default]
    Blocking,
    /// It is only reported.
    Warning,
}

/// When a criterion's evidence expires, besides with the contract's revision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Expiry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_age_ms: Option<u64>,
    /// Kept so that a contract file reads back as it was. Evidence expires with any change, whatever it says.
    pub invalidate_on_workspace_change: bool,
}

impl Default for Expiry {
    fn default() -> Self {
        Self {
            max_age_ms: None,
            invalidate_on_workspace_change: true,
        }
    }
}

/// How a criterion is decided. `docs/contracts.md` explains each kind and field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Specification {
    CommandExit {
        command: String,
        #[serde(default)]
        expect_exit_code: i32,
    },
    TestReport {
        #[serde(default)]
        framework: Framework,
        #[serde(default = "one")]
        min_passed: u64,
        #[serde(default)]
        max_failed: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        command: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        report_path: Option<String>,
    },
    FileExists {
        path: String,
    },
    FileAbsent {
        path: String,
    },
    FileDigest {
        path: String,
        #[serde(default)]
        algorithm: Algorithm,
        digest: String,
    },
    JsonSchema {
        path: String,
        schema: Value,
    },
    GitScope(Scope),
    DiagnosticCount {
        command: String,
        #[serde(default)]
        max_errors: u64,
        #[serde(default)]
        max_warnings: u64,
    },
    Manual {
        #[serde(default)]
        prompt: String,
    },
    Custom {
        provider_id: String,
        #[serde(default)]
        params: Value,
    },
}

impl Criterion {
    /// A required, blocking criterion whose evidence expires with any change.
    pub fn new(description: impl Into<String>, specification: Specification) -> Self {
        Self {
            id: String::new(),
            description: description.into(),
            required: true,
            severity: Severity::Blocking,
            specification,
            freshness: Expiry::default(),
            folder: WorkspacePath::default(),
            writable: Vec::new(),
        }
    }

    /// Whether it decides the contract's status.
    pub fn counts(&self) -> bool {
        self.required && self.severity == Severity::Blocking
    }

    /// The command line that decides it, and the paths to which that may write.
    pub fn command<'a>(&'a self, settings: &'a Settings) -> Option<(&'a str, &'a [String])> {
        match &self.specification {
            Specification::Custom { provider_id, .. } => {
                let verifier = settings.verification.verifiers.get(provider_id)?;
                Some((&verifier.command, &verifier.writable))
            }
            specification => Some((specification.command()?, &self.writable)),
        }
    }

    /// The report that decides it.
    pub fn report(&self) -> Option<WorkspacePath> {
        match &self.specification {
            Specification::TestReport { report_path, .. } => {
                report_path.as_deref().map(WorkspacePath::new)
            }
            _ => None,
        }
    }
}

impl Specification {
    /// The command line that it is about, if it names one.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::CommandExit { command, .. } | Self::DiagnosticCount { command, .. } => {
                Some(command)
            }
            Self::TestReport { command, .. } => command.as_deref(),
            _ => None,
        }
    }

    /// Its name in an `allowedVerifierIds` list: a custom verifier's own, or else its kind's.
    pub fn verifier_id(&self) -> String {
        match self {
            Self::Custom { provider_id, .. } => provider_id.clone(),
            _ => self.kind().to_string(),
        }
    }

    pub fn kind(&self) -> CriterionKind {
        match self {
            Self::CommandExit { .. } => CriterionKind::CommandExit,
            Self::TestReport { .. } => CriterionKind::TestReport,
            Self::FileExists { .. } => CriterionKind::FileExists,
            Self::FileAbsent { .. } => CriterionKind::FileAbsent,
            Self::FileDigest { .. } => CriterionKind::FileDigest,
            Self::JsonSchema { .. } => CriterionKind::JsonSchema,
            Self::GitScope(_) => CriterionKind::GitScope,
            Self::DiagnosticCount { .. } => CriterionKind::DiagnosticCount,
            Self::Manual { .. } => CriterionKind::Manual,
            Self::Custom { .. } => CriterionKind::Custom,
        }
    }
}

pub(super) fn yes() -> bool {
    true
}

fn one() -> u64 {
    1
}
