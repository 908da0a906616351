//! `ctx.outcomeLoop`.

use proctor_base::{Code, Result};
use proctor_testkit::Machine;
use serde_json::{Value, json};

fn call(machine: &Machine, method: &str, mut request: Value) -> Result<Value> {
    request["method"] = method.into();
    Ok(serde_json::from_str(&proctor_app::dsh::api(
        machine.job("verb"),
        &request.to_string(),
    )?)
    .unwrap())
}

fn contract(machine: &Machine) -> Value {
    let criterion = json!({ "description": "it exists", "specification": { "kind": "file-exists", "path": "made" } });
    let draft = json!({ "sessionId": "s", "goalText": "Make a file", "externalKey": "job-1", "criteria": [criterion] });
    call(machine, "createOrGetContract", draft).unwrap()["id"].clone()
}

#[test]
fn an_external_key_makes_one_contract() {
    let machine = Machine::default();
    assert_eq!(contract(&machine), contract(&machine));
    let count = |query| {
        call(&machine, "listContracts", query)
            .unwrap()
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            count(json!({ "sessionId": "s" })),
            count(json!({ "sessionId": "other" }))
        ],
        [1, 0]
    );
    let keyless = call(
        &machine,
        "createOrGetContract",
        json!({ "goalText": "Another" }),
    );
    assert_eq!(keyless.unwrap_err().code, Code::InvalidInput);
}

#[test]
fn a_revision_must_name_the_present_one() {
    let machine = Machine::default();
    let request = json!({ "contractId": contract(&machine), "expectedRevision": 1, "patch": { "criteria": [] } });
    assert_eq!(
        call(&machine, "reviseContract", request.clone()).unwrap()["revision"],
        2
    );
    assert_eq!(
        call(&machine, "reviseContract", request).unwrap_err().code,
        Code::ContractRevisionConflict
    );
}

#[test]
fn an_export_needs_the_digest_of_its_preview() {
    let machine = Machine::default();
    let id = contract(&machine);
    let digest =
        call(&machine, "previewExport", json!({ "contractId": id })).unwrap()["digest"].clone();
    let export = || {
        call(
            &machine,
            "exportJsonl",
            json!({ "contractId": id, "previewDigest": digest }),
        )
    };
    machine.write("made", "");
    assert_eq!(export().unwrap_err().code, Code::ExportApprovalInvalid);
    std::fs::remove_file(machine.path("made")).unwrap();
    assert_eq!(
        proctor_base::digest::sha256(export().unwrap()["content"].as_str().unwrap()),
        digest
    );
}

#[test]
fn deleting_needs_a_confirmation() {
    let machine = Machine::default();
    let id = contract(&machine);
    let delete = |confirmed| {
        call(
            &machine,
            "deleteOutcome",
            json!({ "contractId": id, "confirmed": confirmed }),
        )
    };
    assert_eq!(delete(false).unwrap_err().code, Code::PermissionDenied);
    delete(true).unwrap();
    assert_eq!(
        call(&machine, "getOutcome", json!({ "contractId": id }))
            .unwrap_err()
            .code,
        Code::ContractNotFound
    );
}

#[test]
fn a_design_choice_is_kept_once_changes_no_verdict_and_goes_with_its_contract() {
    let machine = Machine::default();
    let id = contract(&machine);
    let outcome = || call(&machine, "getOutcome", json!({ "contractId": id })).unwrap();
    let record = |strategy| {
        let choice = json!({ "contractId": id, "source": "a plugin", "decisionId": "d", "strategy": strategy });
        call(&machine, "recordDecisionEvidence", choice)
    };
    let before = outcome();
    assert_eq!(
        record("reuse").unwrap()["id"],
        record("adapt").unwrap()["id"]
    );
    assert_eq!(record("guess").unwrap_err().code, Code::InvalidInput);
    let after = outcome();
    assert_eq!(after["criteria"], before["criteria"]);
    assert_eq!(after["decisions"].as_array().unwrap().len(), 1);
    call(
        &machine,
        "deleteOutcome",
        json!({ "contractId": id, "confirmed": true }),
    )
    .unwrap();
    let left = proctor_ledger::design_choices(machine.job("verb"), id.as_str().unwrap());
    assert!(left.unwrap().is_empty());
}

#[test]
fn a_verifiers_result_is_void_if_the_files_changed_while_it_ran() {
    let machine = Machine::default();
    let criterion = json!({ "description": "it holds", "specification": { "kind": "custom", "providerId": "v" } });
    let draft = json!({ "goalText": "Ask a verifier", "criteria": [criterion] });
    call(&machine, "createContract", draft).unwrap();
    let verifiers = json!({ "verifiers": [{ "id": "v", "needsSandbox": false }] });
    let mut result = call(&machine, "planVerifiers", verifiers).unwrap();
    assert!(
        result["due"][0]["refusal"]
            .as_str()
            .unwrap()
            .contains("autoRun")
    );
    result["criterionId"] = result["due"][0]["criterion"]["id"].clone();
    result["fact"] = json!({ "verdict": "pass" });

    machine.write("meanwhile", "");
    let record = || call(&machine, "recordVerifierResult", result.clone());
    assert_eq!(record().unwrap_err().code, Code::EvidenceStale);
    std::fs::remove_file(machine.path("meanwhile")).unwrap();
    record().unwrap();
    let outcome = call(
        &machine,
        "getOutcome",
        json!({ "contractId": result["contractId"] }),
    );
    assert_eq!(outcome.unwrap()["status"], "passed");
}
