//! One line of `outcome-loop.export.v1`. Its keys and their order are fixed.

use std::collections::BTreeSet;

use proctor_base::{Code, Settings, digest, text};
use proctor_evidence::{
    Contract, CriterionOutcome, Effort, Eligibility, Goal, Outcome, RouteTotal,
};
use serde_json::{Value, json};

use crate::scrub::Scrubber;

pub(super) fn line(
    settings: &Settings,
    contract: &Contract,
    outcome: &Outcome,
    scrubber: &mut Scrubber,
) -> Value {
    let Outcome {
        disposition,
        criteria,
        effort,
        ..
    } = outcome;
    let judging_settings =
        text::json(&(&settings.mode, &settings.verification, &settings.enterprise));
    json!({
        "schema_version": "outcome-loop.export.v1",
        "record_id": contract.id,
        "task": task(contract, scrubber),
        "trajectory": trajectory(contract, effort, scrubber),
        "verification": {
            "status": outcome.status,
            "criteria": criteria.iter().map(verdict).collect::<Value>(),
            "label_strength": outcome.label_strength,
            "test_changes": outcome.test_changes.len(),
        },
        "user_disposition": {
            "status": disposition.status,
            "revision": disposition.revision,
            "updated_at": disposition.updated_at,
        },
        "cost": cost(&effort.routes),
        "privacy": {
            "content_included": false,
            "redaction_version": proctor_redact::VERSION,
            // The line exists only once it is approved, and approving must not change its digest.
            "license": Eligibility::Exportable,
        },
        "lineage": {
            "outcome_loop_version": concat!("proctor-", env!("CARGO_PKG_VERSION")),
            "dsh_version": null,
            "config_digest": digest::id(&[&judging_settings]),
        },
    })
}

fn task(contract: &Contract, scrubber: &mut Scrubber) -> Value {
    let (goal_ref, goal_digest) = match &contract.goal {
        Goal::Explicit { text } => (Value::Null, digest::sha256(text)),
        Goal::Reference { session_id, seq } => (
            json!({ "session_id": scrubber.clean(session_id), "seq": seq }),
            String::new(),
        ),
    };
    let criteria = contract.criteria.iter().map(|criterion| {
        json!({
            "id": criterion.id,
            "description": scrubber.clean(&criterion.description),
            "kind": criterion.specification.kind(),
            "required": criterion.required,
            "severity": criterion.severity,
        })
    });
    json!({
        "contract_id": contract.id,
        "goal_ref": goal_ref,
        "goal_digest": goal_digest,
        "criteria": criteria.collect::<Value>(),
    })
}

fn trajectory(contract: &Contract, effort: &Effort, scrubber: &mut Scrubber) -> Value {
    let session = effort
        .session
        .as_deref()
        .or(contract.session.as_deref())
        .unwrap_or_default();
    let (seq_start, seq_end) = effort.seq_range.unwrap_or_default();
    let session_id = scrubber.clean(session);
    let routes: BTreeSet<_> = effort
        .routes
        .iter()
        .map(|route| (&route.usage.provider, &route.usage.model))
        .collect();
    let routes = routes
        .into_iter()
        .map(|(provider, model)| json!({ "provider": scrubber.clean(provider), "model": scrubber.clean(model) }));
    json!({
        "session_id": session_id,
        "seq_start": seq_start,
        "seq_end": seq_end,
        "model_routes": routes.collect::<Value>(),
    })
}

/// Evidence of every class leaves as a count. The note is a stable code, as a reason may name commands and files.
fn verdict(CriterionOutcome { id, finding, .. }: &CriterionOutcome) -> Value {
    json!({
        "criterion_id": id,
        "status": finding.status,
        "evidence_count": finding.evidence.len(),
        "stale_count": finding.evidence.iter().filter(|evidence| !evidence.fresh).count(),
        "conflict": finding.code == Some(Code::EvidenceConflict),
        "note": finding.code,
    })
}

fn cost(routes: &[RouteTotal]) -> Value {
    let sum =
        |tokens: fn(&RouteTotal) -> u64| routes.iter().map(tokens).reduce(u64::saturating_add);
    let input = sum(|route| route.usage.input_tokens);
    let output = sum(|route| route.usage.output_tokens);
    let cache = sum(|route| route.usage.cache_tokens);
    let total = [input, output, cache]
        .into_iter()
        .flatten()
        .reduce(u64::saturating_add);
    json!({
        "usage_kind": match routes {
            [] => "unknown",
            _ if routes.iter().any(|route| route.usage.estimated) => "estimate",
            _ => "exact",
        },
        "input_tokens": input,
        "output_tokens": output,
        "total_tokens": total,
        "calls": sum(|route| route.calls).unwrap_or_default(),
    })
}
