//! What counts apart from the repository's own ignore files.

use proctor_content::{Snapshot, Survey, View};

use crate::Project;

#[test]
fn env_files_count_although_ignored_but_not_inside_an_ignored_folder() {
    let project = Project::git(
        "printf '.*\\nvendor\\n' > .gitignore; mkdir api vendor; touch .env api/.env.local vendor/.env .other",
    );
    assert_eq!(project.counted(), [".env", "api/.env.local"]);
    let baseline = project.baseline();
    project.write(".env", "RATE=2");
    assert_eq!(project.changes_from(&baseline), ["Modified .env"]);
}

#[test]
fn other_version_control_folders_and_hidden_worktrees_do_not_count() {
    let project = Project::git(
        "touch a; git add a; git commit -qm a; mkdir .hg .jj .svn; touch .hg/x .jj/x .svn/x
         git worktree add -q .claude/worktrees/fix; git worktree add -q plain",
    );
    assert_eq!(project.counted(), ["a", "plain/a"]);
}

#[test]
fn the_users_ignore_file_ranks_below_the_repositorys() {
    let mut project = Project::git(
        "mkdir -p ../.config/git .idea; printf '.idea/\\n*.log\\n' > ../.config/git/ignore
         echo '!kept.log' > .gitignore; touch .idea/x a.log kept.log",
    );
    let folder = project.context.home.join(".config");
    project.0.workspace.roots.push(folder.as_str().into());
    assert_eq!(project.counted(), [".gitignore", "kept.log"]);
}

#[test]
fn a_repository_that_ignores_case_does_so_for_patterns_and_tracked_names() {
    let project = Project::git(
        "echo '*.log' > .git/info/exclude; touch A.LOG kept.log; git add -f kept.log; mv kept.log Kept.log",
    );
    project.shell("git config core.ignoreCase false");
    assert_eq!(project.counted(), ["A.LOG"]);
    project.shell("git config core.ignoreCase true");
    assert_eq!(project.counted(), ["Kept.log"]);
}

#[test]
fn a_linked_git_folder_hides_no_tracked_file() {
    let project = Project::git(
        "printf '*\\n' > .gitignore; touch a; git add -f a; mv .git store; ln -s store .git",
    );
    assert_eq!(project.counted(), ["a"]);
}

#[test]
fn one_survey_serves_several_views() {
    let project =
        Project::git("echo out > .git/info/exclude; mkdir -p out/keys; touch a out/log out/keys/k");
    let job = project.job("observe");
    let survey = Survey::new(job);
    let paths = |view| {
        Snapshot::from_survey(&survey, view, i64::MAX)
            .unwrap()
            .paths(job)
            .unwrap()
    };
    assert_eq!(paths(View::default()), ["a"]);
    project.write("later", "");
    let named = ["out/keys".to_owned()];
    assert_eq!(
        paths(View {
            named: &named,
            ..View::default()
        }),
        ["a", "out/keys/k"]
    );
}
