//! The message that the model reads, and the budgeter that fits it into `review.maxInputBytes`.
//!
//! Each piece is one line of JSON, so no text can end its own frame or start a section. What changes least comes first.

use proctor_base::{Job, text};
use proctor_redact::{redact, redact_action};
use serde_json::{Value, json};

use super::Case;
use super::wire::Conversation;
use crate::failure::Failure;
use crate::{Instruction, ModelDiagnostics};

/// The most that facts take of a request, however large the budget.
const MAX_FACTS_BYTES: usize = 64 * 1024;
/// One fact's text gets at most this fraction of the room for facts, so that one long output cannot crowd out the rest.
const FACT_SHARE: usize = 8;

pub(super) struct Prompt {
    budget: usize,
    instructions: Vec<String>,
    /// The lines that fit the room for facts, newest first, each with its size in a request.
    facts: Vec<(String, usize)>,
    /// How many facts there are in all.
    fact_count: usize,
    action: String,
    rounds: u32,
}

impl Prompt {
    pub(super) fn new(job: Job, case: &Case) -> Result<Self, Failure> {
        let budget = job.settings.review.max_input_bytes.get();
        // Escaping a huge call, twice, could use up the guest's memory before the budget refused it.
        let arguments = case.request.arguments.to_string().len();
        if arguments > budget {
            return Err(Failure::over_budget(
                "the call's arguments alone",
                arguments,
                budget,
            ));
        }
        let entries = || case.recorded.iter().chain(&case.request.context);
        let facts = || entries().filter(|entry| !entry.source.is_trusted());
        let room = (budget / 2).min(MAX_FACTS_BYTES);
        let lines = facts()
            .rev()
            .map(|fact| fact_line(fact, room / FACT_SHARE))
            .map(|line| {
                let size = size_in_request(&line);
                (line, size)
            });
        Ok(Self {
            budget,
            instructions: entries()
                .filter(|entry| entry.source.is_trusted())
                .map(instruction_line)
                .collect(),
            facts: lines
                .take_while(within(room, |(_, size): &(String, usize)| *size))
                .collect(),
            fact_count: facts().count(),
            action: action_line(job, case),
            rounds: job.settings.review.max_review_rounds.get(),
        })
    }

    /// The request's body, with as many of the newest facts as there is room for. Nothing else is ever left out.
    pub(super) fn fit(
        &self,
        conversation: &Conversation,
        figures: &mut ModelDiagnostics,
    ) -> Result<String, Failure> {
        let needed = conversation.body(&self.render(0)).len();
        let Some(room) = self.budget.checked_sub(needed) else {
            return Err(Failure::over_budget(
                &self.describe_fixed_parts(conversation),
                needed,
                self.budget,
            ));
        };
        // A line adds exactly its size, and the note on omissions can only get shorter.
        let kept = self
            .facts
            .iter()
            .map(|(_, size)| *size)
            .take_while(within(room, |size| *size))
            .count();
        figures.instructions = self.instructions.len();
        figures.facts = kept;
        figures.facts_omitted = self.fact_count - kept;
        Ok(conversation.body(&self.render(kept)))
    }

    fn render(&self, kept: usize) -> String {
        let facts: String = self.facts[..kept]
            .iter()
            .rev()
            .map(|(line, _)| line.as_str())
            .collect();
        let omission = match self.fact_count - kept {
            0 => String::new(),
            omitted => line(&json!({ "older_facts_omitted": omitted })),
        };
        format!(
            "# TRUSTED INSTRUCTIONS\n{}\n# FACTS\n{omission}{facts}\n# ACTION\n{}\n\
             Review this action. Your verdict must come within {} replies.",
            self.instructions.concat(),
            self.action,
            self.rounds,
        )
    }

    fn describe_fixed_parts(&self, conversation: &Conversation) -> String {
        format!(
            "the policy, the action ({} bytes), the trusted instructions ({}) and the investigation ({})",
            size_in_request(&self.action),
            self.instructions
                .iter()
                .map(|line| size_in_request(line))
                .sum::<usize>(),
            conversation.investigation_bytes(),
        )
    }
}

/// Accepts items until their sizes add up to more than `room`.
fn within<T>(room: usize, size: impl Fn(&T) -> usize) -> impl FnMut(&T) -> bool {
    let mut used = 0;
    move |item| {
        used += size(item);
        used <= room
    }
}

/// What `line` adds to a body, where it is part of a JSON string.
fn size_in_request(line: &str) -> usize {
    Value::from(line).to_string().len() - "\"\"".len()
}

fn line(value: &Value) -> String {
    text::json(value) + "\n"
}

fn instruction_line(entry: &Instruction) -> String {
    line(&json!({ "source": entry.source, "text": redact(&entry.text) }))
}

/// A long fact keeps its start and its end. It is redacted first, so that no cut leaves half of a secret.
fn fact_line(fact: &Instruction, max_bytes: usize) -> String {
    let whole = redact(&fact.text);
    if whole.len() <= max_bytes {
        return line(&json!({ "source": fact.source, "untrusted_text": whole }));
    }
    let (head, tail) = (
        whole.floor_char_boundary(max_bytes / 2),
        whole.ceil_char_boundary(whole.len() - max_bytes / 2),
    );
    line(&json!({
        "source": fact.source,
        "untrusted_text_start": whole[..head],
        "bytes_omitted": tail - head,
        "untrusted_text_end": whole[tail..],
    }))
}

fn action_line(job: Job, case: &Case) -> String {
    let request = case.request;
    let action = json!({
        "tool": request.tool,
        "schema": request.schema,
        "workspace": job.context.root,
        "folder": request.cwd,
        "arguments": request.arguments,
        "hazards": case.hazards,
    });
    redact_action(&line(&action)).into_owned()
}
