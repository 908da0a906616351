//! What the workspace's contracts make worth observing: their commands, their reports, and the files that count.

use std::cell::OnceCell;

use proctor_base::{Job, Result, digest, paths, text};
use proctor_content::{Baseline, Snapshot, Unknown, View};

use crate::{Contract, Criterion, contracts};
use proctor_evidence::model::run::ContentVersion;

/// Evidence is gathered for the open ones among this many of the newest contracts.
pub(crate) const MAX_WATCHED_CONTRACTS: usize = 8;

/// Which files count for a contract. Fingerprints are comparable only through the same lens.
pub(crate) struct FingerprintScope {
    pub id: String,
    pub left_out: Vec<String>,
    /// The content at the contract's start, or why it is not known.
    pub baseline: Result<Baseline, String>,
    confirmed: bool,
}

impl FingerprintScope {
    pub(crate) fn of(job: Job, contract: Option<&Contract>) -> Result<Self> {
        let baseline = match contract {
            Some(contract) => contracts::baseline(job, contract)?,
            None => Err("there is no contract".to_owned()),
        };
        let written = |criterion: &Criterion| {
            let writable = criterion
                .command(job.settings)
                .map_or(&[][..], |(_, writable)| writable);
            writable
                .iter()
                .map(|path| relative(path))
                .chain(criterion.report())
                .collect::<Vec<_>>()
        };
        let mut left_out: Vec<_> = contract
            .iter()
            .flat_map(|contract| &contract.criteria)
            .flat_map(written)
            .collect();
        left_out.sort();
        left_out.dedup();
        let rules = baseline.as_ref().ok().map(|baseline| &baseline.rules);
        let trusted = job
            .settings
            .verification
            .lists_workspace(job.context.require_root()?);
        let id = digest::id(&[&text::json(&(rules, &left_out))]);
        Ok(Self {
            id,
            left_out,
            baseline,
            confirmed: trusted || contract.is_some(),
        })
    }

    pub(crate) fn snapshot(&self, job: Job) -> Result<Snapshot, Unknown> {
        self.snapshot_since(job, i64::MAX)
    }

    pub(crate) fn snapshot_since(&self, job: Job, since_ns: i64) -> Result<Snapshot, Unknown> {
        let rules = self.baseline.as_ref().ok().map(|baseline| &baseline.rules);
        Snapshot::take_since(
            job,
            View {
                rules,
                left_out: &self.left_out,
                confirmed: self.confirmed,
            },
            since_ns,
        )
    }

    /// Binds something to this content alone.
    pub(crate) fn bind(&self, snapshot: &Snapshot) -> ContentVersion {
        ContentVersion {
            contents: [(self.id.clone(), snapshot.fingerprint.clone())].into(),
            edits: None,
        }
    }
}

/// The contracts that evidence is gathered for, the foremost first.
pub(crate) struct ActiveContracts {
    pub contracts: Vec<Contract>,
    /// The identities of their commands.
    pub wanted: Vec<String>,
    /// Their report files, relative to the root.
    pub reports: Vec<String>,
    lenses: OnceCell<Vec<FingerprintScope>>,
}

impl ActiveContracts {
    pub(crate) fn load(job: Job) -> Result<Self> {
        Self::led_by(job, None)
    }

    /// With `first` as the foremost contract, in place of the newest.
    pub(crate) fn led_by(job: Job, first: Option<&Contract>) -> Result<Self> {
        let mut contracts = Vec::from_iter(first.cloned());
        for (age, contract) in contracts::recent(job, MAX_WATCHED_CONTRACTS)?
            .into_iter()
            .enumerate()
        {
            if (age == 0 || contract.is_open()) && first.is_none_or(|first| first.id != contract.id)
            {
                contracts.push(contract);
            }
        }
        let criteria = || contracts.iter().flat_map(|contract| &contract.criteria);
        let wanted = criteria()
            .filter_map(|criterion| criterion.identity(job.settings))
            .collect();
        let mut reports: Vec<_> = criteria().filter_map(Criterion::report).collect();
        reports.sort();
        reports.dedup();
        Ok(Self {
            contracts,
            wanted,
            reports,
            lenses: OnceCell::new(),
        })
    }

    /// The foremost contract's lens, or the workspace's own.
    pub(crate) fn lens(&self, job: Job) -> Result<&FingerprintScope> {
        Ok(&self.lenses(job)?[0])
    }

    /// Binds something to the present content through every lens. `snapshot` is the foremost one's.
    pub(crate) fn bind(&self, job: Job, snapshot: &Snapshot) -> Result<ContentVersion> {
        let lenses = self.lenses(job)?;
        let mut binding = lenses[0].bind(snapshot);
        for lens in &lenses[1..] {
            binding.contents.extend(
                lens.snapshot(job)
                    .ok()
                    .map(|seen| (lens.id.clone(), seen.fingerprint)),
            );
        }
        Ok(binding)
    }

    /// The contract that a session works for: its own, or else the foremost.
    pub(crate) fn contract_of(&self, session: &str) -> Option<&Contract> {
        self.contracts
            .iter()
            .find(|contract| contract.session.as_deref() == Some(session))
            .or(self.contracts.first())
    }

    fn lenses(&self, job: Job) -> Result<&[FingerprintScope]> {
        if let Some(lenses) = self.lenses.get() {
            return Ok(lenses);
        }
        let mut lenses = vec![FingerprintScope::of(job, self.contracts.first())?];
        for contract in self.contracts.iter().skip(1) {
            let lens = FingerprintScope::of(job, Some(contract))?;
            if lenses.iter().all(|known| known.id != lens.id) {
                lenses.push(lens);
            }
        }
        Ok(self.lenses.get_or_init(|| lenses))
    }
}

fn relative(path: &str) -> String {
    paths::absolute("/", path)[1..].to_owned()
}
