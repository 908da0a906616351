//! What a call adds to the timeline.

use proctor_base::text;
use proctor_session::ToolCall;

use crate::command::CallAnalysis;
use crate::model::{MAX_LABEL_CHARS, Run, TimelineEntry, TimelineKind};
use crate::verdict::grade::{Expectation, RunResult};

impl TimelineEntry {
    /// The entries for one call. Its edit stands before its checks, unless it came after one.
    pub fn all(
        call: &ToolCall,
        analysis: &CallAnalysis,
        runs: &[Run],
        started: Option<u64>,
        time: u64,
    ) -> Vec<Self> {
        let call = text::label(&call.id, MAX_LABEL_CHARS);
        let entry = |kind, label: &str, detail| Self {
            time,
            started,
            call: call.clone(),
            kind,
            label: label.into(),
            detail,
        };
        let of_run = |run: &Run| {
            let grade = Expectation::usual(run).grade(run);
            let kind = match grade.result {
                RunResult::Passed => TimelineKind::CheckPassed,
                RunResult::Failed => TimelineKind::CheckFailed,
                RunResult::Unclear | RunResult::Ignored => TimelineKind::CheckUnknown,
            };
            entry(kind, &run.label, grade.detail)
        };
        let mut entries: Vec<_> = runs.iter().map(of_run).collect();
        if analysis.edits {
            let before = analysis
                .checks
                .iter()
                .take_while(|check| check.writes_later)
                .count();
            entries.insert(
                before,
                entry(TimelineKind::Edit, &analysis.label, String::new()),
            );
        }
        entries
    }
}
