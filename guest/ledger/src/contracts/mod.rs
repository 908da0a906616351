//! Reading and editing contracts. Each edit is one compare-and-set, so concurrent writers lose nothing.

mod delete;
pub mod outcome_loop;
mod validate;

use proctor_base::{Code, Error, Job, Result, digest};
use proctor_evidence::{
    Contract, Criterion, Disposition, DispositionStatus, Draft, Goal, Revision,
};

pub use delete::delete;
pub use validate::{MAX_CRITERIA, MAX_SCHEMA_BYTES, MAX_TEXT_BYTES, inside as validate_path};

use crate::enterprise;
pub use crate::enterprise::shortfall as enterprise_shortfall;
use crate::integrity;
use crate::retention;
use crate::store::contracts::{ContractStore, StoredBaseline, newest, record_forbidden};
pub use crate::store::contracts::{baseline, check_store, find, get, list};
use crate::store::{self, Counters};
use crate::workspace::{ActiveContracts, CurrentContent};

/// Makes a contract from a finished draft, which must meet the organisation's rules.
pub fn create(job: Job, draft: Draft) -> Result<Contract> {
    enterprise::require(job.settings, &draft.criteria)?;
    start(job, draft)
}

/// Makes a contract whose criteria are still to come. It cannot pass until they meet the organisation's rules.
pub fn begin(job: Job, goal: Goal, auto_run: bool) -> Result<Contract> {
    start(
        job,
        Draft {
            auto_run,
            ..Draft::new(goal)
        },
    )
}

fn start(job: Job, draft: Draft) -> Result<Contract> {
    job.context.require_root()?;
    let (store, now) = (ContractStore::own(job), job.clock.now_ms());
    let (workspace, session) = (
        job.context.workspace_id(),
        draft.session.clone().unwrap_or_default(),
    );
    let id = match &draft.external_key {
        Some(key) => digest::id(&[&workspace, &session, key]),
        None => {
            let previous = newest(job)?.map(|contract| contract.id).unwrap_or_default();
            digest::id(&[
                &workspace,
                &session,
                &previous,
                &now.to_string(),
                &format!("{draft:?}"),
            ])
        }
    };
    let mut contract = Contract {
        id: format!("olc-{id}"),
        revision: 1,
        goal: draft.goal,
        session: draft.session,
        constraints: draft.constraints,
        criteria: Vec::new(),
        auto_run: draft.auto_run,
        created_at: now,
        updated_at: now,
        disposition: Disposition::default(),
        runs_before: 0,
        inherited: false,
    };
    replace_criteria(&mut contract, draft.criteria)?;
    validate::contract(&contract)?;

    if !store.holds(&contract.id)? {
        let start = StoredBaseline::record(job, &contract.id)?;
        contract.runs_before = Counters::read(job)?.runs;
        store.add(&contract, &start)?;
        record_forbidden(job, &contract)?;
        let active = ActiveContracts::load(job, Some(&contract))?;
        integrity::start(&CurrentContent::new(job, &active)?, Some(&contract))?;
        retention::free_unused_caches(job)?;
    }
    get(job, Some(&contract.id))
}

/// Replaces parts of a contract, if it is still at the `expected` revision.
pub fn revise(job: Job, id: &str, expected: u64, revision: Revision) -> Result<Contract> {
    edit(job, Some(id), |contract| {
        let found = contract.revision - 1;
        if found != expected {
            let message =
                format!("the contract is at revision {found}, not {expected}: read it again");
            return Err(Error::new(Code::ContractRevisionConflict, message));
        }
        let Revision {
            goal,
            constraints,
            criteria,
        } = revision.clone();
        if let Some(goal) = goal {
            contract.goal = goal;
        }
        if let Some(constraints) = constraints {
            contract.constraints = constraints;
        }
        if let Some(criteria) = criteria {
            replace_criteria(contract, criteria)?;
        }
        enterprise::require(job.settings, &contract.criteria)
    })
}

/// Adds a criterion at the end. It grants no command.
pub fn add_criterion(job: Job, id: Option<&str>, criterion: Criterion) -> Result<Contract> {
    validate::criterion(&criterion)?;
    enterprise::require_verifier(job.settings, &criterion)?;
    edit(job, id, |contract| {
        push(contract, criterion.clone());
        Ok(())
    })
}

