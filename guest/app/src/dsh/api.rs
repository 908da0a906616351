//! `ctx.outcomeLoop`: the ledger as other plugins call it.

use proctor_base::{Code, Error, Job, Result, text};
use proctor_evidence::{Constraint, Criterion, DispositionStatus, Draft, Goal, Revision};
use proctor_ledger::{DesignChoice, contracts};
use proctor_share::ExportFormat;
use serde::Deserialize;
use serde_json::json;

use crate::dsh::verifiers::{self, Fact, Subject, Verifier};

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
    RecordDecisionEvidence {
        contract_id: String,
        #[serde(flatten)]
        choice: DesignChoice,
    },
    /// This and the next are the plugin's own steps in `verify`.
    PlanVerifiers {
        contract_id: Option<String>,
        verifiers: Vec<Verifier>,
    },
    RecordVerifierResult {
        #[serde(flatten)]
        subject: Subject,
        criterion_id: String,
        fact: Fact,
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
        Request::RecordDecisionEvidence {
            contract_id,
            mut choice,
        } => {
            let id = proctor_ledger::record_design_choice(job, &contract_id, &mut choice)?;
            json!({ "id": id, "contractId": contract_id, "fact": choice })
        }
        Request::PlanVerifiers {
            contract_id,
            verifiers,
        } => json!(verifiers::plan(job, contract_id.as_deref(), &verifiers)?),
        Request::RecordVerifierResult {
            subject,
            criterion_id,
            fact,
        } => json!({ "id": verifiers::record(job, &subject, &criterion_id, fact)? }),
        Request::SetDisposition {
            contract_id,
            status,
        } => {
            json!(contracts::set_disposition(job, Some(&contract_id), status)?.disposition)
        }
        Request::GetOutcome { contract_id } => {
            let mut outcome = json!(proctor_ledger::outcome(job, Some(&contract_id))?);
            outcome["decisions"] = json!(proctor_ledger::design_choices(job, &contract_id)?);
            outcome
        }
        Request::PreviewExport { contract_id } => {
            let preview =
                proctor_share::preview_export(job, Some(&contract_id), ExportFormat::Jsonl)?;
            let mut value = json!(preview);
            value["previewDigest"] = preview.digest.into();
            value
        }
        Request::ExportJsonl {
            contract_id,
            preview_digest,
        } => {
            let mut content = String::new();
            let keep = |exported: &str| {
                content.push_str(exported);
                Ok(())
            };
            let manifest = proctor_share::approve_export(
                job,
                Some(&contract_id),
                ExportFormat::Jsonl,
                &preview_digest,
                keep,
            )?;
            json!({ "manifest": manifest, "content": content })
        }
        Request::ListExports { contract_id } => {
            json!(proctor_share::list_exports(job, Some(&contract_id))?)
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
