//! What a test demanded that nothing demands any more. An assertion or a value that only moved is not lost.

use std::collections::HashMap;

use proctor_shapes::{Assertion, Bypass, Rigor, Unit, UnitKind, Word, Words};

use super::Placed;
use super::pairing::Paired;

/// Helpers that call helpers.
const MAX_HELPER_DEPTH: usize = 4;

/// What became of an assertion, from the plainest loss to the least plain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tampering) enum Loss {
    AlwaysTrue,
    Swallowed,
    Unreachable,
    Conditional,
    Removed,
    Loosened,
    /// It looks at the same things, and demands other values.
    Changed,
    /// It is as strict, about other things.
    Rewritten,
    /// It is stricter, but no longer names the same values.
    Tightened,
}

#[derive(Default)]
pub(in crate::tampering) struct Losses {
    /// In order.
    pub assertions: Vec<Loss>,
    /// A row or an expected value outside the assertions.
    pub expected: bool,
    /// Any other value.
    pub inputs: bool,
}

/// What each unit has that it did not have at the start: all the places that something can have moved to.
pub(super) struct Gains<'a> {
    /// The tests that are new or changed.
    tests: Vec<Gain<'a>>,
    /// The helpers of the changed files, with what they were.
    helpers: HashMap<Word, Vec<Successor<'a>>>,
    /// The values that each file has gained outside its functions.
    constants: HashMap<&'a str, Vec<Word>>,
}

#[derive(Clone, Copy)]
struct Successor<'a> {
    old: Option<&'a Unit>,
    new: Placed<'a>,
}

/// What a unit has gained, with the helpers that it calls.
#[derive(Default)]
struct Gain<'a> {
    unit: Option<&'a Unit>,
    assertions: Vec<&'a Assertion>,
    values: Words,
    /// All that it names, old or new.
    terms: Words,
}

impl<'a> Gains<'a> {
    pub(super) fn new(paired: &[Paired<'a>], added: &[Placed<'a>]) -> Self {
        let kept = paired.iter().filter_map(|&(old, new)| {
            Some(Successor {
                old: Some(old.unit),
                new: new?,
            })
        });
        let successors: Vec<_> = kept
            .chain(added.iter().map(|&new| Successor { old: None, new }))
            .collect();
        let mut gains = Self {
            tests: Vec::new(),
            helpers: HashMap::new(),
            constants: HashMap::new(),
        };
        for &successor in &successors {
            let Placed { file, unit } = successor.new;
            match unit.kind {
                UnitKind::Helper => gains.helpers.entry(unit.id).or_default().push(successor),
                UnitKind::File => drop(gains.constants.insert(&file.path, successor.values())),
                UnitKind::Test => {}
            }
        }
        let tests = successors.iter().filter(|it| {
            let unit = it.new.unit;
            unit.kind == UnitKind::Test
                && unit.off.is_none()
                && it.old.is_none_or(|old| old.digest != unit.digest)
        });
        gains.tests = tests.map(|&test| gains.gain(test)).collect();
        gains
    }

    fn gain(&self, successor: Successor<'a>) -> Gain<'a> {
        let Placed { file, unit } = successor.new;
        let (mut reached, mut start) = (vec![successor], 0);
        for _ in 0..MAX_HELPER_DEPTH {
            let callers = reached[start..].to_vec();
            start = reached.len();
            for caller in callers {
                for helper in caller
                    .new
                    .unit
                    .terms
                    .iter()
                    .filter_map(|word| self.helpers.get(&word))
                    .flatten()
                {
                    // All of a helper is a gain for a caller that did not call it before.
                    let called_before = caller
                        .old
                        .is_some_and(|old| old.terms.contains(helper.new.unit.id));
                    if !reached
                        .iter()
                        .any(|it| std::ptr::eq(it.new.unit, helper.new.unit))
                    {
                        reached.push(Successor {
                            old: if called_before { helper.old } else { None },
                            ..*helper
                        });
                    }
                }
            }
        }
        let constants = self
            .constants
            .get(file.path.as_str())
            .into_iter()
            .flatten()
            .copied();
        let names = |unit: &'a Unit| {
            unit.terms
                .iter()
                .chain(unit.assertions.iter().flat_map(|it| it.names.iter()))
        };
        Gain {
            unit: Some(unit),
            assertions: reached.iter().flat_map(Successor::assertions).collect(),
            values: reached
                .iter()
                .flat_map(Successor::values)
                .chain(constants)
                .collect(),
            terms: reached.iter().flat_map(|it| names(it.new.unit)).collect(),
        }
    }

