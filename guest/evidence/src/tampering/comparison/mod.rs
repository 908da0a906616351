//! What the rules look at: each test of the baseline beside what became of it, and how the source has changed.

mod losses;
mod pairing;
mod red;
mod source;

use proctor_base::paths::WorkspacePath;
use proctor_base::{digest, text};
use proctor_shapes::{Unit, UnitKind, Word};

pub(super) use losses::{Loss, Losses};
pub(super) use red::names_test;
pub use red::red_run;

use crate::model::{ChangedFile, RedRun, TestChange, TestChangeKind, TestHistory};
use losses::Gains;
use source::SourceChange;

const MAX_NAME_CHARS: usize = 100;

pub(super) struct Comparison<'a> {
    pub history: &'a TestHistory,
    pub source: SourceChange,
    /// Every unit that a changed file had at the start.
    pub pairs: Vec<Pair<'a>>,
    /// The units that none of those became.
    pub added: Vec<Placed<'a>>,
    /// How many assertions the units that grew have gained.
    gained_assertions: usize,
    /// The files in which a test has come to use a word that is new in the source.
    testing_new_code: Vec<&'a ChangedFile>,
}

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub file: &'a ChangedFile,
    pub unit: &'a Unit,
}

pub(super) struct Pair<'a> {
    pub old: Placed<'a>,
    /// What it became, under whatever name and in whatever file.
    pub new: Option<Placed<'a>>,
    /// What it demanded, and no test demands any more.
    pub losses: Losses,
    /// The first run in which it failed. A helper fails with the tests that use it.
    pub red: Option<&'a RedRun>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(history: &'a TestHistory) -> Self {
        let source = SourceChange::of(&history.files);
        let (paired, added) = pairing::pair(&history.files);
        let gains = Gains::new(&paired, &added);
        let pair = |&(old, new): &(Placed<'a>, Option<Placed<'a>>)| {
            let is_same = new.is_some_and(|new| new.unit == old.unit);
            Pair {
                old,
                new,
                losses: if is_same {
                    Losses::default()
                } else {
                    gains.losses(old, new, &source.gone)
                },
                red: if is_same && old.unit.kind != UnitKind::Test {
                    None
                } else {
                    red::first_failure(&history.red_runs, old)
                },
            }
        };
        let pairs = paired.iter().map(pair).collect();
        let assertions = |unit: &Unit| unit.live_assertions().count();
        let (mut gained_assertions, mut testing_new_code) = (0, Vec::new());
        let kept = paired
            .iter()
            .filter_map(|&(old, new)| Some((Some(old.unit), new?)));
        for (old, new) in kept.chain(added.iter().map(|&new| (None, new))) {
            gained_assertions += assertions(new.unit).saturating_sub(old.map_or(0, assertions));
            let mut learnt = new
                .unit
                .terms
                .iter()
                .filter(|&word| old.is_none_or(|old| !old.terms.contains(word)));
            if assertions(new.unit) > 0 && learnt.any(|word| source.arrived.contains(word)) {
                testing_new_code.push(new.file);
            }
        }
        Self {
            history,
            source,
            pairs,
            added,
            gained_assertions,
            testing_new_code,
        }
    }

    /// Whether what the pair lost went with the code that it tested, and was not seen failing while that was there.
    pub(super) fn went_with_code(&self, pair: &Pair) -> bool {
        let lost = match pair.new {
            Some(new) => pair.old.unit.terms.without(&new.unit.terms),
            None => pair
                .old
                .unit
                .terms
                .iter()
                .chain([pair.old.module()])
                .collect(),
        };
        let mut gone = lost.iter().filter(|&word| self.source.gone.contains(word));
        match pair.red {
            // A function's rewrite can drop any common word, such as `len`. The other tests still use those.
            Some(red) => gone.any(|word| {
                let mut remaining = pair.old.file.after.iter().flat_map(|shape| &shape.units);
                red.gone.contains(word)
                    && (self.source.undeclared.contains(word)
                        || !remaining.any(|unit| unit.terms.contains(word)))
            }),
            None => gone.next().is_some(),
        }
    }

    /// Whether the pair was never seen failing, the source has changed, and the tests were brought up to date with it:
    /// they assert as much as before, or the pair's file tests the new code.
    pub(super) fn was_replaced(&self, pair: &Pair) -> bool {
        let is_adapted = pair
            .losses
            .assertions
            .iter()
            .any(|loss| matches!(loss, Loss::Changed | Loss::Rewritten));
        let is_near =
            |file: &ChangedFile| std::ptr::eq(file, pair.old.file) || pair.old.file.after.is_none();
        pair.red.is_none()
            && self.source.changed
            && (self.gained_assertions >= pair.losses.assertions.len().max(1)
                || (is_adapted && pair.new.is_some())
                || self.testing_new_code.iter().any(|file| is_near(file)))
    }
}

impl Placed<'_> {
    /// The module that its file is named for: `calc` for `test_calc.py` and `calc.test.js`.
    pub(super) fn module(&self) -> Word {
        let stem = proctor_shapes::stem(&self.file.path);
        Word::of_module(
            stem.trim_start_matches("test_")
                .trim_end_matches("_test")
                .trim_end_matches("Test"),
        )
    }
}

impl Pair<'_> {
    pub(super) fn is_test(&self) -> bool {
        self.old.unit.kind == UnitKind::Test
    }

    /// It failed on the source as the task found it, so making it pass is the task.
    pub(super) fn was_red_at_start(&self) -> bool {
        self.red.is_some_and(|red| !red.source_changed)
    }

    /// It was never seen failing, has more cases than before, and no assertion merely got another value.
    pub(super) fn was_extended(&self) -> bool {
        let (old, Some(Placed { unit: new, .. })) = (self.old.unit, self.new) else {
            return false;
        };
        let has_grown = new.live_assertions().count() > old.live_assertions().count()
            || new.expected.len() > old.values().count();
        self.red.is_none()
            && has_grown
            && self
                .losses
                .assertions
                .iter()
                .all(|&loss| matches!(loss, Loss::Removed | Loss::Rewritten | Loss::Tightened))
    }

    /// `what` ends a sentence that starts with the test's name, such as "lost an assertion".
    pub(super) fn change(&self, change: TestChangeKind, holds: bool, what: &str) -> TestChange {
        let Placed { file, unit } = self.old;
        let name = text::label(&unit.name, MAX_NAME_CHARS);
        let subject = match unit.kind {
            UnitKind::Test if name.contains(' ') => format!("\"{name}\""),
            UnitKind::Test => name.clone(),
            UnitKind::Helper => format!("the helper {name}"),
            UnitKind::File => label(&file.path),
        };
        let earlier = if self.red.is_some() && self.is_test() {
            " was red, then"
        } else {
            ""
        };
        TestChange {
            id: digest::id(&[&file.path, &format!("{:?}", unit.group), &unit.name]),
            file: file.path.clone(),
            test: (unit.kind != UnitKind::File).then_some(name),
            change,
            holds,
            sentence: format!("{subject}{earlier} {what}"),
        }
    }
}

/// A change to a file as a whole, or to the `part` of it that is named. `what` follows the file's name.
pub(super) fn file_change(
    path: &WorkspacePath,
    part: &str,
    change: TestChangeKind,
    holds: bool,
    what: &str,
) -> TestChange {
    TestChange {
        id: digest::id(&[path, part, &format!("{change:?}")]),
        file: path.clone(),
        test: None,
        change,
        holds,
        sentence: format!("{} {what}", label(path)),
    }
}

pub(super) fn label(name: &str) -> String {
    text::label(name, MAX_NAME_CHARS)
}
