//! The human's ledger subcommands.

mod criteria;
mod markdown;
mod show;
mod status;

use proctor_base::ports::{BaseCommit, Commands, UserCommandLine};
use proctor_base::{Error, Job, Reply, Result, text};
use proctor_cli::{LedgerCommand, Status, Verify, Which};
use serde::Serialize;
use serde_json::json;

use proctor_ledger::write_output;

use proctor_evidence::{Contract, DispositionStatus, Draft, Goal, Outcome};
use proctor_ledger::contracts::{self, outcome_loop};

/// Runs `verify`, which may run the checks that a human granted.
pub fn run_verify(
    job: Job,
    commands: Option<&dyn Commands>,
    base: Option<&dyn BaseCommit>,
    arguments: &Verify,
    json: bool,
) -> Result<Reply> {
    if arguments.base.is_some() && base.is_none() {
        return Err(Error::invalid(
            "`--base` needs the `proctor` program: run it in a terminal",
        ));
    }
    let outcome = proctor_ledger::verify_from(job, commands, base, arguments.id.as_deref())?;
    if arguments.markdown {
        return Ok(Reply::text(markdown::show(&outcome)).exiting(outcome.status.exit()));
    }
    Ok(verdict(job, &outcome).reply(json))
}

/// Runs a ledger subcommand. None of them runs a command.
pub fn run_subcommand(
    job: Job,
    typed: &dyn UserCommandLine,
    subcommand: LedgerCommand,
    json: bool,
) -> Result<Reply> {
    let answer = match subcommand {
        LedgerCommand::New { auto_run, goal } => new(job, goal.join(" "), auto_run),
        LedgerCommand::Criterion {
            contract,
            subcommand,
        } => criteria::run(job, typed, contract.as_deref(), subcommand),
        LedgerCommand::AutoRun { id, off } => auto_run(job, id.as_deref(), !off),
        LedgerCommand::List => contracts::list(job)
            .map(|all| Answer::new(&all, show::list(&all, &job.context.command))),
        LedgerCommand::Status(Status { id, line: true, .. }) => {
            proctor_ledger::outcome(job, id.as_deref())
                .map(|it| Answer::new(&it, crate::verdict::line(&it)))
        }
        LedgerCommand::Status(Status { id, .. }) => {
            proctor_ledger::outcome(job, id.as_deref()).map(|it| verdict(job, &it))
        }
        LedgerCommand::Verify(verify) => return run_verify(job, None, None, &verify, json),
        LedgerCommand::Accept(which) => dispose(job, which, DispositionStatus::Accepted),
        LedgerCommand::Reject(which) => dispose(job, which, DispositionStatus::Rejected),
        LedgerCommand::Revise(which) => dispose(job, which, DispositionStatus::Revised),
        LedgerCommand::Abandon(which) => dispose(job, which, DispositionStatus::Abandoned),
        LedgerCommand::Rebaseline(which) => rebaseline(job, which),
        LedgerCommand::Import { auto_run, file } => import(job, typed, &file, auto_run),
        LedgerCommand::ExportContract { id, out, .. } => {
            export_contract(job, typed, id.as_deref(), out.as_deref())
        }
        LedgerCommand::Delete { id, .. } => delete(job, &id),
        LedgerCommand::Repair => repair(job),
        LedgerCommand::CheckStore => check_store(job),
    };
    Ok(answer?.reply(json))
}

/// What a subcommand has to say, to a person and to a program.
struct Answer {
    json: String,
    for_person: Reply,
}

impl Answer {
    fn new(value: &impl Serialize, words: impl AsRef<str>) -> Self {
        Self {
            json: text::json(value),
            for_person: Reply::text(words),
        }
    }

    /// Adds remarks on standard error, which the reader of the JSON sees too.
    fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.for_person
            .stderr
            .extend(notes.into_iter().map(|note| show::note(&note)));
        self
    }

    fn reply(self, json: bool) -> Reply {
        if json {
            Reply {
                stdout: self.json + "\n",
                ..self.for_person
            }
        } else {
            self.for_person
        }
    }
}

fn verdict(job: Job, outcome: &Outcome) -> Answer {
    let mut answer = Answer::new(
        outcome,
        status::show(outcome, job.clock.now_ms(), &job.context.command),
    );
    answer.for_person.exit = outcome.status.exit();
    answer
}

fn new(job: Job, text: String, auto_run: bool) -> Result<Answer> {
    let contract = contracts::begin(job, Goal::Explicit { text }, auto_run)?;
    let next = format!(
        "Next, say what must hold, such as: {} criterion add-test",
        job.context.command
    );
    Ok(Answer::new(
        &contract,
        format!("{}\n{next}", show::headline("Started", &contract)),
    )
    .noting(start_notes(job, &contract)?))
}

