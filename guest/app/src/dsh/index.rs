//! Folds a session's log into what a review needs, so that a review's cost does not grow with the log.

use proctor_agents::dsh::entry::{Content, Entry, Header, LoggedCall, LoggedResult, Message};
use proctor_base::{Code, Error, Result, text};
use proctor_session::Source;
use serde::{Deserialize, Serialize};

use crate::dsh::conversation::{Conversation, Said};
use crate::dsh::step::OpenCalls;

const READING_TOOLS: [&str; 3] = ["glob", "grep", "read"];
/// How the names of DSH's instruction files start, in lower case.
const INSTRUCTION_FILES: [&str; 2] = ["agents.", "claude."];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) header: Header,
    pub(crate) turn: u64,
    pub(crate) open_calls: OpenCalls,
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
        let content = entry.content().map_err(|_| unknown_shape(&entry.kind))?;
        index.apply(&entry, content);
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

    fn apply(&mut self, entry: &Entry, content: Content) {
        let time = entry.time.unwrap_or_default();
        let inherited = self.header.inherits(entry);
        match content {
            Content::TurnStarted(turn) => self.turn = turn,
            Content::StepBoundary | Content::TurnEnded(_) => self.open_calls = OpenCalls::default(),
            Content::Delegated => self.delegated = true,
            Content::InboxChanged(change) if !inherited => {
                let trusted = |message| {
                    Some(self.said(time, message)).filter(|said| said.source.is_trusted())
                };
                let inserted = change.inserted.iter().map(trusted).collect();
                self.conversation.splice_inbox(
                    change.target,
                    change.start,
                    change.removed_count,
                    inserted,
                );
            }
            Content::Message(message) => {
                let mut said = self.said(time, &message);
                if entry.is_rewrite() {
                    said.source = Source::Summary;
                }
                // A sub-agent gets its ancestors' instructions from their own logs, which know who wrote them.
                if !(inherited && self.header.is_subagent() && said.source.is_trusted()) {
                    self.conversation.add(said);
                }
            }
            Content::Reply { text, .. } => self.add(time, Source::Assistant, text),
            Content::Call(call) => self.start(time, call),
            Content::Result(result) => self.end(time, &result),
            _ => {}
        }
    }

    fn said(&self, time: u64, message: &Message) -> Said {
        Said {
            time,
            source: message.source(&self.header, self.delegated),
            text: message.text(),
        }
    }

    fn add(&mut self, time: u64, source: Source, text: String) {
        self.conversation.add(Said { time, source, text });
    }

    fn start(&mut self, time: u64, call: LoggedCall) {
        let arguments = call.arguments.to_ascii_lowercase();
        let names_instructions = INSTRUCTION_FILES
            .iter()
            .any(|name| arguments.contains(name));
        if names_instructions && !READING_TOOLS.contains(&call.tool.as_str()) {
            self.conversation.note_rules_touched(time);
        }
        self.open_calls.open(call);
    }

    fn end(&mut self, time: u64, result: &LoggedResult) {
        let Some(call) = self.open_calls.close(&result.call_id) else {
            return;
        };
        if let Some(answer) = call.users_answer(result) {
            self.add(time, Source::User, answer);
        }
        let fact = format!("{} {}\n{}", call.tool, call.arguments, result.text);
        self.add(time, Source::Tool, fact);
    }
}
