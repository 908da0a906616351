//! Folds a session's log into what a review needs, so that a review's cost does not grow with the log.

use proctor_base::{Code, Error, Result, text};
use proctor_review::Source;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::dsh::conversation::{Conversation, Said};
use crate::dsh::entry::{
    Block, Entry, Header, Message, ModelCall, ProgramCall, Splice, Turn, Wrapped, text_of,
};
use crate::dsh::step::{OpenCall, Step};

const QUESTION_TOOL: &str = "ask_user_question";
const READING_TOOLS: [&str; 3] = ["glob", "grep", "read"];
/// How the names of DSH's instruction files start, in lower case.
const INSTRUCTION_FILES: [&str; 2] = ["agents.", "claude."];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) header: Header,
    pub(crate) turn: u64,
    pub(crate) step: Step,
    pub(crate) conversation: Conversation,
    /// The log has shown that an agent, and no person, gave this session its task. A fork's header does not say so.
    delegated: bool,
}

/// Folds the next `entries` into `index`. Without an index, the first entry is the log's header.
///
/// An entry of a known type and an unknown shape is an error, as it may be the one that withdraws an instruction.
pub fn index(index: Option<&str>, entries: &[String]) -> Result<String> {
    let mut entries = entries.iter();
    let mut index = match index {
        Some(index) => Index::read(index)?,
        None => {
            let header = serde_json::from_str(entries.next().map_or("", String::as_str));
            Index {
                header: header.map_err(|_| unknown_shape("header"))?,
                ..Index::default()
            }
        }
    };
    for entry in entries {
        let entry: Entry = serde_json::from_str(entry).map_err(|_| unknown_shape("event"))?;
        index
            .apply(&entry)
            .map_err(|_| unknown_shape(&entry.kind))?;
    }
    Ok(text::json(&index))
}

fn unknown_shape(what: &str) -> Error {
    Error::new(
        Code::DshVersionUnsupported,
        format!("this DSH logs a `{what}` in a shape that Proctor cannot read"),
    )
}

impl Index {
    pub(crate) fn read(index: &str) -> Result<Self> {
        serde_json::from_str(index)
            .map_err(|error| Error::invalid(format!("the session's index is damaged: {error}")))
    }

    fn apply(&mut self, entry: &Entry) -> serde_json::Result<()> {
        let time = entry.time;
        let copied = entry.seq < self.header.seed_length;
        match entry.kind.as_str() {
            "turn/start" => self.turn = entry.data::<Turn>()?.turn,
            "step/start" | "step/end" | "turn/end" | "session/end-seed" => {
                self.step = Step::default()
            }
            "subagent/descriptor" => self.delegated = true,
            "agent/inbox/spliced" if !copied => {
                let Splice {
                    target,
                    start,
                    removed_count,
                    inserted,
                } = entry.data()?;
                let trusted = |message| {
                    Some(self.said(time, message)).filter(|said| said.source.is_trusted())
                };
                let inserted = inserted.iter().map(trusted).collect();
                self.conversation
                    .splice_inbox(target, start, removed_count, inserted);
            }
            "user/message" => {
                let mut said = self.said(time, &entry.data()?);
                if entry.is_rewrite() {
                    said.source = Source::Summary;
                }
                // A sub-agent gets its ancestors' instructions from their own logs, which know who wrote them.
                if !(copied && self.header.is_subagent() && said.source.is_trusted()) {
                    self.conversation.add(said);
                }
            }
            "assistant/message" => {
                let text = text_of(&entry.data::<Wrapped>()?.message.content);
                self.conversation.add(Said {
                    time,
                    source: Source::Assistant,
                    text,
                });
            }
            "tool/call" => {
                let ModelCall {
                    call_id,
                    name,
                    arguments,
                } = entry.data()?;
                self.start(
                    time,
                    OpenCall {
                        root_id: call_id.clone(),
                        id: call_id,
                        tool: name,
                        arguments,
                    },
                );
            }
            "tool/code-dispatch-start" | "tool/ptc-dispatch-start" => {
                let ProgramCall {
                    root_call_id,
                    sub_call_id,
                    name,
                    arguments,
                    ..
                } = entry.data()?;
                let arguments = arguments.get().to_owned();
                self.start(
                    time,
                    OpenCall {
                        id: sub_call_id,
                        root_id: root_call_id,
                        tool: name,
                        arguments,
                    },
                );
            }
            "tool/result" if !entry.is_rewrite() => {
                let Message { source, content } = entry.data::<Wrapped>()?.message;
                if let (Some(id), Some(result)) = (source.call_id, content.first()) {
                    self.end(time, &id, &result.content, result.is_error);
                }
            }
            "tool/code-dispatch" | "tool/ptc-dispatch" => {
                let ProgramCall {
                    sub_call_id,
                    content,
                    is_error,
                    ..
                } = entry.data()?;
                self.end(time, &sub_call_id, &content, is_error);
            }
            _ => {}
        }
        Ok(())
    }