fn import(job: Job, typed: &dyn UserCommandLine, path: &str, auto_run: bool) -> Result<Answer> {
    let in_file = |error: Error| Error::new(error.code, format!("{path}: {error}"));
    let outcome_loop::Imported {
        draft,
        unknown_keys,
    } = outcome_loop::read(&typed.read_file(path)?).map_err(in_file)?;
    let contract = contracts::create(job, Draft { auto_run, ..draft }).map_err(in_file)?;
    let ignored = unknown_keys
        .iter()
        .map(|key| format!("{path}: ignored the unknown key {key}"));
    Ok(
        Answer::new(&contract, show::imported(&contract, &job.context.command))
            .noting(ignored)
            .noting(start_notes(job, &contract)?),
    )
}

/// What stands between a new contract and a pass, and is better heard now than after a night's work.
fn start_notes(job: Job, contract: &Contract) -> Result<Vec<String>> {
    let no_baseline = contracts::baseline(job, contract)?.err();
    let untrusted = contract.auto_run
        && !job
            .settings
            .verification
            .trusts(job.context.require_root()?);
    let notes = [
        no_baseline.map(|cause| format!("the contract has no baseline, since {cause}")),
        contracts::enterprise_shortfall(job.settings, contract),
        untrusted.then(|| {
            "`verify` runs nothing in this workspace until you run `proctor trust`".to_owned()
        }),
    ];
    Ok(notes.into_iter().flatten().collect())
}

fn export_contract(
    job: Job,
    typed: &dyn UserCommandLine,
    id: Option<&str>,
    out: Option<&str>,
) -> Result<Answer> {
    let contract = contracts::get(job, id)?;
    let document = outcome_loop::document(&contract);
    let Some(path) = out else {
        return Ok(Answer::new(&document, text::pretty_json(&document)));
    };
    let words = format!("Wrote {} to {}", contract.id, show::line(path));
    let mut answer = Answer::new(&json!({ "id": contract.id, "path": path }), words);
    answer.for_person.stderr = write_output(job, typed, path, &format!("{document:#}\n"))?;
    Ok(answer)
}

fn auto_run(job: Job, id: Option<&str>, on: bool) -> Result<Answer> {
    let contract = contracts::set_auto_run(job, id, on)?;
    let words = if on {
        "`verify` may run the commands of"
    } else {
        "`verify` will not run the commands of"
    };
    Ok(Answer::new(&contract, show::headline(words, &contract))
        .noting(start_notes(job, &contract)?))
}

fn dispose(job: Job, Which { id }: Which, status: DispositionStatus) -> Result<Answer> {
    let contract = contracts::set_disposition(job, id.as_deref(), status)?;
    let outcome = proctor_ledger::outcome(job, Some(&contract.id))?;
    let headline = show::headline(&format!("You {}", show::disposition(status)), &contract);
    Ok(Answer::new(
        &outcome,
        format!("{headline}\n{}", status::verdict(&outcome)),
    ))
}

fn rebaseline(job: Job, Which { id }: Which) -> Result<Answer> {
    let contract = contracts::find(job, id.as_deref())?;
    let agreed = proctor_ledger::rebaseline(job, contract.as_ref())?;
    let outcome = proctor_ledger::outcome(job, id.as_deref())?;
    let headline = if agreed.is_empty() {
        "No change to the tests was holding a pass back.".to_owned()
    } else {
        show::line(&format!("You agreed to this: {}.", agreed.join("; ")))
    };
    Ok(Answer::new(
        &outcome,
        format!("{headline}\n{}", status::verdict(&outcome)),
    ))
}

fn delete(job: Job, id: &str) -> Result<Answer> {
    contracts::delete(job, id)?;
    Ok(Answer::new(
        &json!({ "deleted": id }),
        format!("Deleted {id} and its records."),
    ))
}

fn repair(job: Job) -> Result<Answer> {
    proctor_ledger::repair(job)?;
    check_store(job)
}

fn check_store(job: Job) -> Result<Answer> {
    let (contracts, records) = (
        contracts::check_store(job)?,
        proctor_ledger::count_records(job)?,
    );
    let words = format!(
        "This workspace has {} and {}.",
        text::count(contracts, "contract"),
        text::count(records, "other record")
    );
    Ok(Answer::new(
        &json!({ "contracts": contracts, "records": records }),
        words,
    ))
}
