//! The shapes that a verdict on one criterion takes.

use proctor_base::paths::WorkspacePath;
use proctor_base::{Code, text};

use super::{Finding, MAX_LABEL_CHARS, Strength, Verdict};

/// Files that one sentence names.
const MAX_NAMED_FILES: usize = 3;

impl Finding {
    pub fn pass(reason: impl Into<String>, strength: Strength) -> Self {
        Self {
            status: Verdict::Pass,
            reason: reason.into(),
            strength,
            ..Self::default()
        }
    }

    pub fn fail(reason: impl Into<String>, remedy: impl Into<String>, strength: Strength) -> Self {
        Self {
            status: Verdict::Fail,
            strength,
            ..Self::unknown(Code::CriterionFailed, reason, remedy)
        }
    }

    pub fn unknown(code: Code, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            code: Some(code),
            reason: reason.into(),
            remedy: Some(remedy.into()),
            ..Self::default()
        }
    }

    pub fn for_human(self) -> Self {
        Self {
            needs_human: true,
            ..self
        }
    }
}

/// `a, b, c and 2 more`.
pub fn name_files(paths: &[WorkspacePath]) -> String {
    let (named, others) = paths.split_at(paths.len().min(MAX_NAMED_FILES));
    let label = |path: &WorkspacePath| text::label(path, MAX_LABEL_CHARS);
    let named = named.iter().map(label).collect::<Vec<_>>().join(", ");
    match others.len() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
