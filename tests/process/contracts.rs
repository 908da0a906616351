//! Contracts in the real store, under many processes.

use std::fs;

use serde_json::Value;

use crate::harness::Account;

const WRITERS: usize = 8;

fn texts(list: &Value, pointer: &str) -> Vec<String> {
    let text = |item: &Value| {
        item.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap()
            .to_owned()
    };
    let mut texts: Vec<String> = list.as_array().unwrap().iter().map(text).collect();
    texts.sort();
    texts
}

/// Runs `verb` with many texts at once, and returns them in order.
fn all_at_once(account: &Account, verb: &[&str]) -> Vec<String> {
    let texts: Vec<String> = (0..WRITERS * 4)
        .map(|number| format!("text {number:02}"))
        .collect();
    std::thread::scope(|scope| {
        for share in texts.chunks(texts.len() / WRITERS) {
            scope.spawn(move || {
                share
                    .iter()
                    .for_each(|text| drop(account.proctor(&[verb, &[text]].concat()).exits(0)))
            });
        }
    });
    texts
}

#[test]
fn concurrent_writers_lose_no_contract_and_no_criterion() {
    let account = Account::new();
    let goals = all_at_once(&account, &["new"]);
    assert_eq!(
        texts(&account.proctor(&["list", "--json"]).json(), "/goal/text"),
        goals
    );
    let criteria = all_at_once(&account, &["criterion", "add"]);
    assert_eq!(
        texts(
            &account.proctor(&["status", "--json"]).json()["criteria"],
            "/description"
        ),
        criteria
    );
}

#[test]
fn a_deleted_contract_is_gone_from_the_stores_files() {
    let account = Account::new();
    let is_on_disk = || {
        let files = fs::read_dir(&account.state)
            .unwrap()
            .map(|entry| fs::read(entry.unwrap().path()));
        files
            .flatten()
            .any(|bytes| String::from_utf8_lossy(&bytes).contains("merger"))
    };
    account.write("merger.md", "");
    let contract = account
        .proctor(&["new", "--json", "Prepare the merger"])
        .exits(0)
        .json();
    account
        .proctor(&["criterion", "add-command", "test -f merger.md"])
        .exits(0);
    account
        .proctor(&["run", "--", "test", "-f", "merger.md"])
        .exits(0);
    account.proctor(&["accept"]).exits(0).says("PASSED");
    let id = contract["id"].as_str().unwrap();
    account.proctor(&["delete", id]).exits(2).says("--yes");
    assert!(is_on_disk());

    account.proctor(&["delete", id, "--yes"]).exits(0);
    assert!(!is_on_disk());
}

#[test]
fn an_imported_command_runs_only_once_a_human_has_typed_it() {
    let (author, account) = (Account::new(), Account::new());
    let file = account.home.join("contract.json").display().to_string();
    author
        .proctor(&["new", "--auto-run", "Keep the readme"])
        .exits(0);
    author
        .proctor(&["criterion", "add-command", "test -f README.md"])
        .exits(0);
    author
        .proctor(&["export-contract", "--out", &file])
        .exits(0);

    account.proctor(&["trust"]).exits(0);
    account.proctor(&["import", &file]).exits(0);
    account.proctor(&["verify"]).exits(3).says("auto-run");
    account.proctor(&["auto-run"]).exits(0);
    account
        .proctor(&["verify"])
        .exits(3)
        .says("criterion approve");
    account
        .proctor(&["criterion", "approve", "test -f README.md"])
        .exits(0);
    account.proctor(&["verify"]).exits(0);
}
