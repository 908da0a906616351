//! Whether a check saw the content that is there at its call's end, or somebody changed files as it ran.

use std::collections::BTreeSet;

use proctor_base::{Job, paths, text};
use proctor_content::{Change, ChangeKind, Snapshot};
use proctor_evidence::command::{Check, layout};
use proctor_evidence::{ContentVersion, InvalidReason, MAX_LABEL_CHARS, Run, Strength};

use crate::store::Counters;
use crate::workspace::FingerprintScope;

/// What a host calls the sandbox when the settings waived it.
pub(crate) const NO_SANDBOX: &str = "none";
/// Files that are remembered as checks' own.
const MAX_BYPRODUCTS: usize = 256;

/// What happened to the counted files between a call's start and its end.
pub(super) enum Interval<'a> {
    /// The start was not seen.
    Unseen,
    /// The two ends cannot be compared.
    Incomparable,
    Seen(Writing<'a>),
}

pub(super) struct Writing<'a> {
    root: &'a str,
    changes: Vec<Change>,
    /// Written, and now as they were: perhaps an edit that was undone.
    rewritten: BTreeSet<&'a str>,
    /// Another call that may have edited ended meanwhile.
    overlapped: bool,
}

impl<'a> Interval<'a> {
    pub(super) fn new(
        job: Job<'a>,
        scope: &FingerprintScope,
        start: Option<&ContentVersion>,
        end: &'a Snapshot,
        overlapped: bool,
    ) -> Self {
        let Some(start) = start.filter(|start| !start.fingerprints.is_empty()) else {
            return Self::Unseen;
        };
        let Some(changes) = start
            .fingerprints
            .get(&scope.id)
            .and_then(|before| end.changes_since(job, before))
        else {
            return Self::Incomparable;
        };
        let mut rewritten: BTreeSet<_> = end.touched.iter().map(String::as_str).collect();
        for change in &changes {
            rewritten.remove(change.path.as_str());
        }
        Self::Seen(Writing {
            root: job.context.root.as_deref().unwrap_or_default(),
            changes,
            rewritten,
            overlapped,
        })
    }

    /// Voids the runs that may have seen other content, and learns which files checks write themselves.
    pub(super) fn judge<'r>(
        &self,
        counters: &mut Counters,
        runs: impl Iterator<Item = (&'r mut Run, &'r Check)>,
    ) {
        let mut undisturbed = true;
        for (run, check) in runs {
            let invalid = match self {
                Self::Seen(writing) => {
                    writing.invalid_reason(counters, check, run.sandbox.as_deref())
                }
                _ if check.writes_later => Some(InvalidReason::LaterWrite),
                Self::Incomparable => {
                    Some(InvalidReason::Disturbed("the contract or the files".into()))
                }
                Self::Unseen => {
                    run.weaken(Strength::Medium);
                    None
                }
            };
            undisturbed &= invalid.is_none() && check.earlier.is_empty();
            invalid
                .into_iter()
                .for_each(|invalid| run.invalidate(invalid));
        }
        let Self::Seen(writing) = self else { return };
        counters.rewritten = writing
            .rewritten
            .iter()
            .take(MAX_BYPRODUCTS)
            .map(|path| (*path).to_owned())
            .collect();
        let added = writing
            .changes
            .iter()
            .filter(|change| change.kind == ChangeKind::Added && undisturbed);
        let results = added
            .map(|change| change.path.clone())
            .filter(|path| !layout::is_output(path));
        counters
            .byproducts
            .extend(results.take(MAX_BYPRODUCTS.saturating_sub(counters.byproducts.len())));
    }
}

impl Writing<'_> {
    fn invalid_reason(
        &self,
        counters: &Counters,
        check: &Check,
        sandbox: Option<&str>,
    ) -> Option<InvalidReason> {
        // In a sandbox a check can write no counted file, so every change is somebody else's.
        let may_write = sandbox.is_none_or(|sandbox| sandbox == NO_SANDBOX);
        let alone = may_write && !self.overlapped && !check.writes_later;
        let is_own = |path: &str| {
            let absolute = paths::absolute(self.root, path);
            (may_write && (layout::is_output(path) || check.logs.names(&absolute)))
                || check.earlier.names(&absolute)
                || (alone && (check.earlier.anywhere || counters.byproducts.contains(path)))
        };
        let is_result = |change: &Change| {
            alone && change.kind == ChangeKind::Added && layout::may_be_result(&change.path)
        };
        // A file that is written anew in two runs in a row is one that the check generates.
        let is_generated = |path: &str| {
            alone
                && (counters.rewritten.contains(path) || counters.rewritten.len() >= MAX_BYPRODUCTS)
        };
        let changed = self
            .changes
            .iter()
            .filter(|change| !is_result(change))
            .map(|change| change.path.as_str());
        let rewritten = self
            .rewritten
            .iter()
            .copied()
            .filter(|path| !is_generated(path));
        let foreign = changed.chain(rewritten).find(|path| !is_own(path));
        match foreign {
            // A later step can undo what an earlier one did, and leave no trace.
            _ if check.writes_later && (foreign.is_some() || !check.earlier.is_empty()) => {
                Some(InvalidReason::LaterWrite)
            }
            Some(path) => Some(InvalidReason::Disturbed(text::label(path, MAX_LABEL_CHARS))),
            None => None,
        }
    }
}
