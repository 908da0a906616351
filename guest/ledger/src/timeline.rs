//! The edits and checks of a workspace, in order.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, text};
use serde::{Deserialize, Serialize};

use crate::book::{LedgerTransaction, RecordKind};
use crate::grade::{Expectation, Mark};
use crate::reading::{CallAnalysis, MAX_LABEL_CHARS};
use crate::run::Run;
use crate::{Call, Moment, MomentKind};

/// The newest entries that one timeline shows.
pub(crate) const MAX_MOMENTS_SHOWN: usize = 5000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub moment: Moment,
    /// The contract that it is deleted with.
    pub contract: Option<String>,
}

impl Record for Entry {
    const TABLE: Table = Table::Activity;
}

impl Moment {
    pub(crate) fn gap(time: u64) -> Self {
        let label = "part of the record is missing".to_owned();
        Self {
            time,
            started: None,
            call: String::new(),
            kind: MomentKind::Gap,
            label,
            detail: String::new(),
        }
    }

    /// The entries for one call. Its edit stands before its checks, unless it came after one.
    pub(crate) fn all(
        call: &Call,
        reading: &CallAnalysis,
        runs: &[Run],
        started: Option<u64>,
        time: u64,
    ) -> Vec<Self> {
        let call = text::label(&call.id, MAX_LABEL_CHARS);
        let moment = |kind, label: &str, detail| Self {
            time,
            started,
            call: call.clone(),
            kind,
            label: label.into(),
            detail,
        };
        let of_run = |run: &Run| {
            let grade = Expectation::usual(run).grade(run);
            let kind = match grade.mark {
                Mark::Green => MomentKind::CheckPassed,
                Mark::Red => MomentKind::CheckFailed,
                Mark::Doubtful | Mark::Void => MomentKind::CheckUnknown,
            };
            moment(kind, &run.label, grade.detail)
        };
        let mut moments: Vec<_> = runs.iter().map(of_run).collect();
        if reading.edits {
            let before = reading
                .checks
                .iter()
                .take_while(|check| check.writes_later)
                .count();
            moments.insert(
                before,
                moment(MomentKind::Edit, &reading.label, String::new()),
            );
        }
        moments
    }
}

pub(crate) fn add(book: &mut LedgerTransaction, moment: Moment, contract: Option<String>) {
    book.journal.moments += 1;
    book.put(
        &RecordKind::Moments.numbered(book.job, book.journal.moments),
        &Entry { moment, contract },
    );
}

/// The workspace's edits and checks since a time, oldest first.
pub fn timeline(job: Job, since: u64) -> Result<Vec<Moment>> {
    let entries = job
        .records
        .last::<Entry>(&RecordKind::Moments.prefix(job), MAX_MOMENTS_SHOWN)?;
    let since = since.max(crate::upkeep::kept_since(job));
    Ok(entries
        .into_iter()
        .rev()
        .map(|entry| entry.value.moment)
        .filter(|moment| moment.time >= since)
        .collect())
}
