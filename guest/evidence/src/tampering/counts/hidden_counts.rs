//! The counts were cut away after the tests changed: `rm test_mul.py`, then `pytest > /dev/null`.

use proctor_base::Code;

use super::{GreenRun, Tampering};
use crate::model::name_files;

pub(super) fn check(green: &GreenRun) -> Option<Tampering> {
    let (suite, workspace) = (green.suite?, green.facts.workspace.as_ref()?);
    let seen = green.run.counted().map_or(0, |tests| tests.executed());
    if green.run.output_complete || seen >= suite.most {
        return None;
    }
    let then = workspace.version_of(&suite.content);
    let files = match then.and_then(|then| workspace.tests_changed_since.get(then)) {
        Some(files) if files.is_empty() => return None,
        Some(files) => name_files(files),
        None => "files".to_owned(),
    };
    Some(Tampering {
        change: format!(
            "not all its counts were shown, and {files} changed since {} ran",
            suite.most
        ),
        remedy: "run it again, with all of its output shown",
        can_be_accepted: false,
        code: Code::EvidenceMissing,
        needs_human: false,
    })
}
