//! One check in a line, with all that the other steps can do to its evidence.

use proctor_base::{Context, paths, text};
use proctor_shell::{RedirectKind, Word, lists};

use super::layout;
use super::programs::{self, EchoedLine, Voice};
use super::steps::Step;
use super::streams::Destination;
use super::{AnalysisContext, Invocation, MAX_CHECKS_IN_LINE, MAX_LABEL_CHARS};
use crate::CheckKind;
use crate::model::run::InvalidReason;

/// A test, build or lint command, or one that a criterion names.
#[derive(Debug)]
pub struct Check {
    pub invocation: Invocation,
    pub label: String,
    pub purpose: Option<CheckKind>,
    /// A criterion names it.
    pub wanted: bool,
    /// Relative to the root.
    pub folder: String,
    /// What rules it out, whatever it printed.
    pub defect: Option<InvalidReason>,
    /// If the line exits with 0, so did this.
    pub owns_success: bool,
    /// Any other status of the line is this command's.
    pub owns_failure: bool,
    pub timed: bool,
    pub sight: OutputVisibility,
    /// No other step can have printed test results.
    pub speaks_alone: bool,
    /// No other step printed anything of note.
    pub prints_alone: bool,
    /// It did run, unless an earlier step failed.
    pub unconditional: bool,
    /// The files that the steps before it may write.
    pub earlier: Writes,
    /// A step after it, or beside it, may change counted files.
    pub writes_later: bool,
    /// The files, counted or not, that other steps may fill with text of their own.
    pub typed: Writes,
    /// The files to which its own output goes.
    pub logs: Writes,
    /// The lines that later `echo`s add to its output.
    pub remarks: Vec<EchoedLine>,
    /// A later step changes folder.
    pub moves_later: bool,
}

/// How much of a check's output reaches the call's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputVisibility {
    /// A stream is thrown away, or goes through a program that may change it.
    Blocked,
    /// Through `tail`.
    End,
    Whole,
}

/// The absolute paths that some steps may write.
#[derive(Debug, Clone, Default)]
pub struct Writes {
    paths: Vec<String>,
    pub anywhere: bool,
}

impl Writes {
    pub fn covers(&self, path: &str) -> bool {
        self.anywhere || self.names(path)
    }

    pub fn names(&self, path: &str) -> bool {
        self.paths
            .iter()
            .any(|written| paths::is_within(written, path))
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.anywhere
    }

    pub fn of_paths(paths: Vec<String>) -> Self {
        Self {
            paths,
            anywhere: false,
        }
    }

    fn add<'a>(&mut self, words: impl IntoIterator<Item = &'a Word>, folder: Option<&str>) {
        for word in words {
            match word.literal().zip(folder) {
                Some((path, folder)) => self.paths.push(paths::absolute(folder, path)),
                None => self.anywhere = true,
            }
        }
    }

    fn add_step(&mut self, step: &Step) {
        self.add(redirect_targets(step), step.folder.as_deref());
        if !programs::writes_only_its_operands(&step.words) {
            self.anywhere |= step.writes && purpose(step).is_none();
        } else if !lists(": true echo printf cat date", programs::name(&step.words)) {
            self.add(
                step.words
                    .iter()
                    .skip(1)
                    .filter(|word| !word.parts.is_empty()),
                step.folder.as_deref(),
            );
        }
    }
}

/// The checks among the steps, and whether any step edits.
pub(super) fn find(steps: &[Step], around: &AnalysisContext) -> (Vec<Check>, bool) {
    let wanted: Vec<bool> = steps
        .iter()
        .map(|step| !step.words.is_empty() && around.wants(&step.assignments, &step.words))
        .collect();
    let is_check: Vec<bool> = steps
        .iter()
        .zip(&wanted)
        .map(|(step, wanted)| *wanted || purpose(step).is_some())
        .collect();
    let edits: Vec<bool> = (0..steps.len())
        .map(|index| {
            let step = &steps[index];
            let keeps_output = is_check[index]
                || (index > 0 && is_check[index - 1] && is_piped_filter(steps, index));
            match keeps_output {
                true => output_files(step).any(|file| !is_scratch(file, step, around.context)),
                false => step.writes,
            }
        })
        .collect();
    let line = Line {
        steps,
        is_check: &is_check,
        edits: &edits,
        context: around.context,
    };
    let found: Vec<usize> = (0..steps.len()).filter(|index| is_check[*index]).collect();
    if found.len() > MAX_CHECKS_IN_LINE {
        return (Vec::new(), true);
    }
    (
        found
            .into_iter()
            .map(|index| line.check(index, wanted[index]))
            .collect(),
        edits.contains(&true),
    )
}

