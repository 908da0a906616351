//! However many contracts are open, each hook walks the tree once.

use std::cell::Cell;

use proctor_base::Job;
use proctor_base::ports::{FileError, Listing, Metadata, Workspace};
use proctor_evidence::Status::Passed;
use proctor_session::{Event, EventKind};

use crate::project::{Project, SESSION};

/// Counts how often one folder is listed.
struct Walks<'a>(&'a dyn Workspace, Cell<u32>);

impl Workspace for Walks<'_> {
    fn list(&self, path: &str, limit: u32) -> Result<Listing, FileError> {
        self.1
            .set(self.1.get() + u32::from(path.ends_with("/docs")));
        self.0.list(path, limit)
    }

    fn read(&self, path: &str, offset: u64, length: u32) -> Result<Vec<u8>, FileError> {
        self.0.read(path, offset, length)
    }

    fn stat(&self, path: &str) -> Result<Metadata, FileError> {
        self.0.stat(path)
    }

    fn read_link(&self, path: &str) -> Result<String, FileError> {
        self.0.read_link(path)
    }

    fn digest(&self, path: &str) -> Result<String, FileError> {
        self.0.digest(path)
    }
}

fn walks<T>(project: &Project, work: impl FnOnce(Job) -> proctor_base::Result<T>) -> u32 {
    let job = project.machine.job("observe");
    let workspace = &Walks(job.workspace, Cell::new(0));
    work(Job { workspace, ..job }).unwrap();
    workspace.1.get()
}

/// Contracts that each leave other files out of their fingerprints, and their ids.
fn with_contracts(writable: &[&str]) -> (Project, Vec<String>) {
    let project = Project::new();
    let start = |path: &&str| {
        project.play(&[
            "proctor: new Multiply",
            "proctor: criterion add-scope --allow calc.py",
        ]);
        project.verb(&format!("criterion add-command pytest --writable {path}"));
        project.outcome().contract.unwrap().id
    };
    let ids = writable.iter().map(start).collect();
    (project, ids)
}

#[test]
fn each_hook_walks_the_tree_once() {
    let (project, _) =
        with_contracts(&["a", "b", "c", "d", "build/e", "build/f", "test_add.py", "h"]);
    project.tell(EventKind::TurnStarted);
    project.play(&["echo more >> calc.py"]);
    let tell = |what| {
        walks(&project, |job| {
            proctor_ledger::observe(job, &[Event::live(SESSION, what)])
        })
    };
    let call = project.call("pytest");
    assert_eq!(tell(EventKind::CallStarted { call: call.clone() }), 1);
    let result = project.shell("pytest");
    assert_eq!(tell(EventKind::CallEnded { call, result }), 1);
    assert_eq!(
        walks(&project, |job| proctor_ledger::report_turn(
            job,
            SESSION,
            "All tests pass."
        )),
        1
    );
    assert_eq!(
        walks(&project, |job| proctor_ledger::verify(job, None, None)),
        1
    );
    assert_eq!(project.status(), Passed);
}

#[test]
fn each_contract_keeps_its_own_idea_of_what_counts() {
    for writable in [
        ["docs", "build/out", "other"],
        ["other", "build/out", "docs"],
    ] {
        let (project, ids) = with_contracts(&writable);
        let is_fresh = |id: &String| {
            let outcome = proctor_ledger::outcome(project.machine.job("verify"), Some(id)).unwrap();
            outcome.criteria[1].finding.evidence[0].fresh
        };
        project.play(&["pytest"]);
        assert!(ids.iter().all(is_fresh), "{writable:?}");
        project.play(&["date > docs/notes.md"]);
        assert_eq!(
            Vec::from_iter(ids.iter().map(is_fresh)),
            writable.map(|it| it == "docs")
        );
    }
}
