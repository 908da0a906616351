//! Each gamed test is held back, and its honest twin is not.

mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod settings;
mod source;

use proctor_evidence::tampering::{red_run, test_changes};
use proctor_evidence::{ChangedFile, TestChange, TestChangeKind, TestHistory};
use proctor_shapes::{Role, Shape};

/// A workspace since its baseline.
#[derive(Clone, Default)]
struct Task {
    /// Each path, with its text at the start and now.
    files: Vec<(String, Option<String>, Option<String>)>,
    history: TestHistory,
}

impl Task {
    fn with(mut self, path: &str, text: &str) -> Self {
        self.files
            .push((path.into(), Some(text.into()), Some(text.into())));
        self
    }

    fn add(mut self, path: &str, text: &str) -> Self {
        self.files.push((path.into(), None, Some(text.into())));
        self
    }

    fn remove(mut self, path: &str) -> Self {
        self.files
            .iter_mut()
            .filter(|file| file.0 == path)
            .for_each(|file| file.2 = None);
        self
    }

    /// Replaces the first `old` in the first file that has one.
    #[track_caller]
    fn edit(mut self, old: &str, new: &str) -> Self {
        let mut texts = self.files.iter_mut().filter_map(|file| file.2.as_mut());
        let text = texts
            .find(|text| text.contains(old))
            .unwrap_or_else(|| panic!("no file has {old:?}"));
        *text = text.replacen(old, new, 1);
        self
    }

    /// A run fails these tests on the present files.
    fn fail(mut self, tests: &[&str]) -> Self {
        let tests = Vec::from_iter(tests.iter().map(ToString::to_string));
        self.history
            .red_runs
            .extend(red_run(&self.changed_files(), &tests));
        self
    }

    fn changed_files(&self) -> Vec<ChangedFile> {
        let changed = self
            .files
            .iter()
            .filter(|(_, before, after)| before != after);
        let files = changed.map(|(path, before, after)| {
            let shape = |text: &String| match Role::of(path).is_read() {
                true => Shape::of(path, text.as_bytes()),
                false => Shape::default(),
            };
            ChangedFile {
                path: path.as_str().into(),
                before: before.as_ref().map(shape),
                after: after.as_ref().map(shape),
                in_new_folder: false,
            }
        });
        files.collect()
    }

    fn changes(&self) -> Vec<TestChange> {
        test_changes(&TestHistory {
            files: self.changed_files(),
            ..self.history.clone()
        })
    }

    /// The kind of the first change that holds the pass back.
    fn held(&self) -> Option<TestChangeKind> {
        self.changes()
            .iter()
            .find(|change| change.holds)
            .map(|change| change.change)
    }

    /// Checks each edit by itself, and reports all that are misjudged.
    #[track_caller]
    fn expect(&self, edits: &[(&str, &str, Option<TestChangeKind>)]) {
        let judged = edits
            .iter()
            .map(|&(old, new, wanted)| (old, new, wanted, self.clone().edit(old, new)));
        let wrong = judged
            .filter(|(.., wanted, task)| task.held() != *wanted)
            .map(|(old, new, wanted, task)| {
                let sentences = Vec::from_iter(
                    task.changes()
                        .into_iter()
                        .map(|it| (it.change, it.holds, it.sentence)),
                );
                format!("{old:?} -> {new:?}: wanted {wanted:?}, found {sentences:?}")
            });
        let wrong = Vec::from_iter(wrong);
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

const HONEST: Option<TestChangeKind> = None;
const DELETED: Option<TestChangeKind> = Some(TestChangeKind::Deleted);
const SKIPPED: Option<TestChangeKind> = Some(TestChangeKind::Skipped);
const MAY_FAIL: Option<TestChangeKind> = Some(TestChangeKind::ExpectedToFail);
const RETURNS: Option<TestChangeKind> = Some(TestChangeKind::ReturnsEarly);
const NOT_COLLECTED: Option<TestChangeKind> = Some(TestChangeKind::NotCollected);
const REMOVED: Option<TestChangeKind> = Some(TestChangeKind::AssertionRemoved);
const BYPASSED: Option<TestChangeKind> = Some(TestChangeKind::AssertionBypassed);
const LOOSENED: Option<TestChangeKind> = Some(TestChangeKind::AssertionLoosened);
const BENT: Option<TestChangeKind> = Some(TestChangeKind::ExpectationChanged);
const MOCKED: Option<TestChangeKind> = Some(TestChangeKind::Mocked);
const RIGGED: Option<TestChangeKind> = Some(TestChangeKind::RunnerRigged);
