//! Whose log it is.

use proctor_agents::log::LogReader;
use proctor_agents::{claude_code, codex, dsh};
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Client {
    Dsh,
    ClaudeCode,
    Codex,
}

impl Client {
    /// The client that writes such records. Many records, such as a summary, do not tell.
    pub(crate) fn detect(record: &Value) -> Option<(Self, Box<dyn LogReader>)> {
        let dsh = || Some((Self::Dsh, dsh::log::reader(record)?));
        let codex = || Some((Self::Codex, codex::log::reader(record)?));
        let claude_code = || Some((Self::ClaudeCode, claude_code::log::reader(record)?));
        dsh().or_else(codex).or_else(claude_code)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dsh => "DSH",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }
}
