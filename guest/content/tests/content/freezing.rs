use proctor_content::{Unknown, View};

use crate::Project;

#[test]
fn later_ignore_rules_hide_nothing() {
    let project = Project::git("echo build/ > .gitignore; mkdir src; touch src/a");
    let baseline = project.baseline();
    project.shell(
        "echo '*' > .git/info/exclude; mkdir build lib; echo '*' > lib/.gitignore; git init -q lib
        echo 1 > src/a; touch lib/b build/c",
    );
    assert_eq!(
        project.changes_from(&baseline),
        ["Added lib/.gitignore", "Added lib/b", "Modified src/a"]
    );
}

#[test]
fn untracking_an_ignored_file_hides_nothing() {
    let project =
        Project::git("echo gen/ > .gitignore; mkdir gen; touch gen/a gen/b; git add -f gen/a");
    let baseline = project.baseline();
    project.shell("git rm -q --cached gen/a; echo 1 > gen/a; echo 1 > gen/b");
    assert_eq!(project.changes_from(&baseline), ["Modified gen/a"]);
}

#[test]
fn a_new_tool_cache_may_ignore_itself() {
    let project = Project::git("touch a");
    let baseline = project.baseline();
    project.shell(
        "for cache in .pytest_cache src/.ruff_cache .venv; do
            mkdir -p $cache/v; printf '# made by a tool\\n*\\n' > $cache/.gitignore; date > $cache/v/data
        done",
    );
    assert!(project.changes_from(&baseline).is_empty());
    project.shell("git add -f .venv/v/data");
    assert_eq!(project.changes_from(&baseline), ["Added .venv/v/data"]);
}

#[test]
fn a_folder_that_counted_cannot_pose_as_a_tool_cache() {
    let project = Project::git("mkdir venv; touch venv/a");
    let baseline = project.baseline();
    project.shell("echo '*' > venv/.gitignore; echo 1 > venv/a");
    assert_eq!(
        project.changes_from(&baseline),
        ["Added venv/.gitignore", "Modified venv/a"]
    );
}

#[test]
fn a_commit_hides_no_change_from_an_empty_baseline() {
    let project = Project::git("");
    let baseline = project.baseline();
    project.shell("touch a; git add a; git commit -qm one");
    assert_eq!(project.changes_from(&baseline), ["Added a"]);
}

#[test]
fn a_baseline_outlives_the_cache_and_its_own_loss_is_an_error() {
    let project = Project::git("mkdir d; touch d/a");
    let baseline = project.baseline();
    project.shell("echo 1 > d/a");
    project.clock.advance(5000);
    project.snapshot();
    let from_cache = project.under(View {
        rules: Some(&baseline.rules),
        ..View::default()
    });

    project
        .store
        .rows
        .borrow_mut()
        .retain(|(table, _), _| table != "cache");
    assert_eq!(
        from_cache
            .changes_from(project.job("verify"), &baseline)
            .unwrap()
            .len(),
        1
    );
    project.store.rows.borrow_mut().clear();
    assert!(matches!(
        from_cache.changes_from(project.job("verify"), &baseline),
        Err(Unknown::Store(_))
    ));
}
