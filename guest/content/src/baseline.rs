//! The content and the ignore rules at a contract's start.
//!
//! A folder's listing is stored once, under its digest, for all baselines of all workspaces. So a second contract for
//! the same content costs nothing, and one after an edit costs the folders on the way to that file.

use std::collections::{BTreeMap, HashMap};

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::cache::ITEMS_PER_BATCH;
use crate::ignore::IgnoreRules;
use crate::survey::Survey;
use crate::tree::{Kind, Tree};
use crate::view::View;
use crate::walk::Walk;
use crate::{Unknown, hasher};

const LISTINGS: &str = "listings/";
const OWNERS: &str = "baselines";

/// Small enough to be part of a contract's record. The listings that it refers to are records of their own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// Of the content then, with nothing left out.
    pub fingerprint: String,
    /// The ignore rules then.
    pub rules: IgnoreRules,
    /// Where the listings are. An earlier release gave each baseline a place of its own.
    prefix: String,
}

/// Unlike the cache's copy, this one cannot be rebuilt.
#[derive(Serialize, Deserialize)]
struct Kept(Tree);

impl Record for Kept {
    const TABLE: Table = Table::Contracts;
}

/// The fingerprint of every baseline, by its owner. What none of them leads to can be deleted.
#[derive(Default, Serialize, Deserialize)]
struct Owners(BTreeMap<String, String>);

impl Record for Owners {
    const TABLE: Table = Table::Contracts;
}

impl Baseline {
    /// Freezes the rules, and stores the listings until `owner` is [released](Self::release).
    pub fn record(job: Job, owner: &str) -> Result<Self, Unknown> {
        let survey = Survey::new(job);
        let mut walk = Walk::new(
            &survey,
            View {
                confirmed: true,
                ..View::default()
            },
        )?;
        walk.freezing = Some(IgnoreRules {
            built_in: true,
            ..IgnoreRules::default()
        });
        let fingerprint = keep(&survey, &mut walk, owner)?;
        Ok(Self {
            fingerprint,
            rules: walk.freezing.unwrap_or_default(),
            prefix: LISTINGS.to_owned(),
        })
    }

    /// The present content under this baseline's rules, with the ignored files and folders that are `named`.
    pub fn record_with(&self, job: Job, owner: &str, named: &[String]) -> Result<Self, Unknown> {
        let survey = Survey::new(job);
        let view = View {
            rules: Some(&self.rules),
            named,
            confirmed: true,
            ..View::default()
        };
        let fingerprint = keep(&survey, &mut Walk::new(&survey, view)?, owner)?;
        Ok(Self {
            fingerprint,
            rules: self.rules.clone(),
            prefix: LISTINGS.to_owned(),
        })
    }

    /// Deletes the listings that only the owners whose names start with `owner` need.
    pub fn release(job: Job, batch: &mut Batch, owner: &str) -> Result<()> {
        let Some(stored) = job.records.get::<Owners>(OWNERS)? else {
            return Ok(());
        };
        let owners = stored.value.0.clone().into_iter();
        let (released, others): (BTreeMap<_, _>, _) =
            owners.partition(|(name, _)| name.starts_with(owner));
        let needed = reachable(job, &others)?;
        for (digest, items) in reachable(job, &released)? {
            if !needed.contains_key(&digest) {
                Tree::delete(
                    batch,
                    Table::Contracts,
                    &format!("{LISTINGS}{digest}"),
                    items,
                );
            }
        }
        batch
            .expect(OWNERS, Some(&stored))
            .put(OWNERS, &Owners(others));
        Ok(())
    }

    pub(crate) fn tree(&self, job: Job, digest: &str) -> Result<Option<Tree>> {
        Tree::load(
            job.records,
            &format!("{}{digest}", self.prefix),
            |Kept(page)| page,
        )
    }
}

/// Stores the listings that are not there yet, and returns the fingerprint.
fn keep(survey: &Survey, walk: &mut Walk, owner: &str) -> Result<String, Unknown> {
    let (records, hashed) = (survey.job.records, hasher::hash(survey, &walk.run()?, true));
    // The owner comes first, so that no release can delete a listing between finding it and relying on it.
    records.update(OWNERS, |owners: Option<Owners>| {
        let mut owners = owners.unwrap_or_default();
        owners
            .0
            .insert(owner.to_owned(), hashed.fingerprint.clone());
        Ok(owners)
    })?;
    let (mut batch, mut items) = (Batch::default(), 0);
    for (digest, mut tree) in hashed.trees {
        let key = format!("{LISTINGS}{digest}");
        if matches!(records.get::<Kept>(&key), Ok(Some(_))) {
            continue;
        }
        // A seal is about one checkout's files.
        tree.0.iter_mut().for_each(|item| item.seal = None);
        tree.store(&mut batch, &key, Kept);
        items += tree.0.len();
        if items >= ITEMS_PER_BATCH {
            records.commit(&std::mem::take(&mut batch))?;
            items = 0;
        }
    }
    records.commit(&batch)?;
    Ok(hashed.fingerprint)
}

/// The number of items in each listing of these baselines, by its digest.
fn reachable(job: Job, owners: &BTreeMap<String, String>) -> Result<HashMap<String, usize>> {
    let (mut found, mut pending) = (HashMap::new(), Vec::from_iter(owners.values().cloned()));
    while let Some(digest) = pending.pop() {
        if !found.contains_key(&digest)
            && let Some(tree) =
                Tree::load(job.records, &format!("{LISTINGS}{digest}"), |Kept(page)| {
                    page
                })?
        {
            found.insert(digest, tree.0.len());
            let folders = tree.0.into_iter().filter(|item| item.kind == Kind::Folder);
            pending.extend(folders.map(|item| item.digest));
        }
    }
    Ok(found)
}
