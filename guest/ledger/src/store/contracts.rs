//! Where a workspace's contracts are kept.
//!
//! A worktree that has none inherits the main checkout's newest one, while that is open.
//!
//! | Key, after the workspace's id | Record |
//! |---|---|
//! | `contracts/NUMBER` | A contract. They are numbered as they are made, so the newest is one read away |
//! | `starts/ID` | Its baseline |
//! | `starts/ID/DIGEST` | A baseline that also holds the ignored files which a scope forbids |
//! | `listings/ID/DIGEST` | The folders of a baseline that an earlier release made |

use proctor_base::paths::WorkspacePath;
use proctor_base::records::{Batch, Record, Stored, Table};
use proctor_base::{Code, Error, Job, Result, digest, text};
use proctor_content::{Baseline, Unknown};
use proctor_evidence::{Contract, Specification};
use proctor_session::Scope;
use serde::{Deserialize, Serialize};

/// The workspace as it was when a contract was made.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredBaseline {
    Known(Baseline),
    Unknown { cause: String },
}

impl Record for StoredBaseline {
    const TABLE: Table = Table::Contracts;
}

impl StoredBaseline {
    pub(crate) fn record(job: Job, id: &str) -> Result<Self> {
        Self::of(Baseline::record(job, &ContractStore::own(job).start(id)))
    }

    fn of(recorded: Result<Baseline, Unknown>) -> Result<Self> {
        match recorded {
            Ok(baseline) => Ok(Self::Known(baseline)),
            Err(Unknown::Store(error)) => Err(error),
            Err(cause) => Ok(Self::Unknown {
                cause: cause.to_string(),
            }),
        }
    }

    fn known(self) -> Result<Baseline, String> {
        match self {
            Self::Known(baseline) => Ok(baseline),
            Self::Unknown { cause } => Err(cause),
        }
    }
}

/// One contract, by default the newest.
pub fn get(job: Job, id: Option<&str>) -> Result<Contract> {
    Ok(ContractStore::visible(job)?.require(id)?.value)
}

/// All of the workspace's contracts, newest first.
pub fn list(job: Job) -> Result<Vec<Contract>> {
    ContractStore::visible(job)?.applying(usize::MAX)
}

pub(crate) fn newest(job: Job) -> Result<Option<Contract>> {
    Ok(ContractStore::visible(job)?.applying(1)?.pop())
}

/// As [`get`], but a workspace with no contract is no error.
pub fn find(job: Job, id: Option<&str>) -> Result<Option<Contract>> {
    if id.is_some() {
        get(job, id).map(Some)
    } else {
        newest(job)
    }
}

/// The content and the ignore rules at the contract's start, or why they could not be read then.
pub fn baseline(job: Job, contract: &Contract) -> Result<Result<Baseline, String>> {
    let key = ContractStore::new(job, contract.inherited).start(&contract.id);
    let stored = job.records.get::<StoredBaseline>(&key)?.ok_or_else(|| {
        let message = format!("ledger.db: the baseline of {} is missing", contract.id);
        Error::new(Code::StorageError, message)
    })?;
    Ok(stored.value.known())
}

/// The contract's baseline leaves out ignored files, but `--forbid secrets` must see them. This one was taken when
/// the scope was added. `None` for a scope that forbids nothing, or that an earlier release added.
pub(crate) fn forbidden_baseline(
    job: Job,
    contract: &Contract,
    scope: &Scope,
) -> Result<Option<Result<Baseline, String>>> {
    let stored = job
        .records
        .get::<StoredBaseline>(&forbidden_key(job, contract, scope))?;
    Ok(stored.map(|stored| stored.value.known()))
}

/// Takes the [`forbidden_baseline`] of each scope that has none.
pub(crate) fn record_forbidden(job: Job, contract: &Contract) -> Result<()> {
    for criterion in &contract.criteria {
        if let Specification::GitScope(scope) = &criterion.specification
            && !scope.forbidden_prefixes.is_empty()
            && !contract.inherited
            && forbidden_baseline(job, contract, scope)?.is_none()
            && let Ok(baseline) = baseline(job, contract)?
        {
            let key = forbidden_key(job, contract, scope);
            let named = Vec::from_iter(
                scope
                    .forbidden_prefixes
                    .iter()
                    .map(|it| WorkspacePath::new(it).into()),
            );
            job.records.put(
                &key,
                &StoredBaseline::of(baseline.record_with(job, &key, &named))?,
            )?;
        }
    }
    Ok(())
}

fn forbidden_key(job: Job, contract: &Contract, scope: &Scope) -> String {
    let start = ContractStore::new(job, contract.inherited).start(&contract.id);
    format!(
        "{start}/{}",
        digest::id(&[&text::json(&scope.forbidden_prefixes)])
    )
}

