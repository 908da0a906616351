use clap::{ArgGroup, Args, Subcommand};

/// The user's own decisions on what an agent may do.
#[derive(Debug, Subcommand)]
pub enum ConsentCommand {
    /// Let one denied action through, once, when the agent tries it again
    #[command(after_help = "Example: proctor approve 3f9a61c07be2")]
    Approve {
        /// The decision's id, from the denial or from `proctor log`
        id: String,
    },
    /// Always approve a command, a tool or a path in this repository
    #[command(
        after_help = "Examples: proctor allow \"make release\"\n          proctor allow --read \"~/src/shared/**\""
    )]
    Allow {
        #[command(flatten)]
        rule: Rule,
        /// Also when the call asks to leave the client's sandbox
        #[arg(long)]
        outside_sandbox: bool,
    },
    /// Always ask you about a command, a tool or a path in this repository
    #[command(after_help = "Example: proctor ask \"git push\"")]
    Ask(Rule),
    /// Always deny a command, a tool or a path in this repository
    #[command(
        after_help = "Examples: proctor forbid \"git push --force\"\n          proctor forbid --write \"migrations/**\" --because \"they have been applied\""
    )]
    Forbid(Rule),
    /// List, revoke or share your standing rules
    #[command(after_help = "Example: proctor rules --revoke \"git push\"")]
    Rules {
        /// The id of a rule or an approval, or a rule's own words
        #[arg(long, value_name = "ID")]
        revoke: Option<String>,
        #[command(subcommand)]
        sharing: Option<RuleSharing>,
    },
    /// Show this repository's recent decisions, with reasons and cost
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

/// What a standing rule is about.
#[derive(Debug, Args)]
#[command(group(ArgGroup::new("subject").required(true)))]
pub struct Rule {
    /// A program and its first arguments, in one pair of quotes
    #[arg(group = "subject")]
    pub prefix: Option<String>,
    /// A tool's name, in which * stands for any text
    #[arg(long, value_name = "PATTERN", group = "subject")]
    pub tool: Option<String>,
    /// Reading these paths
    #[arg(long, value_name = "GLOB", group = "subject")]
    pub read: Option<String>,
    /// Changing these paths
    #[arg(long, value_name = "GLOB", group = "subject")]
    pub write: Option<String>,
    /// In every repository
    #[arg(long)]
    pub global: bool,
    /// Your reason, which the agent is told
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
}

/// Sharing prohibitions with a team.
#[derive(Debug, Subcommand)]
pub enum RuleSharing {
    /// Print this repository's `forbid` and `ask` rules as a file
    #[command(after_help = "Example: proctor rules export > team-rules.toml")]
    Export,
    /// Add the `forbid` and `ask` rules of such a file. A file never grants
    #[command(after_help = "Example: proctor rules import team-rules.toml")]
    Import { file: String },
}
