use clap::Subcommand;

/// The human's word on what the reviewer decides.
#[derive(Debug, Subcommand)]
pub enum ConsentVerb {
    /// Let one denied action through, once, when the agent tries it again
    #[command(after_help = "Example: proctor approve 3f9a61c07be2")]
    Approve {
        /// The decision's id, from the denial or from `proctor log`
        id: String,
    },
    /// Approve, in this workspace, every command that starts with these words
    #[command(after_help = "Example: proctor allow \"make release\"")]
    Allow {
        /// A program and its first arguments, in one pair of quotes
        prefix: String,
    },
    /// Deny, in this workspace, every command that starts with these words
    #[command(after_help = "Example: proctor forbid \"git push\"")]
    Forbid {
        /// A program and its first arguments, in one pair of quotes
        prefix: String,
    },
    /// List this workspace's standing rules and unused approvals, or revoke one
    #[command(after_help = "Example: proctor rules --revoke \"git push\"")]
    Rules {
        /// The id of a rule or an approval, or a rule's prefix
        #[arg(long, value_name = "ID")]
        revoke: Option<String>,
    },
    /// Show this workspace's recent decisions, with reasons and cost
    #[command(after_help = "Example: proctor log --flagged --limit 50")]
    Log {
        /// How many to show
        #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
        limit: usize,
        /// Show only denials, hazards and failures
        #[arg(long)]
        flagged: bool,
    },
}
