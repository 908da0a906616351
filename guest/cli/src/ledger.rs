use clap::{Args, Subcommand};

/// Contracts and their verdicts.
#[derive(Debug, Subcommand)]
pub enum LedgerVerb {
    /// Show where the task stands, without running anything
    #[command(after_help = "Example: proctor status --html report.html")]
    Status(Status),
    /// Judge the contract, and run its checks where evidence is missing and every gate is open
    #[command(after_help = "Example: proctor verify --json")]
    Verify(Verify),
}

/// The arguments of `status`.
#[derive(Debug, Args)]
pub struct Status {
    /// A contract [default: the newest]
    pub id: Option<String>,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<String>,
}

/// The arguments of `verify`.
#[derive(Debug, Args)]
pub struct Verify {
    /// A contract [default: the newest]
    pub id: Option<String>,
    /// Instead, tell whether this in-toto statement is about the present content
    #[arg(long, value_name = "FILE", conflicts_with = "id")]
    pub attestation: Option<String>,
}
