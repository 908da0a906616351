//! `verify --base`, with the real git.

use crate::harness::{Account, Ran, run};

const TESTS: &str = "def test_mul():\n    assert mul(2, 3) == 6\n";

fn shell(account: &Account, script: &str) {
    let identity =
        "export GIT_{AUTHOR,COMMITTER}_NAME=dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com";
    run(
        account
            .program("bash")
            .args(["-ec", &format!("{identity}; {script}")]),
        b"",
    )
    .exits(0);
}

/// On a branch that has just left `main`, which has moved on since.
fn branch() -> Account {
    let account = Account::new();
    account.write("test_calc.py", TESTS);
    account.write("ci/job.yml", "a: 1\nb: 2\n");
    shell(
        &account,
        "rm -rf .git; git init -qb main; git add -A; git commit -qm start; git branch change
         echo later >> ci/job.yml; git commit -qam later; git switch -q change",
    );
    account
}

/// As a CI job does, with a contract that is younger than the change.
fn judge(account: &Account, options: &[&str]) -> Ran {
    for words in [
        &["new", "A change"][..],
        &["criterion", "add-command", "true"],
        &["criterion", "add-scope", "--forbid", "ci"],
        &["run", "--", "true"],
    ] {
        account.proctor(words).exits(0);
    }
    account.proctor(&[&["verify"], options].concat())
}

#[test]
fn scope_and_tests_are_compared_with_the_merge_base() {
    let account = branch();
    shell(
        &account,
        "echo new > calc.py; git add -A; git commit -qm change",
    );
    judge(&account, &["--base", "main"])
        .exits(0)
        .says("1 file changed");

    shell(
        &account,
        "sed -i 's/ == 6//' test_calc.py; git commit -qam loosen",
    );
    judge(&account, &[]).exits(0);
    let held = judge(&account, &["--base", "main", "--json"])
        .exits(3)
        .json();
    assert_eq!(held["test_changes"][0]["test"], "test_mul");

    shell(
        &account,
        "git revert --no-edit HEAD; git mv ci/job.yml job.yml",
    );
    judge(&account, &["--base", "main"])
        .exits(1)
        .says("ci/job.yml");
}

#[test]
fn converted_line_endings_are_no_change() {
    let account = branch();
    shell(
        &account,
        "rm ci/job.yml; git -c core.autocrlf=true checkout ci/job.yml; grep -q $'\\r' ci/job.yml",
    );
    judge(&account, &["--base", "main"]).exits(0);
}

#[test]
fn a_missing_base_is_an_error_with_its_remedy() {
    let account = branch();
    judge(&account, &["--base", "trunk"])
        .exits(2)
        .says("no such commit");
    judge(&account, &["--base=--help"])
        .exits(2)
        .says("no such commit");
    shell(
        &account,
        "git commit -q --allow-empty -m change; mv .git ../origin
         git clone -q --depth 1 --no-single-branch file://$PWD/../origin ../shallow; mv ../shallow/.git .",
    );
    judge(&account, &["--base", "origin/main"])
        .exits(2)
        .says("git fetch --unshallow");
    shell(&account, "git fetch -q --unshallow");
    judge(&account, &["--base", "origin/main"]).exits(0);
}

#[test]
fn no_program_that_the_repository_configures_is_run() {
    let account = branch();
    shell(
        &account,
        "printf '#!/bin/sh\\ntouch %s/ran\\nexit 1\\n' $HOME > ../spy; chmod +x ../spy
         for key in core.fsmonitor core.pager filter.spy.clean diff.spy.textconv diff.external remote.origin.uploadpack; do
             git config $key $PWD/../spy
         done
         echo '* filter=spy diff=spy' > .git/info/attributes; touch test_calc.py",
    );
    judge(&account, &["--base", "main"]).exits(0);
    // A partial clone would fetch the blob that it lacks.
    shell(
        &account,
        "git config remote.origin.url $PWD; git config remote.origin.promisor true; git config extensions.partialClone origin
         blob=$(git rev-parse HEAD:ci/job.yml); rm -f .git/objects/${blob:0:2}/${blob:2}",
    );
    judge(&account, &["--base", "main"])
        .exits(2)
        .says("--filter");
    shell(
        &account,
        "test ! -e ~/ran; git status || true; test -e ~/ran",
    );
}

#[test]
fn names_stay_text_in_markdown() {
    let account = branch();
    account.write("ci/<img src=x>|`[a](http:b) @all #1", "");
    let summary = judge(&account, &["--base", "main", "--markdown"])
        .exits(1)
        .says("## Proctor: FAILED")
        .stdout;
    let row = summary.lines().find(|line| line.contains("img")).unwrap();
    let outside_code: String = row.split('`').step_by(2).collect();
    assert!(
        !outside_code
            .replace("<br>", "")
            .contains(['<', '[', '@', '#']),
        "{row}"
    );
    assert_eq!(row.replace("\\|", "").matches('|').count(), 4, "{row}");
}
