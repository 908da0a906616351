//! Freshness: whether a run is still about the workspace as it is now.

use proctor_base::{Job, text};
use proctor_content::{Change, Snapshot, Unknown};

use crate::book::Counters;
use crate::watch::FingerprintScope;
use crate::{Contract, Evidence, Expiry, Sensitivity, Source};
use proctor_evidence::command::MAX_LABEL_CHARS;
use proctor_evidence::model::run::{ContentVersion, Run, VERIFIER_VERSION};
use proctor_evidence::verdict::grade::Grade;

/// Files that one sentence names.
const MAX_NAMED_FILES: usize = 3;

/// What runs are held against.
pub(crate) struct Present<'a> {
    pub journal: &'a Counters,
    pub contract: Option<&'a Contract>,
    /// A recorded session has none.
    pub files: Option<Files<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    pub job: Job<'a>,
    pub lens: &'a FingerprintScope,
    pub snapshot: &'a Result<Snapshot, Unknown>,
}

/// Why a run no longer counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Staleness {
    Revision,
    Version,
    Gap,
    Age,
    /// It saw other content.
    Content,
    /// Nothing tells which content it saw.
    Unbound,
}

impl Present<'_> {
    pub(crate) fn staleness(&self, run: &Run, expiry: Expiry) -> Option<Staleness> {
        let predates = |contract: &Contract| match run.source {
            Source::File => false,
            Source::Replayed if run.time < contract.updated_at => true,
            _ => run.number <= contract.runs_before,
        };
        let is_too_old = |Files { job, .. }| {
            let age = job.clock.now_ms().saturating_sub(run.time);
            expiry.max_age_ms.is_some_and(|limit| age > limit)
                || run.time < crate::upkeep::kept_since(job)
        };
        if self.contract.is_some_and(predates) {
            Some(Staleness::Revision)
        } else if run.version != VERIFIER_VERSION {
            Some(Staleness::Version)
        } else if run.number <= self.journal.gap_after {
            Some(Staleness::Gap)
        } else if self.files.is_some_and(is_too_old) {
            Some(Staleness::Age)
        } else {
            self.drift(&run.binding)
                .filter(|_| expiry.invalidate_on_workspace_change)
        }
    }

    fn drift(&self, binding: &ContentVersion) -> Option<Staleness> {
        let edited = binding
            .edits
            .is_some_and(|edits| edits != self.journal.logged_edits);
        match self
            .files
            .map(|files| (binding.contents.get(&files.lens.id), files.snapshot))
        {
            _ if edited => Some(Staleness::Content),
            Some((Some(then), Ok(now))) => (*then != now.fingerprint).then_some(Staleness::Content),
            Some(_) => Some(Staleness::Unbound),
            None => None,
        }
    }

    /// The rest of a sentence that starts "It passed, but".
    pub(crate) fn explain(&self, run: &Run, staleness: Staleness) -> String {
        match (staleness, self.files.map(|files| files.snapshot)) {
            (Staleness::Revision, _) => "the contract was changed since".into(),
            (Staleness::Version, _) => "another release of Proctor recorded it".into(),
            (Staleness::Gap, _) => "part of the record since is missing".into(),
            (Staleness::Age, _) => "that is too long ago".into(),
            (Staleness::Content, _) => match self
                .changes_since(&run.binding)
                .filter(|changes| !changes.is_empty())
            {
                Some(changes) => format!(
                    "{} changed since",
                    name_files(changes.iter().map(|change| &change.path))
                ),
                None if run.binding.edits.is_some() => "a later step may have changed files".into(),
                None => "files changed since".into(),
            },
            (Staleness::Unbound, Some(Err(unknown))) => unknown.to_string(),
            (Staleness::Unbound, _) if run.source == Source::File => {
                "it is older than the last change to the files".into()
            }
            (Staleness::Unbound, _) => "files may have changed since".into(),
        }
    }

    pub(crate) fn changes_since(&self, binding: &ContentVersion) -> Option<Vec<Change>> {
        let Files {
            job,
            lens,
            snapshot,
        } = self.files?;
        snapshot
            .as_ref()
            .ok()?
            .changes_since(job, binding.contents.get(&lens.id)?)
    }
}

/// A run, as a verdict sees it.
#[derive(Clone)]
pub(crate) struct GradedRun<'a> {
    pub run: &'a Run,
    pub grade: Grade,
    pub staleness: Option<Staleness>,
}

impl GradedRun<'_> {
    pub(crate) fn is_fresh(&self) -> bool {
        self.staleness.is_none()
    }

    pub(crate) fn evidence(&self) -> Evidence {
        let run = self.run;
        Evidence {
            id: run.id.clone(),
            source: run.source,
            label: run.label.clone(),
            purpose: run.purpose,
            time: run.time,
            verdict: self.grade.verdict(),
            detail: self.grade.detail.clone(),
            exit_code: run.exit,
            counts: run.counted().map(|tests| tests.counts),
            fresh: self.is_fresh(),
            strength: self.grade.strength,
            sandbox: run.sandbox.clone(),
            sensitivity: match run.source {
                _ if run.secret => Sensitivity::Secret,
                Source::Claim => Sensitivity::UnknownSensitive,
                _ => Sensitivity::Internal,
            },
        }
    }
}

/// `a, b, c and 2 more`.
pub(crate) fn name_files<'a>(paths: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = paths.len().saturating_sub(MAX_NAMED_FILES);
    let named: Vec<_> = paths
        .take(MAX_NAMED_FILES)
        .map(|path| text::label(path, MAX_LABEL_CHARS))
        .collect();
    if more == 0 {
        named.join(", ")
    } else {
        format!("{} and {more} more", named.join(", "))
    }
}
