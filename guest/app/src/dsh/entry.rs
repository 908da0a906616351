//! The entries of a session's log that a review depends on.

use serde::Deserialize;
use serde_json::value::RawValue;

/// What all entries share. `data` stays unread until its type is known to matter.
#[derive(Deserialize)]
pub(crate) struct Entry<'a> {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) seq: u64,
    pub(crate) time: u64,
    #[serde(borrow)]
    pub(crate) data: &'a RawValue,
    #[serde(rename = "surfaceOp")]
    surface_op: Option<serde_json::Value>,
}

impl<'a> Entry<'a> {
    pub(crate) fn data<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.data.get())
    }

    /// Compaction and pruning write messages that stand in for earlier ones.
    pub(crate) fn is_rewrite(&self) -> bool {
        self.surface_op
            .as_ref()
            .is_some_and(|operation| operation != "append")
    }
}

/// The first line of a log.
#[derive(Debug, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Header {
    pub(crate) id: String,
    pub(crate) parent_session: Option<String>,
    origin: Option<String>,
    /// A fork starts with this many entries copied from its source.
    #[serde(default)]
    pub(crate) seed_length: u64,
}

impl Header {
    pub(crate) fn is_subagent(&self) -> bool {
        self.origin.as_deref() == Some("subagent")
    }
}

#[derive(Deserialize)]
pub(crate) struct Turn {
    pub(crate) turn: u64,
}

#[derive(Deserialize)]
pub(crate) struct Message {
    pub(crate) source: Sender,
    pub(crate) content: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sender {
    pub(crate) kind: String,
    /// Only a message that a person sent from the web page has one.
    pub(crate) rpc_id: Option<String>,
    pub(crate) sender_session_id: Option<String>,
    pub(crate) call_id: Option<String>,
}

/// The data of `assistant/message` and `tool/result`.
#[derive(Deserialize)]
pub(crate) struct Wrapped {
    pub(crate) message: Message,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Block {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    pub(crate) content: Vec<Block>,
    #[serde(default)]
    pub(crate) is_error: bool,
}

/// The visible text: hidden reasoning and images are left out.
pub(crate) fn text_of(blocks: &[Block]) -> String {
    let texts: Vec<&str> = blocks
        .iter()
        .filter(|block| block.kind == "text")
        .map(|block| &*block.text)
        .collect();
    texts.join("\n")
}

/// A change to the messages that wait for the agent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Splice {
    pub(crate) target: String,
    pub(crate) start: usize,
    #[serde(default)]
    pub(crate) removed_count: usize,
    pub(crate) inserted: Vec<Message>,
}

/// A call by the model, whose arguments are the text that it wrote.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModelCall {
    pub(crate) call_id: String,
    pub(crate) name: String,
    pub(crate) arguments: String,
}

/// The start or the end of a call by a `run_code` program.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProgramCall<'a> {
    pub(crate) root_call_id: String,
    pub(crate) sub_call_id: String,
    pub(crate) name: String,
    #[serde(borrow)]
    pub(crate) arguments: &'a RawValue,
    #[serde(default)]
    pub(crate) content: Vec<Block>,
    #[serde(default)]
    pub(crate) is_error: bool,
}
