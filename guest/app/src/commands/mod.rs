//! Routes the human's subcommands to the part that serves them.

pub mod consent;
pub mod ledger;
mod share;

use std::io::Read;

use proctor_base::ports::{BaseCommit, Commands, UserCommandLine};
use proctor_base::{Context, Error, Exit, Job, Reply, Result, Settings, text};
use proctor_cli::{Cli, CliCommand, HostCommand, LedgerCommand, Status, Verify};

/// Runs a ledger, consent or sharing subcommand. It can act on the human's word, and can run nothing.
pub fn run_subcommand(
    job: Job,
    typed: &dyn UserCommandLine,
    arguments: &[String],
) -> Result<Reply> {
    with_cli(arguments, |Cli { json, subcommand }| match subcommand {
        CliCommand::Consent(subcommand) => consent::run_subcommand(job, typed, subcommand, json),
        CliCommand::Share(subcommand) => share::run_subcommand(job, typed, subcommand, json),
        CliCommand::Ledger(LedgerCommand::Verify(Verify {
            attestation: Some(path),
            ..
        })) => share::check_attestation(job, typed, &path, json),
        CliCommand::Ledger(LedgerCommand::Status(Status {
            id,
            html: Some(path),
            ..
        })) => {
            // The verdict comes first, since a page inside the workspace is a change to it.
            let status = LedgerCommand::Status(Status {
                id: id.clone(),
                html: None,
                line: false,
            });
            let reply = ledger::run_subcommand(job, typed, status, json)?;
            Ok(Reply {
                stderr: share::write_status_page(job, typed, id.as_deref(), &path)?,
                ..reply
            })
        }
        CliCommand::Ledger(subcommand) => ledger::run_subcommand(job, typed, subcommand, json),
        CliCommand::Host(_) => Err(Error::invalid(
            "this subcommand needs the `proctor` program: run it in a terminal",
        )),
    })
}

/// Runs `verify`. It can run granted commands, and can grant nothing.
pub fn run_verify(
    job: Job,
    commands: Option<&dyn Commands>,
    base: Option<&dyn BaseCommit>,
    arguments: &[String],
) -> Result<Reply> {
    with_cli(arguments, |Cli { json, subcommand }| match subcommand {
        CliCommand::Ledger(LedgerCommand::Verify(
            verify @ Verify {
                attestation: None, ..
            },
        )) => ledger::run_verify(job, commands, base, &verify, json),
        _ => Err(Error::invalid(
            "this call serves only `verify` on a contract",
        )),
    })
}

/// Runs `audit` on a log.
pub fn run_audit(
    context: &Context,
    settings: &Settings,
    log: impl Read,
    typed: &dyn UserCommandLine,
    arguments: &[String],
) -> Result<Reply> {
    with_cli(arguments, |Cli { json, subcommand }| match subcommand {
        CliCommand::Host(HostCommand::Audit(audit)) => {
            crate::audit::run(context, settings, log, typed, &audit, json)
        }
        _ => Err(Error::invalid("this call serves only `audit`")),
    })
}

fn with_cli(arguments: &[String], run: impl FnOnce(Cli) -> Result<Reply>) -> Result<Reply> {
    match Cli::from_arguments(arguments) {
        Ok(cli) => run(cli),
        Err(usage) if usage.use_stderr() => {
            let stderr = usage
                .to_string()
                .lines()
                .map(|line| text::harmless(line) + "\n")
                .collect();
            Ok(Reply {
                exit: Exit::Error,
                stdout: String::new(),
                stderr,
            })
        }
        Err(help) => Ok(Reply::text(help.to_string())),
    }
}
