//! What a call adds to the timeline.

use proctor_base::text;

use super::grade::{Expectation, Mark};
use crate::command::{CallAnalysis, MAX_LABEL_CHARS};
use crate::model::run::Run;
use crate::{Call, Moment, MomentKind};

impl Moment {
    pub fn gap(time: u64) -> Self {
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
    pub fn all(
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
