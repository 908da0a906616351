use proctor_base::Code;
use proctor_base::digest::sha256;
use proctor_evidence::{Draft, Goal, Revision};
use proctor_ledger::contracts;
use serde_json::{Value, json};

use crate::{Human, token};

#[test]
fn all_ten_kinds_can_be_typed() {
    let human = Human::with_contract();
    human.write("schema.json", "\u{feff}{\"type\": \"object\"}\r\n");
    let lines = [
        (
            "add Fits a phone",
            json!({ "kind": "manual", "prompt": "Fits a phone" }),
        ),
        (
            "add-command 'make -k' --expect 2",
            json!({ "kind": "command-exit", "command": "make -k", "expectExitCode": 2 }),
        ),
        (
            "add-test --report out.xml --min-passed 3",
            json!({ "kind": "test-report", "framework": "any", "minPassed": 3, "maxFailed": 0, "reportPath": "out.xml" }),
        ),
        (
            "add-file NEWS",
            json!({ "kind": "file-exists", "path": "NEWS" }),
        ),
        (
            "add-file core --absent",
            json!({ "kind": "file-absent", "path": "core" }),
        ),
        (
            "add-digest calc.py",
            json!({ "kind": "file-digest", "path": "calc.py", "algorithm": "sha256", "digest": sha256("add = max\n") }),
        ),
        (
            "add-schema a.json schema.json",
            json!({ "kind": "json-schema", "path": "a.json", "schema": { "type": "object" } }),
        ),
        (
            "add-scope --forbid ci",
            json!({ "kind": "git-scope", "allowedPrefixes": [], "forbiddenPrefixes": ["ci"] }),
        ),
        (
            "add-diagnostics tsc --max-warnings 5",
            json!({ "kind": "diagnostic-count", "command": "tsc", "maxErrors": 0, "maxWarnings": 5 }),
        ),
        (
            "add-custom size",
            json!({ "kind": "custom", "providerId": "size", "params": {} }),
        ),
    ];
    for (position, (line, specification)) in lines.into_iter().enumerate() {
        assert_eq!(
            human.json(&format!("criterion {line}"))["criteria"][position]["specification"],
            specification
        );
    }
    assert_eq!(human.contract().revision, 11);
}

#[test]
fn verbs_act_on_the_newest_contract_unless_given_an_id() {
    let human = Human::with_contract();
    let first = human.contract().id;
    human.types("new Fix the calculator");
    human.types("criterion add for the second");
    human.types(&format!("criterion add for the first --contract {first}"));

    let listed = human.json("list");
    assert_eq!(listed[0]["criteria"][0]["description"], "for the second");
    assert_eq!(
        (&listed[1]["id"], &listed[1]["criteria"][0]["description"]),
        (&json!(first), &json!("for the first"))
    );
    assert_eq!(
        human.is_refused("accept olc-0").code,
        Code::ContractNotFound
    );
    assert!(
        Human::default()
            .is_refused("criterion add x")
            .message
            .contains("proctor new")
    );
}

#[test]
fn a_criterion_is_removed_by_number_or_id_and_its_id_is_never_reused() {
    let human = Human::with_contract();
    ["a", "b", "c"]
        .into_iter()
        .for_each(|text| drop(human.types(&format!("criterion add {text}"))));
    let before = human.contract().criteria;
    human.types("criterion remove 1");
    human.types(&format!("criterion remove {}", before[2].id));
    human.types("criterion add c");

    let after = human.contract().criteria;
    assert_eq!(after[0], before[1]);
    assert!(before.iter().all(|old| old.id != after[1].id));
    for absent in ["0", "3"] {
        assert_eq!(
            human.is_refused(&format!("criterion remove {absent}")).code,
            Code::CriterionNotFound
        );
    }
}

#[test]
fn an_edit_voids_earlier_evidence_and_opening_the_gate_does_not() {
    let human = Human::with_contract();
    human.types("criterion add-command 'make check'");
    human.sees_run("make check", 0, "");
    assert_eq!(human.json("auto-run")["auto_run"], true);
    assert_eq!(human.json("status")["status"], "passed");
    human.types("criterion add-file calc.py");
    assert_eq!(human.json("status")["status"], "inconclusive");
    assert_eq!(human.json("auto-run --off")["auto_run"], false);
}

#[test]
fn acceptance_settles_manual_criteria_and_no_other() {
    let human = Human::with_contract();
    human.types("criterion add Reads well");
    human.types("criterion add-command 'make check'");
    let verdicts =
        |outcome: Value| [0, 1].map(|position| outcome["criteria"][position]["status"].clone());
    assert_eq!(verdicts(human.json("accept")), ["pass", "unknown"]);
    assert_eq!(verdicts(human.json("reject")), ["fail", "unknown"]);
    assert_eq!(verdicts(human.json("revise")), ["fail", "unknown"]);
    assert_ne!(human.json("abandon")["status"], "passed");
}

#[test]
fn a_typed_command_is_granted_with_exactly_its_writable_paths() {
    let human = Human::with_contract();
    human.types("criterion add-test --command 'cargo test' --writable target");
    assert!(human.has_granted("cargo test", &["target"]) && !human.has_granted("cargo test", &[]));
    assert!(
        human
            .is_refused("criterion add-test --writable target")
            .message
            .contains("--command")
    );
}

#[test]
fn a_command_with_a_secret_is_stored_masked_and_never_granted() {
    let (human, line) = (Human::with_contract(), format!("deploy --key {}", token()));
    let reply = human.run(&["criterion", "add-command", &line]).unwrap();
    assert!(reply.stderr.contains("stored masked") && !reply.stdout.contains(&token()));
    assert!(!human.has_granted(&line, &[]) && !human.store.dump().contains(&token()));
}

#[test]
fn a_revision_needs_the_present_revision_number() {
    let human = Human::with_contract();
    let (job, id) = (human.job("verb"), human.contract().id);
    let revision = || Revision {
        goal: Some(Goal::Explicit {
            text: "Another".into(),
        }),
        ..Revision::default()
    };
    assert_eq!(
        contracts::revise(job, &id, 1, revision()).unwrap().revision,
        2
    );
    assert_eq!(
        contracts::revise(job, &id, 1, revision()).unwrap_err().code,
        Code::ContractRevisionConflict
    );
    assert_eq!(human.contract().goal.to_string(), "Another");
}

#[test]
fn an_external_key_gives_one_contract_for_each_session() {
    let human = Human::default();
    let create = |session: &str, text: &str| {
        let draft = Draft::new(Goal::Explicit { text: text.into() });
        let draft = Draft {
            session: Some(session.into()),
            external_key: Some("ticket-7".into()),
            ..draft
        };
        contracts::create(human.job("verb"), draft).unwrap()
    };
    let first = create("s1", "First");
    assert_ne!(create("s2", "Other").id, first.id);
    assert_eq!(create("s1", "Again"), first);
}
