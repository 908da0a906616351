//! Reads a tool call for what it can prove. A shell line is judged by its structure, and never by its text.

mod check;
pub mod criterion;
mod invocation;
pub mod layout;
mod programs;
mod runs;
pub mod sandbox_denial;
mod script;
mod steps;
mod streams;

use proctor_base::{Context, paths, text};
use proctor_rules::{Access, Action};
use proctor_shell::{Assignment, Word};

pub use check::{Check, OutputVisibility, Writes};
pub use invocation::Invocation;

use crate::Call;
use crate::model::MAX_LABEL_CHARS;

/// Checks in one line. A line with more proves nothing.
pub const MAX_CHECKS_IN_LINE: usize = 16;

/// What reading a call depends on, besides the call.
pub struct AnalysisContext<'a> {
    pub context: &'a Context,
    /// The identities of the commands that criteria name.
    pub wanted: &'a [String],
    /// Whether an absolute folder exists.
    pub exists: &'a dyn Fn(&str) -> bool,
}

impl AnalysisContext<'_> {
    fn wants(&self, assignments: &[Assignment], words: &[Word]) -> bool {
        !self.wanted.is_empty()
            && self
                .wanted
                .contains(&Invocation::read(assignments, words).identity)
    }
}

/// What a tool call means to the ledger.
#[derive(Debug, Default)]
pub struct CallAnalysis {
    pub label: String,
    /// Its test, build and lint commands, and those that criteria name.
    pub checks: Vec<Check>,
    /// It may change the workspace's counted files, other than as a check's own output.
    pub edits: bool,
    /// Part of it goes on after the call.
    pub detaches: bool,
    /// It starts a sub-agent, which may edit in a session of its own.
    pub delegates: bool,
    /// The absolute paths that a file tool writes. `None` for any other tool.
    pub files: Option<Writes>,
    /// The one script of the project that the line runs, relative to the root, if it does nothing else of note.
    pub script: Option<String>,
    /// Its command line holds a secret.
    pub secret: bool,
}

impl CallAnalysis {
    /// Reads a call that started in `cwd`.
    pub fn of(call: &Call, cwd: &str, around: &AnalysisContext) -> Self {
        let action = &call.action;
        let may_write = || proctor_rules::action_may_write(around.context, action, cwd);
        if let Action::Shell {
            line,
            workdir,
            dialect: proctor_session::Dialect::Posix,
        } = action
        {
            return Self::of_line(
                line,
                &paths::absolute(cwd, workdir.as_deref().unwrap_or(".")),
                may_write,
                around,
            );
        }
        let edits = may_write();
        match action {
            Action::Files(files) if edits => {
                let root = around.context.root.as_deref().unwrap_or(cwd);
                let written = files
                    .iter()
                    .filter(|file| matches!(file.access, Access::Write | Access::Delete));
                let written: Vec<_> = written
                    .map(|file| paths::absolute(cwd, &file.path))
                    .collect();
                let names: Vec<_> = written
                    .iter()
                    .filter_map(|path| paths::below(root, path))
                    .collect();
                let label = text::label(&names.join(", "), MAX_LABEL_CHARS);
                Self {
                    label,
                    edits,
                    files: Some(Writes::of_paths(written)),
                    ..Self::default()
                }
            }
            Action::Delegation => Self {
                delegates: true,
                ..Self::default()
            },
            _ => Self {
                label: text::label(&call.tool, MAX_LABEL_CHARS),
                edits,
                ..Self::default()
            },
        }
    }

    /// Reads a shell line. `may_write` is asked only about one whose steps cannot be told apart.
    pub fn of_line(
        line: &str,
        folder: &str,
        may_write: impl Fn() -> bool,
        around: &AnalysisContext,
    ) -> Self {
        let steps =
            proctor_shell::parse(line).map(|script| steps::flatten(&script, folder, around));
        let mut reading = Self::default();
        let steps = steps.unwrap_or_default();
        if steps.is_empty() {
            reading.edits = may_write();
        } else {
            (reading.checks, reading.edits) = check::find(&steps, around);
            reading.detaches = steps
                .iter()
                .any(|step| step.place.background && step.writes);
            reading.script = script::find(&steps, around.context);
        }
        if reading.matters() {
            reading.label = check::outline(&steps, around.context);
            reading.secret = proctor_redact::redact(line) != line;
        }
        reading
    }

    pub fn matters(&self) -> bool {
        self.edits || !self.checks.is_empty()
    }
}
