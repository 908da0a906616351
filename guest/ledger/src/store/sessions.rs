//! What is kept of each session: which events were applied, and its present turn.

use std::collections::BTreeSet;

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result};
use proctor_evidence::ContentVersion;
use proctor_evidence::claims::Topic;
use proctor_session::{Event, EventKind};
use serde::{Deserialize, Serialize};

use super::RecordKind;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Session {
    /// The highest `seq` that was applied.
    pub mark: Option<u64>,
    /// Its `seq`s count a log's entries, so a jump is a gap. Those of tokens and ratings only need to rise.
    dense: bool,
    /// How many runs the workspace had when the session's first turn started.
    pub runs_before: Option<u64>,
    pub turn: Turn,
    /// The checks that a script or a hook may have run since the last edit, with no run to show for it.
    #[serde(default)]
    pub unread_checks: BTreeSet<Topic>,
    /// The id and revision of the contract that the agent was told of.
    pub told_contract: Option<(String, u64)>,
    /// The tests' baseline was moved for it, or it joined a task that was under way.
    #[serde(default)]
    pub has_baseline: bool,
}

impl Record for Session {
    const TABLE: Table = Table::Activity;
}

/// What the end of the present turn needs to know of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// The content at its start.
    pub start: ContentVersion,
    /// How many runs the workspace had then.
    #[serde(default)]
    pub runs_before: u64,
    /// The agent did something that may have changed files.
    pub acted: bool,
    pub times_sent_back: u32,
}

/// Where an event stands in its session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    Next,
    Repeat,
    AfterGap,
}

impl Session {
    pub(crate) fn key(job: Job, session: &str) -> String {
        RecordKind::Sessions.named(job, &[session])
    }

    /// Moves the high-water mark.
    pub(crate) fn admit(&mut self, event: &Event) -> Arrival {
        let Some(seq) = event.seq else {
            return Arrival::Next;
        };
        if self.mark.is_some_and(|mark| seq <= mark) {
            return Arrival::Repeat;
        }
        self.dense |= !matches!(event.what, EventKind::Usage(_) | EventKind::Rating { .. });
        match self.mark.replace(seq) {
            Some(mark) if self.dense && seq - mark > 1 => Arrival::AfterGap,
            _ => Arrival::Next,
        }
    }
}

/// The highest `seq` that was recorded for a session.
pub fn high_water_mark(job: Job, session: &str) -> Result<Option<u64>> {
    Ok(super::read::<Session>(job, &Session::key(job, session))?.and_then(|session| session.mark))
}
