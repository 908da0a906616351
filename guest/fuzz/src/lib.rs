//! A small mutation fuzzer. The targets are in `tests/fuzz`, and `docs/fuzzing.md` says how to run them for longer.
//!
//! Stable Rust has no coverage feedback, so a target returns a rough description of what its input did. An input
//! that did something new is kept and mutated further.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const MAX_CORPUS: usize = 20_000;
const MAX_MUTATIONS: usize = 4;

/// What to try.
pub struct Fuzzer<'a> {
    /// Valid inputs to start from.
    pub seeds: Vec<Vec<u8>>,
    /// Pieces of the input's syntax.
    pub words: &'a [&'a str],
    /// Longer inputs are cut.
    pub max_bytes: usize,
    /// Inputs to try, unless `PROCTOR_FUZZ_SECONDS` asks for more.
    pub rounds: u64,
}

impl Fuzzer<'_> {
    /// Runs `target` on mutated inputs, the same ones for the same `PROCTOR_FUZZ_SEED`.
    ///
    /// # Panics
    /// With a shortened input, as soon as `target` panics.
    pub fn run<T: Hash>(&self, target: impl Fn(&[u8]) -> T) {
        let seed = setting("PROCTOR_FUZZ_SEED").unwrap_or(1);
        let duration = Duration::from_secs(setting("PROCTOR_FUZZ_SECONDS").unwrap_or(0));
        let attempt = |input: &[u8]| catch_unwind(AssertUnwindSafe(|| digest(target(input)))).ok();
        let (mut random, mut corpus, mut behaviours) =
            (Rng::with_seed(seed), self.seeds.clone(), HashSet::new());
        let (started, mut round, mut slowest) = (Instant::now(), 0, Duration::ZERO);
        while round < self.rounds || started.elapsed() < duration {
            let input = self
                .seeds
                .get(round as usize)
                .cloned()
                .unwrap_or_else(|| self.mutant(&corpus, &mut random));
            let began = Instant::now();
            let Some(behaviour) = attempt(&input) else {
                let short = shrink(input, |input| attempt(input).is_none());
                attempt(&short);
                panic!(
                    "seed {seed}, round {round} failed on b\"{}\"",
                    short.escape_ascii()
                );
            };
            slowest = slowest.max(began.elapsed());
            if corpus.len() < MAX_CORPUS && behaviours.insert(behaviour) {
                corpus.push(input);
            }
            round += 1;
        }
        println!(
            "{round} inputs, {} behaviours, the slowest took {slowest:?}",
            behaviours.len()
        );
    }

    fn mutant(&self, corpus: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
        // Mutants drift away from valid input, so half of the picks go back to the seeds.
        let pick = |random: &mut Rng| {
            let pool = if random.bool() {
                &self.seeds[..]
            } else {
                corpus
            };
            &pool[random.usize(..pool.len())]
        };
        let mut input = pick(random).clone();
        for _ in 0..random.usize(1..=MAX_MUTATIONS) {
            let span = span_of(&input, random);
            let (place, word) = (
                span.start..span.start,
                self.words[random.usize(..self.words.len())].as_bytes(),
            );
            let other = pick(random);
            let (replaced, replacement) = match random.u8(..12) {
                0..4 => (place, word.to_vec()),
                4 => (span, word.to_vec()),
                5 | 6 => (span, Vec::new()),
                7 => (place, vec![random.u8(..)]),
                8 => (place, input[span].repeat(1 << random.u8(..7))),
                9 => (place, other[span_of(other, random)].to_vec()),
                10 => (place, other.clone()),
                _ => (
                    span.start..input.len(),
                    other[span_of(other, random).start..].to_vec(),
                ),
            };
            input.splice(replaced, replacement);
            input.truncate(self.max_bytes);
        }
        input
    }
}

/// A few bytes, or a whole line.
fn span_of(input: &[u8], random: &mut Rng) -> std::ops::Range<usize> {
    let start = random.usize(..=input.len());
    if random.u8(..4) > 0 {
        let most = 1 << random.u8(..6);
        return start..input.len().min(start + random.usize(1..=most));
    }
    let after_newline = |newline| newline + 1;
    let line = input[..start]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, after_newline);
    line..input[start..]
        .iter()
        .position(|&byte| byte == b'\n')
        .map_or(input.len(), |end| start + after_newline(end))
}

/// Drops ever smaller pieces for as long as the input still `fails`.
fn shrink(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut piece = input.len();
    while piece > 0 {
        let mut start = 0;
        while start + piece <= input.len() {
            let shorter = [&input[..start], &input[start + piece..]].concat();
            if fails(&shorter) {
                input = shorter;
            } else {
                start += piece;
            }
        }
        piece /= 2;
    }
    input
}

fn digest(behaviour: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    behaviour.hash(&mut hasher);
    hasher.finish()
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| {
        value
            .parse()
            .unwrap_or_else(|_| panic!("{name} must be a whole number"))
    })
}