/// Removes the criterion with this id, or this number from 1.
pub fn remove_criterion(job: Job, id: Option<&str>, which: &str) -> Result<Contract> {
    edit(job, id, |contract| {
        let is_meant =
            |(number, it): (usize, &Criterion)| it.id == which || which.parse() == Ok(number);
        let position = (1..).zip(&contract.criteria).position(is_meant);
        let position = position.ok_or_else(|| {
            Error::new(
                Code::CriterionNotFound,
                format!(
                    "there is no criterion {which}: `{} status` numbers them",
                    job.context.command
                ),
            )
        })?;
        let complied = enterprise_shortfall(job.settings, contract).is_none();
        contract.criteria.remove(position);
        if complied {
            enterprise::require(job.settings, &contract.criteria)
        } else {
            Ok(())
        }
    })
}

/// Sets what the criteria with this command line may write to. It grants no command.
pub fn set_writable(
    job: Job,
    id: Option<&str>,
    line: &str,
    writable: &[String],
) -> Result<Contract> {
    validate::writable(writable)?;
    let has_line = |criterion: &Criterion| criterion.specification.command() == Some(line);
    let contract = get(job, id)?;
    if !contract.criteria.iter().any(has_line) {
        let message = format!(
            "no criterion has the command `{line}`: type it exactly as the contract has it"
        );
        return Err(Error::new(Code::CriterionNotFound, message));
    }
    if contract
        .criteria
        .iter()
        .filter(|it| has_line(it))
        .all(|criterion| criterion.writable == writable)
    {
        return Ok(contract);
    }
    edit(job, Some(&contract.id), |contract| {
        contract
            .criteria
            .iter_mut()
            .filter(|it| has_line(it))
            .for_each(|it| it.writable = writable.to_vec());
        Ok(())
    })
}

/// Opens or closes the contract's gate for `verify`. What is judged stays the same, and so does the revision.
pub fn set_auto_run(job: Job, id: Option<&str>, auto_run: bool) -> Result<Contract> {
    ContractStore::visible(job)?.update(id, |contract| {
        contract.auto_run = auto_run;
        Ok(())
    })
}

/// Records the person's decision on the present revision and content.
pub fn set_disposition(job: Job, id: Option<&str>, status: DispositionStatus) -> Result<Contract> {
    let seen = get(job, id)?;
    let active = ActiveContracts::load(job, Some(&seen))?;
    let now = CurrentContent::new(job, &active)?;
    let disposition = Disposition {
        status,
        revision: seen.revision,
        updated_at: job.clock.now_ms(),
        fingerprint: now.snapshot().ok().map(|it| it.fingerprint.clone()),
    };
    ContractStore::visible(job)?.update(Some(&seen.id), |contract| {
        contract.disposition = disposition.clone();
        Ok(())
    })
}

/// Applies `change` to the next revision, which no earlier run is evidence for.
fn edit(
    job: Job,
    id: Option<&str>,
    change: impl Fn(&mut Contract) -> Result<()>,
) -> Result<Contract> {
    let store = ContractStore::visible(job)?;
    let contract = store.update(id, |contract| {
        contract.revision += 1;
        contract.updated_at = job.clock.now_ms();
        let counters: Option<Counters> = store::read(job, &Counters::key_of(&store.workspace))?;
        contract.runs_before = counters.map_or(0, |it| it.runs);
        change(contract)?;
        validate::contract(contract)
    })?;
    record_forbidden(job, &contract)?;
    Ok(contract)
}

fn replace_criteria(contract: &mut Contract, criteria: Vec<Criterion>) -> Result<()> {
    contract.criteria.clear();
    for (number, criterion) in (1..).zip(criteria) {
        validate::criterion(&criterion)
            .map_err(|error| Error::invalid(format!("criterion {number}: {error}")))?;
        push(contract, criterion);
    }
    Ok(())
}

/// The revision is part of the id, so that a criterion never inherits the evidence of a removed one.
fn push(contract: &mut Contract, criterion: Criterion) {
    let id = digest::id(&[
        &contract.id,
        &contract.revision.to_string(),
        &contract.criteria.len().to_string(),
    ]);
    contract.criteria.push(Criterion {
        id: format!("olcr-{id}"),
        ..criterion
    });
}
