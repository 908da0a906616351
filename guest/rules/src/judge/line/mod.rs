//! Judges a shell line by following it as a shell would, along every way that it can go.

mod builtins;
mod call;
mod consent;
mod expand;
mod fan_out;
mod find;
mod hazards;
mod nested;
mod operands;
mod program;
mod scripts;
mod special;
mod state;
mod variables;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use proctor_shell::Command;
use state::{ShellState, Value};

use crate::HazardKind;
use crate::judge::Judge;
use crate::paths::Place;

/// The work for one line, counted in bytes expanded plus [`STEP`] for each command and path.
pub const MAX_WORK: usize = 8 * 1024 * 1024;
const STEP: usize = 512;
/// Commands inside each other, through blocks, wrappers and inner shells together.
const MAX_DEPTH: usize = 2 * proctor_shell::MAX_NESTING;

/// What earlier commands of the line have done.
#[derive(Default)]
pub(crate) struct LineEffects {
    /// If so, a glob may match more than it does now.
    pub(crate) changed_files: bool,
    /// If so, a file that looks new or disposable may hold the user's only copy.
    pub(crate) moved_original: bool,
    /// The files that the present pipeline reads.
    inputs: BTreeSet<String>,
    /// The names of files that came from the network, or from such files.
    downloads: BTreeSet<String>,
    /// What has been written to files, by path.
    written: BTreeMap<String, Value>,
    /// If not, nothing needs to know which files a `find` prints.
    has_xargs: bool,
    work: usize,
    depth: usize,
}

impl Judge<'_> {
    pub(crate) fn line(&mut self, line: &str, folder: Place) {
        self.effects.has_xargs = line.contains("xargs");
        self.shell_text(line, &ShellState::new(folder), &Value::default());
    }

    pub(crate) fn single_command(&mut self, command: &Command, folder: Place) {
        self.command(command, ShellState::new(folder), &Value::default());
    }

    /// Text that some interpreter will run.
    pub(crate) fn program_text(&mut self, code: &str, folder: Place) {
        self.inline_code(code, &ShellState::new(folder));
    }

    /// Text that is typed into a running program, which may be a shell or an interpreter.
    pub(crate) fn typed_text(&mut self, text: &str, folder: Place) {
        let state = ShellState::new(folder);
        self.inline_code(text, &state);
        self.guess_line(text, &state);
    }

    /// Text that may be a shell line.
    pub(crate) fn guess_line_in(&mut self, text: &str, folder: Place) {
        self.guess_line(text, &ShellState::new(folder));
    }

    pub(crate) fn powershell_line(&mut self, script: &str, folder: Place) {
        self.powershell(script, &ShellState::new(folder));
    }

    /// Counts work. False once there has been too much, and then the line is not understood.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.effects.work += work;
        let affordable = self.effects.work <= MAX_WORK && self.effects.depth < MAX_DEPTH;
        if !affordable && !self.found.mode.in_project_script {
            let mode = std::mem::take(&mut self.found.mode);
            self.found.writes = true;
            self.found.hazard(
                HazardKind::NotUnderstood,
                "it is too long or too deep to follow",
            );
            self.found.mode = mode;
        }
        affordable
    }

    /// Runs one step a level deeper, if the limits allow it, and then restores the mode.
    fn deeper<T>(&mut self, work: usize, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(STEP + work).then(|| {
            let mode = self.found.mode;
            self.effects.depth += 1;
            let result = step(self);
            self.effects.depth -= 1;
            self.found.mode = mode;
            result
        })
    }
}
