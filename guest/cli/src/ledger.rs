use clap::{Args, Subcommand};

/// Contracts and their verdicts.
#[derive(Debug, Subcommand)]
pub enum LedgerCommand {
    /// Start a contract: a goal, to which you add criteria
    #[command(after_help = "Example: proctor new --auto-run \"Fix the login form\"")]
    New {
        /// Let `verify` run the contract's commands
        #[arg(long)]
        auto_run: bool,
        /// What the task is
        #[arg(required = true)]
        goal: Vec<String>,
    },
    /// Add, approve or remove what must hold for the task to be done
    #[command(after_help = "Example: proctor criterion add-test --command \"cargo test\"")]
    Criterion {
        /// The contract to change [default: the newest]
        #[arg(long, global = true, value_name = "ID")]
        contract: Option<String>,
        /// What to do
        #[command(subcommand)]
        subcommand: CriterionCommand,
    },
    /// Let `verify` run the commands of a contract that was started without --auto-run
    #[command(after_help = "Example: proctor auto-run")]
    AutoRun {
        /// A contract [default: the newest]
        id: Option<String>,
        /// Take that back
        #[arg(long)]
        off: bool,
    },
    /// List this workspace's contracts
    #[command(after_help = "Example: proctor list --json")]
    List,
    /// Show where the task stands, without running anything
    #[command(after_help = "Example: proctor status --html ../report.html")]
    Status(Status),
    /// Judge the contract, and run its checks where evidence is missing and every gate is open
    #[command(after_help = "Example: proctor verify --json")]
    Verify(Verify),
    /// Say that the work is good. This settles manual criteria, and no other
    #[command(after_help = "Example: proctor accept")]
    Accept(Which),
    /// Say that the work is not good
    #[command(after_help = "Example: proctor reject")]
    Reject(Which),
    /// Say that the work needs another round
    #[command(after_help = "Example: proctor revise")]
    Revise(Which),
    /// Say that the task is no longer wanted
    #[command(after_help = "Example: proctor abandon")]
    Abandon(Which),
    /// Agree to the tests as they are, after they were changed on purpose
    #[command(after_help = "Example: proctor rebaseline")]
    Rebaseline(Which),
    /// Start a contract from an outcome-loop.contract.v1 file
    #[command(after_help = "Example: proctor import contract.json")]
    Import {
        /// Let `verify` run its commands, once you have approved each with `criterion approve`
        #[arg(long)]
        auto_run: bool,
        /// The file
        file: String,
    },
    /// Write a contract as an outcome-loop.contract.v1 file
    #[command(after_help = "Example: proctor export-contract --out ../contract.json")]
    ExportContract {
        /// A contract [default: the newest]
        id: Option<String>,
        /// The file to write [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<String>,
        /// Replace the file if it exists
        #[arg(long, requires = "out")]
        overwrite: bool,
    },
    /// Remove a contract and its records for good
    #[command(after_help = "Example: proctor delete olc-0123456789abcdef --yes")]
    Delete {
        /// The contract
        id: String,
        /// Confirm it
        #[arg(long, required = true)]
        yes: bool,
    },
    /// Rebuild the store's derived data. `doctor --repair` calls this
    #[command(hide = true)]
    Repair,
    /// Read every ledger record of this workspace. `doctor` calls this
    #[command(hide = true)]
    CheckStore,
}

/// The arguments of a subcommand that only names a contract.
#[derive(Debug, Args)]
pub struct Which {
    /// A contract [default: the newest]
    pub id: Option<String>,
}

/// The arguments of `status`.
#[derive(Debug, Args)]
pub struct Status {
    /// A contract [default: the newest]
    pub id: Option<String>,
    /// Also write a self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<String>,
    /// Print the verdict as one line, for a status line, and exit with 0 whatever it is
    #[arg(long, conflicts_with = "html")]
    pub line: bool,
}

/// The arguments of `verify`.
#[derive(Debug, Args)]
pub struct Verify {
    /// A contract [default: the newest]
    pub id: Option<String>,
    /// Compare the tests and the scope with the commit at which HEAD left this branch
    #[arg(long, value_name = "REF", conflicts_with = "attestation")]
    pub base: Option<String>,
    /// Print a summary for a CI job or a pull request
    #[arg(long, conflicts_with_all = ["attestation", "json"])]
    pub markdown: bool,
    /// Instead, tell whether this in-toto statement is about the present content
    #[arg(long, value_name = "FILE", conflicts_with = "id")]
    pub attestation: Option<String>,
}

