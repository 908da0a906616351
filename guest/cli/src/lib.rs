//! The command line, defined once.
//!
//! The native host reads it to choose a job and its capabilities, and for `--help` and completions.
//! The guest reads the same words again to run the subcommand, so `proctor` and DSH's `/outcome` cannot drift apart.

mod consent;
mod help;
mod host;
mod ledger;
mod share;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use consent::*;
pub use host::*;
pub use ledger::*;
pub use share::*;

/// Reviews a coding agent's tool calls, and proves from evidence whether its task is done.
#[derive(Debug, Parser)]
#[command(name = "proctor", version, after_help = EXIT_CODES)]
pub struct Cli {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// What to do
    #[command(subcommand)]
    pub subcommand: CliCommand,
}

const EXIT_CODES: &str = "Exit codes: 0 success or passed, 1 failed or refused, 2 usage or infrastructure error, 3 inconclusive or not run.";

/// The subcommands, by the part that serves them.
#[derive(Debug, Subcommand)]
pub enum CliCommand {
    #[command(flatten)]
    Host(HostCommand),
    #[command(flatten)]
    Consent(ConsentCommand),
    #[command(flatten)]
    Ledger(LedgerCommand),
    #[command(flatten)]
    Share(ShareCommand),
}

impl Cli {
    /// Reads the words after the program's name.
    pub fn from_arguments(arguments: &[String]) -> Result<Self, clap::Error> {
        let words = std::iter::once("proctor").chain(arguments.iter().map(String::as_str));
        Self::from_arg_matches(&help::grouped(Self::command()).try_get_matches_from(words)?)
    }
}