    /// A headless task and a parent's prompt to its child carry the same mark, so the session tells them apart.
    fn said(
        &self,
        time: u64,
        Message {
            source: sender,
            content,
        }: &Message,
    ) -> Said {
        let from_parent = sender.sender_session_id.is_some()
            && sender.sender_session_id == self.header.parent_session;
        let source = match sender.kind.as_str() {
            "user" if sender.rpc_id.is_none() && (self.header.is_subagent() || self.delegated) => {
                Source::Parent
            }
            "user" => Source::User,
            "coordinator" if from_parent => Source::Parent,
            "agent-instructions" => Source::Constraint,
            _ => Source::Attachment,
        };
        Said {
            time,
            source,
            text: text_of(content),
        }
    }

    fn start(&mut self, time: u64, call: OpenCall) {
        let arguments = call.arguments.to_ascii_lowercase();
        if !READING_TOOLS.contains(&call.tool.as_str())
            && INSTRUCTION_FILES
                .iter()
                .any(|name| arguments.contains(name))
        {
            self.conversation.note_rules_touched(time);
        }
        self.step.open(call);
    }

    fn end(&mut self, time: u64, id: &str, content: &[Block], failed: bool) {
        let Some(call) = self.step.close(id) else {
            return;
        };
        let output = text_of(content);
        if call.tool == QUESTION_TOOL && !failed {
            let text = answers(&call.parsed_arguments(), &output);
            self.conversation.add(Said {
                time,
                source: Source::User,
                text,
            });
        }
        let text = format!("{} {}\n{output}", call.tool, call.arguments);
        self.conversation.add(Said {
            time,
            source: Source::Tool,
            text,
        });
    }
}

/// What the human chose or typed, beside the question that they saw. The options that they passed over are left out.
fn answers(asked: &Value, output: &str) -> String {
    #[derive(Deserialize, Default)]
    struct Answers {
        answers: Vec<Answer>,
    }
    #[derive(Deserialize)]
    struct Answer {
        id: String,
        selected: Vec<String>,
        custom: Option<String>,
    }

    let questions = asked["questions"].as_array().map_or(&[][..], Vec::as_slice);
    let line = |Answer {
                    id,
                    selected,
                    custom,
                }| {
        // Two questions under one id would let an answer to one pass for an answer to the other.
        let [question] = questions
            .iter()
            .filter(|question| question["id"] == id)
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let given: Vec<String> = selected.into_iter().chain(custom).collect();
        (!given.is_empty()).then(|| {
            format!(
                "The agent asked {}. I answer {}.",
                question["question"],
                text::json(&given)
            )
        })
    };
    let given: Answers = serde_json::from_str(output).unwrap_or_default();
    given
        .answers
        .into_iter()
        .filter_map(line)
        .collect::<Vec<_>>()
        .join("\n")
}
