//! From a call's result to a run of each of its checks.

use proctor_reports::Seen;
use proctor_session::{CallResult, ToolCall};

use super::{CallAnalysis, Check, OutputVisibility};
use crate::model::{CheckKind, InvalidReason, Run, Source, Strength, Tests};

/// Each costs a pass over the output.
const MAX_REMARKS: usize = 4;
const TIMED_OUT: i32 = 124;
const NOT_STARTED: [i32; 2] = [126, 127];
/// As a shell reports SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
const KILLED: [i32; 5] = [129, 130, 137, 141, 143];

impl Run {
    /// What the end of a call says of each of its checks. The caller dates them and binds them to content.
    pub fn all(
        origin: &[&str],
        call: &ToolCall,
        reading: &CallAnalysis,
        result: &CallResult,
    ) -> Vec<Self> {
        let of_check = |(index, check): (usize, &Check)| {
            let mut run = Self::new(&[origin, &[&index.to_string()]].concat(), check, result);
            run.secret = reading.secret;
            if call.folder_uncertain {
                run.weaken(Strength::Medium);
            }
            run
        };
        reading.checks.iter().enumerate().map(of_check).collect()
    }

    fn new(origin: &[&str], check: &Check, result: &CallResult) -> Self {
        let exit = result.exit_code.filter(|&code| {
            if code == 0 {
                check.owns_success
            } else {
                check.owns_failure
            }
        });
        let sight = if result.truncated {
            check.sight.min(OutputVisibility::End)
        } else {
            check.sight
        };
        let seen = if sight == OutputVisibility::Whole {
            Seen::Whole
        } else {
            Seen::End
        };
        let may_test = check.wanted || check.purpose == Some(CheckKind::Test);
        let remarks = check.remarks.iter().take(MAX_REMARKS);
        let own_output = || {
            remarks.fold(result.output.clone(), |output, remark| {
                remark.remove_from(&output)
            })
        };
        let report = may_test
            .then(|| proctor_reports::read_output(&own_output(), seen))
            .flatten();
        let tests = report.map(|report| {
            let trusted = check.speaks_alone && sight != OutputVisibility::Blocked;
            // Go prints no closing line, so a run that `timeout` ended looks complete.
            let closed = report.closing && (report.closes_with_summary || !check.timed);
            let line_passed = result.exit_code.is_none_or(|code| code == 0);
            Tests {
                trusted,
                partial: report.partial || (report.is_red() && check.invocation.fails_fast),
                conclusive: trusted && closed && check.unconditional && line_passed,
                ..report.into()
            }
        });
        let heard = sight == OutputVisibility::Whole;
        Self {
            label: check.label.clone(),
            identity: check.invocation.identity.clone(),
            folder: check.folder.clone(),
            selects: !check.invocation.selectors.is_empty(),
            kind: check.purpose,
            invalid: check.defect.clone().or_else(|| unfinished(check, result)),
            exit,
            tests,
            output_complete: heard,
            diagnostics: (check.wanted && heard && check.prints_alone)
                .then(|| proctor_reports::count_diagnostics(&result.output)),
            ..Self::blank(origin)
        }
    }

    /// With no fingerprints of its own, a run from a log is tied to its place among the log's edits.
    pub fn place_in_log(&mut self, check: &Check, edits: u64, overlapped: bool) {
        (self.source, self.content.edits) = (Source::Replayed, Some(edits));
        self.weaken(Strength::Weak);
        if check.writes_later {
            self.invalidate(InvalidReason::LaterWrite);
        } else if overlapped {
            self.invalidate(InvalidReason::Disturbed("files may have".into()));
        }
    }
}

fn unfinished(check: &Check, result: &CallResult) -> Option<InvalidReason> {
    match result.exit_code {
        _ if result.background => Some(InvalidReason::Background),
        _ if result.interrupted => Some(InvalidReason::Interrupted),
        Some(TIMED_OUT) if check.timed => Some(InvalidReason::TimedOut),
        Some(code) if NOT_STARTED.contains(&code) && check.owns_failure => {
            Some(InvalidReason::NotStarted)
        }
        Some(code) if KILLED.contains(&code) => Some(InvalidReason::Interrupted),
        _ => None,
    }
}
