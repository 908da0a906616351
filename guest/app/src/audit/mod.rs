//! Replays a recorded agent session: what the rules say of each call, and what the ledger says of the work.
//!
//! `records` splits a log into JSON records, the agent's `LogReader` turns them into steps, and `replay` judges
//! those into a `Report`, which `terminal` and `page` show.

mod page;
mod records;
mod replay;
mod report;
mod terminal;
mod turns;
mod zstd;

use std::io::Read;

use proctor_base::ports::UserCommandLine;
use proctor_base::{Context, Reply, Result, Settings};

pub use replay::{MAX_DAMAGE_LISTED, MAX_LINES_TO_DETECT};

/// Runs the audit subcommand. Its exit code is that of the verdict on the session's checks.
pub fn run(
    context: &Context,
    settings: &Settings,
    log: impl Read,
    typed: &dyn UserCommandLine,
    arguments: &proctor_cli::Audit,
    json: bool,
) -> Result<Reply> {
    let report = replay::audit(context, settings.review.triage, log)?;
    if let Some(path) = &arguments.html {
        typed.write_file(
            path,
            proctor_share::page::render(&page::of(&report)).as_bytes(),
        )?;
    }
    let reply = if json {
        Reply::json(&report)
    } else {
        Reply::text(terminal::show(&report))
    };
    Ok(reply.exiting(report.outcome.status.exit()))
}
