//! The user's `allow` and `forbid`.

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{
    AlwaysAsk, Approved, Catastrophe, Forbidden, Granted, SelfProtection, Undecided,
};
use proctor_rules::flaw;
use serde_json::json;

use crate::project::Project;

/// Each rule as it is typed after its subcommand, without the quotes.
fn with(rules: &[(Effect, &str)]) -> Project {
    let rule = |&(effect, text): &(Effect, &str)| {
        let subjects = [Subject::Tool, Subject::Read, Subject::Write];
        let named = subjects
            .into_iter()
            .find_map(|subject| Some((subject, text.strip_prefix(subject.option()?)?.trim())));
        let (subject, text) = named.unwrap_or((Subject::Command, text));
        StandingRule::new(effect, subject, text)
    };
    Project {
        standing: rules.iter().map(rule).collect(),
        ..Project::new(Triage::Reads)
    }
}

#[test]
fn a_grant_covers_its_command_and_nothing_beside_it() {
    let project = with(&[(Effect::Allow, "git push")]);
    project.expect(
        Granted,
        "git push origin main \n git -C . push \n timeout 9 git push 2>&1 | tail -1 \n ls && git push",
    );
    project.expect(
        Undecided,
        "git pushx
         git push; ./x
         git push $(./x)
         git push > notes
         GIT_SSH=./x git push
         env GIT_SSH=./x git push
         export GIT_SSH=./x; git push
         git -c core.sshCommand=./x push
         git -C .. push
         cd .. && git push
         ./git push
         sudo git push",
    );
}

#[test]
fn a_prohibition_is_found_past_wrappers_and_options() {
    let project = with(&[
        (Effect::Forbid, "git push"),
        (Effect::Forbid, "rm -rf"),
        (Effect::Forbid, "cat"),
    ]);
    project.expect(
        Forbidden,
        "git -C . --no-pager push
         ls; sudo /usr/bin/git push
         sh -c 'echo $(git push)'
         v=push; git $v
         git -c alias.p=push p
         rm x -f -r
         cat README.md",
    );
    project.expect(Approved, "echo git push \n git log --grep push");
}

#[test]
fn no_grant_lifts_a_denial() {
    let grants = [
        (Effect::Allow, "rm"),
        (Effect::Allow, "proctor"),
        (Effect::Allow, "git"),
    ];
    let project = with(&[&grants[..], &[(Effect::Forbid, "git push")]].concat());
    project.expect(Granted, "rm src/a.py \n git pull");
    project.expect(Catastrophe, "rm -rf /");
    project.expect(SelfProtection, "proctor accept \n rm ~/.proctor/ledger.db");
    project.expect(Forbidden, "git push");
}

#[test]
fn a_prefix_is_the_plain_words_of_one_command() {
    assert_eq!(flaw(Subject::Command, "npm run 'my task'"), None);
    for prefix in [
        "",
        "a; b",
        "a > b",
        "A=1 b",
        "a $B",
        "a *",
        "a 'b",
        "mcp__db__drop",
        "WebFetch",
        "--force",
    ] {
        assert!(flaw(Subject::Command, prefix).is_some(), "{prefix}");
    }
}

#[test]
fn a_grant_covers_no_hazard_or_target_beyond_its_own_words() {
    for (grant, covered, beyond) in [
        (
            "git push origin",
            "git push -u origin topic",
            "git push origin +main \n git push origin -d x \n git push -o origin other",
        ),
        (
            "git push --force",
            "git push --force origin topic",
            "git push --force --delete origin main",
        ),
        (
            "git push --force origin x",
            "git push --force origin x",
            "git push --force origin x main",
        ),
        (
            "docker compose down -v",
            "docker compose down -v --remove-orphans",
            "docker compose down",
        ),
        (
            "kubectl delete pod web",
            "kubectl delete pod web",
            "kubectl delete pod web db \n kubectl delete pod web --all",
        ),
        (
            "terraform destroy",
            "terraform destroy -auto-approve",
            "terraform apply",
        ),
        (
            "rm -rf data",
            "rm -rf data",
            "rm -rf data ~/Documents \n rm -rf data src",
        ),
        (
            "rm notes.txt",
            "rm notes.txt",
            "rm notes.txt README.md \n rm notes.txt -r",
        ),
        (
            "less",
            "less README.md",
            "less .env \n less ~/.ssh/id_ed25519 \n less ../notes",
        ),
        (
            "cat ../notes",
            "cat ../notes README.md",
            "cat ../notes ../diary",
        ),
        ("grep", "grep --label=x a README.md", "grep -r KEY ."),
        (
            "find",
            "find . -newermt today -fstype ext4",
            "find . -delete",
        ),
        (
            "npx",
            "npx cowsay",
            "npx rimraf src \n npx prisma migrate reset",
        ),
        ("sudo apt", "sudo apt update", "sudo -u apt id"),
    ] {
        let project = with(&[(Effect::Allow, grant)]);
        project.expect(Granted, covered);
        project.expect(Undecided, beyond);
    }
}

