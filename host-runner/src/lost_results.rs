//! Remembers that a check's result did not reach the store, which was full or locked, until the store can be told.
//!
//! The note is an empty file, which a full disk still has room for.

use std::fs::{self, File};
use std::path::PathBuf;

use proctor_base::{Code, Result};

use crate::{Machine, Place};

/// The event that tells the ledger so. No run from before it gives a pass.
const GAP: &str = r#"{"session":"","type":"gap"}"#;

/// The note of one workspace. A folder that is no workspace has no results to lose.
pub(crate) struct LostResults(Option<PathBuf>);

impl LostResults {
    pub(crate) fn of(machine: &Machine, place: &Place) -> Self {
        let note = machine.state.join(format!("lost-{}", place.workspace_id()));
        Self(place.root.is_some().then_some(note))
    }

    /// Passes on the answer to an event, and makes the note if a result was lost. A trap may have lost one.
    pub(crate) fn note<T>(&self, answer: Result<T>) -> Result<T> {
        answer.inspect_err(|error| {
            if matches!(error.code, Code::EvidenceMissing | Code::Unknown)
                && let Some(note) = &self.0
            {
                // With no way to write even this, the error itself is all that the person can get.
                let _ = File::create(note);
            }
        })
    }

    /// Hands a gap to `observe`, if there is a note.
    pub(crate) fn report(&self, observe: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        if let Some(note) = &self.0
            && note.exists()
        {
            observe(GAP)?;
            // Another process may have removed it first.
            let _ = fs::remove_file(note);
        }
        Ok(())
    }
}
