//! Judges a tool call by rule, with no model.
//!
//! [`Rules::judge`] answers for one call. An approval needs proof: every command must be in the program table, and
//! every path must be seen to stay where it may.
//! A hazard needs only a good guess. `docs/rules.md` describes both.

mod findings;
mod judge;
mod judgement;
mod languages;
mod paths;
mod recorded;
mod standing;

use proctor_base::Context;
use proctor_base::grants::StandingRule;
use proctor_base::paths::AbsPath;
use proctor_base::ports::Workspace;
use proctor_base::settings::Triage;
use proctor_session::ToolCall;
use proctor_shell::Command;

pub use findings::MAX_HAZARDS;
pub use judge::MAX_WORK;
pub use judgement::{Hazard, HazardKind, Judgement, RuleResult};
pub use paths::MAX_ENTRIES;
pub use proctor_session::{Access, Action, FileUse, Scope};
pub use recorded::RecordedSession;
pub use standing::{Restriction, flaw};

use judge::Judge;
use paths::Disk;
use proctor_programs::{patterns, table};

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
    pub standing: &'a [StandingRule],
    /// What the session's instructions say to leave alone.
    pub restrictions: &'a [Restriction],
    /// The [`Judgement::own_files`] of earlier calls.
    pub own_files: &'a [AbsPath],
}

impl<'a> Rules<'a> {
    /// With no contract, and nothing that the user has decided or said.
    pub fn new(context: &'a Context, workspace: &'a dyn Workspace, triage: Triage) -> Self {
        Self {
            context,
            workspace,
            triage,
            scopes: &[],
            standing: &[],
            restrictions: &[],
            own_files: &[],
        }
    }

    /// Judges a call that is about to run in the absolute folder `cwd`.
    pub fn judge(&self, call: &ToolCall, cwd: &str) -> Judgement {
        let mut judge = Judge::new(*self, Disk::new(self.context, self.workspace));
        judge.tool_call(call, cwd);
        judge.found.conclude(self.triage, call.leaves_sandbox)
    }
}

/// Whether the file at an absolute path is one that no rule lets an agent read: by its name, by where its links lead, or
/// because it holds a private key.
pub fn is_secret_file(context: &Context, workspace: &dyn Workspace, path: &str) -> bool {
    let judge = Judge::new(
        Rules::new(context, workspace, Triage::Off),
        Disk::new(context, workspace),
    );
    let place = judge.disk.place("/", path);
    let real = judge
        .disk
        .real_path(&place)
        .unwrap_or_else(|| place.real.clone());
    judge.is_secret(&paths::Place { real, ..place })
}

fn may_write(context: &Context, run: impl FnOnce(&mut Judge)) -> bool {
    let disk = Disk::recorded(context, Vec::new());
    let mut judge = Judge::new(Rules::new(context, disk.workspace, Triage::Off), disk);
    judge.only_writes = true;
    run(&mut judge);
    judge.found.writes
}

/// Whether an action may change the workspace's files. A check's own output and git's own records do not count.
pub fn action_may_write(context: &Context, action: &Action, cwd: &str) -> bool {
    may_write(context, |judge| judge.action(action, cwd))
}

/// The same for one command of a line, with its redirections and everything inside it.
pub fn command_may_write(context: &Context, command: &Command, cwd: &str) -> bool {
    may_write(context, |judge| {
        judge.single_command(command, judge.disk.place(cwd, "."))
    })
}