/// Reads every contract with its baseline, and counts them.
pub fn check_store(job: Job) -> Result<usize> {
    let contracts = list(job)?;
    contracts
        .iter()
        .try_for_each(|contract| baseline(job, contract).map(drop))?;
    Ok(contracts.len())
}

pub(crate) struct ContractStore<'a> {
    job: Job<'a>,
    pub workspace: String,
    inherited: bool,
}

impl<'a> ContractStore<'a> {
    pub(crate) fn own(job: Job<'a>) -> Self {
        Self::new(job, false)
    }

    /// The workspace's own contracts or, in a worktree that has none, the main checkout's.
    pub(crate) fn visible(job: Job<'a>) -> Result<Self> {
        let own = Self::own(job);
        let inherits = own.last(1)?.is_empty() && job.repository_id() != own.workspace;
        Ok(Self::new(job, inherits))
    }

    fn new(job: Job<'a>, inherited: bool) -> Self {
        let workspace = if inherited {
            job.repository_id()
        } else {
            job.context.workspace_id()
        };
        Self {
            job,
            workspace,
            inherited,
        }
    }

    pub(crate) fn holds(&self, id: &str) -> Result<bool> {
        Ok(self
            .job
            .records
            .get::<StoredBaseline>(&self.start(id))?
            .is_some())
    }

    /// Files a contract as the newest, unless another writer has just filed the same one.
    pub(crate) fn add(&self, contract: &Contract, start: &StoredBaseline) -> Result<()> {
        let (prefix, start_key) = (self.contracts(), self.start(&contract.id));
        self.job.records.transact(|batch| {
            if !self.holds(&contract.id)? {
                let last: Option<u64> = self
                    .last(1)?
                    .pop()
                    .and_then(|it| it.key[prefix.len()..].parse().ok());
                let key = format!("{prefix}{:010}", last.unwrap_or(0) + 1);
                batch
                    .expect::<Contract>(&key, None)
                    .expect::<StoredBaseline>(&start_key, None);
                batch.put(&key, contract).put(&start_key, start);
            }
            Ok(())
        })
    }

    /// Changes a contract, and returns it as it is stored: redacted.
    pub(crate) fn update(
        &self,
        id: Option<&str>,
        change: impl Fn(&mut Contract) -> Result<()>,
    ) -> Result<Contract> {
        let changed = self.job.records.transact(|batch| {
            let mut stored = self.require(id)?;
            batch.expect(&stored.key, Some(&stored));
            change(&mut stored.value)?;
            batch.put(&stored.key, &stored.value);
            Ok(stored.value.id)
        })?;
        get(self.job, Some(&changed))
    }

    pub(crate) fn remove(&self, id: &str, batch: &mut Batch) -> Result<Contract> {
        let stored = self.require(Some(id))?;
        batch
            .expect(&stored.key, Some(&stored))
            .delete(Table::Contracts, &stored.key);
        batch
            .clear(Table::Contracts, &self.start(id))
            .clear(Table::Contracts, &self.listings(id));
        Baseline::release(self.job, batch, &self.start(id))?;
        Ok(stored.value)
    }

    fn require(&self, id: Option<&str>) -> Result<Stored<Contract>> {
        let command = &self.job.context.command;
        let missing = |message: String| Error::new(Code::ContractNotFound, message);
        let newest = self.last(1)?.pop().filter(|it| self.applies(&it.value));
        match (id, newest) {
            (None, None) => Err(missing(format!(
                "this workspace has no contract: start one with `{command} new GOAL`"
            ))),
            (None, Some(newest)) => Ok(newest),
            (Some(id), Some(newest)) if newest.value.id == id => Ok(newest),
            (Some(id), _) => {
                let found = self
                    .last(usize::MAX)?
                    .into_iter()
                    .find(|stored| stored.value.id == id);
                found.ok_or_else(|| {
                    missing(format!(
                        "this workspace has no contract {id}: see `{command} list`"
                    ))
                })
            }
        }
    }

    /// The newest contracts that apply here, newest first.
    fn applying(&self, limit: usize) -> Result<Vec<Contract>> {
        let stored = self
            .last(if self.inherited { 1 } else { limit })?
            .into_iter();
        Ok(stored
            .map(|it| it.value)
            .filter(|it| self.applies(it))
            .collect())
    }

    fn applies(&self, contract: &Contract) -> bool {
        !self.inherited || contract.is_open()
    }

    fn last(&self, limit: usize) -> Result<Vec<Stored<Contract>>> {
        let mut stored = self
            .job
            .records
            .last::<Contract>(&self.contracts(), limit)?;
        stored
            .iter_mut()
            .for_each(|it| it.value.inherited = self.inherited);
        Ok(stored)
    }

    fn contracts(&self) -> String {
        format!("{}/contracts/", self.workspace)
    }

    fn start(&self, id: &str) -> String {
        format!("{}/starts/{id}", self.workspace)
    }

    fn listings(&self, id: &str) -> String {
        format!("{}/listings/{id}/", self.workspace)
    }
}
