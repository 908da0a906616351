use proctor_base::{Exit, Reply, Result};
use serde_json::json;

use crate::Task;

fn check(checkout: &Task, statement: impl ToString) -> Result<Reply> {
    checkout.write("../statement.json", statement.to_string());
    checkout.run(&["verify", "--attestation", "../statement.json"])
}

fn other_checkout() -> Task {
    let checkout = Task::default();
    checkout.write("main.c", "int main;");
    checkout
}

#[test]
fn a_statement_holds_in_a_checkout_with_the_same_content_and_in_no_other() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    let statement = task.content("in-toto");
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    assert_eq!(
        statement["predicateType"],
        "https://in-toto.io/attestation/test-result/v0.1"
    );
    assert_eq!(statement["predicate"]["result"], "PASSED");
    assert_eq!(
        statement["subject"][0]["digest"]["sha256"],
        task.json(&["status"])["fingerprint"]
    );

    let checkout = other_checkout();
    let same = check(&checkout, format!("\u{feff}{statement:#}\r\n")).unwrap();
    assert!(same.exit == Exit::Success && same.stdout.contains("unsigned"));
    checkout.write("extra.c", "");
    assert_eq!(
        check(&checkout, &statement).unwrap().exit,
        Exit::Inconclusive
    );
}

#[test]
fn a_statement_of_failure_fails() {
    let task = Task::new();
    task.agent_runs("make check", 2);
    let mut statement = task.content("in-toto");
    assert_eq!(
        statement["predicate"]["failedTests"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(check(&task, &statement).unwrap().exit, Exit::Failed);
    statement["predicate"]["result"] = json!("PASSED");
    assert_eq!(check(&task, &statement).unwrap().exit, Exit::Failed);
}

#[test]
fn a_failure_that_does_not_block_is_a_warning() {
    let task = Task::new();
    task.text(&["criterion", "add-file", "NEWS", "--optional"]);
    task.agent_runs("make check", 0);
    assert_eq!(task.content("in-toto")["predicate"]["result"], "WARNED");
}

#[test]
fn an_inconclusive_result_gives_no_statement() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    task.write("main.c", "edited");
    assert!(
        task.run(&["export", "--format", "in-toto"])
            .unwrap_err()
            .message
            .contains("inconclusive")
    );
}

#[test]
fn a_file_that_the_evidence_ignored_cannot_be_attested() {
    let task = Task::default();
    task.write(".gitignore", "generated.c");
    task.text(&["new", "Ship it"]);
    task.text(&["criterion", "add-command", "make check"]);
    task.write(".gitignore", "");
    task.agent_runs("make check", 0);
    assert_eq!(task.content("in-toto")["predicate"]["result"], "PASSED");

    task.write("generated.c", "written after the run");
    assert!(
        task.run(&["export", "--format", "in-toto"])
            .unwrap_err()
            .message
            .contains("generated.c")
    );
}

#[test]
fn what_a_statement_leaves_out_is_shown_and_bounded() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    let mut statement = task.content("in-toto");
    task.write("extra.c", "");
    statement["subject"][0]["annotations"]["leftOut"] = json!(vec!["extra.c"; 1000]);
    assert!(
        check(&task, &statement)
            .unwrap()
            .stdout
            .contains("left out  extra.c")
    );
    statement["subject"][0]["annotations"]["leftOut"] = json!(vec!["extra.c"; 1001]);
    assert!(
        check(&task, &statement)
            .unwrap_err()
            .message
            .contains("more than 1000")
    );
}

#[test]
fn a_file_that_is_no_such_statement_is_refused_with_the_cause() {
    let task = Task::new();
    task.agent_runs("make check", 0);
    let mut foreign = task.content("in-toto");
    foreign["subject"] = json!([{ "digest": { "gitCommit": "0" } }]);
    for (file, cause) in [
        (String::new(), "not JSON"),
        (task.content("jsonl").to_string(), "not an in-toto"),
        (
            json!({ "payload": "", "signatures": [] }).to_string(),
            "signed envelope",
        ),
        (foreign.to_string(), "no subject"),
    ] {
        assert!(
            check(&task, file).unwrap_err().message.contains(cause),
            "{cause}"
        );
    }
}

#[test]
fn a_statement_can_be_kept_in_the_checkout_that_it_is_about() {
    let (task, checkout) = (Task::new(), other_checkout());
    task.agent_runs("make check", 0);
    checkout.write("proof/statement.json", task.content("in-toto").to_string());
    let check = || checkout.run(&["verify", "--attestation", "proof/statement.json"]);
    assert!(check().is_ok_and(
        |reply| reply.exit == Exit::Success && reply.stdout.contains("left out  proof/")
    ));
    checkout.write("proof/extra.c", "");
    assert_eq!(check().unwrap().exit, Exit::Inconclusive);
}
