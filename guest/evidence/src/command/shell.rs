//! What builtins and assignments leave behind for the rest of a line.

use std::collections::BTreeMap;

use proctor_base::paths::{self, AbsPath};
use proctor_programs::builtins::{self, ShellOption};
use proctor_programs::variables;
use proctor_shell::{Assignment, Part, Word};

use super::AnalysisContext;
use super::status::Status;

/// The state that one step leaves to the next.
#[derive(Clone, Default)]
pub(super) struct Shell {
    pub folder: Option<AbsPath>,
    pub exported: Vec<Assignment>,
    /// The variables that hold an exit status: `?`, `PIPESTATUS`, and `code` after `code=$?`.
    pub statuses: BTreeMap<String, Status>,
    pub disguised: bool,
    pub errexit: bool,
    pub pipefail: bool,
}

/// When a command runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reached {
    Always,
    /// After `&&` and a step that may fail.
    AfterSuccess,
    InBranch,
}

impl Shell {
    /// Applies what a builtin or an assignment does to the shell.
    pub(super) fn apply(
        &mut self,
        words: &[Word],
        assignments: &[Assignment],
        reached: Reached,
        around: &AnalysisContext,
    ) {
        let Some((program, arguments)) = words.split_first() else {
            return assignments.iter().for_each(|set| self.assign(set, reached));
        };
        let name = program.literal().unwrap_or_default();
        if builtins::CHANGES_FOLDER.has(name) {
            let target = match arguments {
                [target] => Some(target),
                [dashes, target] if dashes.literal() == Some("--") => Some(target),
                _ => None,
            };
            let target = target.and_then(|it| self.folder_named(it, around));
            if target != self.folder {
                self.folder = if reached == Reached::InBranch {
                    None
                } else {
                    target
                };
            }
        } else if builtins::loads_environment(words) {
            // Whatever it sets is not known, like a variable that the table does not list.
            let (name, value) = (name.to_owned(), Word::join(arguments));
            self.exported.push(Assignment { name, value });
            self.statuses.clear();
        } else if name == "export" {
            let assignments: Vec<_> = arguments.iter().filter_map(Word::as_assignment).collect();
            self.disguised |= assignments.len() < arguments.len();
            self.statuses
                .retain(|name, _| assignments.iter().all(|set| set.name != *name));
            self.exported.extend(assignments);
        } else if name == "set" {
            // An option that may not have been set counts as off.
            let surely_runs = reached == Reached::Always;
            let options = builtins::set_options(arguments);
            self.disguised |= options.is_none();
            for (option, on) in options.into_iter().flatten() {
                match option {
                    ShellOption::Errexit => self.errexit = on && surely_runs,
                    ShellOption::Pipefail => self.pipefail = on && surely_runs,
                    ShellOption::Other => {}
                }
            }
        } else {
            self.disguised |= builtins::changes_the_shell(words);
        }
    }

    pub(super) fn folder_named(&self, word: &Word, around: &AnalysisContext) -> Option<AbsPath> {
        let (context, from) = (around.context, self.folder.as_ref());
        let mut path = String::new();
        for part in &word.parts {
            path += match part {
                Part::Literal(text) => text,
                Part::Tilde(user) if user.is_empty() => &context.home,
                Part::Variable { name, .. } if name == "HOME" => &context.home,
                Part::Variable { name, .. } if name == "PWD" => from?,
                Part::Substitution { script, .. } => match &script.as_simple()?.words {
                    words if builtins::name(words) == "pwd" => from?,
                    words if builtins::prints_root(words) => {
                        let root = context.root.as_ref()?;
                        paths::is_within(root, from?).then_some(root)?
                    }
                    _ => return None,
                },
                _ => return None,
            };
        }
        let folder = match path.chars().next() {
            Some('/') => AbsPath::new(&path),
            Some('-' | '+') => return None,
            _ => from?.join(&path),
        };
        (around.exists)(&folder).then_some(folder)
    }

    /// Bash counts a pipeline's statuses from 0, and zsh from 1.
    pub(super) fn note_pipeline(&mut self, statuses: &[Status]) {
        self.statuses.retain(|name, _| !name.contains('['));
        self.statuses
            .insert("PIPESTATUS".into(), statuses[0].clone());
        for (index, status) in statuses.iter().enumerate() {
            for name in [
                format!("PIPESTATUS[{index}]"),
                format!("pipestatus[{}]", index + 1),
            ] {
                self.statuses.insert(name, status.clone());
            }
        }
    }

    fn assign(&mut self, set: &Assignment, reached: Reached) {
        match self.status_in(&set.value) {
            Some(status) if reached != Reached::InBranch => {
                self.statuses.insert(set.name.clone(), status)
            }
            _ => self.statuses.remove(&set.name),
        };
        if variables::is_usually_exported(&set.name) {
            self.exported.push(set.clone());
        }
    }

    fn status_in(&self, word: &Word) -> Option<Status> {
        match word.parts.as_slice() {
            [Part::Variable { name, .. }] => self.statuses.get(name).cloned(),
            _ => None,
        }
    }

    /// The status that `exit`, `exit $?` or `exit $code` ends the shell with.
    pub(super) fn status_passed_on(&self, words: &[Word]) -> Option<Status> {
        match words {
            _ if builtins::name(words) != "exit" || self.disguised => None,
            [_] => self.statuses.get("?").cloned(),
            [_, code] => self.status_in(code),
            _ => None,
        }
    }
}
