//! One check in a line, with what the other steps can do to the files that it sees.

use proctor_base::paths::{AbsPath, WorkspacePath};
use proctor_base::{Context, text};
use proctor_programs::variables::{self, VariableEffect};
use proctor_programs::{CheckInfo, CheckKind, Selector, builtins, layout};
use proctor_shell::Word;

use super::changes::{FileChange, Writes};
use super::step::Step;
use super::streams::is_input;
use crate::model::{InvalidReason, MAX_LABEL_CHARS};

/// Checks in one line. A line with more proves nothing.
pub const MAX_CHECKS_IN_LINE: usize = 16;

/// A test, build or lint command, or one that a criterion names.
///
/// `sed -i s/a/b/ calc.py && cd api && pytest -k add` has one, with the folder `api`, a filter among its selectors
/// and `calc.py` among the earlier writes.
#[derive(Debug, Clone)]
pub struct Check {
    pub label: String,
    /// Has no kind for a criterion's command that the table does not know.
    pub info: CheckInfo,
    pub identity: String,
    /// Its identity without the selectors.
    pub suite: String,
    /// The module of a `python -m`, which a file in the working folder would shadow.
    pub module: Option<String>,
    /// A criterion names it.
    pub wanted: bool,
    /// It is another command, such as `git commit`, and a check only if its output shows tests.
    pub incidental: bool,
    /// Where it runs, also outside the workspace.
    pub place: Option<AbsPath>,
    pub folder: WorkspacePath,
    /// What rules it out, whatever it printed.
    pub invalid: Option<InvalidReason>,
    /// How many of the call's changes come before its end.
    pub changes_before: usize,
    /// The files that the steps before it may write.
    pub earlier: Writes,
    /// A step after it, or beside it, may change counted files.
    pub writes_later: bool,
    /// The files, counted or not, that other steps may fill with text of their own.
    pub typed: Writes,
    /// The files to which its own output goes.
    pub logs: Writes,
    /// A later step changes folder.
    pub moves_later: bool,
    pub(super) step: usize,
}

/// How much of the tests a check asks for, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestScope {
    All,
    /// It may be all: `SLOW=0 pytest`, or a commit hook's tests.
    Unknown,
    /// `npm run test:unit`
    Suite,
    /// A package or a folder.
    Package,
    File,
    /// `pytest -k add`
    Filter,
}

impl Check {
    pub fn kind(&self) -> Option<CheckKind> {
        self.info.kind()
    }

    /// Its scope, as far as the command's words tell.
    pub fn scope(&self) -> TestScope {
        let scope_of = |selector: &Selector| match selector {
            Selector::Unknown(_) => TestScope::Unknown,
            Selector::Suite(_) => TestScope::Suite,
            Selector::Path(path) if layout::is_written_by_hand(path) => TestScope::File,
            Selector::Path(_) | Selector::Package(_) => TestScope::Package,
            Selector::Filter(_) => TestScope::Filter,
        };
        let (places, others): (Vec<_>, Vec<_>) = (self.info.selectors.iter().cloned())
            .partition(|it| matches!(it, Selector::Path(_) | Selector::Package(_)));
        let of_places = if layout::covers_all_tests(&self.folder, &places, None) {
            TestScope::All
        } else {
            places
                .iter()
                .map(scope_of)
                .min()
                .unwrap_or(TestScope::Package)
        };
        others.iter().map(scope_of).fold(of_places, Ord::max)
    }

    /// Whether it is a test run that leaves out some of the tests among the workspace's `files`.
    pub fn is_subset(&self, files: impl FnOnce() -> Option<Vec<String>>) -> bool {
        let covers_all =
            |files| layout::covers_all_tests(&self.folder, &self.info.selectors, files);
        self.kind() == Some(CheckKind::Test)
            && !(self.scope() == TestScope::All && self.info.selectors.is_empty())
            && !covers_all(files().as_deref())
    }
}

/// The steps of a line, with the changes that they make.
pub(super) struct Finder<'a> {
    pub steps: &'a [Step],
    pub changes: &'a [FileChange],
    pub context: &'a Context,
}

