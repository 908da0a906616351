use std::os::unix::fs::MetadataExt;

use proctor_base::digest::sha256;
use proctor_content::View;

use crate::{Project, described, token};

#[test]
fn the_fingerprint_follows_its_published_recipe() {
    let project = Project::git(
        "mkdir bin empty; printf one > a; printf two > bin/b; chmod +x bin/b; ln -s a c",
    );
    let bin = sha256(format!("executable {} b\0", sha256("two")));
    let top = format!(
        "file {} a\0folder {bin} bin\0link {} c\0",
        sha256("one"),
        sha256("a")
    );
    assert_eq!(project.fingerprint(), sha256(top));
}

#[test]
fn a_clone_has_the_same_fingerprint() {
    let project = Project::git(
        "mkdir a; echo out > .gitignore; echo 1 > a/b; git add .; git commit -qm one; date > out",
    );
    let clone = Project::default();
    clone.shell(&format!("git clone -q {} .", project.path("").display()));
    assert_eq!(clone.fingerprint(), project.fingerprint());
}

#[test]
fn every_kind_of_edit_shows_and_undoing_it_restores_the_fingerprint() {
    let project = Project::git("mkdir d; echo 1 > d/f; ln -s d link");
    let before = project.fingerprint();
    for (edit, undo, changes) in [
        ("echo 2 > d/f", "echo 1 > d/f", &["Modified d/f"][..]),
        ("chmod +x d/f", "chmod -x d/f", &["Modified d/f"]),
        ("ln -sfn . link", "ln -sfn d link", &["Modified link"]),
        ("mv d e", "mv e d", &["Removed d/f", "Added e/f"]),
        (
            "rm -r d; touch d",
            "rm d; mkdir d; echo 1 > d/f",
            &["Added d", "Removed d/f"],
        ),
    ] {
        project.shell(edit);
        assert_eq!(
            described(
                project
                    .snapshot()
                    .changes_since(project.job("verify"), &before)
                    .unwrap()
            ),
            changes
        );
        project.shell(undo);
        assert_eq!(project.fingerprint(), before, "{undo}");
    }
    project.shell("git add .; git commit -qm one; touch d/f; mkdir empty; mkfifo pipe");
    assert_eq!(project.fingerprint(), before);
}

#[test]
fn no_link_is_followed() {
    let project = Project::git(
        "mkdir ../out; echo '*' > ../out/f; ln -s ../out d; ln -s ../out/f .gitignore",
    );
    let before = project.fingerprint();
    project.shell("echo 2 > ../out/f");
    assert_eq!(project.fingerprint(), before);
    assert_eq!(project.counted(), [".gitignore", "d"]);
}

#[test]
fn left_out_paths_hide_what_checks_write_and_no_tracked_source() {
    let project = Project::git("mkdir out; touch out/source out/old; git add out/source");
    let baseline = project.baseline();
    let left_out = ["./out/", "report.xml", "."].map(str::to_owned);
    let changes = || {
        let snapshot = project.under(View {
            left_out: &left_out,
            ..View::default()
        });
        described(
            snapshot
                .changes_from(project.job("verify"), &baseline)
                .unwrap(),
        )
    };
    project.shell("date > out/new; date > report.xml; git add report.xml");
    assert!(changes().is_empty());
    project.shell("rm out/source; touch other");
    assert_eq!(changes(), ["Added other", "Removed out/source"]);
}

#[test]
fn the_newest_change_is_that_of_a_counted_file() {
    let project = Project::git(
        "echo log > .gitignore; mkdir d; sleep 0.02; touch -d 2001-01-01 d/f; sleep 0.02; touch log",
    );
    let file = project.path("d/f").metadata().unwrap();
    assert_eq!(
        project.snapshot().newest_change_ns,
        file.ctime() * 1_000_000_000 + file.ctime_nsec()
    );
}

#[test]
fn names_that_look_like_secrets_are_told_apart_and_never_stored() {
    let (first, second) = (token(1), token(2));
    let project = Project::git(&format!(
        "mkdir {first}; echo 1 > {first}/{first}; echo 2 > {first}/{second}"
    ));
    project.write(".gitignore", format!("{second}.log\n"));
    let baseline = project.baseline();
    assert!(project.changes_from(&baseline).is_empty());

    project.shell(&format!("cd {first}; echo 2 > {first}; echo 1 > {second}"));
    let changes = project.changes_from(&baseline);
    assert_eq!(changes.len(), 2);
    let everything = format!("{} {changes:?} {baseline:?}", project.store.dump());
    assert!(!everything.contains(&first) && !everything.contains(&second));
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_shows_in_a_file_whose_name_is_not_utf8() {
    let project = Project::git("echo 1 > \"$(printf 'a\\377')\"; echo 1 > 'a\u{fffd}'");
    let baseline = project.baseline();
    assert!(project.changes_from(&baseline).is_empty());
    project.shell("echo 22 > \"$(printf 'a\\377')\"");
    assert_eq!(project.changes_from(&baseline), ["Modified a\u{fffd}"]);
    assert_eq!(project.snapshot().unread, 2);
}
