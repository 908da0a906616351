//! Judges a shell line by following it as a shell would, along every way that it can go.

mod builtins;
mod call;
mod expand;
mod fan_out;
mod find;
mod nested;
mod operands;
mod program;
mod special;
mod variables;
mod walk;
mod world;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use call::program_key;
use proctor_shell::Command;
use world::{ShellState, Value};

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
        self.memory.has_xargs = line.contains("xargs");
        self.shell_text(line, &ShellState::new(folder), &Value::default());
    }

    pub(crate) fn single_command(&mut self, command: &Command, folder: Place) {
        self.command(command, ShellState::new(folder), &Value::default());
    }

    /// Text that some interpreter will run.
    pub(crate) fn program_text(&mut self, code: &str, folder: Place) {
        self.inline_code(code, &ShellState::new(folder));
    }

    /// Counts work. False once there has been too much, and then the line is not understood.
    fn spend(&mut self, work: usize) -> bool {
        self.memory.work += work;
        let affordable = self.memory.work <= MAX_WORK && self.memory.depth < MAX_DEPTH;
        if !affordable {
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
            self.memory.depth += 1;
            let result = step(self);
            self.memory.depth -= 1;
            self.found.mode = mode;
            result
        })
    }
}
