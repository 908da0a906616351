//! The message that the model reads, and the budgeter that fits it into `review.maxInputBytes`.
//!
//! What changes least comes first, so that a provider's prefix cache hits.

use proctor_base::Job;
use proctor_redact::{redact, redact_action};
use serde_json::json;

use super::Case;
use super::lines::{line, size_in_request};
use super::trusted::Trusted;
use super::wire::Conversation;
use crate::failure::Failure;
use crate::{Instruction, ModelDiagnostics};

/// The most that facts take of a request, however large the budget.
const MAX_FACTS_BYTES: usize = 64 * 1024;
/// One fact's text gets at most this fraction of the room for facts, so that one long output cannot crowd out the rest.
const FACT_SHARE: usize = 8;
/// With less room than this for the trusted instructions, a review would know too little of what the user wants.
const MIN_INSTRUCTION_BYTES: usize = 4096;
const SPLIT_THE_CALL: &str = "Make the call smaller, for example by writing the file in parts";

/// One request, ready to send.
pub(super) struct Fitted {
    pub(super) body: String,
    /// The trusted instructions in it are not whole.
    pub(super) is_shortened: bool,
}

pub(super) struct Prompt {
    budget: usize,
    instructions: Trusted,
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
                SPLIT_THE_CALL,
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
            instructions: Trusted::new(entries().filter(|entry| entry.source.is_trusted())),
            facts: lines
                .take_while(within(room, |(_, size): &(String, usize)| *size))
                .collect(),
            fact_count: facts().count(),
            action: action_line(job, case),
            rounds: job.settings.review.max_review_rounds.get(),
        })
    }

    /// The request, with as many of the newest facts as there is room for. The action and the investigation are never
    /// cut, and the trusted instructions only if they do not fit without any fact.
    pub(super) fn fit(
        &self,
        conversation: &Conversation,
        figures: &mut ModelDiagnostics,
    ) -> Result<Fitted, Failure> {
        let fixed = conversation.body(&self.render("", 0)).len();
        let whole = size_in_request(&self.instructions.whole);
        let needed = fixed + whole.min(MIN_INSTRUCTION_BYTES);
        if needed > self.budget {
            return Err(self.over_budget(conversation, needed));
        }
        let room = self.budget - fixed;
        let shortened =
            (whole > room).then(|| self.instructions.shortened(room - room / FACT_SHARE));
        let instructions = shortened.as_ref().unwrap_or(&self.instructions.whole);
        let room = room.saturating_sub(size_in_request(instructions));
        // A line adds exactly its size, and the note on omissions can only get shorter.
        let kept = self
            .facts
            .iter()
            .map(|(_, size)| *size)
            .take_while(within(room, |size| *size))
            .count();
        figures.instructions = self.instructions.count();
        figures.facts = kept;
        figures.facts_omitted = self.fact_count - kept;
        Ok(Fitted {
            body: conversation.body(&self.render(instructions, kept)),
            is_shortened: shortened.is_some(),
        })
    }

    fn render(&self, instructions: &str, kept: usize) -> String {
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
            "# TRUSTED INSTRUCTIONS\n{instructions}\n# FACTS\n{omission}{facts}\n# ACTION\n{}\n\
             Review this action. Your verdict must come within {} replies.",
            self.action, self.rounds,
        )
    }

    fn over_budget(&self, conversation: &Conversation, needed: usize) -> Failure {
        let (action, investigation) = (
            size_in_request(&self.action),
            conversation.investigation_bytes(),
        );
        let parts = format!(
            "the policy, the instructions, the action ({action} bytes) and the investigation ({investigation})"
        );
        let remedy = if action > self.budget / 4 {
            SPLIT_THE_CALL
        } else {
            "Ask the user to raise that setting"
        };
        Failure::over_budget(&parts, needed, self.budget, remedy)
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
    let mut action = json!({
        "tool": request.tool,
        "schema": request.schema,
        "workspace": job.context.root,
        "folder": case.folder(job),
        "arguments": request.arguments,
        "hazards": case.hazards,
    });
    for (flag, is_set) in [
        ("folder_is_uncertain", request.folder_uncertain),
        ("leaves_sandbox", request.leaves_sandbox),
    ] {
        if is_set {
            action[flag] = true.into();
        }
    }
    redact_action(&line(&action)).into_owned()
}
