//! A repository can make `git status` run a program.

use proctor_base::settings::Triage;

use crate::project::Project;

fn approves_with(files: &[(&str, &str)], line: &str) -> bool {
    let project = Project::new(Triage::Reads);
    files
        .iter()
        .for_each(|(name, content)| project.machine.write(name, content));
    project.approves(line)
}

#[test]
fn git_reads_are_not_approved_where_the_settings_name_a_program() {
    let usual = "\u{feff}[core]\r\n\tbare = false\r\n\tfsmonitor = true\r\n\r\n[remote \"origin\"]\r\n\turl = git@example.com:a/b\r\n";
    assert!(approves_with(&[(".git/config", usual)], "git status"));
    for settings in [
        "[core]\nfsmonitor = ./x",
        "[CORE]\n\tPager=./x",
        "[core] fsmonitor = ./x",
        "[diff]\nexternal = ./x",
        "[diff \"a\"]\ntextconv = ./x",
        "[filter \"a\"]\nclean = ./x",
        "[gpg]\nprogram = ./x",
        "[include]\npath = ../more",
        "[core]\nworktree = /",
    ] {
        assert!(
            !approves_with(&[(".git/config", settings)], "git status"),
            "{settings}"
        );
    }
}

#[test]
fn every_repository_that_git_would_enter_is_checked() {
    let hostile = "[core]\nfsmonitor = ./x";
    let submodule = (".gitmodules", "[submodule \"a\"]\npath = src");
    assert!(approves_with(&[("src/.git/config", hostile)], "git status"));
    assert!(!approves_with(
        &[("src/.git/config", hostile)],
        "git -C src status"
    ));
    assert!(!approves_with(
        &[("src/.git/config", hostile), submodule],
        "git status"
    ));
    assert!(!approves_with(
        &[("src/HEAD", ""), ("src/config", hostile)],
        "cd src && git log"
    ));
    assert!(!approves_with(
        &[(".git/hooks/post-index-change", "")],
        "git status"
    ));
}

#[test]
fn a_credential_in_the_settings_is_not_shown_by_rule() {
    for line in ["git remote -v", "cat .git/config"] {
        let with_url = |url| {
            approves_with(
                &[(".git/config", &format!("[remote \"a\"]\nurl = {url}"))],
                line,
            )
        };
        assert!(with_url("https://example.com/a"));
        assert!(!with_url("https://name:word@example.com/a"));
    }
}
