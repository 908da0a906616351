//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::tree::word::{Atom, is_name_letter};
use crate::{Part, Word};

/// The work allowed for one word is this many times its length, which keeps a whole line linear.
const MAX_GROWTH: usize = 64;

/// The words that a scanned word stands for. Where that is too much or not certain, one computed word.
pub(crate) fn expand(atoms: Vec<Atom>) -> Vec<Word> {
    let Some(expanded) = alternatives(&atoms) else {
        let word = Word::from_atoms(atoms, true);
        let text = word.to_string();
        return vec![word.into_computed(text).into()];
    };
    if expanded.is_empty() {
        return vec![Word::from_atoms(atoms, true)];
    }
    expanded
        .into_iter()
        .filter(|atoms| !atoms.is_empty())
        .map(|atoms| Word::from_atoms(atoms, true))
        .collect()
}

/// Empty if there is nothing to expand.
fn alternatives(atoms: &[Atom]) -> Option<Vec<Vec<Atom>>> {
    if first_group(atoms)?.is_none() {
        return Some(Vec::new());
    }
    // Braces expand first, so `{$,}HOME` makes a variable, and a substitution would run once for each word.
    let plain = |atom: &Atom| match atom {
        Atom::Bare(letter) => *letter != '$',
        Atom::Part(part) => matches!(part, Part::Literal(_) | Part::Variable { .. }),
    };
    if !atoms.iter().all(plain) {
        return None;
    }
    let mut budget = size(atoms) * MAX_GROWTH;
    let (mut pending, mut finished) = (vec![atoms.to_vec()], Vec::new());
    while let Some(word) = pending.pop() {
        let Some(group) = first_group(&word)? else {
            finished.push(word);
            continue;
        };
        for choice in group.choices.iter().rev() {
            let next = [&word[..group.open], choice, &word[group.close + 1..]].concat();
            budget = budget.checked_sub(size(&next) + 1)?;
            pending.push(next);
        }
    }
    let lengthens_a_name = |pair: &[Atom]| matches!(pair, [Atom::Part(Part::Variable { .. }), Atom::Bare(next)] if is_name_letter(*next));
    (!finished
        .iter()
        .any(|word| word.windows(2).any(lengthens_a_name)))
    .then_some(finished)
}

fn size(atoms: &[Atom]) -> usize {
    let length = |atom: &Atom| match atom {
        Atom::Part(Part::Literal(text) | Part::Variable { name: text, .. }) => text.len() + 1,
        _ => 1,
    };
    atoms.iter().map(length).sum()
}

struct Group {
    open: usize,
    close: usize,
    choices: Vec<Vec<Atom>>,
}

/// The leftmost group, if there is one. The outer `None` means that shells may disagree.
fn first_group(atoms: &[Atom]) -> Option<Option<Group>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    let mut has_plain_pair = false;
    for (index, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Bare('{') => open.push(vec![index]),
            // Bash reads `{a},b}` as one group.
            Atom::Bare(',') if has_plain_pair => return None,
            Atom::Bare(',') => open
                .last_mut()
                .into_iter()
                .for_each(|cuts| cuts.push(index)),
            Atom::Bare('}') => {
                let Some(mut cuts) = open.pop() else { continue };
                cuts.push(index);
                if cuts.len() == 2 && range(&atoms[cuts[0] + 1..index]).is_none() {
                    has_plain_pair = true;
                } else if first.as_ref().is_none_or(|first| cuts[0] < first[0]) {
                    first = Some(cuts);
                }
            }
            _ => {}
        }
    }
    let Some(cuts) = first else { return Some(None) };
    let mut choices: Vec<_> = cuts
        .windows(2)
        .map(|pair| atoms[pair[0] + 1..pair[1]].to_vec())
        .collect();
    if let [only] = choices.as_slice() {
        choices = sequence(&range(only)?)?
            .iter()
            .map(|text| text.chars().map(Atom::Bare).collect())
            .collect();
    }
    Some(Some(Group {
        open: cuts[0],
        close: cuts[cuts.len() - 1],
        choices,
    }))
}

/// The text between braces, if it looks like `A..B`.
fn range(atoms: &[Atom]) -> Option<String> {
    let letter = |atom: &Atom| match atom {
        Atom::Bare(letter) if !"{}".contains(*letter) => Some(*letter),
        _ => None,
    };
    atoms
        .iter()
        .map(letter)
        .collect::<Option<String>>()
        .filter(|text| text.contains(".."))
}

fn sequence(range: &str) -> Option<Vec<String>> {
    let (first, last) = range.split_once("..")?;
    if let (&[first], &[last]) = (first.as_bytes(), last.as_bytes())
        && (first..=last).all(|letter| letter.is_ascii_alphanumeric())
    {
        return (first <= last).then(|| {
            (first..=last)
                .map(|letter| char::from(letter).into())
                .collect()
        });
    }
    let number = |text: &str| {
        text.parse::<u8>()
            .ok()
            .filter(|number| number.to_string() == text)
    };
    let numbers = number(first)?..=number(last)?;
    (!numbers.is_empty()).then(|| numbers.map(|number| number.to_string()).collect())
}
