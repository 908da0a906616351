//! Judges a tool call by rule, with no model.
#![allow(unused_variables)]

mod action;
mod judgement;

use proctor_base::Context;
use proctor_base::grants::StandingRule;
use proctor_base::ports::Workspace;
use proctor_base::settings::Triage;
use proctor_shell::{Command, Word};

pub use action::{Access, Action, FileUse};
pub use judgement::{Hazard, HazardKind, Judgement, Verdict};

/// What an action is judged against.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The workspace, and where Proctor itself lives.
    pub context: &'a Context,
    /// For links, globs and the repository's settings.
    pub workspace: &'a dyn Workspace,
    /// How much the rules may approve.
    pub triage: Triage,
    /// The open contract's scopes. A changed path must fit each of them.
    pub scopes: &'a [Scope],
    /// The human's standing rules for this workspace.
    pub standing: &'a [StandingRule],
}

/// Where a contract lets files change. Paths are relative to the workspace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scope {
    /// If there are any, a change must lie within one.
    pub allowed: Vec<String>,
    /// No change may lie within any.
    pub forbidden: Vec<String>,
}

impl Rules<'_> {
    /// Judges an action that is about to run in the absolute folder `cwd`.
    pub fn judge(&self, action: &Action, cwd: &str) -> Judgement {
        judge_recorded(self.context, self.triage, action, cwd)
    }
}

/// Judges an action from a log, by the text of its paths alone. Links are not seen, so this must approve nothing live.
pub fn judge_recorded(context: &Context, triage: Triage, action: &Action, cwd: &str) -> Judgement {
    Judgement { verdict: Verdict::Undecided, reason: "not built yet".into(), hazards: Vec::new() }
}

/// Whether a standing rule with this prefix can match anything: it must be the plain words of one command.
pub fn is_valid_prefix(prefix: &str) -> bool {
    !prefix.is_empty()
}

/// The kinds of command that check a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    /// Runs tests.
    Test,
    /// Compiles or packs.
    Build,
    /// Lints, checks types or checks formatting.
    Lint,
}

/// The kind of check that a program and its arguments are, also behind launchers such as `npx` and `uv run`.
pub fn check_kind(words: &[Word]) -> Option<Check> {
    None
}

/// Whether an action may change the workspace's files. A check's own output and git's own records do not count.
pub fn action_may_write(context: &Context, action: &Action, cwd: &str) -> bool {
    true
}

/// The same for one command of a line, with its redirections and everything inside it.
pub fn command_may_write(context: &Context, command: &Command, cwd: &str) -> bool {
    true
}
