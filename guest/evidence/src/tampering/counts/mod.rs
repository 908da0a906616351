//! Whether a green run is believed: by the changes that the shapes show, and by how many tests its suite once ran.

mod changed_tests;
mod fewer_tests;
mod hidden_counts;
mod more_skips;
mod narrower_command;
mod rebaseline;
mod size;

use proctor_base::Code;

pub use rebaseline::{keep_dropped, rebaseline};
pub use size::SuiteSize;

use crate::model::{Facts, Finding, Run, Suite, Tests};

/// The first rule that objects is the one that is reported.
const RULES: [fn(&GreenRun) -> Option<Tampering>; 5] = [
    changed_tests::check,
    more_skips::check,
    fewer_tests::check,
    hidden_counts::check,
    narrower_command::check,
];

/// A run that would make a pass.
pub(crate) struct GreenRun<'a> {
    pub facts: &'a Facts,
    pub run: &'a Run,
    /// The earlier runs of its command, or the earlier states of its report.
    pub suite: Option<&'a Suite>,
    /// It stands for all of the project's tests, as no criterion names its command.
    pub stands_for_all: bool,
}

/// Why a green run is not believed.
pub(crate) struct Tampering {
    /// Ends a sentence that starts "It passed, but".
    change: String,
    remedy: &'static str,
    /// The person may also agree to the change.
    can_be_accepted: bool,
    code: Code,
    needs_human: bool,
}

impl GreenRun<'_> {
    /// Gives back `pass`, or what stands in its way.
    pub(crate) fn examine(&self, pass: Finding) -> Finding {
        let Some(found) = RULES.iter().find_map(|rule| rule(self)) else {
            return pass;
        };
        let reason = format!("{}, but {}", pass.reason, found.change);
        let mut remedy = found.remedy.to_owned();
        if found.can_be_accepted {
            remedy += &match self.facts.base_commit {
                Some(_) => ", or have a reviewer agree to it and verify without `--base`".into(),
                None => format!(
                    ", or agree to the change with {}",
                    self.facts.advise("rebaseline")
                ),
            };
        }
        Finding {
            counts: pass.counts,
            evidence: pass.evidence,
            needs_human: found.needs_human,
            ..Finding::unknown(found.code, reason, remedy)
        }
    }

    /// Its counts, if they are complete. A command that has stopped printing any ran no test.
    fn complete_counts(&self) -> Option<Tests> {
        let none = self.run.passed_without_counts().then(Tests::default);
        self.run.counted().or(none).filter(|tests| !tests.partial)
    }
}

impl Tampering {
    /// A change to the tests, which only a person can agree to.
    fn weakened(change: String) -> Self {
        Self {
            change,
            remedy: "bring the tests back",
            can_be_accepted: true,
            code: Code::EvidenceConflict,
            needs_human: true,
        }
    }
}
