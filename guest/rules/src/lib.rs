//! Judges a tool call by rule, with no model.
//!
//! [`Rules::judge`] answers for one [`Action`]. An approval needs proof:
//! every command must be in the table of `programs/*.toml`, and every path must be seen to stay in the workspace.
//! A hazard needs only a good guess. `docs/rules.md` describes both.

mod findings;
mod judge;
mod judgement;
mod languages;
mod line;
mod paths;
mod standing;

use proctor_base::Context;
use proctor_base::grants::StandingRule;
use proctor_base::ports::Workspace;
use proctor_base::settings::Triage;
use proctor_shell::Command;

pub use findings::MAX_HAZARDS;
pub use judgement::{Hazard, HazardKind, Judgement, RuleResult};
pub use line::MAX_WORK;
pub use paths::MAX_ENTRIES;
pub use proctor_session::{Access, Action, FileUse, Scope};

use judge::Judge;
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
    /// The human's standing rules for this workspace.
    pub standing: &'a [StandingRule],
}

impl Rules<'_> {
    /// Judges an action that is about to run in the absolute folder `cwd`.
    pub fn judge(&self, action: &Action, cwd: &str) -> Judgement {
        let mut judge = Judge::new(*self);
        judge.action(action, cwd);
        judge.found.conclude(self.triage)
    }
}

fn without_workspace(context: &Context, triage: Triage) -> Rules<'_> {
    Rules {
        context,
        workspace: &paths::NoFiles,
        triage,
        scopes: &[],
        standing: &[],
    }
}

/// Judges an action from a log, by the text of its paths alone. Links are not seen, so this must approve nothing live.
pub fn judge_recorded(context: &Context, triage: Triage, action: &Action, cwd: &str) -> Judgement {
    without_workspace(context, triage).judge(action, cwd)
}

/// Whether a standing rule with this prefix can match anything: it must be the plain words of one command.
pub fn is_valid_prefix(prefix: &str) -> bool {
    standing::words_of(prefix).is_some()
}

/// Whether an action may change the workspace's files. A check's own output and git's own records do not count.
pub fn action_may_write(context: &Context, action: &Action, cwd: &str) -> bool {
    let mut judge = Judge::new(without_workspace(context, Triage::Off));
    judge.action(action, cwd);
    judge.found.writes
}

/// The same for one command of a line, with its redirections and everything inside it.
pub fn command_may_write(context: &Context, command: &Command, cwd: &str) -> bool {
    let mut judge = Judge::new(without_workspace(context, Triage::Off));
    judge.single_command(command, judge.disk.place(cwd, "."));
    judge.found.writes
}
