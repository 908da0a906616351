//! Each tree has its own evidence, and the main checkout's open contract where it has none of its own.

use proctor_evidence::Status::{Failed, Inconclusive, NotRun, Passed};

use crate::project::{BY_EXIT, Project};

const TREE: &str = "build/fix";
const ADD_TREE: &str = "human: git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm \
    start && git worktree add -q build/fix";

fn with_worktree(criterion: &str) -> Project {
    let project = Project::new();
    project.play(&[ADD_TREE, "human: date > draft.txt", "proctor: new Multiply"]);
    project.verb(&format!("criterion {criterion}"));
    project
}

fn enter(project: &mut Project, folder: &str) {
    let context = &mut project.machine.context;
    context.cwd = context.cwd.join(folder);
    context.root = Some(context.cwd.clone());
}

#[test]
fn a_worktree_is_judged_by_its_own_runs() {
    let mut project = with_worktree(BY_EXIT);
    assert_eq!(project.play(&["pytest"]).status(), Passed);
    enter(&mut project, TREE);
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["pytest"]).status(), Passed);
    assert_eq!(project.play(&["BREAK", "pytest"]).status(), Failed);
    enter(&mut project, "../..");
    assert_eq!(project.status(), Passed);
}

#[test]
fn an_edit_of_the_contract_outdates_the_runs_of_every_tree() {
    let mut project = with_worktree(BY_EXIT);
    project.play(&["pytest"]);
    enter(&mut project, TREE);
    project.play(&["pytest", "proctor: criterion add-file calc.py"]);
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["pytest"]).status(), Passed);
    enter(&mut project, "../..");
    assert_eq!(project.status(), Inconclusive);
    assert_eq!(project.play(&["pytest"]).status(), Passed);
}

#[test]
fn a_closed_contract_or_one_of_its_own_ends_the_inheritance() {
    let mut project = with_worktree(BY_EXIT);
    enter(&mut project, TREE);
    assert!(project.outcome().contract.unwrap().inherited);
    assert_eq!(project.play(&["proctor: abandon"]).outcome().contract, None);

    let mut project = with_worktree(BY_EXIT);
    enter(&mut project, TREE);
    assert_eq!(project.play(&["proctor: new Other"]).status(), NotRun);
    enter(&mut project, "../..");
    assert_eq!(project.outcome().criteria.len(), 1);
}

#[test]
fn a_scope_holds_in_a_worktree_which_lacks_untracked_files() {
    let mut project = with_worktree("add-scope --allow docs");
    enter(&mut project, TREE);
    assert_eq!(project.play(&["date > docs/notes.md"]).status(), Passed);
    assert_eq!(project.play(&["git rm -q calc.py"]).status(), Failed);
}

#[test]
fn a_removed_worktree_keeps_its_evidence_and_loses_its_cache() {
    let mut project = with_worktree(BY_EXIT);
    enter(&mut project, TREE);
    let id = project.play(&["pytest"]).machine.context.workspace_id();
    enter(&mut project, "../..");
    let kept = |table: &str| {
        project.machine.clock.advance(3_600_000);
        let stored = project.play(&["ls"]).machine.store.dump();
        stored.contains(&format!("{table} {id}/"))
    };
    assert!(kept("cache"));
    project.shell("git worktree remove --force build/fix");
    assert!(!kept("cache") && kept("evidence"));
}
