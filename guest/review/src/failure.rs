//! A review that made no judgement.

use proctor_base::Error;

use crate::Stage;

/// A technical failure. It says nothing about the action.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) stage: Stage,
    /// What went wrong and, where there is one, the setting that would help.
    pub(crate) cause: String,
    /// The caller gave up, so there is nobody to ask instead.
    pub(crate) cancelled: bool,
}

impl Failure {
    pub(crate) fn new(stage: Stage, cause: impl Into<String>) -> Self {
        Self {
            stage,
            cause: cause.into(),
            cancelled: false,
        }
    }

    pub(crate) fn cancelled(stage: Stage) -> Self {
        Self {
            cancelled: true,
            ..Self::new(stage, "the review was cancelled")
        }
    }

    /// `remedy` is what the agent can do about it.
    pub(crate) fn over_budget(what: &str, needed: usize, budget: usize, remedy: &str) -> Self {
        Self::new(
            Stage::Budget,
            format!("{what} need {needed} bytes, and review.maxInputBytes is {budget}. {remedy}"),
        )
    }
}

/// The only coded errors in a review are the store's.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Stage::Store, error.message)
    }
}
