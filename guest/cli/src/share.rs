use clap::Subcommand;

/// Showing and sharing a result.
#[derive(Debug, Subcommand)]
pub enum ShareVerb {
    /// List past exports
    Exports,
}
