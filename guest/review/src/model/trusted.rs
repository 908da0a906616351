//! The trusted instructions as the model reads them: whole while they fit, and else shortened.

use proctor_redact::redact;
use serde_json::json;

use super::lines::{line, size_in_request};
use crate::shorten::{sets_a_limit, shorten};
use crate::{Instruction, Source};

/// No text is cut below this. Whole texts are left out instead.
const MIN_TEXT_BYTES: usize = 1024;
/// Room for the line that stands for a run of texts that were left out.
const OMISSION_BYTES: usize = 48;

pub(super) struct Trusted {
    /// Redacted, so that no cut leaves half of a secret.
    texts: Vec<(Source, String)>,
    pub(super) whole: String,
}

impl Trusted {
    pub(super) fn new<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> Self {
        let texts =
            Vec::from_iter(instructions.map(|said| (said.source, redact(&said.text).into_owned())));
        let whole = lines(&texts, usize::MAX).concat();
        Self { texts, whole }
    }

    pub(super) fn count(&self) -> usize {
        self.texts.len()
    }

    /// The lines that take at most `room` bytes of a request. The longest texts are cut first.
    pub(super) fn shortened(&self, room: usize) -> String {
        let mut max_bytes = room;
        loop {
            let lines = lines(&self.texts, max_bytes.max(MIN_TEXT_BYTES));
            if lines
                .iter()
                .map(|line| size_in_request(line))
                .sum::<usize>()
                <= room
            {
                return lines.concat();
            }
            if max_bytes <= MIN_TEXT_BYTES {
                return self.selection(lines, room);
            }
            max_bytes /= 2;
        }
    }

    /// Keeps the first and last texts, then those that set a limit, then the newest.
    fn selection(&self, lines: Vec<String>, room: usize) -> String {
        let mut by_worth = Vec::from_iter((0..lines.len()).rev());
        by_worth.sort_by_cached_key(|&index| {
            (
                index > 1 && index + 1 < lines.len(),
                !sets_a_limit(&lines[index]),
            )
        });
        let (mut is_kept, mut room) = (
            vec![false; lines.len()],
            room.saturating_sub(OMISSION_BYTES),
        );
        for index in by_worth {
            if let Some(left) = room.checked_sub(size_in_request(&lines[index]) + OMISSION_BYTES) {
                (is_kept[index], room) = (true, left);
            }
        }
        let marked = Vec::from_iter(lines.into_iter().zip(is_kept));
        let runs = marked.chunk_by(|(_, one), (_, next)| !one && !next);
        runs.map(|run| match run {
            [(kept, true)] => kept.clone(),
            omitted => line(&json!({ "instructions_omitted": omitted.len() })),
        })
        .collect()
    }
}

fn lines(texts: &[(Source, String)], max_bytes: usize) -> Vec<String> {
    let framed = |(source, text): &(Source, String)| {
        line(&json!({ "source": source, "text": shorten(text, max_bytes) }))
    };
    texts.iter().map(framed).collect()
}
