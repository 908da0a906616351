//! Which files a step changes, and how sure that is.

use proctor_base::paths::{self, AbsPath};
use proctor_programs::patterns::List;
use proctor_programs::table::{Class, Role};
use proctor_programs::{builtins, layout};
use proctor_session::patched_files;
use proctor_shell::{Part, Word};

use super::step::Step;

/// Calls with which a short script in Python, JavaScript or Ruby writes a file.
const WRITE_CALLS: List =
    List(").write( f.write( write_text( writeFileSync( File.write( Bun.write(");

/// How sure a change is, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A formatter or a lint fixer ran: `cargo fmt`.
    Formatting,
    /// An unknown program ran, or an edit that may have been skipped: `./generate.sh`.
    Possible,
    /// `sed -i s/a/b/ calc.py`, `git pull`
    Certain,
}

/// A change that a call makes, as far as its text and its output tell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub certainty: Certainty,
    /// A file, a folder or a glob, which may lie outside the workspace. `None` for any file in the workspace.
    pub path: Option<AbsPath>,
    /// The step of the line that makes it.
    pub(super) step: usize,
}

impl FileChange {
    /// The change of a call that has no steps.
    pub(super) fn alone(certainty: Certainty, path: Option<AbsPath>) -> Self {
        Self {
            certainty,
            path,
            step: 0,
        }
    }
}

/// The absolute paths that some steps may write.
#[derive(Debug, Clone, Default)]
pub struct Writes {
    paths: Vec<AbsPath>,
    pub anywhere: bool,
}

impl Writes {
    pub(super) fn of_files(paths: Vec<AbsPath>) -> Self {
        let anywhere = false;
        Self { paths, anywhere }
    }

    pub fn paths(&self) -> &[AbsPath] {
        &self.paths
    }

    pub fn covers(&self, path: &str) -> bool {
        self.anywhere || self.names(path)
    }

    pub fn names(&self, path: &str) -> bool {
        self.paths.iter().any(|it| paths::is_within(it, path))
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.anywhere
    }
}

/// `None` stands for any path, and so does a glob.
impl FromIterator<Option<AbsPath>> for Writes {
    fn from_iter<I: IntoIterator<Item = Option<AbsPath>>>(paths: I) -> Self {
        let mut writes = Self::default();
        for path in paths {
            writes.anywhere |= path.as_ref().is_none_or(|path| path.contains(['*', '?']));
            writes.paths.extend(path);
        }
        writes
    }
}

/// The changes of a step, apart from what a check itself leaves behind.
pub(super) fn of_step(index: usize, step: &Step) -> Vec<FileChange> {
    let invocation = &step.command.invocation;
    let change = |certainty, path| FileChange {
        certainty,
        path,
        step: index,
    };
    let named = |word: &Word| match path_of(word, step) {
        Some(path) if step.name() != "touch" => change(Certainty::Certain, Some(path)),
        path => change(Certainty::Possible, path),
    };
    let mut changes: Vec<_> = step.redirect_targets().map(named).collect();
    let formats = invocation.class() == Some(Class::Format)
        || step
            .command
            .check
            .as_ref()
            .is_some_and(|check| check.rewrites);
    if formats {
        changes.push(change(Certainty::Formatting, None));
    } else if step.writes && invocation.fitting(|entry| entry.edits).is_some() {
        changes.push(change(Certainty::Certain, None));
    } else if !step.is_check() && step.name() != "mkdir" {
        let operands = written_operands(step);
        changes.extend(operands.iter().chain(&written_by_code(step)).map(named));
        let names_its_files = !operands.is_empty()
            || builtins::is_builtin(&step.words)
            || step.words.is_empty()
            || matches!(invocation.class(), Some(Class::Read | Class::Review));
        if step.writes && (changes.is_empty() || !names_its_files) {
            changes.push(change(Certainty::Possible, None));
        }
    }
    changes
}

fn path_of(word: &Word, step: &Step) -> Option<AbsPath> {
    let is_text = |part: &Part| matches!(part, Part::Literal(_) | Part::Glob(_));
    let folder = step.folder.as_ref()?;
    (word.parts.iter().all(is_text)).then(|| folder.join(&word.to_string()))
}

fn written_operands(step: &Step) -> Vec<Word> {
    if step.name() == "apply_patch" {
        let patches = step.fed_text().chain(step.words.get(1));
        let files = patches.filter_map(|patch| patched_files(patch.literal()?));
        return files.flatten().map(|it| it.path.as_str().into()).collect();
    }
    let arguments = &step.command.invocation.arguments;
    let is_written = |role| match role {
        Role::Write | Role::Replace | Role::Into | Role::Delete | Role::Move => true,
        Role::Read => arguments.rewrites(),
        _ => false,
    };
    let written = arguments.values.iter().filter(|it| is_written(it.role));
    written.map(|argument| argument.word.clone()).collect()
}

/// The source files that a script such as `python - <<END` names, if it writes some file and names no absolute path.
fn written_by_code(step: &Step) -> Vec<Word> {
    let arguments = &step.command.invocation.arguments;
    let runs_input = arguments.runs_input() == Some(Role::Run);
    let input = runs_input.then(|| step.fed_text()).into_iter().flatten();
    let code: String = input
        .chain(arguments.with_role(Role::Code))
        .map(Word::to_string)
        .collect();
    let is_path = |text: &&str| {
        let is_plain = |letter: char| letter.is_alphanumeric() || "._-/".contains(letter);
        text.chars().all(is_plain)
            && (text.starts_with("/tmp/") || layout::is_written_by_hand(text))
    };
    let named: Vec<&str> = code.split(['"', '\'']).filter(is_path).collect();
    let folder = step.folder.as_deref().unwrap_or("/");
    let stays_here = |path: &&str| paths::is_within(folder, &paths::absolute(folder, path));
    if WRITE_CALLS.occurs_in(&code) && named.iter().all(stays_here) {
        named.into_iter().map(Word::from).collect()
    } else {
        Vec::new()
    }
}
