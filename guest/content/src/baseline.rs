//! The content and the ignore rules at a contract's start.

use proctor_base::records::{Batch, Record, Table};
use proctor_base::{Job, Result};
use serde::{Deserialize, Serialize};

use crate::cache::ITEMS_PER_BATCH;
use crate::tree::Tree;
use crate::walk::Walk;
use crate::{IgnoreRules, Unknown, View};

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
        let mut walk = Walk::new(
            job,
            View {
                confirmed: true,
                ..View::default()
            },
        )?;
        walk.freezing = Some(IgnoreRules::default());
        walk.hasher.builds_all = true;
        let fingerprint = walk.run()?;

        let (mut batch, mut items) = (Batch::default(), 0);
        for (digest, tree) in walk.hasher.trees {
            items += tree.0.len();
            batch.put(&format!("{prefix}{digest}"), &Kept(tree));
            if items >= ITEMS_PER_BATCH {
                job.records.commit(&std::mem::take(&mut batch))?;
                items = 0;
            }
        }
        job.records.commit(&batch)?;
        Ok(Self {
            fingerprint,
            rules: walk.freezing.unwrap_or_default(),
            prefix: prefix.to_owned(),
        })
    }

    pub(crate) fn tree(&self, job: Job, digest: &str) -> Result<Option<Tree>> {
        Ok(job
            .records
            .get::<Kept>(&format!("{}{digest}", self.prefix))?
            .map(|kept| kept.value.0))
    }
}
