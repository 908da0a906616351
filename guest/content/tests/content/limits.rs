use proctor_base::limits::MAX_UNCONFIRMED_FILES;
use proctor_content::{MAX_FOLDER_DEPTH, MAX_IGNORE_BYTES, Snapshot, Unknown, View};

use crate::Project;

fn unknown(project: &Project) -> Option<Unknown> {
    Snapshot::take(project.job("observe"), View::default()).err()
}

#[test]
fn past_the_file_limit_the_content_is_unknown_until_the_workspace_is_confirmed() {
    let project = Project::default();
    project.write("0", "");
    (1..MAX_UNCONFIRMED_FILES)
        .for_each(|n| std::fs::hard_link(project.path("0"), project.path(&n.to_string())).unwrap());
    project.clock.advance(5000);
    assert_eq!(project.snapshot().files, MAX_UNCONFIRMED_FILES);

    project.write("d/more", "");
    assert_eq!(
        unknown(&project),
        Some(Unknown::TooManyFiles {
            limit: MAX_UNCONFIRMED_FILES
        })
    );
    assert_eq!(
        project
            .under(View {
                confirmed: true,
                ..View::default()
            })
            .files,
        MAX_UNCONFIRMED_FILES + 1
    );
}

#[test]
fn folders_may_nest_only_so_deep() {
    let project = Project::default();
    project.write(&format!("{}f", "d/".repeat(MAX_FOLDER_DEPTH)), "");
    assert_eq!(project.counted().len(), 1);
    project.write(&format!("{}f", "d/".repeat(MAX_FOLDER_DEPTH + 1)), "");
    assert!(
        unknown(&project)
            .unwrap()
            .to_string()
            .contains("folders deep")
    );
}

#[test]
fn an_ignore_file_may_be_only_so_long() {
    let project = Project::default();
    project.write(".gitignore", "#".repeat(MAX_IGNORE_BYTES));
    assert_eq!(unknown(&project), None);
    project.write(".gitignore", "#".repeat(MAX_IGNORE_BYTES + 1));
    assert!(
        unknown(&project)
            .unwrap()
            .to_string()
            .contains(".gitignore")
    );
}

#[test]
fn an_index_cut_anywhere_is_named_or_still_lists_every_path() {
    let project = Project::git(
        "echo '*' > .gitignore; touch a b; git add -f a b; git update-index --index-version 4",
    );
    let index = std::fs::read(project.path(".git/index")).unwrap();
    for length in 0..=index.len() {
        project.write(".git/index", &index[..length]);
        match unknown(&project) {
            Some(cause) => {
                assert!(cause.to_string().contains(".git/index") && length < index.len())
            }
            None => assert_eq!(project.counted(), ["a", "b"]),
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_named_makes_the_content_unknown_unless_ignored() {
    let project = Project::git("mkdir \"$(printf 'd\\377')\"");
    assert!(unknown(&project).unwrap().to_string().contains("not UTF-8"));
    project.write(".gitignore", "d*/");
    assert_eq!(unknown(&project), None);
}
