//! Standing rules beyond one checkout: in worktrees, in every repository, and in a file.

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::records::Records;
use proctor_review::DecidedBy::{Grant, Rule};
use proctor_review::Permission::{Allow, Ask, Deny};
use proctor_testkit::Machine;

use crate::support::*;

fn move_to(machine: &mut Machine, name: &str) {
    let tree = machine.context.home.join(name);
    std::fs::create_dir_all(&tree).unwrap();
    machine.workspace.roots.push(tree.as_str().into());
    (machine.context.cwd, machine.context.root) = (tree.clone(), Some(tree));
}

#[test]
fn a_rule_holds_in_every_worktree_and_a_global_one_everywhere() {
    let mut machine = Machine::default();
    verb(&machine, &["forbid", "git push", "--because", "CI pushes"]).unwrap();
    verb(&machine, &["ask", "git log", "--global"]).unwrap();
    machine.write(".git/worktrees/b/commondir", "../..");
    machine.write(
        ".git/worktrees/b/gitdir",
        machine.context.home.join("b/.git").as_str(),
    );
    machine.write(
        "../b/.git",
        format!("gitdir: {}", machine.context.cwd.join(".git/worktrees/b")),
    );

    move_to(&mut machine, "b");
    let denial = by_rules(&machine, "git push");
    assert_decided(&denial, Deny, Rule);
    assert!(denial.feedback.contains("CI pushes"));
    // Older stores keep a worktree's rules under its own id.
    let older = StandingRule::new(Effect::Forbid, Subject::Command, "ls");
    machine.store.job.take();
    Records::new(&machine.store)
        .put(&older.key(&machine.context.workspace_id()), &older)
        .unwrap();
    assert_decided(&by_rules(&machine, "ls"), Deny, Rule);

    move_to(&mut machine, "other");
    assert_eq!(by_rules(&machine, "git push").outcome, Ask);
    let model = Scripted::new(&machine, [allows()]);
    assert!(model.judge("git log").forces_prompt() && model.requests() == 0);
}

#[test]
fn an_exported_file_brings_the_prohibitions_and_no_grant() {
    let (ours, theirs) = (Machine::default(), Machine::default());
    verb(
        &ours,
        &[
            "forbid",
            "--write",
            "migrations/**",
            "--because",
            "a \"quoted\" reason",
        ],
    )
    .unwrap();
    verb(&ours, &["ask", "git push"]).unwrap();
    verb(&ours, &["allow", "./build.sh"]).unwrap();
    let file = verb(&ours, &["rules", "export"]).unwrap().stdout;
    theirs.write(
        "team.toml",
        format!("\u{feff}{}", file.replace('\n', "\r\n")),
    );
    verb(&theirs, &["forbid", "git push"]).unwrap();
    verb(&theirs, &["rules", "import", "team.toml"]).unwrap();

    assert!(
        by_rules(&theirs, "touch migrations/1.sql")
            .feedback
            .contains("a \"quoted\" reason")
    );
    assert_decided(&by_rules(&theirs, "git push"), Deny, Rule);
    assert_decided(&by_rules(&ours, "./build.sh"), Allow, Grant);
    assert_eq!(by_rules(&theirs, "./build.sh").outcome, Ask);
}

#[test]
fn a_file_with_a_grant_or_a_flaw_adds_nothing() {
    let machine = Machine::default();
    for (rest, cause) in [
        ("[[allow]]\ncommand = 'rm'", "never grants"),
        ("[[forbid]]\ncommand = 'mcp__db__drop'", "--tool"),
        ("[[forbid]]\nread = 'a'\nwrite = 'a'", "exactly one"),
        ("[[forbid]]\ncomand = 'ls'", "comand"),
    ] {
        machine.write(
            "team.toml",
            format!("[[forbid]]\ncommand = 'git push'\n{rest}"),
        );
        let error = verb(&machine, &["rules", "import", "team.toml"]).unwrap_err();
        assert!(error.message.contains(cause), "{error:?}");
    }
    assert_eq!(
        verb_json(&machine, &["rules"])["rules"],
        serde_json::json!([])
    );
}
