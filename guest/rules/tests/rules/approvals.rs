//! What is approved, next to what only looks the same.

use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{Approved, Undecided};
use proctor_rules::{Action, action_may_write};

use crate::project::{Project, each};

#[test]
fn each_level_approves_more_than_the_one_before() {
    let approved =
        |triage| ["ls", "cargo test", "git push"].map(|line| Project::new(triage).approves(line));
    assert_eq!(approved(Triage::Off), [false, false, false]);
    assert_eq!(approved(Triage::Reads), [true, false, false]);
    assert_eq!(approved(Triage::Routine), [true, true, false]);
}

#[test]
fn reads_are_followed_through_the_shell() {
    Project::new(Triage::Reads).expect(
        Approved,
        r#"cd src && cat a.py ../README.md
           f=README.md; wc -l "$f"
           for f in src/*.py; do head -3 "$f"; done
           if [ -f README.md ]; then cat README.md; fi
           CI=1 timeout 5 bash -c 'ls | sort' 2>/dev/null
           cat ~/project/README.md "$PWD/src/a.py"
           echo "in $(pwd): rm -rf /" # rm -rf /
           grep -n -- --force README.md"#,
    );
}

#[test]
fn a_command_is_judged_wherever_it_stands() {
    let project = Project::new(Triage::Reads);
    let places = r#"ls; X
        ls || X
        ls | X
        (X)
        { X; }
        echo "$(X)"
        echo `X`
        cat <(X)
        a=$(X)
        cat <<< "$(X)"
        if true; then :; else X; fi
        case a in b) X;; esac
        for a in 1; do X; done
        env nice sh -c 'X'"#;
    for place in each(places).chain(["cat <<END\n$(X)\nEND"]) {
        assert!(project.approves(&place.replace('X', "whoami")), "{place}");
        assert!(
            !project.approves(&place.replace('X', "./whoami")),
            "{place}"
        );
    }
}

#[test]
fn what_expansion_could_change_is_not_approved() {
    Project::new(Triage::Routine).expect(
        Undecided,
        r#"cat .e*
           cat .en[v]
           cat {README.md,.env}
           cat $'\x2eenv'
           cat "$FILE"
           cat "$(cat README.md)"
           for f in .e*; do cat "$f"; done
           a=--output=x; git diff $a
           git diff "$(cat README.md)"
           a='b[$(./x)]'; echo $((a))
           a='b[$(./x)]'; [[ $a -eq 1 ]]
           a=$PWD/b; cat $a:h:h/notes
           echo x > =ls
           exit 'path[$(./x)]'
           COLUMNS='path[$(./x)]' ls
           printf -v PATH .
           touch src/new.py; cat src/*"#,
    );
}

#[test]
fn what_changes_the_meaning_of_a_name_is_not_approved() {
    Project::new(Triage::Routine).expect(
        Undecided,
        "PATH=. ls
         PATH=.; ls
         export PATH=.; ls
         for PATH in .; do ls; done
         env LD_PRELOAD=x.so ls
         ls() { :; }; ls
         alias ls=id
         /tmp/ls
         src/cat README.md
         sudo ls
         bash -ic ls",
    );
}

#[test]
fn an_option_cannot_hide_as_a_value() {
    Project::new(Triage::Routine).expect(
        Undecided,
        "git log -n --author --output=x
         git tag --sort --list v1
         tree -I -- -o x
         grep -r --context 3 src
         pytest --cov-report=html:/etc/x
         npm test -- --reporter 'rm -rf src'",
    );
}

#[test]
fn secrets_are_told_from_the_code_and_samples_around_them() {
    let project = Project::new(Triage::Reads);
    project.expect(
        Approved,
        "cat .env.example id_rsa.pub src/secrets/store.go src/credentials.py",
    );
    for path in [
        ".ENV.local",
        "deploy/id_ed25519",
        "secrets/db.txt",
        "a/.aws/config",
        "prod.tfvars",
        "auth.json",
    ] {
        assert!(!project.approves(&format!("cat {path}")), "{path}");
    }
}

#[test]
fn a_failed_cd_is_allowed_for() {
    let project = Project::new(Triage::Reads);
    project.expect(Approved, "cd src && cat ../README.md");
    project.expect(
        Undecided,
        "cd src; cat ../README.md \n cd src || cat ../README.md \n cd .. && ls \n cd - && ls",
    );
}

#[test]
fn links_are_followed_as_the_kernel_would() {
    let project = Project::new(Triage::Routine);
    for (name, target) in [
        ("near", "src"),
        ("notes", ".env"),
        ("hooks", ".git/hooks"),
        ("loop", "loop"),
        ("src/far", "/etc/hosts"),
    ] {
        project.link(name, target);
    }
    project.expect(Approved, "cat near/a.py \n echo x > near/b.py");
    project.expect(
        Undecided,
        "cat out/x
         cat out/../README.md
         echo x > out
         cd out && ls
         cat notes
         cat loop
         cat src/*
         echo x > hooks/pre-commit",
    );
}

#[test]
fn a_glob_that_matches_an_option_is_not_approved() {
    let project = Project::new(Triage::Reads);
    assert!(project.approves("cd src && sort *"));
    project.machine.write("src/-ox", "");
    assert!(!project.approves("cd src && sort *"));
}

#[test]
fn a_search_is_approved_only_if_it_opens_no_secret() {
    let project = Project::new(Triage::Routine);
    project.expect(Approved, "grep -r x src \n rg x");
    project.expect(Undecided, "grep -r x . \n echo > .gitignore; rg --hidden x");
    project.machine.write("src/deep/server.key", "");
    project.expect(Undecided, "grep -r x src \n rg x");
    project.expect(Approved, "grep -r --include='*.py' x src");
}

#[test]
fn find_may_hand_files_to_a_program_that_only_reads_them() {
    let project = Project::new(Triage::Reads);
    project.expect(
        Approved,
        r"find . -name '*.py' -exec grep -l x {} +
          find . -name '*.py' -not -path './build/*' -exec cat {} +
          find src -type f -exec wc -l {} \;
          find . -name '*.py' 2>/dev/null | xargs wc -l
          find src -print0 | xargs -0 grep x",
    );
    project.expect(
        Undecided,
        r"find . -type f -exec cat {} +
          find . ! -name '*.py' -exec cat {} +
          find . -name '*.py' -o -exec cat {} +
          find . -exec cat {} + -name '*.py'
          find . -print -name '*.py' | xargs cat
          find src -exec uniq {} +
          find src -exec sed {} +
          find src -exec sort -o {} \;
          find src -execdir cat {} +
          find src -exec cat .env {} +
          find src -exec cat {} + -delete
          find src -printf '.env\n' | xargs cat
          find src | sed s/.*/.env/ | xargs cat
          { find src; echo .env; } | xargs cat
          find src | xargs -a README.md cat
          find src | xargs cat < README.md
          find src -name none | xargs grep -r x",
    );
    project.machine.write("src/a .env", "");
    project.expect(Undecided, "find src | xargs cat");
}

