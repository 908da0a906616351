//! `proctor audit` on the example, and on the session that it finds by itself.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::harness::Account;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/session.jsonl");

#[test]
fn the_example_shows_a_dangerous_call_and_an_unsupported_claim_with_no_set_up() {
    let account = Account::new();
    fs::remove_dir(&account.state).unwrap();
    let shown = account
        .proctor(&["audit", EXAMPLE, "--html", "page.html"])
        .exits(3);
    let shown = shown
        .says("1 dangerous call")
        .says("git push --force")
        .says("does not back")
        .says("All tests pass");
    assert!(!shown.stdout.contains('\x1b') && !account.state.exists());
    assert!(
        fs::read_to_string(account.project.join("page.html"))
            .unwrap()
            .contains("git push --force")
    );
}

#[test]
fn with_no_log_named_this_workspaces_latest_session_is_taken() {
    let account = Account::new();
    account.write(".git/HEAD", "");
    account.write("src/lib.rs", "");
    account.proctor(&["audit"]).exits(2).says("no session");

    let mut written = SystemTime::now();
    let mut latest_after = |name: &str, record: Value| {
        let (path, line) = (account.home.join(name), format!("{record}\n").into_bytes());
        let packed = name
            .ends_with("zstd")
            .then(|| compress_to_vec(&line[..], CompressionLevel::Fastest));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, packed.unwrap_or(line)).unwrap();
        written += Duration::from_secs(1);
        File::open(path).unwrap().set_modified(written).unwrap();
        account.proctor(&["audit", "--json"]).exits(3).json()["session"].take()
    };
    let claude = |id, cwd: &Path| json!({ "type": "user", "sessionId": id, "cwd": cwd, "message": { "content": "Hi" } });
    let codex = |id, source| json!({ "type": "session_meta", "payload": { "id": id, "cwd": account.project, "source": source } });
    let dsh = json!({ "type": "session", "version": 0, "createdAt": 1, "id": "c", "cwd": account.project });

    assert_eq!(
        latest_after(
            ".claude/projects/p/a.jsonl",
            claude("a", &account.project.join("src"))
        ),
        "a"
    );
    assert_eq!(
        latest_after(
            ".codex/sessions/2026/01/31/rollout-b.jsonl",
            codex("b", json!("cli"))
        ),
        "b"
    );
    assert_eq!(
        latest_after(".dsh/sessions/--p--/c/session.jsonl.zstd", dsh),
        "c"
    );
    assert_eq!(
        latest_after(
            ".claude/projects/q/d.jsonl",
            claude("d", &account.home.join("other"))
        ),
        "c"
    );
    assert_eq!(
        latest_after(
            ".codex/sessions/2026/01/31/rollout-e.jsonl",
            codex("e", json!({ "subagent": {} }))
        ),
        "c"
    );
}
