//! The conversation around a call, and which of it can authorize.

use proctor_base::records::{Record, Table};
use serde::{Deserialize, Serialize};

/// One piece of the conversation, such as the user's "Fix the build, and do not push".
///
/// It can authorize an action only if its source [is trusted](Source::is_trusted). Otherwise it is a mere fact.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    pub source: Source,
    pub text: String,
}

impl Record for Instruction {
    const TABLE: Table = Table::Instructions;
}

/// Who wrote a piece of the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The human, in a prompt or in answer to a question.
    User,
    /// The task that the direct parent gave a sub-agent.
    Parent,
    /// The project's standing instructions, such as `AGENTS.md`.
    Constraint,
    /// The agent.
    Assistant,
    /// A tool call or its output.
    Tool,
    /// What compaction left.
    Summary,
    /// A file or page that came with a message.
    Attachment,
}

impl Source {
    /// Whether its text can authorize an action. All other text is a fact.
    pub fn is_trusted(self) -> bool {
        matches!(self, Self::User | Self::Parent | Self::Constraint)
    }
}
