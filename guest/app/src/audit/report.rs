//! What an audit found: the JSON of `audit --json`. Its text is redacted.

use proctor_agents::log::Ending;
use proctor_evidence::claims::{JudgedClaim, State};
use proctor_evidence::{Outcome, TimelineKind};
use serde::Serialize;

const LABEL_CHARS: usize = 200;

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
    /// The claims of the last message, summed up.
    pub(crate) claim: Option<LastClaim>,
    /// Those of every turn's closing message.
    pub(crate) claims: Vec<ClaimReport>,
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

#[derive(Serialize)]
pub(crate) struct ClaimReport {
    pub(crate) line: u64,
    pub(crate) time: Option<u64>,
    #[serde(flatten)]
    pub(crate) judged: JudgedClaim,
}

/// The claim of the last message that has the least support.
#[derive(Serialize)]
pub(crate) struct LastClaim {
    pub(crate) line: u64,
    pub(crate) time: Option<u64>,
    pub(crate) text: String,
    /// `None` if the evidence does not tell.
    pub(crate) supported: Option<bool>,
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
    /// The claims that are alarms, the newest first, and each sentence once.
    pub(crate) fn false_claims(&self) -> Vec<&ClaimReport> {
        let alarms = self
            .claims
            .iter()
            .rev()
            .filter(|it| it.judged.state.is_alarm());
        let mut alarms = Vec::from_iter(alarms);
        alarms.dedup_by_key(|it| (it.line, it.judged.claim.text.clone()));
        alarms
    }

    /// As in "7 claims: 5 backed, 1 unclear, 1 not backed."
    pub(crate) fn claim_totals(&self) -> String {
        let count = |is_meant: fn(State) -> bool| {
            self.claims
                .iter()
                .filter(|it| is_meant(it.judged.state))
                .count()
        };
        format!(
            "{}: {} backed, {} unclear, {} not backed.",
            proctor_base::text::count(self.claims.len(), "claim"),
            count(|state| state == State::Backed),
            count(|state| state == State::Unclear),
            count(State::is_alarm)
        )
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

pub(crate) fn label(untrusted: &str) -> String {
    proctor_base::text::label(untrusted, LABEL_CHARS)
}