impl Finder<'_> {
    /// `None` if there are too many.
    pub(super) fn checks(&self) -> Option<Vec<Check>> {
        let may_be_one = |step: &Step| step.is_check() || step.command.may_run_tests();
        let found: Vec<_> = self
            .indices()
            .filter(|at| may_be_one(&self.steps[*at]))
            .collect();
        (found.len() <= MAX_CHECKS_IN_LINE)
            .then(|| found.into_iter().map(|at| self.check(at)).collect())
    }

    /// Whether a step may change the workspace's counted files, other than with a check's output.
    pub(super) fn edits(&self, index: usize) -> bool {
        let step = &self.steps[index];
        if step.is_check() || self.carries_a_check(index) {
            self.changes_of(index).any(|change| !self.is_log(change))
        } else {
            step.writes
        }
    }

    /// Whether a change only keeps a check's output, in a file that is no source of the project.
    pub(super) fn is_log(&self, change: &FileChange) -> bool {
        let is_scratch = |path: &AbsPath| {
            let relative = path.relative_to(self.root());
            relative.is_none_or(|path| !layout::is_source(&path))
        };
        (self.steps[change.step].is_check() || self.carries_a_check(change.step))
            && change.path.as_ref().is_some_and(is_scratch)
    }

    fn root(&self) -> &AbsPath {
        self.context.root.as_ref().unwrap_or(&self.context.cwd)
    }

    fn indices(&self) -> std::ops::Range<usize> {
        0..self.steps.len()
    }

    fn changes_of(&self, step: usize) -> impl Iterator<Item = &FileChange> {
        self.changes
            .iter()
            .filter(move |change| change.step == step)
    }

    /// The step whose output this one passes on, through `tail`, `tee` and the like. Else the step itself.
    fn source_of(&self, index: usize) -> usize {
        let is_source = |at: &usize| !self.steps[*at].is_piped_filter();
        (0..=index).rfind(is_source).unwrap_or(index)
    }

    fn carries_a_check(&self, index: usize) -> bool {
        let source = self.source_of(index);
        source != index && self.steps[source].is_check()
    }

    fn check(&self, index: usize) -> Check {
        let step = &self.steps[index];
        let is_own = |at: usize| self.source_of(at) == index;
        let is_later = |at: usize| {
            let other = &self.steps[at].flow;
            at > index || other.pipeline == step.flow.pipeline || other.background
        };
        let paths = |keep: &dyn Fn(&FileChange) -> bool| -> Writes {
            let changes = self.changes.iter().filter(|change| keep(change));
            changes.map(|change| change.path.clone()).collect()
        };
        let mut info = step.command.check.clone().unwrap_or_default();
        let variables = step.assignments.iter();
        info.selectors
            .extend(variables.map(|set| Selector::Unknown(set.name.clone())));
        let folder = step
            .folder
            .as_ref()
            .and_then(|it| it.relative_to(self.root()));
        let is_own_fix = |it: &FileChange| it.step == index && it.path.is_none();
        Check {
            label: text::label(&shown(&step.words, self.context), MAX_LABEL_CHARS),
            identity: step.command.identity(&step.assignments),
            suite: step.command.suite(),
            module: step.command.module.clone(),
            wanted: step.wanted,
            incidental: !step.is_check(),
            place: step.folder.clone(),
            invalid: invalid(step, folder.is_some()),
            folder: folder.unwrap_or_default(),
            changes_before: 0,
            earlier: paths(&|it| {
                (is_own_fix(it) && info.rewrites) || (!is_later(it.step) && self.edits(it.step))
            }),
            writes_later: self.indices().any(|at| match is_own(at) {
                true => self
                    .changes_of(at)
                    .any(|it| !self.is_log(it) && !is_own_fix(it)),
                false => is_later(at) && self.edits(at),
            }),
            typed: paths(&|it| {
                let clears = it.step < index && self.steps[it.step].name() == "rm";
                !is_own(it.step) && !clears
            }),
            logs: paths(&|it| is_own(it.step) && self.is_log(it)),
            moves_later: (self.steps[index + 1..].iter())
                .any(|later| builtins::CHANGES_FOLDER.has(later.name())),
            info,
            step: index,
        }
    }

    /// The programs of a line that write, with the files that they name. Scripts and other code are left out.
    pub(super) fn outline(&self) -> String {
        let is_path = |word: &&Word| {
            let plain = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
            (word.literal()).is_some_and(|text| text.contains('.') && text.chars().all(plain))
        };
        let describe = |step: &Step| {
            let prints = builtins::PRINTS_ARGUMENTS.has(step.name());
            let operands = if prints {
                &[]
            } else {
                step.words.get(1..).unwrap_or_default()
            };
            let program = step.words.first().into_iter();
            let words = program.chain(operands.iter().filter(is_path));
            shown(words.chain(step.redirect_targets()), self.context)
        };
        let writers = self.steps.iter().filter(|step| step.writes);
        let parts: Vec<String> = writers.take(MAX_CHECKS_IN_LINE).map(describe).collect();
        if parts.is_empty() {
            "a shell command".into()
        } else {
            text::label(&parts.join("; "), MAX_LABEL_CHARS)
        }
    }
}

fn invalid(step: &Step, is_inside: bool) -> Option<InvalidReason> {
    let is_fed = step.is_check()
        && (step.redirects.iter())
            .any(|it| is_input(it) && it.target.literal() != Some("/dev/null"));
    let is_own_copy = step.command.is_own_copy && step.kind().is_some() && !step.wanted;
    let changes_program = |set| variables::effect(set) == VariableEffect::ChangesProgram;
    match step.assignments.iter().find(|set| changes_program(set)) {
        _ if !is_inside => Some(InvalidReason::Elsewhere),
        _ if step.flow.background => Some(InvalidReason::Background),
        _ if step.disguised || is_fed || is_own_copy => {
            let program = text::label(&step.words[0].to_string(), MAX_LABEL_CHARS);
            Some(InvalidReason::Disguised(program))
        }
        Some(set) if !step.wanted => Some(InvalidReason::Variable(set.name.clone())),
        _ => None,
    }
}

/// Words for a label, with no absolute path of the workspace or the home folder, and no inline program.
fn shown<'a>(words: impl IntoIterator<Item = &'a Word>, context: &Context) -> String {
    let show = |word: &Word| {
        let mut text = word.to_string();
        if let Some(root) = &context.root {
            text = text.replace(&format!("{root}/"), "");
        }
        match text {
            _ if text.contains('\n') => "…".to_owned(),
            _ if context.home.len() > 1 => text.replace(context.home.as_str(), "~"),
            _ => text,
        }
    };
    words.into_iter().map(show).collect::<Vec<_>>().join(" ")
}
