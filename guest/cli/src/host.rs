use std::path::PathBuf;

use clap::{Args, Subcommand};

/// Subcommands that need the native host: a stream, a child process or a change to the machine.
#[derive(Debug, Subcommand)]
pub enum HostCommand {
    /// Replay a recorded agent session: what was dangerous, and did the checks really pass?
    #[command(after_help = "Example: proctor audit session.jsonl --html report.html")]
    Audit(Audit),
    /// Explain the decision on one command or, with --json, answer JSON requests line by line
    #[command(after_help = "Example: proctor review \"git push --force\"")]
    Review {
        /// A shell command. It is only read, never run
        #[arg(required_unless_present = "json", conflicts_with = "json")]
        command: Option<String>,
    },
    /// Add Proctor's hooks to an agent's settings
    #[command(after_help = "Example: proctor install claude-code")]
    Install {
        /// The agent [default: every one on this machine]
        agent: Option<String>,
    },
    /// Remove Proctor's hooks from an agent's settings
    #[command(after_help = "Example: proctor uninstall codex")]
    Uninstall {
        /// The agent [default: all]
        agent: Option<String>,
    },
    /// Choose how much the agent may do alone, or show the choice
    #[command(after_help = "Example: proctor autonomy assist")]
    Autonomy {
        /// `watch` approves reads; `assist` also approves routine work and sends back unfinished work; `unattended` also never waits for you
        #[arg(value_parser = ["watch", "assist", "unattended"])]
        level: Option<String>,
        /// For every repository that has no level of its own
        #[arg(long)]
        global: bool,
    },
    /// Read or change a setting
    #[command(after_help = "Example: proctor config set review.technicalFailureMode ask-user")]
    Config {
        #[command(subcommand)]
        command: ConfigCommand,
    },
    /// Check the hooks, the model, the sandbox and the store
    #[command(after_help = "Example: proctor doctor --repair")]
    Doctor {
        /// Rebuild the store's derived data
        #[arg(long)]
        repair: bool,
    },
    /// Let `verify` run granted commands in this workspace, in a sandbox
    #[command(after_help = "Example: proctor trust")]
    Trust,
    /// Run a command as usual, and record the result as evidence
    #[command(after_help = "Example: proctor run -- cargo test")]
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Copy standard input to standard output with secrets masked
    #[command(after_help = "Example: proctor redact < build.log > shareable.log")]
    Redact {
        /// Also mask email addresses, phone and id numbers, and the home path
        #[arg(long)]
        personal: bool,
    },
    /// Answer one hook event from standard input. The client calls this
    #[command(
        hide = true,
        after_help = "Example: proctor hook claude-code < event.json"
    )]
    Hook {
        /// The agent
        agent: String,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example: proctor completions bash > ~/.local/share/bash-completion/completions/proctor"
    )]
    Completions {
        /// The shell
        #[arg(value_parser = ["bash", "elvish", "fish", "powershell", "zsh"])]
        shell: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum ConfigCommand {
    /// Show one setting, a group or all, defaults included
    #[command(after_help = "Example: proctor config get review")]
    Get {
        /// A key such as review.triage
        key: Option<String>,
    },
    /// Change settings. Give all the keys that need each other in one call
    #[command(
        after_help = "Example: proctor config set model.protocol claude-code model.name haiku"
    )]
    Set {
        /// A key and its value, any number of times
        #[arg(required = true, value_names = ["KEY", "VALUE"], num_args = 2..)]
        pairs: Vec<String>,
    },
    /// Remove a setting or a group, so that its default applies
    #[command(after_help = "Example: proctor config unset model")]
    Unset {
        /// A key such as review.triage
        key: String,
    },
}

/// The arguments of `audit`.
#[derive(Debug, Args)]
pub struct Audit {
    /// An agent's log [default: this workspace's latest session]
    pub log: Option<PathBuf>,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<String>,
}