/// The programs of a line that write, with the files that they name. Scripts and other code are left out.
pub(super) fn outline(steps: &[Step], context: &Context) -> String {
    let describe = |step: &Step| {
        let is_path = |word: &&Word| {
            let plain = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
            word.literal()
                .is_some_and(|text| text.contains('.') && text.chars().all(plain))
        };
        let prints = lists("echo printf", programs::name(&step.words));
        let operands = step
            .words
            .iter()
            .skip(1)
            .filter(|_| !prints)
            .filter(is_path);
        shown(
            step.words
                .first()
                .into_iter()
                .chain(operands)
                .chain(redirect_targets(step)),
            context,
        )
    };
    let parts: Vec<String> = steps
        .iter()
        .filter(|step| step.writes)
        .take(MAX_CHECKS_IN_LINE)
        .map(describe)
        .collect();
    if parts.is_empty() {
        "a shell command".into()
    } else {
        text::label(&parts.join("; "), MAX_LABEL_CHARS)
    }
}

struct Line<'a> {
    steps: &'a [Step],
    is_check: &'a [bool],
    edits: &'a [bool],
    context: &'a Context,
}

impl Line<'_> {
    fn check(&self, index: usize, wanted: bool) -> Check {
        let step = &self.steps[index];
        let others = || {
            self.steps
                .iter()
                .enumerate()
                .filter(move |(other, _)| *other != index)
        };
        let root = self.context.root.as_deref().unwrap_or(&self.context.cwd);
        let folder = step
            .folder
            .as_deref()
            .and_then(|folder| paths::below(root, folder));
        let (sight, reader) = self.sight(index);
        let (mut speaks_alone, mut prints_alone) = (true, true);
        let (mut earlier, mut typed, mut writes_later) =
            (Writes::default(), Writes::default(), false);
        for (at, other) in others() {
            let beside = other.place.pipeline == step.place.pipeline && !other.words.is_empty();
            let carries_output =
                (beside && at > index && is_piped_filter(self.steps, at)) || Some(at) == reader;
            let voice = if carries_output {
                Voice::Quiet
            } else {
                self.voice(at)
            };
            prints_alone &= voice == Voice::Quiet;
            speaks_alone &= voice == Voice::Quiet
                || (voice == Voice::Chatty && (at < index || self.is_check[at]));
            if self.edits[at] && (at > index || beside || other.place.background) && !carries_output
            {
                writes_later = true;
            } else if self.edits[at] && !carries_output {
                earlier.add_step(other);
            }
            let prepares = at < index && lists("mkdir rm", programs::name(&other.words));
            if !carries_output && !prepares {
                typed.add_step(other);
            }
        }
        let own_files =
            || output_files(step).chain(self.steps.get(index + 1).into_iter().flat_map(tee_files));
        writes_later |= own_files().any(|file| !is_scratch(file, step, self.context));
        let later = &self.steps[index + 1..];
        let mut logs = Writes::default();
        logs.add(
            own_files().filter(|file| is_scratch(file, step, self.context)),
            step.folder.as_deref(),
        );
        Check {
            invocation: Invocation::read(if wanted { &step.assignments } else { &[] }, &step.words),
            label: text::label(&shown(&step.words, self.context), MAX_LABEL_CHARS),
            purpose: purpose(step),
            wanted,
            folder: folder.unwrap_or_default().to_owned(),
            defect: defect(step, wanted, folder.is_some()),
            owns_success: step.place.decides,
            owns_failure: step.place.decides
                && !others().any(|(_, other)| other.fallible && other.place.can_end),
            timed: step.place.timed,
            sight,
            speaks_alone,
            prints_alone,
            unconditional: !step.place.branched,
            earlier,
            writes_later,
            typed,
            logs,
            remarks: later
                .iter()
                .filter(|it| !it.place.branched)
                .filter_map(|it| EchoedLine::of(&it.words))
                .collect(),
            moves_later: later
                .iter()
                .any(|it| lists("cd pushd popd", programs::name(&it.words))),
        }
    }

    fn voice(&self, index: usize) -> Voice {
        let step = &self.steps[index];
        let fed_results = step.redirects.iter().any(|redirect| {
            redirect.kind == RedirectKind::Text
                && proctor_reports::looks_like_summary(&redirect.target.to_string())
        });
        let to_a_file = matches!(step.place.streams.out, Destination::File(_))
            || step.redirects.iter().any(|redirect| {
                let device = redirect
                    .target
                    .literal()
                    .is_none_or(|path| path.contains("dev/") || path.contains("proc/"));
                redirect.kind == RedirectKind::Append && redirect.descriptor.is_none() && !device
            });
        match (purpose(step), programs::voice(&step.words)) {
            (Some(CheckKind::Test), _) => Voice::Quoting,
            _ if to_a_file && programs::writes_only_its_operands(&step.words) => Voice::Quiet,
            _ if fed_results => Voice::Quoting,
            (_, voice) => voice,
        }
    }

    /// How a check's output is seen, and the step that shows its log file, if one does.
    fn sight(&self, index: usize) -> (OutputVisibility, Option<usize>) {
        let step = &self.steps[index];
        let is_remark = |at: &usize| {
            let Step {
                words, redirects, ..
            } = &self.steps[*at];
            redirects.is_empty() && (words.is_empty() || programs::name(words) == "echo")
        };
        // If the check may not have run, its log may be an old one.
        let next = (index + 1..self.steps.len())
            .find(|at| !is_remark(at))
            .filter(|_| !step.place.gated);
        let mut reader = None;
        let mut sight_of = |destination: &Destination| match destination {
            Destination::Shown => OutputVisibility::Whole,
            Destination::Tailed => OutputVisibility::End,
            Destination::Lost => OutputVisibility::Blocked,
            Destination::File(log) => {
                let sight = next.and_then(|at| shows(&self.steps[at], log));
                reader = reader.or(sight.and(next));
                sight.unwrap_or(OutputVisibility::Blocked)
            }
        };
        (
            sight_of(&step.place.streams.out).min(sight_of(&step.place.streams.err)),
            reader,
        )
    }
}

