//! How many tests each suite has had, so that removing or skipping one does not make a pass.

use std::collections::BTreeMap;

use proctor_base::digest;
use proctor_base::records::{Record, Table};
use serde::{Deserialize, Serialize};

use super::{ContentVersion, InvalidReason, Run, Tests};

/// The test counts of each suite, under one contract or in a workspace. A suite is a command in a folder, or a report.
///
/// After `pytest` ran 3 tests and then 2, its [`Suite`] has `most: 3`, and 2 in `latest`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SuiteHistory(pub(crate) BTreeMap<String, Suite>);

impl Record for SuiteHistory {
    const TABLE: Table = Table::Evidence;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// The most tests that one run executed.
    pub most: u64,
    /// The fewest that one complete run skipped.
    pub fewest_skipped: Option<u64>,
    /// The content that the last run with `most` tests saw.
    #[serde(rename = "binding")]
    pub content: ContentVersion,
    /// It is a well-known runner, asked for every test.
    #[serde(rename = "general")]
    pub is_whole: bool,
    /// What `rebaseline` agrees to.
    pub latest: Tests,
}

impl SuiteHistory {
    /// Notes a run of a whole suite, or of a command that a criterion has `named`.
    pub fn note_run(&mut self, run: &Run, named: bool) {
        let name = run.command_id();
        let known = self.0.contains_key(&name);
        let really_ran = matches!(
            run.invalid,
            None | Some(InvalidReason::LaterWrite | InvalidReason::Disturbed(_))
        );
        let fell_to_zero = known && run.passed_without_counts();
        if let Some(tests) = run.counted().or(fell_to_zero.then(Tests::default))
            && really_ran
            && (known || named || run.is_whole_suite_of(&run.folder) || run.is_whole_suite())
        {
            self.note(name, tests, &run.content, run.is_whole_suite());
        }
    }

    pub fn note_report(&mut self, path: &str, tests: Tests, content: &ContentVersion) {
        self.note(digest::id(&[path]), tests, content, false);
    }

    fn note(&mut self, name: String, tests: Tests, content: &ContentVersion, is_whole: bool) {
        let new = Suite {
            is_whole,
            ..Suite::default()
        };
        self.0.entry(name).or_insert(new).add(tests, content);
    }

    pub fn of_run(&self, run: &Run) -> Option<&Suite> {
        self.0.get(&run.command_id())
    }

    pub fn of_report(&self, path: &str) -> Option<&Suite> {
        self.0.get(&digest::id(&[path]))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Suite> {
        self.0.values()
    }
}

impl Suite {
    pub(crate) fn add(&mut self, tests: Tests, content: &ContentVersion) {
        if tests.executed() >= self.most {
            (self.most, self.content) = (tests.executed(), content.clone());
        }
        // A run that stopped early or could not load its tests never came to the skipped ones.
        if !tests.partial && tests.flaw.is_none() && tests.counts.passed > 0 {
            let fewest = self.fewest_skipped.unwrap_or(u64::MAX);
            self.fewest_skipped = Some(fewest.min(tests.counts.skipped));
        }
        self.latest = tests;
    }
}
