//! Shows and shares a result: export, attestation, cost and the report page.

mod attestation;
mod cost;
mod export;
pub mod page;

pub use attestation::check_attestation;
pub use export::{Manifest, Preview, approve_export, list_exports, preview_export};
use proctor_base::ports::Typed;
use proctor_base::{Job, Reply, Result, text};
pub use proctor_cli::ExportFormat;
use proctor_cli::{Export, ShareVerb};
use proctor_ledger::write_output;
use serde::Serialize;

/// A provider's or a model's name, or a path, in a terminal.
const MAX_NAME_CHARS: usize = 200;

/// Runs a sharing verb.
pub fn run_verb(job: Job, typed: &dyn Typed, verb: ShareVerb, json: bool) -> Result<Reply> {
    Ok(match verb {
        ShareVerb::Export(Export {
            id,
            format,
            approve: Some(digest),
            out: Some(path),
            ..
        }) => {
            let mut stderr = String::new();
            let write =
                |content: &str| write_output(job, typed, &path, content).map(|note| stderr = note);
            let manifest = approve_export(job, id.as_deref(), format, &digest, write)?;
            Reply {
                stderr,
                ..reply(json, &manifest, |manifest| {
                    export::show::written(manifest, &shown(job, &path))
                })
            }
        }
        ShareVerb::Export(Export { id, format, .. }) => reply(
            json,
            &preview_export(job, id.as_deref(), format)?,
            export::show::preview,
        ),
        ShareVerb::Exports { id } => reply(json, &list_exports(job, id.as_deref())?, |all| {
            export::show::list(all)
        }),
        ShareVerb::Cost { id } => reply(json, &cost::report(job, id.as_deref())?, cost::show),
    })
}

/// Writes the page of a contract or, if there is none, of the workspace's checks. Returns what to say on standard error.
pub fn write_status_page(
    job: Job,
    typed: &dyn Typed,
    id: Option<&str>,
    path: &str,
) -> Result<String> {
    let note = write_output(job, typed, path, &page::render(&page::of_status(job, id)?))?;
    Ok(format!("Wrote the page to {}\n{note}", shown(job, path)))
}

fn reply<T: Serialize>(json: bool, value: &T, show: impl FnOnce(&T) -> String) -> Reply {
    if json {
        Reply::json(value)
    } else {
        Reply::text(show(value))
    }
}

/// An untrusted name as it may be printed.
fn shown(job: Job, name: &str) -> String {
    text::label(
        &proctor_redact::redact_personal(name, &job.context.home),
        MAX_NAME_CHARS,
    )
}

/// The name that a variant has in JSON.
fn word(variant: impl Serialize) -> String {
    text::json(&variant).trim_matches('"').to_owned()
}