/// The changes to a contract's criteria.
#[derive(Debug, Subcommand)]
pub enum CriterionCommand {
    /// One of the kinds of criterion.
    #[command(flatten)]
    Add(NewCriterion),
    /// Let `verify` run an imported criterion's command, by typing it
    #[command(after_help = "Example: proctor criterion approve \"npm test\" --writable coverage")]
    Approve {
        /// The criterion's command line, in quotes
        command: String,
        /// What it may write to
        #[command(flatten)]
        sandbox: Writable,
    },
    /// Remove a criterion
    #[command(after_help = "Example: proctor criterion remove 2")]
    Remove {
        /// Its number in `status`, or its id
        criterion: String,
    },
}

/// The kinds of criterion. Paths are relative to the workspace's root.
#[derive(Debug, Subcommand)]
pub enum NewCriterion {
    /// Something that only you can judge, with `accept` or `reject`
    #[command(after_help = "Example: proctor criterion add \"The form fits a phone\"")]
    Add {
        /// What must hold
        #[arg(required = true)]
        text: Vec<String>,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A command must end with an exit code
    #[command(
        after_help = "Example: proctor criterion add-command \"cargo build\" --writable target"
    )]
    AddCommand {
        /// The command line, in quotes, with no shell operator
        command: String,
        /// The exit code
        #[arg(long, default_value_t = 0, value_name = "N")]
        expect: u8,
        #[command(flatten)]
        place: Place,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// Tests must pass, by a runner's summary or a report
    #[command(after_help = "Example: proctor criterion add-test --command pytest --min-passed 20")]
    AddTest {
        /// The command line, in quotes [default: any whole run of a well-known test runner]
        #[arg(long)]
        command: Option<String>,
        /// The JUnit, NUnit, TRX or TAP report that the tests write: a file, a folder or a quoted pattern
        #[arg(long, value_name = "PATH")]
        report: Option<String>,
        /// The fewest tests that must pass
        #[arg(long, default_value_t = 1, value_name = "N")]
        min_passed: u64,
        /// The most tests that may fail
        #[arg(long, default_value_t = 0, value_name = "N")]
        max_failed: u64,
        #[command(flatten)]
        place: Place,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A file must exist, or must not
    #[command(after_help = "Example: proctor criterion add-file debug.log --absent")]
    AddFile {
        /// The file
        path: String,
        /// It must not exist
        #[arg(long)]
        absent: bool,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A file must have a SHA-256 digest
    #[command(after_help = "Example: proctor criterion add-digest LICENSE")]
    AddDigest {
        /// The file
        path: String,
        /// The digest, in hex [default: the file's present one]
        digest: Option<String>,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A JSON file must match a JSON Schema
    #[command(
        after_help = "Example: proctor criterion add-schema package.json package.schema.json"
    )]
    AddSchema {
        /// The JSON file
        path: String,
        /// The schema's file. It is copied into the contract
        schema: String,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// Changes since the contract's start must stay in some folders, or out of some
    #[command(
        after_help = "Example: proctor criterion add-scope --allow src --forbid src/generated"
    )]
    AddScope {
        /// A folder or file that may change [default: all]
        #[arg(long, value_name = "DIR", required_unless_present = "forbid")]
        allow: Vec<String>,
        /// A folder or file that must not change
        #[arg(long, value_name = "DIR")]
        forbid: Vec<String>,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A command must print few enough errors and warnings
    #[command(
        after_help = "Example: proctor criterion add-diagnostics \"tsc --noEmit\" --max-warnings 5"
    )]
    AddDiagnostics {
        /// The command line, in quotes, with no shell operator
        command: String,
        /// The most errors
        #[arg(long, default_value_t = 0, value_name = "N")]
        max_errors: u64,
        /// The most warnings
        #[arg(long, default_value_t = 0, value_name = "N")]
        max_warnings: u64,
        #[command(flatten)]
        place: Place,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
    /// A verifier from the settings must exit with 0
    #[command(after_help = "Example: proctor criterion add-custom bundle-size")]
    AddCustom {
        /// Its name under `verification.verifiers`
        verifier: String,
        /// Options of every kind
        #[command(flatten)]
        common: Common,
    },
}

/// What a criterion's command may write to.
#[derive(Debug, Args)]
pub struct Writable {
    /// A path in the workspace that the command may write to when `verify` runs it
    #[arg(long, value_name = "PATH")]
    pub writable: Vec<String>,
}

/// Where a criterion's command runs, and what it may write to.
#[derive(Debug, Args)]
pub struct Place {
    /// The folder in which it runs, such as a package of a monorepo [default: the root]
    #[arg(long = "in", value_name = "DIR")]
    pub folder: Option<String>,
    #[command(flatten)]
    pub sandbox: Writable,
}

/// The options of every kind of criterion.
#[derive(Debug, Args)]
pub struct Common {
    /// Your own words for it
    #[arg(long, value_name = "TEXT")]
    pub description: Option<String>,
    /// Report it, but do not let it decide the status
    #[arg(long)]
    pub optional: bool,
    /// Let its evidence expire after this long
    #[arg(long, value_name = "MS")]
    pub max_age_ms: Option<u64>,
}
