//! `proctor autonomy` and `proctor config`.

use std::fs;

use serde_json::json;

use crate::harness::{Account, run};

fn settings(account: &Account) -> String {
    fs::read_to_string(account.state.join("config.toml")).unwrap()
}

fn repository_with_worktree() -> Account {
    let account = Account::new();
    let script = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a \
                  && git worktree add -q ../tree && git init -q ../other";
    run(account.program("sh").args(["-c", script]), b"").exits(0);
    account
}

fn approves_tests_in(account: &Account, folder: &str) -> bool {
    let mut request = account.request("cargo test");
    request["cwd"] = json!(account.home.join(folder));
    let answer = account.pipe(&["review", "--json"], request.to_string().as_bytes());
    answer.exits(0).json()["outcome"] == "allow"
}

#[test]
fn a_level_holds_in_the_repositorys_worktrees_and_nowhere_else() {
    let account = repository_with_worktree();
    let approved =
        || ["project", "tree", "other"].map(|folder| approves_tests_in(&account, folder));
    assert_eq!(approved(), [false; 3]);

    let mut in_worktree = account.command(&["autonomy", "assist"]);
    let said = run(in_worktree.current_dir(account.home.join("tree")), b"").exits(0);
    assert_eq!(said.stdout.lines().count(), 4, "a heading and three lines");
    assert_eq!(approved(), [true, true, false]);

    account
        .proctor(&["autonomy", "unattended", "--global"])
        .exits(0);
    account.proctor(&["autonomy", "watch"]).exits(0);
    assert_eq!(approved(), [false, false, true]);
    assert_eq!(
        account.proctor(&["autonomy", "--json"]).json()["autonomy"],
        "watch"
    );
}

#[test]
fn a_level_is_described_by_the_settings_in_force() {
    let account = Account::new();
    account
        .proctor(&["autonomy"])
        .exits(0)
        .says("never sent back");
    account.configure("verification.finishGate = true");
    account
        .proctor(&["autonomy", "watch"])
        .exits(0)
        .says("is sent back");
}

#[test]
fn an_agent_may_not_raise_its_own_level() {
    let account = Account::new();
    for command in [
        "proctor autonomy unattended",
        "proctor config set review.triage routine",
    ] {
        assert_eq!(account.review(command)["outcome"], "deny", "{command}");
    }
    assert_eq!(account.review("proctor status")["outcome"], "allow");
}

#[test]
fn set_changes_its_keys_and_keeps_the_rest_of_the_file() {
    let template = "# Mine\n[review]\n# Strict\ntriage = TRIAGE # for now\nmaxAttempts = TRIES\n";
    for template in [
        template.to_owned(),
        format!("\u{feff}{}", template.replace('\n', "\r\n")),
    ] {
        let account = Account::new();
        let fill = |triage, tries| template.replace("TRIAGE", triage).replace("TRIES", tries);
        account.configure(&fill("'off'", "1"));
        account
            .proctor(&[
                "config",
                "set",
                "review.triage",
                "routine",
                "review.maxAttempts",
                "5",
            ])
            .exits(0);
        assert_eq!(settings(&account), fill("\"routine\"", "5"));
        assert_eq!(
            account.proctor(&["config", "get", "review.triage"]).stdout,
            "routine\n"
        );
    }
}

#[test]
fn a_change_that_would_break_the_settings_is_not_written() {
    let account = Account::new();
    account.configure("[review]\ntriage = 'off'\n");
    for (words, cause) in [
        (&["review.triage", "everything"][..], "review.triage"),
        (&["review.tirage", "off"], "tirage"),
        (&["review.triage.level", "off"], "triage has no parts"),
        (&["model.name", "qwen3"], "protocol"),
        (
            &["review.triage", "reads", "mode"],
            "a value after each key",
        ),
    ] {
        account
            .proctor(&[&["config", "set"], words].concat())
            .exits(2)
            .says(cause);
        assert_eq!(settings(&account), "[review]\ntriage = 'off'\n");
    }
}

#[test]
fn unset_mends_a_typo_and_brings_back_the_default() {
    let account = Account::new();
    account.configure("[review]\ntirage = 'off'\n");
    account.proctor(&["config", "get"]).exits(2).says("tirage");
    account
        .proctor(&["config", "unset", "review.tirage"])
        .exits(0);
    account
        .proctor(&["config", "get"])
        .exits(0)
        .says("review.triage = \"reads\"\n");
    account
        .proctor(&["config", "unset", "review.tirage"])
        .exits(2)
        .says("does not set");
}

#[test]
fn credentials_in_an_address_are_not_printed() {
    let account = Account::new();
    let password = fastrand::Rng::with_seed(1).u64(..).to_string();
    let address = format!("https://dev:{password}@models.example.com/v1");
    let route = [
        "model.protocol",
        "openai",
        "model.name",
        "m",
        "model.baseUrl",
        &address,
    ];
    let set = account
        .proctor(&[&["config", "set"], &route[..]].concat())
        .exits(0);
    let got = account
        .proctor(&["config", "get"])
        .says("models.example.com");
    assert!(!(set.stdout + &got.stdout).contains(&password));
    assert!(settings(&account).contains(&password));
}
