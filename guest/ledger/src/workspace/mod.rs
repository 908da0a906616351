//! What the contracts make worth observing (their commands, their reports, the files that count), and what is there.

pub(crate) mod files;
pub(crate) mod logs;
pub(crate) mod report_files;
mod scope;

use std::cell::OnceCell;

use proctor_base::paths::WorkspacePath;
use proctor_base::{Job, Result, digest, text};
use proctor_content::{Baseline, Snapshot, Survey, Unknown, View};
use proctor_evidence::command::criterion::command_of;
use proctor_evidence::{ContentVersion, Contract, Criterion, CriterionCommand, Run};

use crate::store::{Counters, contracts};
use logs::Logs;

/// Which files count for a contract. Only fingerprints of the same scope can be compared.
pub(crate) struct FingerprintScope {
    pub id: String,
    /// What the contract's checks write.
    pub left_out: Vec<String>,
    /// The content at the contract's start, or why it is not known.
    pub baseline: Result<Baseline, String>,
    confirmed: bool,
}

impl FingerprintScope {
    fn of(job: Job, contract: Option<&Contract>) -> Result<Self> {
        let baseline = match contract {
            Some(contract) => contracts::baseline(job, contract)?,
            None => Err("there is no contract".to_owned()),
        };
        let mut left_out = Vec::new();
        for criterion in contract.iter().flat_map(|contract| &contract.criteria) {
            let (_, writable) = criterion.command(job.settings).unwrap_or_default();
            let written = writable.iter().map(|path| WorkspacePath::new(path));
            left_out.extend(written.chain(criterion.report()).map(String::from));
        }
        left_out.sort();
        left_out.dedup();
        let rules = baseline.as_ref().ok().map(|baseline| &baseline.rules);
        let trusted = (job.settings.verification).lists_workspace(job.context.require_root()?);
        Ok(Self {
            id: digest::id(&[&text::json(&(rules, &left_out))]),
            left_out,
            baseline,
            confirmed: trusted || contract.is_some(),
        })
    }

    fn view(&self) -> View<'_> {
        View {
            rules: self.baseline.as_ref().ok().map(|baseline| &baseline.rules),
            left_out: &self.left_out,
            named: &[],
            confirmed: self.confirmed,
        }
    }
}

/// The contracts that evidence is gathered for.
pub(crate) struct ActiveContracts {
    /// The one that is judged comes first, and then the others, newest first.
    pub contracts: Vec<Contract>,
    /// The commands of each.
    commands: Vec<Vec<CriterionCommand>>,
    /// The identities of all those commands.
    pub wanted: Vec<String>,
    /// Their report files.
    pub reports: Vec<WorkspacePath>,
    scope: OnceCell<FingerprintScope>,
}

impl ActiveContracts {
    /// With `first` as the contract that is judged, or else the newest.
    pub(crate) fn load(job: Job, first: Option<&Contract>) -> Result<Self> {
        let mut contracts = Vec::from_iter(first.cloned());
        for (age, contract) in contracts::list(job)?.into_iter().enumerate() {
            if (age == 0 || contract.is_open()) && first.is_none_or(|it| it.id != contract.id) {
                contracts.push(contract);
            }
        }
        let commands_of = |contract: &Contract| {
            let criteria = contract.criteria.iter();
            Vec::from_iter(criteria.filter_map(|it| command_of(it, job.settings)?.ok()))
        };
        let commands: Vec<_> = contracts.iter().map(commands_of).collect();
        let wanted = commands.iter().flatten().map(|it| it.identity.clone());
        let criteria = contracts.iter().flat_map(|contract| &contract.criteria);
        let mut reports: Vec<_> = criteria.filter_map(Criterion::report).collect();
        reports.sort();
        reports.dedup();
        Ok(Self {
            wanted: wanted.collect(),
            contracts,
            commands,
            reports,
            scope: OnceCell::new(),
        })
    }

    /// The first contract's scope, or the workspace's own.
    pub(crate) fn scope(&self, job: Job) -> Result<&FingerprintScope> {
        if let Some(scope) = self.scope.get() {
            return Ok(scope);
        }
        let scope = FingerprintScope::of(job, self.contracts.first())?;
        Ok(self.scope.get_or_init(|| scope))
    }