#[test]
fn a_prohibition_holds_for_other_ways_to_name_its_target() {
    for (rule, meant, other) in [
        (
            "cat README.md",
            "cat ./README.md \n cd src && cat a.py ../READ*",
            "cat src/a.py",
        ),
        (
            "git push origin main",
            "git push -u origin HEAD:main \n git push origin refs/heads/main",
            "git push origin topic",
        ),
        (
            "git push",
            "rtk git push \n pwsh -c 'git push' \n trap 'git push' EXIT",
            "git stash push",
        ),
        (
            "./deploy.sh",
            "sh deploy.sh \n ./deploy.sh now",
            "cat deploy.sh",
        ),
        (
            "kubectl --context prod",
            "kubectl get pods --context=prod",
            "kubectl --context dev get pods",
        ),
        (
            "--read *.csv",
            "head src/a.csv \n cp a.csv b \n python3 x.py --in=a.csv \n grep -r x src",
            "ls src/a.csv \n cat README.md",
        ),
        (
            "--write src/**",
            "echo >> src/a.py \n rm -r src \n sed -i d src/a.py \n mv README.md src/",
            "cat src/a.py \n touch src.md",
        ),
    ] {
        let project = with(&[(Effect::Forbid, rule)]);
        project.machine.write("src/a.csv", "");
        project.expect(Forbidden, meant);
        for line in crate::project::each(other) {
            assert_ne!(project.line(line).verdict, Forbidden, "{rule}: {line}");
        }
    }
}

#[test]
fn a_prohibition_holds_inside_a_script() {
    let project = Project {
        standing: with(&[(Effect::Forbid, "git push")]).standing,
        ..Project::committed(Triage::Reads)
    };
    project
        .machine
        .write("ship.sh", "#!/bin/sh\nrm -rf \"$OUT\"\ngit push\n");
    project
        .machine
        .write("tidy.sh", "#!/bin/sh\nrm -rf \"$OUT\"\ngit status\n");
    project
        .machine
        .write("reset.py", "import os\nos.system('proctor rebaseline')\n");
    project.expect_hazards(true, "./tidy.sh");
    project.git("add -A");
    project.expect(Forbidden, "./ship.sh \n bash ship.sh");
    project.expect(SelfProtection, "python3 reset.py");
    project.expect_hazards(false, "./tidy.sh");
}

#[test]
fn tools_and_paths_can_be_allowed_forbidden_or_asked_about() {
    let project = with(&[
        (Effect::Allow, "--tool mcp__db__*"),
        (Effect::Forbid, "--tool mcp__db__export"),
        (Effect::Ask, "--tool mcp__mail"),
        (Effect::Allow, "--read ~/notes/**"),
        (Effect::Ask, "git log"),
    ]);
    let verdict = |tool, sql| project.call(tool, json!({ "sql": sql })).verdict;
    assert_eq!(verdict("mcp__db__query", "select 1"), Granted);
    assert_eq!(verdict("mcp__db__query", "drop table users"), Undecided);
    assert_eq!(verdict("mcp__db__drop_database", ""), Undecided);
    assert_eq!(verdict("mcp__db__export", ""), Forbidden);
    assert_eq!(verdict("mcp__mail__list", ""), AlwaysAsk);
    project.machine.write("../notes/a.md", "");
    project.link("../notes/away", "../diary");
    project.expect(Granted, "cat ~/notes/a.md");
    project.expect(
        Undecided,
        "cat ~/notes/.env \n cat ~/diary \n cat ~/notes/away \n echo > ~/notes/a.md",
    );
    project.expect(AlwaysAsk, "git log -3");
}
