//! What a release stored opens whole in every later one. The fixtures are never regenerated.
//!
//! Each has a state folder, the workspace that it knows as `/mnt/shop`, and what its release printed for each subcommand.

use std::fs;

use serde_json::Value;

use crate::harness::{Account, Ran, run};

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/store-v1");

fn restore(fixture: &str) -> Account {
    let account = Account::new();
    run(
        account
            .program("cp")
            .arg("-r")
            .arg(format!("{fixture}/."))
            .arg(&account.home),
        b"",
    )
    .exits(0);
    account
}

/// Runs Proctor in a mount namespace of its own, where the account's home is `/mnt`.
fn proctor(account: &Account, arguments: &[&str]) -> Ran {
    let script =
        r#"mount --bind "$HOME" /mnt && cd /mnt/shop && PROCTOR_HOME=/mnt/state exec "$0" "$@""#;
    account.with_mounts(script, arguments)
}

/// Later releases may add fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(name, then)| {
                assert_holds(&now[name], then, &format!("{place}.{name}"))
            });
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_holds(now, then, &format!("{place}[]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn a_version_1_store_shows_all_that_it_showed() {
    let account = restore(VERSION_1);
    let printed: Value = fs::read_to_string(account.home.join("printed.json"))
        .unwrap()
        .parse()
        .unwrap();
    for (verb, then) in printed.as_object().unwrap() {
        assert_holds(
            &proctor(&account, &[verb, "--json"]).exits(0).json(),
            then,
            verb,
        );
    }
}

#[test]
fn a_version_1_stores_rules_grant_and_baseline_still_bind() {
    let account = restore(VERSION_1);
    proctor(&account, &["review", "git push"]).exits(1);
    proctor(&account, &["review", "make docs"]).exits(0);

    account.write("../shop/docs/new.md", "");
    let verified = proctor(&account, &["verify", "--json"]).exits(1).json();
    let statuses: Vec<_> = verified["criteria"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["status"])
        .collect();
    assert_eq!(statuses, ["pass", "fail", "unknown"]);
}
