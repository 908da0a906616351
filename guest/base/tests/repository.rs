use std::fs;
use std::process::Command;

use proctor_base::paths::AbsPath;
use proctor_base::repository;
use proctor_base::settings::{Autonomy, Settings, Triage};
use proctor_testkit::Machine;

/// A repository with the linked worktree `~/fix`, and the right to read the whole home folder.
fn with_worktree() -> (Machine, AbsPath) {
    let mut machine = Machine::default();
    let script = "git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a \
                  && git worktree add -q ../fix";
    let made = Command::new("sh")
        .args(["-c", script])
        .current_dir(&machine.context.cwd)
        .env("HOME", machine.context.home.as_str())
        .status();
    assert!(made.unwrap().success());
    machine.workspace.roots = vec![machine.context.home.as_str().into()];
    let tree = machine.context.home.join("fix");
    (machine, tree)
}

#[test]
fn a_worktree_and_its_main_checkout_are_one_repository() {
    let (machine, tree) = with_worktree();
    let main = &machine.context.cwd;
    assert_eq!(repository::of(&machine.workspace, &tree), *main);
    assert_eq!(repository::of(&machine.workspace, main), *main);
    assert_eq!(
        machine.job("review").repository_id(),
        machine.context.workspace_id()
    );
}

#[test]
fn a_copied_pointer_does_not_join_the_repository() {
    let (machine, tree) = with_worktree();
    let stranger = machine.context.home.join("stranger");
    fs::create_dir(&stranger).unwrap();
    fs::copy(tree.join(".git"), stranger.join(".git")).unwrap();
    assert_eq!(repository::of(&machine.workspace, &stranger), stranger);
}

#[test]
fn a_repositorys_own_level_wins_over_the_global_one() {
    let toml = "autonomy = 'unattended'\n[repositories.'/src/shop/']\nautonomy = 'watch'\n";
    let settings = Settings::read(toml, serde_json::Value::Null).unwrap();
    let in_force = |repository| {
        let settings = settings.clone().for_repository(Some(repository));
        let gate = settings.verification.finish_gate;
        (settings.autonomy, settings.review.triage, gate)
    };
    assert_eq!(
        in_force("/src/shop"),
        (Autonomy::Watch, Triage::Reads, false)
    );
    assert_eq!(
        in_force("/src/shopping"),
        (Autonomy::Unattended, Triage::Routine, true)
    );
}
