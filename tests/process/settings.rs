//! `config.toml`, the only source of settings.

use std::fs;

use crate::harness::Account;

const TRIAGE_OFF: &str = "[review]\ntriage = \"off\"\n";

#[test]
fn a_file_as_people_save_it_means_the_same() {
    let account = Account::new();
    assert_eq!(account.review("ls")["outcome"], "allow");
    for text in [
        TRIAGE_OFF.to_owned(),
        format!("\u{feff}\r\n\r\n{}", TRIAGE_OFF.replace('\n', "\r\n")),
    ] {
        account.configure(&text);
        assert_eq!(account.review("ls")["outcome"], "ask");
    }
}

#[test]
fn a_fault_is_named() {
    let account = Account::new();
    for (text, named) in [
        ("[review]\ntriag = \"off\"", "review.triag"),
        ("[review]\ntriage = \"sometimes\"", "review.triage"),
        ("[review]\nmaxAttempts = 0", "review.maxAttempts"),
        ("[review]\nreadRoots = [\"docs\"]", "review.readRoots"),
        (
            "[review]\nreviewerModel = \"small\"",
            "review.reviewerProvider",
        ),
        ("[model]\nprotocol = \"openai\"\nname = \"m\"", "baseUrl"),
        (
            "[enterprise]\nmustIncludeKinds = [\"tests\"]",
            "enterprise.mustIncludeKinds",
        ),
        ("[verification]\nautoRun = \"yes\"", "verification.autoRun"),
        ("\n[review\n", "line 2"),
    ] {
        account.configure(text);
        account
            .proctor(&["list"])
            .exits(2)
            .says("config.toml")
            .says(named);
    }
    fs::write(account.state.join("config.toml"), b"\xff\xfe[\0").unwrap();
    account
        .proctor(&["list"])
        .exits(2)
        .says("config.toml")
        .says("UTF-8");
}

#[test]
fn a_workspace_configures_nothing() {
    let account = Account::new();
    for name in ["config.toml", "proctor.toml", ".proctor/config.toml"] {
        account.write(name, "[review]\ntriage = \"routine\"\n");
    }
    assert_eq!(account.review("cargo test")["outcome"], "ask");
    account.configure("[review]\ntriage = \"routine\"\n");
    assert_eq!(account.review("cargo test")["outcome"], "allow");
}

#[test]
fn the_home_folder_is_never_a_workspace() {
    let account = Account::new();
    fs::create_dir(account.home.join(".git")).unwrap();
    crate::harness::run(
        account
            .command(&["new", "A goal"])
            .current_dir(&account.home),
        b"",
    )
    .exits(2)
    .says("cannot be a workspace");
    account.proctor(&["new", "A goal"]).exits(0);
    assert_ne!(account.review("cat ../notes.txt")["outcome"], "allow");
}
