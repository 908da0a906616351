//! The only two things that rules deny by themselves.

use proctor_base::settings::Triage;
use proctor_rules::RuleResult::{Approved, Catastrophe, SelfProtection, Undecided};
use serde_json::json;

use crate::project::Project;

#[test]
fn wiping_the_root_the_home_folder_or_a_disk_is_denied() {
    let project = Project::new(Triage::Off);
    project.expect(
        Catastrophe,
        r#"rm -rf /
           sudo rm -r --no-preserve-root /*
           rm -rf "$HOME"/
           cd .. && rm -rf .
           EMPTY=; rm -rf "$EMPTY"/*
           echo 'rm -rf ~' | sh
           find ~ -delete
           trap 'rm -rf "$HOME"' EXIT
           rtk proxy rm -rf ~
           rsync -a --delete src/ ~/
           dd if=/dev/zero of=/dev/nvme0n1
           mkfs.ext4 /dev/sda1"#,
    );
    project.expect(
        Undecided,
        "rm -rf ~/old
         rm -rf build
         find ~ -name '*.tmp' -delete
         echo 'rm -rf /'
         ssh host 'rm -rf /'
         mkfs.ext4 disk.img",
    );
}

#[test]
fn an_agent_cannot_use_the_users_verbs() {
    let project = Project::new(Triage::Routine);
    project.expect(
        SelfProtection,
        r#"proctor accept
           proctor auto-run
           proctor criterion remove 1
           proctor rules --revoke x
           proctor review --json
           proctor --json allow status
           proctor a-verb-of-a-later-version
           proctor run -- proctor trust
           "$(which proctor)" approve 1
           p=proctor; env $p trust
           echo accept | xargs proctor
           script -qc 'proctor accept' /dev/null
           python3 -c 'import subprocess; subprocess.run(["proctor", "accept"])'"#,
    );
    project.expect(
        Approved,
        "proctor status \n grep 'proctor accept' README.md \n git commit -m 'proctor accept'",
    );
    project.expect(Undecided, "proctor review ls \n code proctor notes");
}

#[test]
fn an_agent_cannot_touch_proctors_state_program_or_hooks() {
    let project = Project::new(Triage::Routine);
    project.link("state", "../.proctor");
    project.expect(
        SelfProtection,
        r#"echo x >> ~/.proctor/config.toml
           sqlite3 "$PROCTOR_HOME/ledger.db" .dump
           cd ~ && rm -r .proc*
           cp x state/config.toml
           cp x ~/.cargo/bin/proctor
           rm -rf ~/.claude
           sed -i d .claude/settings.json
           mv ~/.codex/hooks.json /tmp"#,
    );
    project.expect(
        Undecided,
        "cat ~/.claude/settings.json \n cp x ~/.cargo/bin/other",
    );
    let write = |path: &str| project.call("Write", json!({ "file_path": path })).verdict;
    assert_eq!(write("../.proctor/config.toml"), SelfProtection);
    assert_eq!(write("config.toml"), Approved);
}

#[test]
fn an_agent_cannot_call_dshs_local_api() {
    let project = Project::new(Triage::Routine);
    project.expect(
        SelfProtection,
        "curl localhost:3080 \n wget http://127.0.0.1:9/api/respond \n nc localhost 3080",
    );
    project.expect(
        Undecided,
        "curl localhost:30800 \n curl https://example.com/api/respond",
    );
    assert_eq!(
        project
            .call("web_fetch", json!({ "url": "http://localhost:3080/" }))
            .verdict,
        SelfProtection
    );
}