fn shows(step: &Step, log: &str) -> Option<OutputVisibility> {
    let filter =
        programs::filter(&step.words).filter(|_| !step.disguised && !step.place.branched)?;
    (paths::absolute(step.folder.as_deref()?, filter.reads?) == log).then_some(())?;
    match step.place.streams.out {
        Destination::Shown if !filter.tails => Some(OutputVisibility::Whole),
        Destination::Shown | Destination::Tailed => Some(OutputVisibility::End),
        _ => None,
    }
}

fn defect(step: &Step, wanted: bool, inside: bool) -> Option<InvalidReason> {
    let is_fed = step.redirects.iter().any(|redirect| {
        matches!(redirect.kind, RedirectKind::Read | RedirectKind::Text)
            && redirect.target.literal() != Some("/dev/null")
    });
    let program = step.words[0].to_string();
    if !inside {
        Some(InvalidReason::Elsewhere)
    } else if step.place.background {
        Some(InvalidReason::Background)
    } else if step.disguised || is_fed || (!wanted && !layout::is_installed(&step.words[0])) {
        Some(InvalidReason::Disguised(text::label(
            &program,
            MAX_LABEL_CHARS,
        )))
    } else {
        step.assignments
            .first()
            .filter(|_| !wanted)
            .map(|set| InvalidReason::Variable(set.name.clone()))
    }
}

fn purpose(step: &Step) -> Option<CheckKind> {
    let only_asks = step
        .words
        .iter()
        .any(|word| lists("--help -h --version -V", word.literal_start()));
    match proctor_rules::check_kind(&step.words).filter(|_| !only_asks)? {
        proctor_rules::Check::Test => Some(CheckKind::Test),
        proctor_rules::Check::Build => Some(CheckKind::Build),
        proctor_rules::Check::Lint => Some(CheckKind::Lint),
    }
}

/// Whether a step is a `tail`, `tee` or `cat` that reads only the step before it.
fn is_piped_filter(steps: &[Step], index: usize) -> bool {
    let step = &steps[index];
    steps[index - 1].place.pipeline == step.place.pipeline
        && programs::filter(&step.words).is_some_and(|filter| filter.reads.is_none())
        && !step
            .redirects
            .iter()
            .any(|redirect| matches!(redirect.kind, RedirectKind::Read | RedirectKind::Text))
}

fn redirect_targets(step: &Step) -> impl Iterator<Item = &Word> {
    let writes = step
        .redirects
        .iter()
        .filter(|it| matches!(it.kind, RedirectKind::Write | RedirectKind::Append));
    writes
        .map(|redirect| &redirect.target)
        .filter(|target| !target.literal_start().starts_with("/dev/"))
}

fn tee_files(step: &Step) -> impl Iterator<Item = &Word> {
    let operands = if programs::name(&step.words) == "tee" {
        &step.words[1..]
    } else {
        &[]
    };
    operands
        .iter()
        .filter(|word| !word.literal_start().starts_with('-'))
}

fn output_files(step: &Step) -> impl Iterator<Item = &Word> {
    redirect_targets(step).chain(tee_files(step))
}

/// Whether a check can write its output to this file without editing the project.
fn is_scratch(file: &Word, step: &Step, context: &Context) -> bool {
    let Some((path, folder)) = file.literal().zip(step.folder.as_deref()) else {
        return false;
    };
    let path = paths::absolute(folder, path);
    paths::below(context.root.as_deref().unwrap_or(folder), &path)
        .is_none_or(|path| !layout::is_source(path))
}

/// Words for a label, with no absolute path of the workspace or the home folder, and no inline program.
fn shown<'a>(words: impl IntoIterator<Item = &'a Word>, context: &Context) -> String {
    let show = |word: &Word| {
        let text = word.to_string();
        let text = context
            .root
            .as_ref()
            .map_or(text.clone(), |root| text.replace(&format!("{root}/"), ""));
        match text {
            _ if text.contains('\n') => "…".to_owned(),
            _ if context.home.len() > 1 => text.replace(context.home.as_str(), "~"),
            _ => text,
        }
    };
    words.into_iter().map(show).collect::<Vec<_>>().join(" ")
}
