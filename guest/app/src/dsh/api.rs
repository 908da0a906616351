//! `ctx.outcomeLoop`: the ledger as other plugins call it.

use std::cell::RefCell;

use proctor_base::grants::Effect;
use proctor_base::ports::Typed;
use proctor_base::{Code, Error, Exit, Job, Result, text};
use proctor_ledger::{Constraint, Criterion, DispositionStatus, Draft, Goal, Revision, contracts};
use serde::Deserialize;
use serde_json::{Value, json};

const DEFAULT_LISTED_CONTRACTS: usize = 100;
/// The most contracts that one `listContracts` returns.
pub const MAX_LISTED_CONTRACTS: usize = 500;

#[derive(Deserialize)]
#[serde(
    tag = "method",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum Request {
    CreateContract(NewContract),
    CreateOrGetContract(NewContract),
    ReviseContract {
        contract_id: String,
        expected_revision: u64,
        patch: Revision,
    },
    AddCriterion {
        contract_id: String,
        criterion: Criterion,
    },
    GetContract {
        contract_id: String,
    },
    ListContracts {
        session_id: Option<String>,
        limit: Option<usize>,
    },
    RecordEvidence {
        contract_id: String,
        criterion_id: String,
        passed: bool,
        label: Option<String>,
    },
    SetDisposition {
        contract_id: String,
        status: DispositionStatus,
    },
    GetOutcome {
        contract_id: String,
    },
    PreviewExport {
        contract_id: String,
    },
    ExportJsonl {
        contract_id: String,
        preview_digest: String,
    },
    ListExports {
        contract_id: String,
    },
    DeleteOutcome {
        contract_id: String,
        confirmed: bool,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewContract {
    session_id: Option<String>,
    goal_text: String,
    external_key: Option<String>,
    #[serde(default)]
    criteria: Vec<Criterion>,
    #[serde(default)]
    constraints: Vec<Constraint>,
    #[serde(default)]
    auto_run: bool,
}

/// Serves one `{"method": ..., ...}`, and returns its value as JSON.
pub fn api(job: Job, request: &str) -> Result<String> {
    let request =
        serde_json::from_str(request).map_err(|error| Error::invalid(error.to_string()))?;
    let value = match request {
        Request::CreateContract(new) => json!(contracts::create(
            job,
            Draft {
                external_key: None,
                ..new.into()
            }
        )?),
        Request::CreateOrGetContract(NewContract {
            external_key: None, ..
        }) => {
            return Err(Error::invalid("createOrGetContract needs an externalKey"));
        }
        Request::CreateOrGetContract(new) => json!(contracts::create(job, new.into())?),
        Request::ReviseContract {
            contract_id,
            expected_revision,
            patch,
        } => {
            json!(contracts::revise(
                job,
                &contract_id,
                expected_revision,
                patch
            )?)
        }
        Request::AddCriterion {
            contract_id,
            criterion,
        } => {
            json!(contracts::add_criterion(
                job,
                Some(&contract_id),
                criterion
            )?)
        }
        Request::GetContract { contract_id } => json!(contracts::get(job, Some(&contract_id))?),
        Request::ListContracts { session_id, limit } => {
            let mut listed = contracts::list(job)?;
            listed.retain(|contract| session_id.is_none() || contract.session == session_id);
            listed.truncate(
                limit
                    .unwrap_or(DEFAULT_LISTED_CONTRACTS)
                    .min(MAX_LISTED_CONTRACTS),
            );
            json!(listed)
        }
        Request::RecordEvidence {
            contract_id,
            criterion_id,
            passed,
            label,
        } => {
            let label = label.unwrap_or_default();
            json!({ "id": proctor_ledger::record_claim(job, &contract_id, &criterion_id, passed, &label)? })
        }
        Request::SetDisposition {
            contract_id,
            status,
        } => {
            json!(contracts::set_disposition(job, Some(&contract_id), status)?.disposition)
        }
        Request::GetOutcome { contract_id } => {
            json!(proctor_ledger::outcome(job, Some(&contract_id))?)
        }
        Request::PreviewExport { contract_id } => {
            verb(job, &Caller::default(), &["export", "--", &contract_id])?
        }
        Request::ExportJsonl {
            contract_id,
            preview_digest,
        } => {
            let (caller, approval) = (Caller::default(), format!("--approve={preview_digest}"));
            let manifest = verb(
                job,
                &caller,
                &["export", &approval, "--out=outcomeLoop", "--", &contract_id],
            )?;
            json!({ "manifest": manifest, "content": caller.received.into_inner() })
        }
        Request::ListExports { contract_id } => {
            verb(job, &Caller::default(), &["exports", "--", &contract_id])?
        }
        Request::DeleteOutcome {
            confirmed: false, ..
        } => {
            return Err(Error::new(
                Code::PermissionDenied,
                "deleteOutcome needs `confirmed: true`",
            ));
        }
        Request::DeleteOutcome { contract_id, .. } => {
            contracts::delete(job, &contract_id)?;
            json!({ "deleted": contract_id })
        }
    };
    Ok(text::json(&value))
}

impl From<NewContract> for Draft {
    fn from(
        NewContract {
            session_id,
            goal_text,
            external_key,
            criteria,
            constraints,
            auto_run,
        }: NewContract,
    ) -> Self {
        let goal = Goal::Explicit { text: goal_text };
        Self {
            goal,
            session: session_id,
            external_key,
            constraints,
            criteria,
            auto_run,
        }
    }
}

/// Runs the command line's own verb, so that there is one way to an export.
fn verb(job: Job, caller: &Caller, words: &[&str]) -> Result<Value> {
    let arguments: Vec<String> = ["--json"]
        .iter()
        .chain(words)
        .map(|&word| word.to_owned())
        .collect();
    let reply = crate::commands::run_verb(job, caller, &arguments)?;
    let value = serde_json::from_str(&reply.stdout)
        .ok()
        .filter(|_| reply.exit == Exit::Success);
    value.ok_or_else(|| Error::invalid(reply.stderr))
}

/// Stands where the human would. It grants nothing, and takes an export in place of a file.
#[derive(Default)]
struct Caller {
    received: RefCell<String>,
}

impl Typed for Caller {
    fn grant_command(&self, _: &str, _: &[String]) -> Result<()> {
        Err(only_a_human())
    }

    fn grant_rule(&self, _: Effect, _: &str) -> Result<String> {
        Err(only_a_human())
    }

    fn read_file(&self, _: &str) -> Result<Vec<u8>> {
        Err(only_a_human())
    }

    fn write_file(&self, _: &str, content: &[u8]) -> Result<()> {
        self.received
            .replace(String::from_utf8_lossy(content).into_owned());
        Ok(())
    }
}

fn only_a_human() -> Error {
    Error::new(
        Code::PermissionDenied,
        "only a human can do this, with /outcome",
    )
}
