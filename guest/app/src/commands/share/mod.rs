//! The subcommands that show and share a result.

mod attestation;
mod cost;
mod export;
mod report;

use proctor_base::ports::UserCommandLine;
use proctor_base::{Job, Reply, Result, text};
use proctor_cli::{Export, ShareCommand};
use proctor_ledger::write_output;
use proctor_share::report::Report;
use proctor_share::{ExportFormat, page};

pub(super) fn run_subcommand(
    job: Job,
    typed: &dyn UserCommandLine,
    subcommand: ShareCommand,
    json: bool,
) -> Result<Reply> {
    Ok(match subcommand {
        ShareCommand::Report { since, html } => {
            run_report(job, typed, &since, html.as_deref(), json)?
        }
        ShareCommand::Export(arguments) => run_export(job, typed, arguments, json)?,
        ShareCommand::Exports { id } => {
            let manifests = proctor_share::list_exports(job, id.as_deref())?;
            Reply::of(&manifests, json, |all| {
                export::list(all, &job.context.command)
            })
        }
        ShareCommand::Cost { id, summary } => {
            let report = proctor_share::cost::report(job, id.as_deref())?;
            let show = if summary {
                cost::show_summary
            } else {
                cost::show
            };
            Reply::of(&report, json, show)
        }
    })
}

fn run_report(
    job: Job,
    typed: &dyn UserCommandLine,
    since: &str,
    html: Option<&str>,
    json: bool,
) -> Result<Reply> {
    let report = Report::since(job, report::parse_since(since, job.clock.now_ms())?)?;
    let mut reply = Reply::of(&report, json, |it| report::show(it, &job.context.command));
    if let Some(path) = html {
        reply.stderr = write_page(
            job,
            typed,
            path,
            &page::render_report(&report, &job.context.home),
        )?;
    }
    Ok(reply)
}

fn run_export(
    job: Job,
    typed: &dyn UserCommandLine,
    arguments: Export,
    json: bool,
) -> Result<Reply> {
    let id = arguments.id.as_deref();
    let format = match arguments.format {
        proctor_cli::ExportFormat::Jsonl => ExportFormat::Jsonl,
        proctor_cli::ExportFormat::InToto => ExportFormat::InToto,
    };
    let Some((digest, path)) = arguments.approve.zip(arguments.out) else {
        let preview = proctor_share::preview_export(job, id, format)?;
        return Ok(Reply::of(&preview, json, |preview| {
            export::preview(preview, &job.context.command)
        }));
    };
    let mut stderr = String::new();
    let write = |content: &str| write_output(job, typed, &path, content).map(|note| stderr = note);
    let manifest = proctor_share::approve_export(job, id, format, &digest, write)?;
    let reply = Reply::of(&manifest, json, |manifest| {
        export::written(manifest, &text::harmless(&path))
    });
    Ok(Reply { stderr, ..reply })
}

pub(super) fn check_attestation(
    job: Job,
    typed: &dyn UserCommandLine,
    path: &str,
    json: bool,
) -> Result<Reply> {
    let answer = proctor_share::attestation::check(job, typed, path)?;
    Ok(Reply::of(&answer, json, attestation::show).exiting(answer.status.exit()))
}

/// Writes the page of a contract or, if there is none, of the workspace's checks. Returns what to say on standard error.
pub(super) fn write_status_page(
    job: Job,
    typed: &dyn UserCommandLine,
    id: Option<&str>,
    path: &str,
) -> Result<String> {
    write_page(job, typed, path, &page::render(&page::of_status(job, id)?))
}

fn write_page(job: Job, typed: &dyn UserCommandLine, path: &str, html: &str) -> Result<String> {
    let note = write_output(job, typed, path, html)?;
    Ok(format!(
        "Wrote the page to {}\n{note}",
        text::harmless(path)
    ))
}
