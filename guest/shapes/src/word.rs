//! Hashes that stand in for names and values.

use serde::{Deserialize, Serialize};

/// A name or a value, as 24 bits: enough to tell the words of one change apart, too few to give a secret away.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Word([u8; 3]);

impl Word {
    pub fn of(text: &str) -> Self {
        let mut digest = Digest::default();
        digest.add(text);
        digest.word()
    }

    /// A module, which may have the same name as a function.
    pub fn of_module(stem: &str) -> Self {
        Self::of(&format!("/{stem}"))
    }
}

/// A set of words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Words(Vec<Word>);

impl Words {
    pub fn contains(&self, word: Word) -> bool {
        self.0.binary_search(&word).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = Word> + '_ {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many words both sets have.
    pub fn shared(&self, other: &Self) -> usize {
        self.iter().filter(|&word| other.contains(word)).count()
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.iter().filter(|&word| !other.contains(word)).collect())
    }
}

impl FromIterator<Word> for Words {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Self {
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        words.dedup();
        Self(words)
    }
}

/// FNV-1a. Shapes are stored, so the function must stay the same across releases, which `std`'s does not promise.
#[derive(Clone, Copy)]
pub(crate) struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Digest {
    pub(crate) fn add(&mut self, text: &str) {
        for byte in text.bytes().chain([0xff]) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    pub(crate) fn value(self) -> u64 {
        self.0
    }

    pub(crate) fn word(self) -> Word {
        let [.., a, b, c] = self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes();
        Word([a, b, c])
    }
}
