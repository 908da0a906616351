//! A green run proves little if the failing test is gone.

use proctor_base::Code;

use super::present::{Present, name_files};
use crate::tally::Suite;
use crate::{Finding, layout};
use proctor_evidence::model::run::{Run, Tests};

/// Holds a pass against the earlier runs of its suite.
pub(super) fn examine(
    present: &Present,
    suite: &Suite,
    run: &Run,
    pass: Finding,
    remedy: &str,
) -> Finding {
    if let Some(change) = shortfall(suite, run) {
        return finding(&change, pass);
    }
    let seen = run.counted().map_or(0, |tests| tests.executed());
    if run.heard || seen >= suite.most {
        return pass;
    }
    // The counts were cut away, so only the files can tell that no test was removed.
    let changes = present.changes_since(&suite.binding);
    let suspects = changes.map(|changes| {
        changes
            .into_iter()
            .map(|it| it.path)
            .filter(|it| layout::selects_tests(it))
    });
    let files = match suspects.map(Vec::from_iter) {
        Some(suspects) if suspects.is_empty() => return pass,
        Some(suspects) => name_files(suspects.iter()),
        None => "files".to_owned(),
    };
    let reason = format!(
        "{}, but not all its counts were shown, and {files} changed since {} ran",
        pass.reason, suite.most
    );
    let remedy = format!("{remedy}, with all of its output shown");
    Finding {
        counts: pass.counts,
        evidence: pass.evidence,
        ..Finding::unknown(Code::EvidenceMissing, reason, remedy)
    }
}

/// How a green run's whole counts fall short of its suite.
pub(super) fn shortfall(suite: &Suite, run: &Run) -> Option<String> {
    let tests = run.counted().or(run.fell_silent().then(Tests::default))?;
    suite.shortfall(&tests).filter(|_| !tests.partial)
}

pub(super) fn finding(change: &str, pass: Finding) -> Finding {
    let remedy = "bring the tests back, or agree to the change with `proctor rebaseline`";
    let conflict = Finding::unknown(
        Code::EvidenceConflict,
        format!("{}, but {change}", pass.reason),
        remedy,
    );
    Finding {
        counts: pass.counts,
        evidence: pass.evidence,
        ..conflict
    }
    .for_human()
}
