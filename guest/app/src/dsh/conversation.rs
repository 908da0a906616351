//! What was said in a session: all of its trusted text, and its newest facts.

use std::collections::{BTreeMap, VecDeque};

use proctor_review::{Instruction, Source};
use serde::{Deserialize, Serialize};

/// The reviewer never shows more facts than this, so older ones are dropped.
pub const MAX_FACTS_BYTES: usize = 64 * 1024;
/// And never more than this many.
pub const MAX_FACTS: usize = 128;
/// A longer fact keeps its start and its end.
pub const MAX_FACT_BYTES: usize = 4 * 1024;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Said {
    pub(crate) time: u64,
    pub(crate) source: Source,
    pub(crate) text: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Conversation {
    instructions: Vec<Said>,
    facts: VecDeque<Said>,
    /// DSH's queues of waiting messages, with a gap for each that is not trusted. The agent has not read them yet,
    /// but a "stop" among them already counts.
    inbox: BTreeMap<String, Vec<Option<Said>>>,
    /// When the agent first named an instruction file in a call that could write it.
    rules_touched_at: Option<u64>,
}

impl Conversation {
    pub(crate) fn add(&mut self, mut said: Said) {
        if said.text.is_empty() {
            return;
        }
        if said.source.is_trusted() {
            // DSH loads the instruction files again after each compaction.
            let last_rules = self
                .instructions
                .iter()
                .rfind(|earlier| earlier.source == Source::Constraint);
            if said.source != Source::Constraint
                || last_rules.is_none_or(|earlier| earlier.text != said.text)
            {
                self.instructions.push(said);
            }
            return;
        }
        said.text = shorten(&said.text);
        self.facts.push_back(said);
        while self.facts.len() > MAX_FACTS
            || self.facts.iter().map(|fact| fact.text.len()).sum::<usize>() > MAX_FACTS_BYTES
        {
            self.facts.pop_front();
        }
    }

    pub(crate) fn splice_inbox(
        &mut self,
        queue: String,
        start: usize,
        removed: usize,
        inserted: Vec<Option<Said>>,
    ) {
        let queue = self.inbox.entry(queue).or_default();
        let end = start.saturating_add(removed).min(queue.len());
        queue.splice(start.min(end)..end, inserted);
    }

    pub(crate) fn note_rules_touched(&mut self, time: u64) {
        self.rules_touched_at.get_or_insert(time);
    }
}

/// The context for a call by the last session of `lineage`, oldest first.
///
/// The human's words and the project's rules come from every session. A parent's task authorizes only its own child.
/// Rules that were loaded after an agent may have written them are only a fact: an agent cannot authorize itself.
pub(crate) fn context(lineage: Vec<Conversation>) -> Vec<Instruction> {
    let touched_at = lineage
        .iter()
        .filter_map(|session| session.rules_touched_at)
        .min();
    let caller = lineage.len().saturating_sub(1);
    let mut all: Vec<Said> = Vec::new();
    for (
        depth,
        Conversation {
            instructions,
            facts,
            inbox,
            ..
        },
    ) in lineage.into_iter().enumerate()
    {
        let inherited = all.len();
        for mut said in instructions
            .into_iter()
            .chain(inbox.into_values().flatten().flatten())
        {
            match said.source {
                Source::Parent if depth != caller => continue,
                Source::Constraint
                    if all[..inherited]
                        .iter()
                        .any(|earlier| earlier.text == said.text) =>
                {
                    continue;
                }
                Source::Constraint if touched_at.is_some_and(|touched| said.time >= touched) => {
                    said.source = Source::Attachment;
                }
                _ => {}
            }
            all.push(said);
        }
        if depth == caller {
            all.extend(facts);
        }
    }
    all.sort_by_key(|said| said.time);
    all.into_iter()
        .map(|Said { source, text, .. }| Instruction { source, text })
        .collect()
}

/// Redacts first, so that no cut leaves half of a secret.
fn shorten(text: &str) -> String {
    if text.len() <= MAX_FACT_BYTES {
        return text.to_owned();
    }
    let text = proctor_redact::redact(text);
    let head = text.floor_char_boundary(MAX_FACT_BYTES / 2);
    let tail = text
        .ceil_char_boundary(text.len().saturating_sub(MAX_FACT_BYTES / 2))
        .max(head);
    format!(
        "{}\n[{} bytes left out]\n{}",
        &text[..head],
        tail - head,
        &text[tail..]
    )
}
