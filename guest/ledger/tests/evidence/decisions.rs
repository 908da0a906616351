//! What people and plugins say, and how the criteria add up.

use proctor_evidence::Status::{Failed, Inconclusive, NotRun, Passed};
use proctor_evidence::{Criterion, Eligibility, Specification, Strength};
use proctor_ledger::contracts;

use crate::project::{BY_EXIT, Project, expect};

#[test]
fn acceptance_settles_manual_criteria_and_no_other() {
    let manual = "add 'It reads well'";
    expect(
        manual,
        Passed,
        &[
            &["proctor: accept"],
            &["proctor: reject", "proctor: accept"],
        ],
    );
    expect(
        manual,
        Failed,
        &[&["proctor: reject"], &["proctor: revise"]],
    );
    expect(
        manual,
        Inconclusive,
        &[
            &[],
            &["proctor: abandon"],
            &["proctor: accept", "BREAK"],
            &["proctor: accept", "proctor: criterion add-file calc.py"],
        ],
    );
    expect(BY_EXIT, Inconclusive, &[&["proctor: accept"]]);
    expect(BY_EXIT, Failed, &[&["BREAK", "pytest", "proctor: accept"]]);
    expect(BY_EXIT, Passed, &[&["pytest", "proctor: reject"]]);
}

#[test]
fn a_contract_in_which_nothing_counts_never_passes() {
    expect("", NotRun, &[&["proctor: new Nothing", "pytest"]]);
    expect("add-file calc.py --optional", Inconclusive, &[&[]]);
    expect(
        "add-file missing --optional",
        Passed,
        &[&["proctor: criterion add-file calc.py"]],
    );
    expect(
        "add-file missing",
        Failed,
        &[&["proctor: criterion add-test"]],
    );
}

fn claim(project: &Project, passed: bool) {
    let contract = project.outcome().contract.unwrap();
    let job = project.machine.job("verify");
    proctor_ledger::record_claim(
        job,
        &contract.id,
        &contract.criteria[0].id,
        passed,
        "looked at it",
    )
    .unwrap();
}

#[test]
fn a_plugins_claim_cannot_stand_in_for_a_run_but_can_dispute_one() {
    let project = Project::requiring(BY_EXIT);
    claim(&project, true);
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["pytest"]).status(), Passed);
    claim(&project, false);
    assert_eq!(project.status(), Inconclusive);
}

#[test]
fn a_plugins_claim_settles_its_own_criterion_weakly() {
    let project = Project::new();
    project.verb("new Look");
    let custom = Specification::Custom {
        provider_id: "looks".into(),
        params: serde_json::Value::Null,
    };
    contracts::add_criterion(
        project.machine.job("verb"),
        None,
        Criterion::new("It looks right", custom),
    )
    .unwrap();
    claim(&project, true);
    assert_eq!(
        (project.status(), project.outcome().label_strength),
        (Passed, Strength::Weak)
    );
    assert_eq!(project.play(&["BREAK"]).status(), Inconclusive);
}

#[test]
fn only_the_exported_revision_is_exportable() {
    let project = Project::requiring(BY_EXIT);
    proctor_ledger::mark_exported(
        project.machine.job("verb"),
        &project.outcome().contract.unwrap().id,
    )
    .unwrap();
    assert_eq!(project.outcome().eligibility, Eligibility::Exportable);
    assert_eq!(
        project
            .play(&["proctor: criterion add-test"])
            .outcome()
            .eligibility,
        Eligibility::PrivateOnly
    );
}
