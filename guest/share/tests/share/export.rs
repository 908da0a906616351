use proctor_base::Code;
use proctor_base::digest::sha256;
use serde_json::json;

use crate::{Task, token};

const FIELDS: &str = "schema_version record_id task.contract_id task.goal_ref task.goal_digest task.criteria[].id
    task.criteria[].description task.criteria[].kind task.criteria[].required task.criteria[].severity
    trajectory.session_id trajectory.seq_start trajectory.seq_end trajectory.model_routes[].provider
    trajectory.model_routes[].model verification.status verification.criteria[].criterion_id
    verification.criteria[].status verification.criteria[].evidence_count verification.criteria[].stale_count
    verification.criteria[].conflict verification.criteria[].note verification.label_strength
    verification.test_changes user_disposition.status
    user_disposition.revision user_disposition.updated_at cost.usage_kind cost.input_tokens cost.output_tokens
    cost.total_tokens cost.calls privacy.content_included privacy.redaction_version privacy.license
    lineage.outcome_loop_version lineage.dsh_version lineage.config_digest";

fn digest(task: &Task) -> String {
    task.json(&["export"])["digest"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn the_line_has_the_fields_of_version_1_in_order() {
    let task = Task::new();
    task.agent_thinks("large", false);
    assert_eq!(
        task.json(&["export"])["fields"],
        json!(FIELDS.split_whitespace().collect::<Vec<_>>())
    );
}

#[test]
fn an_approval_writes_the_previewed_bytes_and_records_a_manifest() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    let approved = digest(&task);
    assert_eq!(task.json(&["exports"]), json!([]));

    task.clock.advance(60_000);
    task.text(&["export", "--approve", &approved, "--out", "../line.jsonl"]);
    assert_eq!(
        sha256(std::fs::read(task.path("../line.jsonl")).unwrap()),
        approved
    );
    assert_eq!(task.json(&["exports"])[0]["digest"], approved);
    assert_eq!(task.json(&["status"])["eligibility"], "exportable");
    assert_eq!(digest(&task), approved);
}

#[test]
fn an_approval_is_void_once_the_content_would_differ() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    let approved = digest(&task);
    task.write("main.c", "edited");

    let refusal = task
        .run(&["export", "--approve", &approved, "--out", "../line.jsonl"])
        .unwrap_err();
    assert_eq!(refusal.code, Code::ExportApprovalInvalid);
    assert!(!refusal.message.contains(&digest(&task)) && !task.path("../line.jsonl").exists());
    assert_eq!(task.json(&["exports"]), json!([]));

    let stale = &task.content("jsonl")["verification"]["criteria"][0];
    assert_eq!(
        (&stale["stale_count"], &stale["note"]),
        (&json!(1), &json!("evidence-stale"))
    );
}

#[test]
fn a_failed_write_records_no_manifest() {
    let task = Task::new();
    assert!(
        task.run(&[
            "export",
            "--approve",
            &digest(&task),
            "--out",
            "../absent/line.jsonl"
        ])
        .is_err()
    );
    assert_eq!(task.json(&["exports"]), json!([]));
}

#[test]
fn the_preview_counts_what_was_masked_even_before_it_was_stored() {
    let task = Task::new();
    task.text(&["criterion", "add", &format!("Signs in with {}", token())]);
    task.text(&[
        "criterion",
        "add",
        &format!(
            "Mails kim@corp.org about {}/client and /srv/client",
            task.context.home
        ),
    ]);

    let preview = task.json(&["export"]);
    assert_eq!(preview["sensitivity_counts"]["secret"], 1);
    assert_eq!(preview["sensitivity_counts"]["personal-data"], 1);
    assert_eq!(
        (
            &preview["redactions"]["email"],
            &preview["redactions"]["path"]
        ),
        (&json!(1), &json!(2))
    );
    for hidden in [&token(), "kim@", "client", "private goal"] {
        assert!(!preview.to_string().contains(hidden), "{hidden}");
    }
}

#[test]
fn every_model_call_is_counted_and_one_estimate_marks_the_total() {
    let task = Task::new();
    assert_eq!(task.content("jsonl")["cost"]["total_tokens"], json!(null));
    (0..200).for_each(|_| task.agent_thinks("large", false));
    assert_eq!(
        task.content("jsonl")["cost"],
        json!({ "usage_kind": "exact", "input_tokens": 200_000, "output_tokens": 20_000, "total_tokens": 1_020_000, "calls": 200 })
    );
    task.agent_thinks("large", true);
    assert_eq!(task.content("jsonl")["cost"]["usage_kind"], "estimate");
}

#[test]
fn there_is_no_export_without_a_contract() {
    assert_eq!(
        Task::default().run(&["export"]).unwrap_err().code,
        Code::ContractNotFound
    );
}
