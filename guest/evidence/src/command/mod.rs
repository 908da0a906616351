//! Reads a tool call for what it can prove. A shell line is judged by its structure, and never by its text.
//!
//! Before the call, [`CallAnalysis::of`] walks the line into steps, and finds its checks and its changes to files.
//! After it, [`CallAnalysis::conclude`] works out which exit code and which part of the output are each check's.
//! `docs/evidence.md` has the rules.

pub(crate) mod announced;
mod changes;
mod check;
pub mod criterion;
mod echo;
mod ending;
mod exits;
mod filters;
mod marks;
mod output;
mod results;
mod risk;
mod runs;
pub mod sandbox_denial;
mod script;
mod shell;
mod status;
mod step;
mod streams;
mod walk;

use std::rc::Rc;

use proctor_base::paths::AbsPath;
use proctor_base::{Context, text};
use proctor_programs::Description;
use proctor_session::{Access, Action, Dialect, ToolCall};
use proctor_shell::Assignment;

pub use changes::{Certainty, FileChange, Writes};
pub use check::{Check, MAX_CHECKS_IN_LINE, TestScope};
pub use proctor_programs::{CheckInfo, Selector, layout};

use crate::model::MAX_LABEL_CHARS;
use check::Finder;
use step::Line;

/// What reading a call depends on, besides the call.
pub struct AnalysisContext<'a> {
    pub context: &'a Context,
    /// The identities of the commands that criteria name.
    pub wanted: &'a [String],
    /// Whether an absolute folder exists.
    pub exists: &'a dyn Fn(&str) -> bool,
}

impl AnalysisContext<'_> {
    fn wants(&self, command: &Description, assignments: &[Assignment]) -> bool {
        !self.wanted.is_empty() && self.wanted.contains(&command.identity(assignments))
    }
}

/// What a tool call means to the ledger.
///
/// `sed -i s/a/b/ calc.py && pytest | tail` makes one certain change, to `calc.py`, and has one check.
#[derive(Clone, Default)]
pub struct CallAnalysis {
    pub label: String,
    /// Its test, build and lint commands, and those that criteria name.
    pub checks: Vec<Check>,
    /// It may change the workspace's counted files, other than as a check's own output.
    pub edits: bool,
    /// What it changes, in order. [`Self::conclude`] takes into account which steps ran.
    pub changes: Vec<FileChange>,
    /// Once concluded: a script with a name such as `test.sh` ran, and its output showed no tests.
    pub may_have_tested: bool,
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
    line: Rc<Line>,
}

impl CallAnalysis {
    /// Reads a call that started in `cwd`.
    pub fn of(call: &ToolCall, cwd: &str, around: &AnalysisContext) -> Self {
        let may_write = || proctor_rules::action_may_write(around.context, &call.action, cwd);
        let cwd = AbsPath::new(cwd);
        match &call.action {
            Action::Shell {
                line,
                workdir,
                dialect: Dialect::Posix,
            } => {
                let folder = cwd.join(workdir.as_deref().unwrap_or("."));
                Self::of_line(line, &folder, may_write, around)
            }
            Action::Files(files) => {
                let written = files.iter().filter(|file| {
                    !matches!(file.access, Access::List | Access::Read | Access::Search(_))
                });
                let written: Vec<_> = written.map(|file| cwd.join(&file.path)).collect();
                let root = around.context.root.as_ref().unwrap_or(&cwd);
                let names = written.iter().filter_map(|path| path.relative_to(root));
                let names: Vec<String> = names.map(String::from).collect();
                let change =
                    |path: &AbsPath| FileChange::alone(Certainty::Certain, Some(path.clone()));
                Self {
                    label: text::label(&names.join(", "), MAX_LABEL_CHARS),
                    edits: !written.is_empty() && may_write(),
                    changes: written.iter().map(change).collect(),
                    files: Some(Writes::of_files(written)),
                    ..Self::default()
                }
            }
            Action::Delegation => Self {
                delegates: true,
                ..Self::default()
            },
            _ => Self::unread(&call.tool, may_write()),
        }
    }

    /// Reads a shell line. `may_write` is asked only about one whose steps cannot be told apart.
    pub fn of_line(
        text: &str,
        folder: &str,
        may_write: impl Fn() -> bool,
        around: &AnalysisContext,
    ) -> Self {
        let script = proctor_shell::parse(text).ok();
        let read = script
            .and_then(|script| Self::of_steps(walk::walk(&script, folder.into(), around)?, around));
        let mut analysis = read.unwrap_or_else(|| Self::unread("a shell command", may_write()));
        analysis.secret = analysis.matters() && proctor_redact::redact(text) != text;
        analysis
    }

    fn of_steps(line: Line, around: &AnalysisContext) -> Option<Self> {
        let (steps, context) = (line.steps.as_slice(), around.context);
        let changes = steps.iter().enumerate();
        let changes: Vec<_> = changes
            .flat_map(|(index, step)| changes::of_step(index, step))
            .collect();
        let finder = Finder {
            steps,
            changes: &changes,
            context,
        };
        Some(Self {
            label: finder.outline(),
            checks: finder.checks()?,
            edits: (0..steps.len()).any(|index| finder.edits(index)),
            changes: changes
                .iter()
                .filter(|it| !finder.is_log(it))
                .cloned()
                .collect(),
            detaches: steps.iter().any(|step| step.flow.background && step.writes),
            script: script::find(steps, context),
            line: line.into(),
            ..Self::default()
        })
    }

    fn unread(label: &str, edits: bool) -> Self {
        Self {
            label: text::label(label, MAX_LABEL_CHARS),
            edits,
            changes: Vec::from_iter(edits.then(|| FileChange::alone(Certainty::Possible, None))),
            ..Self::default()
        }
    }

    pub fn matters(&self) -> bool {
        self.edits || !self.checks.is_empty()
    }
}
