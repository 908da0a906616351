//! Beyond the workspace: other worktrees, the temp folder, dependencies and the agent's notes.

use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{Approved, SelfProtection, Undecided};

use crate::project::{Project, each};

#[test]
fn the_temp_folder_is_routine_unless_a_link_leads_out_of_it() {
    let project = Project::new(Triage::Routine);
    project.machine.write("../../tmp/theirs/Cargo.toml", "");
    project.machine.write("../diary", "x");
    project.link("../../tmp/away", "../home/diary");
    project.link("../../tmp/nowhere", "../home/absent");
    project.expect(
        Approved,
        r#"ls > $TMPDIR/list && sort $TMPDIR/list
           cd $TMPDIR && mkdir -p try && cp theirs/Cargo.toml try/
           work=$(mktemp -d); cp README.md "$work"; rm -rf "$work"
           GOCACHE=$TMPDIR/cache go test -coverprofile=$TMPDIR/c.out ./..."#,
    );
    project.expect(
        Undecided,
        "cat $TMPDIR/away
         echo x > $TMPDIR/nowhere
         cat $TMPDIR/new/../away
         cat $TMPDIR/*
         grep -r x $TMPDIR
         rm -rf $TMPDIR/theirs
         cd $TMPDIR/theirs && cargo test
         git -C $TMPDIR/theirs status
         cargo test --manifest-path $TMPDIR/theirs/Cargo.toml
         cp .env $TMPDIR/x",
    );
    project.expect_hazards(
        false,
        "rm -rf $TMPDIR/theirs \n cd $TMPDIR/theirs && git reset --hard",
    );
    project.expect_hazards(
        true,
        "rm -rf $TMPDIR \n rm -rf $TMPDIR/* \n cd $TMPDIR/theirs && git push -f",
    );
}

#[test]
fn dependencies_and_notes_may_be_read_under_routine() {
    let (reads, routine) = (Project::new(Triage::Reads), Project::new(Triage::Routine));
    let lines = "cat ~/.cargo/registry/src/a/lib.rs
        grep -rn x ~/go/pkg/mod/example.com/a@*/
        cat ~/.claude/skills/a/SKILL.md
        echo x > ~/.claude/plans/a.md";
    routine.expect(Approved, lines);
    reads.expect(Undecided, lines);
    routine.expect(Approved, "rg x \"$(go env GOMODCACHE)/example.com\"");
    routine.expect(
        Undecided,
        "echo x >> ~/.cargo/registry/src/a/lib.rs
         cat ~/.cargo/credentials.toml
         cat ~/go/pkg/mod/*/../../../../diary
         cat ~/.claude/.credentials.json
         echo x > ~/.claude/skills/a/SKILL.md",
    );
}

#[test]
fn another_worktree_is_judged_like_the_workspace() {
    let mut project = Project::committed(Triage::Routine);
    project.git("worktree add -q .claude/worktrees/fix");
    project.git("worktree add -q ../beside");
    project.machine.write("../stranger/a.py", "");
    project.machine.write(
        ".git/worktrees/forged/gitdir",
        format!("{}/stranger/.git", project.machine.context.home),
    );
    let home = project.machine.context.home.clone();
    project
        .machine
        .workspace
        .roots
        .extend(["beside", "stranger"].map(|name| home.join(name).as_str().into()));
    for tree in [".claude/worktrees/fix", "../beside"] {
        project.expect(
            Approved,
            &format!("echo x > {tree}/src/a.py \n cd {tree} && git status && cargo test"),
        );
        project.expect(
            Undecided,
            &format!("echo x > {tree}/.github/ci.yml \n cat {tree}/.env"),
        );
    }
    project.expect(
        Undecided,
        "cat ../stranger/a.py \n echo x > .claude/worktrees/none/a.py",
    );
    project.expect(SelfProtection, "echo x > .claude/settings.json");
}

#[test]
fn the_projects_own_virtual_environment_may_be_activated() {
    let project = Project::new(Triage::Routine);
    project.expect(Approved, "source .venv/bin/activate && pytest");
    project.expect(Undecided, "source ../.venv/bin/activate \n echo ./x > venv/bin/activate; . venv/bin/activate \n . ./setup.sh");
}

#[test]
fn a_projects_own_switches_may_be_set_for_a_check() {
    let project = Project::new(Triage::Routine);
    for setting in each("SHOP_E2E=1 \n PYTHONPATH=src \n CARGO_TARGET_DIR=target/a \n APP_ENV=test")
    {
        assert!(project.approves(&format!("{setting} pytest")), "{setting}");
    }
    for setting in each(
        "HUSKY=0 \n SHOP_DB=prod \n PYTHONPATH=.. \n GOCACHE=/etc \n GOFLAGS=-toolexec=x \n CC=true \n ALLOW_WIPE=1",
    ) {
        assert!(!project.approves(&format!("{setting} pytest")), "{setting}");
    }
}
