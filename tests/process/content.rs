//! What the native host grants of git's files outside the workspace.

use crate::harness::{Account, run};

fn shell(account: &Account, script: &str) {
    run(account.program("sh").args(["-ec", script]), b"").exits(0);
}

/// Whether `edit`, made in a repository in which `setup` has run, counts as a change of content.
fn counts(setup: &str, edit: &str) -> bool {
    let account = Account::new();
    shell(&account, &format!("git init -q\n{setup}"));
    account.proctor(&["new", "Stay in src"]).exits(0);
    account
        .proctor(&["criterion", "add-scope", "--allow", "src"])
        .exits(0);
    shell(&account, edit);
    account.proctor(&["status", "--json"]).json()["status"] == "failed"
}

#[test]
fn the_users_ignore_file_applies_wherever_git_finds_it() {
    let edit = "mkdir .idea; touch .idea/workspace.xml";
    assert!(counts("", edit));
    for setup in [
        "mkdir -p ~/.config/git; echo .idea/ > ~/.config/git/ignore",
        "echo .idea/ > ~/patterns; git config --global core.excludesFile '~/patterns'",
        "echo .idea/ > ~/p; git config -f ~/more core.excludesFile ~/p; git config --global include.path more",
        "echo .idea/ > ~/my.ignore; git config core.excludesFile ~/my.ignore",
    ] {
        assert!(!counts(setup, edit), "{setup}");
    }
}

#[test]
fn a_repository_cannot_have_any_file_read_as_patterns() {
    assert!(counts(
        "echo notes > ~/private; git config core.excludesFile ~/private",
        "touch notes"
    ));
}

#[test]
fn a_git_folder_behind_a_link_still_says_what_is_tracked() {
    let setup = "echo '*.gen' > .gitignore; touch a.gen; git add -f a.gen; mv .git ~/store; ln -s ~/store .git";
    assert!(counts(setup, "echo 1 > a.gen"));
    assert!(!counts(setup, "echo 1 > b.gen"));
}
