use std::cell::Cell;

use proctor_base::Job;
use proctor_base::digest::sha256;
use proctor_base::ports::{Clock, FileError, Listing, Metadata, Workspace};
use proctor_content::{Snapshot, View};

use crate::Project;

/// The project's files, with a count of those that were digested.
struct Counting<'a>(&'a Project, Cell<usize>);

impl Workspace for Counting<'_> {
    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, FileError> {
        self.0.workspace.read(path, offset, length)
    }

    fn list(&self, path: &str, limit: u32) -> Result<Listing, FileError> {
        self.0.workspace.list(path, limit)
    }

    fn stat(&self, path: &str) -> Result<Metadata, FileError> {
        self.0.workspace.stat(path)
    }

    fn read_link(&self, path: &str) -> Result<String, FileError> {
        self.0.workspace.read_link(path)
    }

    fn digest(&self, path: &str) -> Result<String, FileError> {
        self.1.set(self.1.get() + 1);
        self.0.workspace.digest(path)
    }
}

struct Stopped(u64);

impl Clock for Stopped {
    fn now_ms(&self) -> u64 {
        self.0
    }
}

fn files_read(project: &Project, clock: &dyn Clock) -> usize {
    let workspace = Counting(project, Cell::new(0));
    Snapshot::take(
        Job {
            workspace: &workspace,
            clock,
            ..project.job("observe")
        },
        View::default(),
    )
    .unwrap();
    workspace.1.get()
}

/// Three files, all older than a tick of any file system's clock.
fn settled() -> Project {
    let project = Project::git("mkdir d e; echo 1 > d/a; echo 2 > d/b; echo 3 > e/c; sleep 0.02");
    project.clock.advance(5000);
    project
}

#[test]
fn only_changed_files_are_read_again() {
    let project = settled();
    assert_eq!(files_read(&project, &project.clock), 3);
    assert_eq!(files_read(&project, &project.clock), 0);
    project.write("d/a", "other");
    assert_eq!(files_read(&project, &project.clock), 1);
}

#[test]
fn a_file_as_new_as_the_snapshot_is_not_cached() {
    let project = Project::git("echo 1 > a");
    let written = Stopped(project.snapshot().newest_change_ns as u64 / 1_000_000);
    project.store.rows.borrow_mut().clear();
    assert_eq!(
        [
            files_read(&project, &written),
            files_read(&project, &written)
        ],
        [1, 1]
    );
}

#[test]
fn an_edit_that_keeps_size_and_mtime_shows() {
    let project = settled();
    let before = project.fingerprint();
    project.shell("cp -p d/a ../old; echo 9 > d/a; touch -r ../old d/a");
    assert_ne!(project.fingerprint(), before);
}

#[test]
fn a_wrong_or_damaged_cache_is_rebuilt() {
    let project = settled();
    let right = project.fingerprint();
    let edit_rows = |edit: &dyn Fn(&str) -> String| {
        project
            .store
            .rows
            .borrow_mut()
            .values_mut()
            .for_each(|value| *value = edit(value));
    };
    edit_rows(&|value| value.replace(&right, &sha256("wrong")));
    assert_eq!(project.fingerprint(), right);

    edit_rows(&|value| value.replace(&sha256("1\n"), &sha256("wrong")));
    project.shell("touch d/b");
    assert_eq!(project.fingerprint(), right);

    edit_rows(&|_| "{".to_owned());
    assert_eq!(project.fingerprint(), right);
    assert_eq!(files_read(&project, &project.clock), 0);

    project.store.damaged.set(true);
    assert_eq!(project.fingerprint(), right);
}

#[test]
fn the_cache_does_not_grow_with_the_number_of_edits() {
    let project = settled();
    let first = project.fingerprint();
    let rows_after = |edits: std::ops::Range<u32>| {
        for edit in edits {
            project.write("d/a", edit.to_string());
            project.snapshot();
        }
        project.store.rows.borrow().len()
    };
    assert_eq!(rows_after(0..70), rows_after(70..80));
    assert_eq!(
        project
            .snapshot()
            .changes_since(project.job("verify"), &first),
        None
    );
}

#[test]
fn removed_folders_are_forgotten() {
    let project = settled();
    (0..1001).for_each(|number| project.write(&format!("many/{number}/a"), ""));
    project.snapshot();
    project.shell("rm -r many");
    project.snapshot();
    assert!(project.store.rows.borrow().len() < 10);
}