#[test]
fn no_write_is_approved_to_what_decides_what_runs() {
    let project = Project::new(Triage::Routine);
    assert!(project.approves("echo x > src/new.py"));
    for path in [
        ".git/hooks/x",
        ".GIT/config",
        ".env.local",
        "AGENTS.md",
        ".github/workflows/ci.yml",
        "src/HEAD",
        "../x",
    ] {
        assert!(!project.approves(&format!("echo x > {path}")), "{path}");
    }
}

#[test]
fn without_a_workspace_no_path_is_approved() {
    let mut project = Project::new(Triage::Routine);
    project.machine.context.root = None;
    project.expect(Undecided, "cat README.md \n ls");
}

#[test]
fn only_what_may_change_the_projects_files_counts_as_a_write() {
    let context = Project::new(Triage::Off).machine.context;
    let may_write = |line: &str| action_may_write(&context, &Action::shell(line), &context.cwd);
    for line in [
        "cat a",
        "cargo test > /tmp/log",
        "git commit -am x && git push",
    ] {
        assert!(!may_write(line), "{line}");
    }
    for line in [
        "sed -i s/a/b/ a",
        "cargo fmt",
        "git stash",
        "./x",
        "rm a",
        "echo 'open",
    ] {
        assert!(may_write(line), "{line}");
    }
}
