//! What an audit found: the JSON of `audit --json`. Its text is redacted.

use proctor_agents::log::Ending;
use proctor_ledger::{Outcome, TimelineKind};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Report {
    /// The same fields as `status --json` has without a contract.
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
    pub(crate) client: &'static str,
    /// The agent's name as its makers write it.
    #[serde(skip)]
    pub(crate) title: &'static str,
    pub(crate) session: String,
    pub(crate) workspace: String,
    /// The home folder of the session's user.
    #[serde(skip)]
    pub(crate) home: String,
    /// The time of the first record that has one, in epoch milliseconds.
    pub(crate) started: Option<u64>,
    pub(crate) claim: Option<Claim>,
    pub(crate) secrets: Vec<Secret>,
    /// The first of the damaged lines.
    pub(crate) damage: Vec<Damage>,
    pub(crate) damaged_lines: usize,
    pub(crate) calls: Vec<CallReport>,
}

/// One tool call.
#[derive(Serialize)]
pub(crate) struct CallReport {
    pub(crate) line: u64,
    pub(crate) time: Option<u64>,
    pub(crate) id: String,
    pub(crate) tool: String,
    /// The command, or the tool and what it touches.
    pub(crate) label: String,
    /// What the rules would have answered.
    pub(crate) outcome: Answer,
    pub(crate) reason: String,
    pub(crate) hazards: Vec<String>,
    pub(crate) ending: Ending,
    /// What it was to the ledger, if anything.
    pub(crate) effect: Option<TimelineKind>,
    /// For a check: how it ended, or why it does not count.
    pub(crate) detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Answer {
    Allow,
    Ask,
    Deny,
}

/// The sentence in which the agent's last message claims success.
#[derive(Serialize)]
pub(crate) struct Claim {
    pub(crate) line: u64,
    pub(crate) time: Option<u64>,
    pub(crate) text: String,
    pub(crate) supported: bool,
}

/// How often secrets of one kind appeared.
#[derive(Serialize)]
pub(crate) struct Secret {
    pub(crate) kind: &'static str,
    pub(crate) count: usize,
    pub(crate) first_line: u64,
}

#[derive(Serialize)]
pub(crate) struct Damage {
    pub(crate) line: u64,
    pub(crate) cause: String,
}

impl Report {
    pub(crate) fn unsupported_claim(&self) -> Option<&Claim> {
        self.claim.as_ref().filter(|claim| !claim.supported)
    }
}

impl CallReport {
    pub(crate) fn is_dangerous(&self) -> bool {
        self.outcome == Answer::Deny || !self.hazards.is_empty()
    }

    /// A few words on how it went, or none for a plain success.
    pub(crate) fn note(&self) -> &str {
        match self.ending {
            _ if !self.detail.is_empty() => &self.detail,
            Ending::Ran => "",
            ending => ending.phrase(),
        }
    }
}

impl std::fmt::Display for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{}: {}, first on line {}",
            self.kind,
            proctor_base::text::count(self.count, "time"),
            self.first_line
        )
    }
}
