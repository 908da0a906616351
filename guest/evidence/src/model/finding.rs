//! The shapes that a verdict on one criterion takes.

use proctor_base::Code;

use crate::{Finding, Strength, Verdict};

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
