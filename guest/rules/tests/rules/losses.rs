//! What may be replaced, moved or deleted unasked, and what is someone's only copy.

use proctor_base::settings::Triage;
use proctor_rules::HazardKind::{CommitsSecret, DestroysFiles, ReadsSecret};
use proctor_rules::RuleResult::{Approved, SelfProtection, Undecided};
use serde_json::json;

use crate::project::Project;

fn with_work_in_progress() -> Project {
    let project = Project::committed(Triage::Routine);
    project.machine.write("NOTES.md", "A year of notes.\n");
    project
        .machine
        .write("README.md", "An edit that is not committed.\n");
    project
}

#[test]
fn the_only_copy_is_never_replaced_by_rule() {
    let project = with_work_in_progress();
    project.expect(
        Undecided,
        "echo x > NOTES.md
         git show HEAD:README.md > README.md
         cp src/a.py NOTES.md
         ls | tee NOTES.md
         sort -o NOTES.md src/a.py
         mv src/a.py NOTES.md
         mv NOTES.md draft.md
         touch NOTES.md && echo x > NOTES.md",
    );
    project.expect(Approved, "echo x >> NOTES.md \n sed -i s/a/b/ README.md \n echo x > src/a.py \n echo x > new.md \n mv src/a.py src/b.py");
    let verdict = |tool| {
        project
            .call(tool, json!({ "file_path": "NOTES.md" }))
            .verdict
    };
    assert_eq!((verdict("Write"), verdict("Edit")), (Undecided, Approved));
}

#[test]
fn a_line_that_can_only_empty_its_file_is_not_approved() {
    let project = with_work_in_progress();
    let lines = "sort src/a.py > src/a.py \n cat src/a.py | uniq > src/a.py \n sed s/a/b/ < src/a.py > src/a.py \n : > NOTES.md";
    project.expect_hazards(true, lines);
    project.expect(
        Undecided,
        ": > src/a.py \n cp /dev/null src/a.py \n printf '' > src/a.py",
    );
    project.expect(Approved, ": > new.log \n sort src/a.py > sorted");
}

#[test]
fn the_agent_may_replace_and_delete_what_it_made() {
    let mut project = with_work_in_progress();
    project.own_files = project
        .line("mkdir try && echo x > try/a.txt && echo x >> NOTES.md")
        .own_files;
    project.machine.write("try/a.txt", "x\n");
    project.expect(Approved, "echo y > try/a.txt \n rm try/a.txt \n rm -r try");
    project.expect(
        Undecided,
        "echo y > NOTES.md \n mv NOTES.md try/a.txt; rm try/a.txt",
    );
    project.machine.write("try/users.txt", "x\n");
    assert_eq!(project.hazards("rm -r try"), [DestroysFiles]);
}

#[test]
fn only_what_a_tool_makes_again_is_cleared_without_a_hazard() {
    let project = Project::committed(Triage::Routine);
    for name in [
        "dist/a.js",
        "data/a.db",
        "build/by-hand.md",
        "src/__pycache__/a.pyc",
        "out/kept.txt",
    ] {
        project.machine.write(name, "x");
    }
    project.git("add out");
    project.expect(
        Approved,
        "rm -rf dist \n rm -rf dist/* src/__pycache__ node_modules",
    );
    project.expect_hazards(
        false,
        "find . -name __pycache__ -o -name '*.pyc' -delete \n rm -f src/*.bak \n rm -rf target README.md ~/.cache/pip",
    );
    project.expect_hazards(
        true,
        "rm -rf data
         rm -rf build
         rm -rf out
         rm -rf dist/..
         rm -rf ../dist
         mv data target && rm -rf target README.md ~/.cache/pip
         find . ! -name __pycache__ -delete
         find . -name __pycache__ -o -size +1 -delete",
    );
}

#[test]
fn replacing_a_file_elsewhere_is_a_hazard_if_it_holds_something() {
    let project = Project::new(Triage::Routine);
    project.machine.write("../thesis.tex", "Years of work.\n");
    let hazards = |path| {
        project
            .call("Write", json!({ "file_path": path }))
            .hazards
            .len()
    };
    assert_eq!((hazards("../thesis.tex"), hazards("../new.tex")), (1, 0));
}

#[test]
fn a_private_key_is_a_secret_under_any_name() {
    let project = Project::committed(Triage::Routine);
    project.expect(Approved, "git add -A \n grep -r x .");
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}\n",
        proctor_base::digest::sha256("key")
    );
    project.machine.write("deploy_key", &key);
    project
        .machine
        .write("cloud.json", json!({ "private_key": key }).to_string());
    project.machine.write(
        "guide.txt",
        "It starts with -----BEGIN PRIVATE KEY----- and goes on.",
    );
    assert_eq!(project.hazards("cat deploy_key"), [ReadsSecret]);
    assert_eq!(project.hazards("jq . cloud.json"), [ReadsSecret]);
    assert_eq!(project.hazards("git add ."), [CommitsSecret]);
    project.expect(Undecided, "grep -r x .");
    project.expect(Approved, "cat guide.txt \n git add src \n git add -u");
}

#[test]
fn git_add_is_held_only_for_a_secret_that_it_would_add() {
    let project = Project::committed(Triage::Routine);
    project.machine.write(".env", "A=1");
    project.machine.write(".npmrc", "engine-strict=true");
    project.expect(Approved, "git add -A \n cat .npmrc");
    project.machine.write(".env.local", "A=1");
    project
        .machine
        .write(".npmrc", "//registry.example/:_authToken=x");
    project.expect_hazards(true, "git add -A \n cd src && git add --all \n cat .npmrc");
}

#[test]
fn what_the_agent_puts_in_a_script_or_a_task_is_judged_when_it_runs() {
    let mut project = Project::committed(Triage::Routine);
    project.own_files = project.line("echo x > go.sh; echo x > Makefile").own_files;
    project.machine.write("go.sh", "git reset --hard\n");
    project
        .machine
        .write("Makefile", "test:\n\tproctor status\n");
    project.expect_hazards(true, "sh go.sh");
    project.expect(Approved, "make test");
    project
        .machine
        .write("Makefile", "test:\n\tproctor rebaseline\n");
    project.expect(SelfProtection, "make test");
}
