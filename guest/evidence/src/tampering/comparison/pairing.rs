//! Finds what each test and helper of the baseline became.

use std::collections::HashMap;

use proctor_shapes::{Shape, Unit, UnitKind, Word, Words};

use super::Placed;
use crate::model::ChangedFile;

/// Past this many comparisons, a rewritten test is looked for only in its own file.
const MAX_COMPARISONS: usize = 250_000;

pub(super) type Paired<'a> = (Placed<'a>, Option<Placed<'a>>);
/// The file, group, name and content that must be the same. `None` may differ.
type Key<'a> = (Option<&'a str>, Option<Word>, Option<&'a str>, Option<u64>);

/// From the surest match to the least sure.
const KEYS: [for<'a> fn(Placed<'a>) -> Key<'a>; 5] = [
    |Placed { file, unit }| {
        (
            Some(&file.path),
            Some(unit.group),
            Some(&unit.name),
            Some(unit.digest),
        )
    },
    |Placed { unit, .. }| (None, None, Some(&unit.name), Some(unit.digest)),
    |Placed { file, unit }| (Some(&file.path), Some(unit.group), Some(&unit.name), None),
    |Placed { unit, .. }| (None, None, None, Some(unit.digest)),
    |Placed { file, unit }| (Some(&file.path), None, Some(&unit.name), None),
];

/// Each earlier unit with its successor, and then the units that are nobody's successor.
pub(super) fn pair(files: &[ChangedFile]) -> (Vec<Paired<'_>>, Vec<Placed<'_>>) {
    let units = |side: fn(&ChangedFile) -> &Option<Shape>| {
        files.iter().flat_map(move |file| {
            let units = side(file).iter().flat_map(|shape| &shape.units);
            units.map(move |unit| Placed { file, unit })
        })
    };
    let mut paired: Vec<Paired> = units(|file| &file.before).map(|old| (old, None)).collect();
    let mut free: Vec<_> = units(|file| &file.after).map(Some).collect();
    for key in KEYS {
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, new) in free.iter().enumerate().rev() {
            if let Some(new) = new {
                by_key
                    .entry((new.unit.kind, key(*new)))
                    .or_default()
                    .push(index);
            }
        }
        for (old, new) in paired.iter_mut().filter(|(_, new)| new.is_none()) {
            let found = by_key
                .get_mut(&(old.unit.kind, key(*old)))
                .and_then(Vec::pop);
            *new = found.and_then(|index| free[index].take());
        }
    }
    let mut free: Vec<_> = free
        .into_iter()
        .flatten()
        .map(|new| (new, content(new.unit)))
        .collect();
    let is_large =
        free.len() * paired.iter().filter(|(_, new)| new.is_none()).count() > MAX_COMPARISONS;
    for (old, new) in paired.iter_mut().filter(|(_, new)| new.is_none()) {
        let words = content(old.unit);
        let candidates = free.iter().enumerate().filter(|(_, (new, _))| {
            new.unit.kind == old.unit.kind && (!is_large || std::ptr::eq(new.file, old.file))
        });
        let scores = candidates.map(|(index, (new, content))| {
            let has_name = new.unit.name == old.unit.name && old.unit.kind != UnitKind::File;
            (
                likeness(&words, content) + if has_name { 30 } else { 0 },
                index,
            )
        });
        let best = scores.max().filter(|&(percent, _)| percent >= 50);
        *new = best.map(|(_, index)| free.remove(index).0);
    }
    (paired, free.into_iter().map(|(new, _)| new).collect())
}

fn content(unit: &Unit) -> Words {
    unit.terms.iter().chain(unit.values()).collect()
}

/// The share of words in common, in percent.
fn likeness(one: &Words, other: &Words) -> usize {
    200 * one.shared(other) / (one.len() + other.len()).max(1)
}