    /// The contract that a session works for: its own, or else the first.
    pub(crate) fn contract_of(&self, session: &str) -> Option<&Contract> {
        let is_its = |contract: &&Contract| contract.session.as_deref() == Some(session);
        self.contracts
            .iter()
            .find(is_its)
            .or(self.contracts.first())
    }

    /// Each contract, and whether one of its criteria names the run's command.
    pub(crate) fn naming(&self, run: &Run) -> impl Iterator<Item = (&Contract, bool)> {
        let names = |commands: &Vec<CriterionCommand>| commands.iter().any(|it| it.matches(run));
        self.contracts.iter().zip(self.commands.iter().map(names))
    }
}

/// The workspace's content at one moment. The tree is walked when it is first asked for, and only once.
pub(crate) struct CurrentContent<'a> {
    pub job: Job<'a>,
    pub active: &'a ActiveContracts,
    pub scope: &'a FingerprintScope,
    /// They are left out of every fingerprint.
    pub logs: Logs,
    /// Under `verify --base`, this stands for the changes since the task's start.
    pub base: Option<BaseDifference>,
    since_ns: i64,
    survey: Survey<'a>,
    snapshot: OnceCell<Result<Snapshot, Unknown>>,
}

pub(crate) struct BaseDifference {
    pub commit: String,
    pub files: Vec<proctor_evidence::ChangedFile>,
}

impl<'a> CurrentContent<'a> {
    pub(crate) fn new(job: Job<'a>, active: &'a ActiveContracts) -> Result<Self> {
        Ok(Self {
            job,
            active,
            scope: active.scope(job)?,
            logs: logs::untouched(job, Counters::read(job)?.logs),
            base: None,
            since_ns: i64::MAX,
            survey: Survey::new(job),
            snapshot: OnceCell::new(),
        })
    }

    /// Its snapshot will list the files that were written after this time.
    pub(crate) fn noting_writes_since(self, since_ns: i64) -> Self {
        Self { since_ns, ..self }
    }

    pub(crate) fn snapshot(&self) -> Result<&Snapshot, &Unknown> {
        let take = || {
            let view = View {
                left_out: &self.left_out(self.scope),
                ..self.scope.view()
            };
            Snapshot::from_survey(&self.survey, view, self.since_ns)
        };
        self.snapshot.get_or_init(take).as_ref()
    }

    pub(crate) fn left_out(&self, scope: &FingerprintScope) -> Vec<String> {
        let logs = self.logs.keys().map(ToString::to_string);
        scope.left_out.iter().cloned().chain(logs).collect()
    }

    /// A snapshot that counts the logs, and these files and folders although git ignores them.
    fn snapshot_with(&self, named: &[String]) -> Result<Snapshot, Unknown> {
        Snapshot::from_survey(
            &self.survey,
            View {
                named,
                ..self.scope.view()
            },
            i64::MAX,
        )
    }

    /// Its fingerprint for the first contract. Empty if that is not known.
    pub(crate) fn version(&self) -> ContentVersion {
        let known = self
            .snapshot()
            .map(|it| (self.scope.id.clone(), it.fingerprint.clone()));
        ContentVersion {
            fingerprints: known.into_iter().collect(),
            edits: None,
        }
    }

    /// Its fingerprint for every active contract.
    pub(crate) fn version_for_all(&self) -> Result<ContentVersion> {
        let mut version = self.version();
        for contract in self.active.contracts.iter().skip(1) {
            let scope = FingerprintScope::of(self.job, Some(contract))?;
            if version.fingerprints.contains_key(&scope.id) {
                continue;
            }
            let view = View {
                left_out: &self.left_out(&scope),
                ..scope.view()
            };
            let fingerprint = match self.snapshot() {
                Ok(first) if first.also_serves(self.job, view) => Ok(first.fingerprint.clone()),
                _ => Snapshot::from_survey(&self.survey, view, i64::MAX).map(|it| it.fingerprint),
            };
            version
                .fingerprints
                .extend(fingerprint.map(|it| (scope.id, it)));
        }
        Ok(version)
    }
}
