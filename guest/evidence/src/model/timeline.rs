//! The edits and checks of a task, in order.

use serde::{Deserialize, Serialize};

/// One edit or check, such as "`pytest`: 3 tests passed" at 14:02.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimelineEntry {
    /// When it ended, in epoch milliseconds, or 0 in a log without times.
    pub time: u64,
    /// When it started, if that was seen.
    pub started: Option<u64>,
    /// The id of its tool call.
    pub call: String,
    pub kind: TimelineKind,
    /// A short, redacted command line or relative paths.
    pub label: String,
    /// For a check: how it ended, or why it does not count.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimelineKind {
    /// A step that may have changed files.
    Edit,
    CheckPassed,
    CheckFailed,
    /// A check that proves nothing.
    CheckUnknown,
    /// Part of the record is missing.
    Gap,
}

impl TimelineEntry {
    pub fn gap(time: u64) -> Self {
        Self {
            time,
            started: None,
            call: String::new(),
            kind: TimelineKind::Gap,
            label: "part of the record is missing".into(),
            detail: String::new(),
        }
    }
}
