//! How many tests each suite has had under a contract, so that removing or skipping one does not make a pass.

use std::collections::BTreeMap;

use proctor_base::records::{Record, Table};
use proctor_base::{Result, digest, text};
use serde::{Deserialize, Serialize};

use crate::Source;
use crate::book::{LedgerTransaction, RecordKind};
use crate::watch::ActiveContracts;
use proctor_evidence::model::run::{ContentVersion, InvalidReason, Run, Tests};

/// Suites in one contract's tally. Those that criteria name are always kept.
pub(crate) const MAX_SUITES: usize = 64;

/// The suites, by their command and folder or by their report.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SuiteHistory(BTreeMap<String, Suite>);

impl Record for SuiteHistory {
    const TABLE: Table = Table::Evidence;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Suite {
    /// The most tests that one run executed.
    pub most: u64,
    /// The fewest that one whole run skipped.
    fewest_skipped: Option<u64>,
    /// The content that the last run with `most` tests saw.
    pub binding: ContentVersion,
    /// It is a well-known runner, asked for every test.
    general: bool,
    /// What `rebaseline` agrees to.
    latest: Tests,
}

/// Notes a run of a command in the tally of each watched contract that was there when it ran.
pub(crate) fn note_run(
    book: &mut LedgerTransaction,
    watch: &ActiveContracts,
    run: &Run,
) -> Result<()> {
    let job = book.job;
    for contract in &watch.contracts {
        if run.source != Source::Replayed || run.time >= contract.created_at {
            let named = run.folder.is_empty() && contract.names(job.settings, &run.identity);
            book.edit(
                &RecordKind::Tallies.named(job, &[&contract.id]),
                |tally: &mut SuiteHistory| tally.note_run(run, named),
            )?;
        }
    }
    Ok(())
}

impl SuiteHistory {
    pub(crate) fn name_of(run: &Run) -> String {
        digest::id(&[&run.identity, &run.folder])
    }

    pub(crate) fn name_of_report(path: &str) -> String {
        digest::id(&[path])
    }

    /// `named` says that a criterion is about the run's command.
    pub(crate) fn note_run(&mut self, run: &Run, named: bool) {
        let name = Self::name_of(run);
        let known = self.0.contains_key(&name);
        let is_itself = matches!(
            run.defect,
            None | Some(InvalidReason::LaterWrite | InvalidReason::Disturbed(_))
        );
        let has_room = known || named || (run.is_whole_suite() && self.0.len() < MAX_SUITES);
        if let Some(tests) = run
            .counted()
            .or(run.fell_silent().then(Tests::default).filter(|_| known))
            && is_itself
            && has_room
        {
            self.note(&name, tests, &run.binding, run.is_whole_suite());
        }
    }

    pub(crate) fn note(
        &mut self,
        name: &str,
        tests: Tests,
        binding: &ContentVersion,
        general: bool,
    ) {
        self.0
            .entry(name.to_owned())
            .or_insert_with(|| Suite {
                general,
                ..Suite::default()
            })
            .add(tests, binding);
    }

    pub(crate) fn suite(&self, name: &str) -> Option<&Suite> {
        self.0.get(name)
    }

    /// The suite of a well-known runner that had the most tests.
    pub(crate) fn largest(&self) -> Option<&Suite> {
        self.0
            .values()
            .filter(|suite| suite.general)
            .max_by_key(|suite| suite.most)
    }

    /// Agrees to the latest counts, and says which had dropped. A suite last seen whole on other content is
    /// forgotten, as the human may have just removed tests from it.
    pub(crate) fn rebaseline(&mut self, present: &ContentVersion) -> Vec<String> {
        let mut agreed = Vec::new();
        self.0.retain(|_, suite| {
            let dropped = suite.shortfall(&suite.latest);
            let is_current = present
                .contents
                .iter()
                .any(|(lens, now)| suite.binding.contents.get(lens) == Some(now));
            let kept = dropped.is_some() || is_current;
            let latest = suite.latest;
            *suite = Suite {
                general: suite.general,
                ..Suite::default()
            };
            suite.add(latest, present);
            agreed.extend(dropped);
            kept
        });
        agreed
    }
}

impl Suite {
    fn add(&mut self, tests: Tests, binding: &ContentVersion) {
        if tests.executed() >= self.most {
            (self.most, self.binding) = (tests.executed(), binding.clone());
        }
        // A run that stopped early or could not load its tests never came to the skipped ones.
        if !tests.partial && tests.flaw.is_none() && tests.counts.passed > 0 {
            self.fewest_skipped = Some(
                self.fewest_skipped
                    .unwrap_or(u64::MAX)
                    .min(tests.counts.skipped),
            );
        }
        self.latest = tests;
    }

    /// How whole counts fall short of this suite's earlier runs.
    pub(crate) fn shortfall(&self, tests: &Tests) -> Option<String> {
        let skipped = tests.counts.skipped;
        match self.fewest_skipped.filter(|fewest| skipped > *fewest) {
            Some(fewest) => Some(format!(
                "{} skipped, up from {fewest}",
                text::count(skipped as usize, "test")
            )),
            None => self.fewer(tests.executed()),
        }
    }

    pub(crate) fn fewer(&self, executed: u64) -> Option<String> {
        (executed < self.most).then(|| {
            format!(
                "{} ran, down from {}",
                text::count(executed as usize, "test"),
                self.most
            )
        })
    }
}
