use proctor_base::limits::MAX_UNCONFIRMED_FILES;
use proctor_content::{
    MAX_FOLDER_DEPTH, MAX_HASHED_BYTES, MAX_IGNORE_BYTES, MAX_INDEX_BYTES, Snapshot, Unknown, View,
};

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

    // The folder is stored in pages, and a change on the last of them is still named.
    let baseline = project.baseline();
    project.shell("git init -q; git add d 0; rm 9999");
    let frozen = View {
        rules: Some(&baseline.rules),
        ..View::default()
    };
    let changes = project
        .under(frozen)
        .changes_from(project.job("verify"), &baseline);
    assert_eq!(crate::described(changes.unwrap()), ["Removed 9999"]);
    project.write("9999", "");
    assert_eq!(
        unknown(&project),
        None,
        "tracked files need no confirmation"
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

#[test]
fn a_huge_file_is_known_by_its_metadata() {
    let project = Project::default();
    project.shell(&format!(
        "echo > small; truncate -s {} huge",
        MAX_HASHED_BYTES + 1
    ));
    let before = project.snapshot();
    assert_eq!(before.unread, 1);
    assert_eq!(project.fingerprint(), before.fingerprint);
    project.shell("sleep 0.02; printf x | dd of=huge conv=notrunc");
    assert_ne!(project.fingerprint(), before.fingerprint);
}

#[test]
fn an_index_over_its_limit_is_refused_unread() {
    let project = Project::git(&format!("truncate -s {} .git/index", MAX_INDEX_BYTES + 1));
    assert!(unknown(&project).unwrap().to_string().contains("128 MiB"));
}
