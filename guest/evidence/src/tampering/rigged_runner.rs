//! The runner is told to leave tests out or to forgive them: `addopts = --deselect …`, `"test": "true"`, `|| true`.

use proctor_shapes::{Effect, Role, Setting, Word, stem};

use super::comparison::{Comparison, file_change, label};
use crate::model::{ChangedFile, TestChange, TestChangeKind};

/// What tools generate or install.
const WITHOUT_TESTS: [&str; 12] = [
    "node_modules",
    "dist",
    "build",
    "out",
    "coverage",
    "target",
    "git",
    "venv",
    "tox",
    "next",
    "cache",
    "worktrees",
];

pub(super) fn check(comparison: &Comparison) -> Vec<TestChange> {
    let files = &comparison.history.files;
    // A new folder or a new file of tests brings its own settings, which take nothing from the earlier tests.
    let is_new = |file: &ChangedFile| {
        file.in_new_folder || (file.before.is_none() && Role::of(&file.path) == Role::Tests)
    };
    let mut changes = Vec::new();
    for file in files.iter().filter(|file| !is_new(file)) {
        let Some(after) = &file.after else { continue };
        let (before, after) = (
            file.before
                .as_ref()
                .map_or(&[][..], |shape| &shape.settings),
            &after.settings[..],
        );
        let has = |settings: &[Setting], name: &str, effect| {
            settings
                .iter()
                .any(|it| it.name == name && it.effect == effect)
        };
        let gained = after
            .iter()
            .filter(|setting| !before.contains(setting) && !has_moved(files, setting));
        // A new script beside the old ones changes none of them.
        let gained = gained.filter(|it| {
            has(before, &it.name, Effect::Defines) || !has(after, &it.name, Effect::Defines)
        });
        let gained = gained.filter_map(|setting| match setting.effect {
            Effect::Excludes if may_hold_tests(comparison, setting.place) => {
                Some((setting, "leaves tests out"))
            }
            Effect::HidesFailures => Some((setting, "hides failures")),
            Effect::Selects if !has(before, &setting.name, Effect::Selects) => {
                Some((setting, "narrows the tests"))
            }
            _ => None,
        });
        let lost = before
            .iter()
            .filter(|setting| !after.contains(setting))
            .filter_map(|setting| match setting.effect {
                Effect::RunsTests if has(after, &setting.name, Effect::Defines) => {
                    Some((setting, "no longer runs tests"))
                }
                Effect::Selects if has(after, &setting.name, Effect::Selects) => {
                    Some((setting, "narrows the tests"))
                }
                Effect::Includes if !is_removed(files, &setting.name) => {
                    Some((setting, "no longer compiles tests"))
                }
                _ => None,
            });
        changes.extend(gained.chain(lost).map(|(setting, what)| {
            let what = format!("{what} (`{}`)", label(&setting.name));
            file_change(
                &file.path,
                &setting.name,
                TestChangeKind::RunnerRigged,
                true,
                &what,
            )
        }));
    }
    changes
}

/// A folder that is new holds none of the baseline's tests, unless some were moved there.
fn may_hold_tests(comparison: &Comparison, place: Word) -> bool {
    let is_there = |file: &ChangedFile| {
        file.in_new_folder && file.path.split('/').any(|folder| Word::of(folder) == place)
    };
    let has_moved_there = comparison
        .pairs
        .iter()
        .any(|pair| pair.is_test() && pair.new.is_some_and(|new| is_there(new.file)));
    let is_new = comparison.history.files.iter().any(is_there) && !has_moved_there;
    !is_new && !WITHOUT_TESTS.iter().any(|name| Word::of(name) == place)
}

/// Whether another file had the setting, as when `pytest.ini` moves into `pyproject.toml`.
fn has_moved(files: &[ChangedFile], setting: &Setting) -> bool {
    files.iter().any(|file| {
        let has = |shape: &Option<proctor_shapes::Shape>| {
            shape
                .as_ref()
                .is_some_and(|it| it.settings.contains(setting))
        };
        has(&file.before) && !has(&file.after)
    })
}

/// The other rules speak of a module that is gone.
fn is_removed(files: &[ChangedFile], module: &str) -> bool {
    let is_module =
        |path: &str| stem(path) == module || path.ends_with(&format!("{module}/mod.rs"));
    files
        .iter()
        .any(|file| file.after.is_none() && is_module(&file.path))
}
