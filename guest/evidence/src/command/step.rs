//! One simple command of a line, with what the structure around it says.

use proctor_base::paths::AbsPath;
use proctor_programs::patterns::identifiers;
use proctor_programs::table::Role;
use proctor_programs::{CheckKind, Description, builtins};
use proctor_shell::{Assignment, Redirect, RedirectKind, Word};

use super::echo::EchoedLine;
use super::filters::Filter;
use super::status::Status;
use super::streams::{Streams, is_input};

/// The steps of a line, in the order in which they would start.
#[derive(Default)]
pub(super) struct Line {
    pub steps: Vec<Step>,
    pub status: Status,
}

/// One simple command, without the wrappers that change nothing. A step with no words stands for a compound command.
pub(super) struct Step {
    pub words: Vec<Word>,
    pub command: Description,
    /// A criterion names it.
    pub wanted: bool,
    /// Variables set for it that may change what it does.
    pub assignments: Vec<Assignment>,
    /// `None` if it cannot be told.
    pub folder: Option<AbsPath>,
    pub flow: ControlFlow,
    /// An earlier step may have changed what its name means, or ended the shell.
    pub disguised: bool,
    /// It may change the workspace's files.
    pub writes: bool,
    pub may_fail: bool,
    /// Its own redirections.
    pub redirects: Vec<Redirect>,
    pub echo: Option<EchoedLine>,
}

#[derive(Clone, Default)]
pub(super) struct ControlFlow {
    /// It runs only if each of these steps exited with 0.
    pub requires: Vec<usize>,
    /// In a branch, a loop or a substitution, or after `||`: it may not run even then.
    pub branched: bool,
    pub background: bool,
    /// Under `timeout`.
    pub timed: bool,
    /// The steps of one pipeline share this number.
    pub pipeline: usize,
    /// It reads the step before it.
    pub piped: bool,
    pub streams: Streams,
    /// `set -e` does not apply on the left of `&&` or `||`, however deep.
    pub tested: bool,
    pub depth: usize,
}

impl Step {
    pub(super) fn name(&self) -> &str {
        builtins::name(&self.words)
    }

    pub(super) fn kind(&self) -> Option<CheckKind> {
        self.command.check.as_ref()?.kind()
    }

    pub(super) fn is_check(&self) -> bool {
        self.wanted || self.command.check.is_some()
    }

    /// Whether it is a test runner, or a criterion's command that may be one.
    pub(super) fn is_meant_to_test(&self) -> bool {
        self.kind()
            .map_or(self.wanted, |kind| kind == CheckKind::Test)
    }

    /// Whether a line of output names a task of this step, as `make: *** [lint] Error 1` does.
    pub(super) fn is_named_in(&self, line: &str) -> bool {
        let is_there = |part| identifiers(line).any(|word| word == part);
        let mut tasks = self.command.invocation.arguments.with_role(Role::Task);
        tasks.any(|task| {
            task.literal()
                .is_some_and(|name| identifiers(name).all(is_there))
        })
    }

    /// The filter that it is, and the file that it reads in place of its input.
    fn filter(&self) -> Option<(Filter, Option<String>)> {
        let is_plain = !self.disguised && !self.redirects.iter().any(is_input);
        is_plain.then(|| Filter::of(&self.words, &self.command))?
    }

    /// The file that it shows, as `tail out.log` does, and through which filter.
    pub(super) fn file_shown(&self) -> Option<(Filter, AbsPath)> {
        let (filter, file) = self.filter()?;
        Some((filter, self.folder.as_ref()?.join(&file?)))
    }

    /// Whether it only passes on lines of the step before it.
    pub(super) fn is_piped_filter(&self) -> bool {
        self.flow.piped && self.filter().is_some_and(|(_, file)| file.is_none())
    }

    pub(super) fn redirect_targets(&self) -> impl Iterator<Item = &Word> {
        let writes = |it: &&Redirect| matches!(it.kind, RedirectKind::Write | RedirectKind::Append);
        let targets = self.redirects.iter().filter(writes).map(|it| &it.target);
        targets.filter(|target| !target.literal_start().starts_with("/dev/"))
    }

    /// Its here-documents and here-strings.
    pub(super) fn fed_text(&self) -> impl Iterator<Item = &Word> {
        let fed = self
            .redirects
            .iter()
            .filter(|it| it.kind == RedirectKind::Text);
        fed.map(|redirect| &redirect.target)
    }
}
