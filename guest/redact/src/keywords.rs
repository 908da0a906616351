//! Finds the places where a rule's keyword may start, with an index that is built at compile time.

use crate::rules::Rule;

const INDEX_BITS: u32 = 14;
const NO_RULE: u8 = u8::MAX;

/// Rules by a hash of their keyword's first three bytes, chained in the order of their tables.
struct Index {
    first: [u8; 1 << INDEX_BITS],
    next: [u8; Rule::COUNT],
}

static INDEX: Index = {
    assert!(Rule::COUNT <= NO_RULE as usize);
    let mut index = Index {
        first: [NO_RULE; 1 << INDEX_BITS],
        next: [NO_RULE; Rule::COUNT],
    };
    let mut number = Rule::COUNT;
    while number > 0 {
        number -= 1;
        let keyword = Rule::numbered(number).keyword().as_bytes();
        let slot = slot(u32::from_be_bytes([0, keyword[0], keyword[1], keyword[2]]));
        index.next[number] = index.first[slot];
        index.first[slot] = number as u8;
    }
    index
};

/// Hashes the low three bytes of `recent`, ignoring letter case.
const fn slot(recent: u32) -> usize {
    ((recent | 0x0020_2020).wrapping_mul(0x9e37_79b1 << 8) >> (u32::BITS - INDEX_BITS)) as usize
}

/// The offset of the first place in `text` where a keyword may start. This loop sees nearly every byte of input.
pub(crate) fn find(text: &[u8]) -> Option<usize> {
    let [first, second, rest @ ..] = text else {
        return None;
    };
    let mut recent = u32::from_be_bytes([0, 0, *first, *second]);
    rest.iter().position(|&byte| {
        recent = recent << 8 | u32::from(byte);
        INDEX.first[slot(recent)] != NO_RULE
    })
}

/// The rules whose keyword starts `text`, in any letter case.
pub(crate) fn rules_at(text: &[u8]) -> impl Iterator<Item = Rule> {
    let listed = |number: u8| (number != NO_RULE).then_some(usize::from(number));
    let first = text
        .first_chunk()
        .and_then(|&[a, b, c]| listed(INDEX.first[slot(u32::from_be_bytes([0, a, b, c]))]));
    std::iter::successors(first, move |&number| listed(INDEX.next[number]))
        .map(Rule::numbered)
        .filter(|rule| {
            let keyword = rule.keyword().as_bytes();
            text.get(..keyword.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(keyword))
        })
}
