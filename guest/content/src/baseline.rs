//! The content and the ignore rules at a contract's start.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::cache::ITEMS_PER_BATCH;
use crate::ignore::IgnoreRules;
use crate::survey::Survey;
use crate::tree::Tree;
use crate::view::View;
use crate::walk::Walk;
use crate::{Unknown, hasher};

/// Small enough to be part of a contract's record. The listings that it refers to are records of their own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// Of the content then, with nothing left out.
    pub fingerprint: String,
    /// The ignore rules then.
    pub rules: IgnoreRules,
    prefix: String,
}

/// Unlike the cache's copy, this one cannot be rebuilt.
#[derive(Serialize, Deserialize)]
struct Kept(Tree);

impl Record for Kept {
    const TABLE: Table = Table::Contracts;
}

impl Baseline {
    /// Freezes the rules and stores the listings in the contracts table, under keys that start with `prefix`.
    pub fn record(job: Job, prefix: &str) -> Result<Self, Unknown> {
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
        let hashed = hasher::hash(&survey, &walk.run()?, true);

        let (mut batch, mut items) = (Batch::default(), 0);
        for (digest, tree) in hashed.trees {
            items += tree.0.len();
            tree.store(&mut batch, &format!("{prefix}{digest}"), Kept);
            if items >= ITEMS_PER_BATCH {
                job.records.commit(&std::mem::take(&mut batch))?;
                items = 0;
            }
        }
        job.records.commit(&batch)?;
        Ok(Self {
            fingerprint: hashed.fingerprint,
            rules: walk.freezing.unwrap_or_default(),
            prefix: prefix.to_owned(),
        })
    }

    pub(crate) fn tree(&self, job: Job, digest: &str) -> Result<Option<Tree>> {
        Tree::load(
            job.records,
            &format!("{}{digest}", self.prefix),
            |Kept(page)| page,
        )
    }
}