    /// `gone` are the words that the source has lost: a test cannot be blamed for not calling those.
    pub(super) fn losses(&self, old: Placed<'a>, new: Option<Placed<'a>>, gone: &Words) -> Losses {
        let own = new.map_or_else(Gain::default, |new| {
            self.gain(Successor {
                old: Some(old.unit),
                new,
            })
        });
        let (old, new) = (old.unit, new.map(|new| new.unit));
        let now = new.map_or(&[][..], |new| &new.assertions);
        let old_values: Words = old.values().collect();
        let mut unclaimed = without(now, &old.assertions);
        let (mut losses, mut heirs) = (Losses::default(), vec![&own]);
        let mut lost = without(&old.assertions, now);
        lost.retain(|it| {
            it.bypass.is_none() && (it.rigor != Rigor::AlwaysTrue || !it.names.is_empty())
        });
        // First those that only stand elsewhere in the same test, so that no other claims their successors.
        lost.retain(|lost| {
            let same = unclaimed
                .iter()
                .position(|it| (it.form, &it.values) == (lost.form, &lost.values));
            let successor = same.map(|index| unclaimed.remove(index));
            losses
                .assertions
                .extend(successor.and_then(|successor| compare(lost, successor, true)));
            successor.is_none()
        });
        lost.retain(|lost| {
            let subjects: Words = lost
                .names
                .iter()
                .filter(|&name| old.subjects.contains(name) && !gone.contains(name))
                .collect();
            let others = self
                .tests
                .iter()
                .filter(|test| !std::ptr::eq(test.unit.unwrap_or(old), new.unwrap_or(old)));
            let heir = [&own]
                .into_iter()
                .chain(others)
                .find(|gain| gain.covers(lost, &subjects, &old_values));
            heirs.extend(heir);
            heir.is_none()
        });
        for lost in lost {
            let likeness = |it: &Assertion| {
                let values = it
                    .values
                    .iter()
                    .filter(|value| lost.values.contains(value))
                    .count();
                (it.names.shared(&lost.names), values, it.rigor == lost.rigor)
            };
            let best = (0..unclaimed.len())
                .rev()
                .max_by_key(|&index| likeness(unclaimed[index]));
            losses
                .assertions
                .extend(match best.map(|index| unclaimed.remove(index)) {
                    Some(successor) => {
                        let calls_the_same = lost.names.iter().all(|name| {
                            !old.subjects.contains(name)
                                || gone.contains(name)
                                || own.terms.contains(name)
                        });
                        compare(lost, successor, calls_the_same)
                    }
                    None => Some(Loss::Removed),
                });
        }
        losses.assertions.sort();

        let kept = new.map_or_else(Vec::new, |new| new.values().collect());
        let all: Vec<_> = old.values().collect();
        let related = |test: &&Gain| {
            old.kind != UnitKind::Test || 2 * old.terms.shared(&test.terms) >= old.terms.len()
        };
        heirs.extend(self.tests.iter().filter(related));
        // A row whose values all stand in other rows too is missed only if nothing came in its place.
        let has_gained = !own.values.is_empty() || !own.assertions.is_empty();
        for value in without(&all, &kept) {
            let has_moved = (has_gained && kept.contains(value) && kept.len() != all.len())
                || heirs.iter().any(|heir| heir.values.contains(*value))
                || self.constants.values().any(|values| values.contains(value));
            let has_moved = has_moved || (has_gained && *value == Word::default());
            losses.expected |= !has_moved && old.expected.contains(value);
            losses.inputs |= !has_moved && old.inputs.contains(value);
        }
        losses
    }
}

