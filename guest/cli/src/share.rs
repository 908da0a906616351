use clap::{Args, Subcommand, ValueEnum};

/// Showing and sharing a result.
#[derive(Debug, Subcommand)]
pub enum ShareCommand {
    /// Show what agents did in every repository, and what waits for you
    #[command(after_help = "Example: proctor report --since 12h --html night.html")]
    Report {
        /// A length of time such as 8h or 2d, a date (UTC), or a time with its offset
        #[arg(long, value_name = "TIME", default_value = "24h")]
        since: String,
        /// Also write a self-contained page
        #[arg(long, value_name = "FILE")]
        html: Option<String>,
    },
    /// Preview what an export would hold or, with the preview's digest, write it
    #[command(after_help = "Example: proctor export --approve DIGEST --out ../outcome.jsonl")]
    Export(Export),
    /// List past exports
    #[command(after_help = "Example: proctor exports --json")]
    Exports {
        /// A contract [default: all of this workspace]
        id: Option<String>,
    },
    /// Show the tokens that the agent and the reviewer spent
    #[command(after_help = "Example: proctor cost")]
    Cost {
        /// A contract [default: the newest]
        id: Option<String>,
        /// Show only the totals of this workspace
        #[arg(long, conflicts_with = "id")]
        summary: bool,
    },
}

/// The arguments of `export`.
#[derive(Debug, Args)]
pub struct Export {
    /// A contract [default: the newest]
    pub id: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    pub format: ExportFormat,
    /// The digest that the preview showed
    #[arg(long, value_name = "DIGEST", requires = "out")]
    pub approve: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE", requires = "approve")]
    pub out: Option<String>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    pub overwrite: bool,
}

/// What `export` writes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    /// One line of outcome-loop.export.v1
    #[default]
    Jsonl,
    /// An unsigned in-toto test-result statement about the workspace's content
    InToto,
}
