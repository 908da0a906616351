use clap::Subcommand;

/// The human's word on what the reviewer decides.
#[derive(Debug, Subcommand)]
pub enum ConsentVerb {
    /// Show recent decisions
    Log,
}
