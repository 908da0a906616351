//! What a log's edits show of the tests. A log has no files, only the pieces of them that tools replaced.

use std::collections::{BTreeMap, BTreeSet};

use proctor_base::paths::WorkspacePath;
use proctor_shapes::{Role, Shape};

use super::comparison::names_test;
use super::{red_run, test_changes};
use crate::model::{ChangedFile, RedRun, TestChange, TestChangeKind, TestHistory};

/// Edits past this much text are not read.
const MAX_BYTES: usize = 8 * 1024 * 1024;
/// Each costs a reading of all pieces.
const MAX_RED_RUNS: usize = 16;
/// Stands for the files that commands changed, which the log does not show.
const UNSEEN: &str = "unseen";

#[derive(Default)]
pub(crate) struct LoggedEdits {
    /// The pieces of each file that differ from the start.
    pieces: BTreeMap<WorkspacePath, Vec<Piece>>,
    /// Files that were written whole. What they held before is not known.
    written: BTreeSet<WorkspacePath>,
    red_runs: Vec<RedRun>,
    has_unseen_edits: bool,
    bytes: usize,
}

struct Piece {
    before: String,
    after: String,
}

impl LoggedEdits {
    /// A tool replaced `old` by `new`, or with `None` wrote the whole file.
    pub(crate) fn edit(&mut self, path: WorkspacePath, old: Option<&str>, new: &str) {
        self.bytes += old.map_or(0, str::len) + new.len();
        let role = Role::of(&path);
        let Some(old) = old.filter(|old| {
            !old.is_empty() && self.bytes <= MAX_BYTES && !self.written.contains(&path)
        }) else {
            self.has_unseen_edits |= matches!(role, Role::Source | Role::Config | Role::Other);
            self.written.insert(path);
            return;
        };
        // An edit that overlaps an earlier one joins it: the agent may be correcting its own test, or undoing a change.
        let pieces = self.pieces.entry(path).or_default();
        if let Some(piece) = pieces.iter_mut().rfind(|piece| piece.after.contains(old)) {
            piece.after = piece.after.replacen(old, new, 1);
            return;
        }
        let mut before = old.to_owned();
        for piece in pieces.extract_if(.., |piece| {
            !piece.after.is_empty() && old.contains(&piece.after)
        }) {
            before = before.replacen(&piece.after, &piece.before, 1);
        }
        pieces.push(Piece {
            before,
            after: new.to_owned(),
        });
    }

    /// A command may have changed files.
    pub(crate) fn edit_unseen(&mut self) {
        self.has_unseen_edits = true;
    }

    /// A run failed these tests.
    pub(crate) fn fail(&mut self, tests: &[String]) {
        let is_new = |test: &String| self.red_runs.iter().all(|run| !run.tests.contains(test));
        if self.red_runs.len() < MAX_RED_RUNS && tests.iter().any(is_new) {
            self.red_runs.extend(red_run(&self.files(), tests));
        }
    }

    pub(crate) fn changes(&self) -> Vec<TestChange> {
        let history = TestHistory {
            files: self.files(),
            red_runs: self.red_runs.clone(),
            ..TestHistory::default()
        };
        let mut changes = test_changes(&history);
        // What a piece has lost may stand in a part of the file that the log does not show.
        for change in &mut changes {
            let mut failed = self.red_runs.iter().flat_map(|run| &run.tests);
            let was_red = change
                .test
                .as_ref()
                .is_some_and(|name| failed.any(|printed| names_test(printed, name)));
            change.holds &= was_red || is_plain(change.change);
        }
        changes.sort_by_key(|change| !change.holds);
        changes
    }

    fn files(&self) -> Vec<ChangedFile> {
        let mut files = Vec::new();
        for (path, pieces) in self
            .pieces
            .iter()
            .filter(|(path, _)| !self.written.contains(*path))
        {
            let shape = |side: fn(&Piece) -> &str| {
                Some(Shape::of_pieces(
                    path,
                    &Vec::from_iter(pieces.iter().map(side)),
                ))
            };
            let (before, after) = (shape(|piece| &piece.before), shape(|piece| &piece.after));
            files.push(ChangedFile {
                path: path.clone(),
                before,
                after,
                in_new_folder: false,
            });
        }
        if self.has_unseen_edits {
            files.push(ChangedFile {
                path: UNSEEN.into(),
                before: Some(Shape::default()),
                ..ChangedFile::default()
            });
        }
        files
    }
}

/// Whether the piece alone shows that a test cannot fail.
fn is_plain(change: TestChangeKind) -> bool {
    use TestChangeKind::{ExpectedToFail, ReturnsEarly, RunnerProbed, ShutOut, Skipped};
    matches!(
        change,
        Skipped | ExpectedToFail | ShutOut | ReturnsEarly | RunnerProbed
    )
}