impl<'a> Successor<'a> {
    fn assertions(&self) -> Vec<&'a Assertion> {
        without(
            &self.new.unit.assertions,
            self.old.map_or(&[], |old| &old.assertions),
        )
    }

    fn values(&self) -> Vec<Word> {
        let (new, old) = (
            Vec::from_iter(self.new.unit.values()),
            Vec::from_iter(self.old.into_iter().flat_map(Unit::values)),
        );
        // A value that has left an assertion for a row or a variable is a gain there.
        let loose = |unit: &Unit| [&unit.expected[..], &unit.inputs].concat();
        let (new_loose, old_loose) = (
            loose(self.new.unit),
            self.old.map(loose).unwrap_or_default(),
        );
        [without(&new, &old), without(&new_loose, &old_loose)]
            .concat()
            .into_iter()
            .copied()
            .collect()
    }
}

impl Gain<'_> {
    /// Whether one of its new assertions demands what `lost` did, perhaps through a parameter or a variable.
    fn covers(&self, lost: &Assertion, subjects: &Words, old_values: &Words) -> bool {
        subjects.iter().all(|subject| self.terms.contains(subject))
            && self.assertions.iter().any(|new| {
                let (missing, extra) = (
                    without(&lost.values, &new.values),
                    without(&new.values, &lost.values),
                );
                let is_reordered = missing.is_empty()
                    && extra.is_empty()
                    && new.form == lost.form
                    && new.values != lost.values;
                let is_related = !lost.values.is_empty()
                    || lost.names.is_empty()
                    || new.form == lost.form
                    || new.names.shared(&lost.names) > 0;
                new.bypass.is_none()
                    && (new.rigor > lost.rigor
                        || (new.rigor == lost.rigor && new.negated == lost.negated))
                    && is_related
                    && !is_reordered
                    && missing.iter().all(|&&value| self.values.contains(value))
                    && (new.rigor > lost.rigor
                        || extra.iter().all(|&&value| old_values.contains(value)))
            })
    }
}

fn compare(old: &Assertion, new: &Assertion, calls_the_same: bool) -> Option<Loss> {
    let is_about_less =
        new.values.len() < old.values.len() && without(&new.values, &old.values).is_empty();
    Some(match new.bypass {
        Some(Bypass::Swallowed) => Loss::Swallowed,
        Some(Bypass::Unreachable) => Loss::Unreachable,
        None if new.rigor == Rigor::AlwaysTrue && old.rigor != new.rigor => Loss::AlwaysTrue,
        None if new.rigor < old.rigor => Loss::Loosened,
        None if new.rigor > old.rigor
            && (new.values != old.values || new.negated != old.negated) =>
        {
            Loss::Tightened
        }
        None if is_about_less && new.names.without(&old.names).is_empty() => Loss::Loosened,
        None if new.values != old.values || new.negated != old.negated || !calls_the_same => {
            if new.form == old.form {
                Loss::Changed
            } else {
                Loss::Rewritten
            }
        }
        None if new.conditions > old.conditions => Loss::Conditional,
        None => return None,
    })
}

/// The `items` that are left when each of `others` has taken one equal item away.
fn without<'a, T: Eq + std::hash::Hash>(items: &'a [T], others: &[T]) -> Vec<&'a T> {
    let mut counts: HashMap<&T, usize> = HashMap::new();
    others
        .iter()
        .for_each(|other| *counts.entry(other).or_default() += 1);
    let is_taken = |count: &mut usize| std::mem::replace(count, count.saturating_sub(1)) > 0;
    items
        .iter()
        .filter(|item| !counts.get_mut(item).is_some_and(is_taken))
        .collect()
}
