//! A scope criterion: which files changed since the contract's start, and whether they were allowed to.

use std::collections::BTreeSet;

use proctor_base::paths::WorkspacePath;
use proctor_base::{Code, Result, text};
use proctor_content::{Change, ChangeKind, Unknown};
use proctor_evidence::{Contract, Finding, Strength, name_files};
use proctor_session::Scope;

use super::CurrentContent;
use crate::store::contracts;

pub(super) fn find(now: &CurrentContent, scope: &Scope) -> Result<Finding> {
    let unknown = |reason: String, remedy| {
        Ok(Finding::unknown(Code::EvidenceMissing, reason, remedy).for_human())
    };
    let changed = match changes(now, scope) {
        Ok(changed) => changed,
        Err(Cause::Content(Unknown::Store(error))) => return Err(error),
        Err(Cause::Content(cause)) => {
            return unknown(cause.to_string(), "make the workspace readable");
        }
        Err(Cause::NoBaseline(cause)) => {
            let reason = format!("the content at the contract's start is not known: {cause}");
            return unknown(reason, "start a new contract");
        }
    };
    let strays = Vec::from_iter(changed.iter().filter(|path| !scope.permits(path)).cloned());
    Ok(if strays.is_empty() {
        let files = text::count(changed.len(), "file");
        Finding::pass(
            format!("{files} changed, none outside the scope"),
            Strength::Strong,
        )
    } else {
        let reason = format!("{} changed outside the scope", name_files(&strays));
        Finding::fail(reason, "undo those changes", Strength::Strong)
    })
}

/// Why the changes are not known.
#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    NoBaseline(String),
    #[error(transparent)]
    Content(#[from] Unknown),
}

fn changes(now: &CurrentContent, scope: &Scope) -> Result<BTreeSet<WorkspacePath>, Cause> {
    if let Some(base) = &now.base {
        return Ok(base.files.iter().map(|file| file.path.clone()).collect());
    }
    let job = now.job;
    let baseline = (now.scope.baseline.as_ref()).map_err(|it| Cause::NoBaseline(it.clone()))?;
    let mut changes = now
        .snapshot()
        .map_err(Clone::clone)?
        .changes_from(job, baseline)?;
    if !now.logs.is_empty() {
        // A log may have taken the place of a file that was there at the start.
        changes = now.snapshot_with(&[])?.changes_from(job, baseline)?;
        changes
            .retain(|it| it.kind != ChangeKind::Added || !now.logs.contains_key(it.path.as_str()));
    }
    if let Some(contract) = now.active.contracts.first() {
        changes.extend(ignored_changes(now, contract, scope)?);
        if contract.inherited {
            let removed = changes.iter().filter(|it| it.kind == ChangeKind::Removed);
            let removed = Vec::from_iter(removed.map(|it| it.path.as_str()));
            let never_there =
                proctor_content::untracked(job.workspace, &job.repository(), &removed)?;
            let never_there = BTreeSet::from_iter(never_there.into_iter().map(str::to_owned));
            changes.retain(|it| !never_there.contains(&it.path));
        }
    }
    Ok(changes.into_iter().map(|it| it.path.into()).collect())
}

/// The changes to files that git ignores and the scope forbids.
fn ignored_changes(
    now: &CurrentContent,
    contract: &Contract,
    scope: &Scope,
) -> Result<Vec<Change>, Cause> {
    let job = now.job;
    let Some(baseline) =
        contracts::forbidden_baseline(job, contract, scope).map_err(Unknown::Store)?
    else {
        return Ok(Vec::new());
    };
    let snapshot = now.snapshot_with(&scope.forbidden_prefixes)?;
    let mut changes = snapshot.changes_from(job, &baseline.map_err(Cause::NoBaseline)?)?;
    let forbidden = Scope {
        allowed_prefixes: Vec::new(),
        ..scope.clone()
    };
    changes.retain(|it| !forbidden.permits(&it.path));
    if !changes.is_empty() {
        // The other files have a baseline from the contract's start, and this one may be later.
        let counted = now.snapshot().ok().and_then(|it| it.paths(job));
        let counted = BTreeSet::from_iter(counted.into_iter().flatten());
        changes.retain(|it| !counted.contains(&it.path));
    }
    Ok(changes)
}
