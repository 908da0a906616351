//! Shows and shares a result: export, attestation, cost and the report page.

pub mod attestation;
pub mod cost;
mod export;
pub mod page;
pub mod report;
mod scrub;

pub use export::{ExportFormat, Manifest, Preview, approve_export, list_exports, preview_export};
use proctor_base::{Job, text};
use serde::Serialize;

/// A provider's or a model's name, or a path, in a terminal.
const MAX_NAME_CHARS: usize = 200;

/// An untrusted name as it may be printed.
fn shown(job: Job, name: &str) -> String {
    text::label(
        &proctor_redact::redact_personal(name, &job.context.home),
        MAX_NAME_CHARS,
    )
}

/// The name that a variant has in JSON.
pub fn word(variant: impl Serialize) -> String {
    text::json(&variant).trim_matches('"').to_owned()
}
