use serde::{Deserialize, Serialize};

use crate::Exit;

/// The result of anything that can stop a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. It is never a verdict on an action or a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What programs match on.
    pub code: Code,
    /// The cause and, where there is one, the remedy.
    pub message: String,
}

/// Stable error codes. Their kebab-case names are part of the JSON output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    InvalidInput,
    ContractNotFound,
    ContractRevisionConflict,
    CriterionNotFound,
    ExportApprovalInvalid,
    PolicyDenied,
    PermissionDenied,
    StorageError,
    PluginDisposed,
    VerificationTimeout,
    CriterionFailed,
    EvidenceMissing,
    EvidenceStale,
    EvidenceConflict,
    VerificationCommandFailed,
    VerificationOutputLimit,
    SchemaVersionUnsupported,
    DshVersionUnsupported,
    Unknown,
}

impl Error {
    /// An error with any code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }

    /// The caller's input is at fault.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidInput, message)
    }

    /// Some input is past its limit.
    pub fn too_large(what: &str, max_bytes: usize) -> Self {
        Self::invalid(format!(
            "{what} is larger than the limit of {}",
            crate::text::size(max_bytes)
        ))
    }

    /// The message, fit for a terminal or an agent: it may quote input, so it is redacted and made harmless.
    pub fn printable(&self) -> String {
        proctor_redact::redact(&self.message)
            .lines()
            .map(crate::text::harmless)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// A refusal exits with 1, and a usage or infrastructure error with 2.
    pub fn exit(&self) -> Exit {
        match self.code {
            Code::ExportApprovalInvalid | Code::PolicyDenied | Code::PermissionDenied => {
                Exit::Failed
            }
            _ => Exit::Error,
        }
    }
}

impl Code {
    /// The code with this name, or `Unknown`.
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Unknown)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
