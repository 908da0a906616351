//! Whatever happens to the store, nothing acknowledged is lost, and no approval or pass results.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use crate::harness::Account;

/// An account whose contract has passed, and whose reviewer approves `ls`.
fn passing() -> Account {
    let account = Account::new();
    account.proctor(&["new", "Keep the README"]).exits(0);
    account
        .proctor(&["criterion", "add-file", "README.md"])
        .exits(0);
    account.proctor(&["verify"]).exits(0);
    assert_eq!(account.review("ls")["outcome"], "allow");
    account
}

fn criteria(account: &Account) -> BTreeSet<String> {
    let status = account.proctor(&["status", "--json"]).json();
    status["criteria"]
        .as_array()
        .unwrap()
        .iter()
        .map(|criterion| criterion["description"].as_str().unwrap().into())
        .collect()
}

fn store_files(account: &Account) -> [Option<Vec<u8>>; 2] {
    ["ledger.db", "ledger.db-wal"].map(|name| {
        fs::read(account.state.join(name))
            .ok()
            .filter(|bytes| !bytes.is_empty())
    })
}

#[track_caller]
fn assert_refused_and_untouched(account: &Account, cause: &str) {
    let before = store_files(account);
    account
        .proctor(&["verify"])
        .exits(2)
        .says("ledger.db")
        .says(cause);
    account
        .proctor(&["new", "Another goal"])
        .exits(2)
        .says(cause);
    assert_ne!(account.review("ls")["outcome"], "allow");
    assert_eq!(account.review("rm -rf ~")["outcome"], "deny");
    assert!(store_files(account) == before, "the store was changed");
}

#[test]
fn the_state_folder_is_its_owners_alone() {
    let account = passing();
    let mode = |name| {
        fs::metadata(account.state.join(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    assert_eq!((mode("."), mode("ledger.db")), (0o700, 0o600));
}

#[test]
fn sixteen_writers_can_race_to_create_the_store() {
    let account = &Account::new();
    thread::scope(|scope| {
        for writer in 0..16 {
            scope.spawn(move || {
                account
                    .proctor(&["forbid", &format!("tool{writer}")])
                    .exits(0)
            });
        }
    });
    let rules = account.proctor(&["rules", "--json"]).exits(0).stdout;
    assert!(
        (0..16).all(|writer| rules.contains(&format!("\"tool{writer}\""))),
        "{rules}"
    );
}

#[test]
fn sixteen_writers_of_one_contract_lose_nothing() {
    let account = &Account::new();
    account.proctor(&["new", "Many writers"]).exits(0);
    let names: Vec<_> = (0..64)
        .map(|number| format!("criterion {number}"))
        .collect();
    thread::scope(|scope| {
        for share in names.chunks(4) {
            scope.spawn(move || {
                share
                    .iter()
                    .for_each(|name| drop(account.proctor(&["criterion", "add", name]).exits(0)))
            });
        }
    });
    assert_eq!(criteria(account), BTreeSet::from_iter(names));
}

#[test]
fn a_thousand_kills_lose_nothing_acknowledged() {
    let (account, mut random, mut killed) = (Account::new(), fastrand::Rng::with_seed(1), 0);
    while killed < 1000 {
        account
            .proctor(&["new", &format!("After {killed} kills")])
            .exits(0);
        let start = Instant::now();
        account.proctor(&["criterion", "add", "first"]).exits(0);
        let (usual, mut acknowledged) = (start.elapsed(), BTreeSet::from(["first".to_owned()]));
        for name in (0..50).map(|number| format!("criterion {number}")) {
            let mut writer = account
                .command(&["criterion", "add", &name])
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            thread::sleep(usual.mul_f64(random.f64() * 1.3));
            writer.kill().unwrap();
            match writer.wait().unwrap().code() {
                None => killed += 1,
                Some(0) => drop(acknowledged.insert(name)),
                Some(code) => panic!("a writer exited with {code} after a kill"),
            }
        }
        assert!(acknowledged.is_subset(&criteria(&account)));
    }
    let store = rusqlite::Connection::open(account.state.join("ledger.db")).unwrap();
    assert_eq!(
        store
            .query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "ok"
    );
}

#[test]
fn hooks_keep_the_log_short_and_lose_nothing_from_it() {
    let (account, mut sizes) = (Account::new(), Vec::new());
    for number in 0..100 {
        let event = serde_json::json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "cwd": account.project, "tool_use_id": number.to_string(),
            "tool_name": "Bash", "tool_input": { "command": format!("echo {number}") },
        });
        account
            .pipe(&["hook", "claude-code"], event.to_string().as_bytes())
            .exits(0);
        sizes.push(fs::metadata(account.state.join("ledger.db-wal")).map_or(0, |log| log.len()));
    }
    assert!(
        sizes.contains(&0) && sizes.iter().any(|size| *size > 0),
        "{sizes:?}"
    );
    assert!(sizes.iter().all(|size| *size < 1 << 20), "{sizes:?}");
    let log = account.proctor(&["log", "--json", "--limit", "200"]).stdout;
    assert!(
        (0..100).all(|number| log.contains(&format!("echo {number}\""))),
        "{log}"
    );
}

#[test]
fn a_damaged_store_is_refused_and_left_untouched() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |file| file.fill(b'x'),
        |file| file[4096..].fill(0xff),
        |file| file.truncate(4096),
        |file| file.clear(),
    ];
    for damage in damages {
        let account = passing();
        let path = account.state.join("ledger.db");
        rusqlite::Connection::open(&path)
            .unwrap()
            .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
            .unwrap();
        let mut file = fs::read(&path).unwrap();
        damage(&mut file);
        fs::write(&path, file).unwrap();
        assert_refused_and_untouched(&account, "damaged");
    }
}

#[test]
fn a_newer_store_is_refused_and_left_untouched() {
    let account = passing();
    rusqlite::Connection::open(account.state.join("ledger.db"))
        .unwrap()
        .pragma_update(None, "user_version", 2)
        .unwrap();
    assert_refused_and_untouched(&account, "schema-version-unsupported");
}

#[test]
fn a_newer_or_damaged_record_is_refused_by_name() {
    for (value, cause) in [(r#"{"v":99,"data":{}}"#, "later release"), ("{", "damaged")] {
        let account = passing();
        let store = rusqlite::Connection::open(account.state.join("ledger.db")).unwrap();
        store
            .execute(
                "UPDATE records SET value = ? WHERE tbl = 'contracts'",
                [value],
            )
            .unwrap();
        account
            .proctor(&["verify"])
            .exits(2)
            .says("contracts/")
            .says(cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_state_folder_acknowledges_and_approves_nothing() {
    let account = passing();
    let script = r#"mount -o bind,ro "$PROCTOR_HOME" "$PROCTOR_HOME" && echo "$1" | "$0" review --json && "$0" criterion add lost"#;
    let ran = account
        .with_mounts(script, &[&account.request("ls").to_string()])
        .exits(2)
        .says("ledger.db");
    assert_ne!(ran.json()["outcome"], "allow");
    account.proctor(&["verify"]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_acknowledges_and_approves_nothing_and_loses_nothing() {
    let account = passing();
    let script = r#"
        cp -r "$PROCTOR_HOME" ../kept && mount -t tmpfs -o size=2m small "$PROCTOR_HOME" && cp ../kept/* "$PROCTOR_HOME" || exit 9
        cat /dev/zero > "$PROCTOR_HOME/filler"
        echo "$1" | "$0" review --json
        "$0" criterion add lost; [ $? = 2 ] || exit 9
        rm "$PROCTOR_HOME/filler"
        "$0" verify >&2"#;
    let ran = account
        .with_mounts(script, &[&account.request("ls").to_string()])
        .exits(0)
        .says("ledger.db");
    assert_ne!(ran.json()["outcome"], "allow");
}

#[test]
fn a_result_that_a_locked_store_lost_holds_back_the_pass() {
    let account = Account::new();
    account.proctor(&["new", "Keep it green"]).exits(0);
    account
        .proctor(&["criterion", "add-command", "./check"])
        .exits(0);
    let calls = std::cell::Cell::new(0);
    let ends = |line: &str| {
        let event = serde_json::json!({
            "hook_event_name": "PostToolUse", "session_id": "s", "cwd": account.project,
            "tool_use_id": calls.replace(calls.get() + 1).to_string(), "tool_name": "Bash",
            "tool_input": { "command": line }, "tool_response": { "stdout": "", "stderr": "" },
        });
        account.pipe(&["hook", "claude-code"], event.to_string().as_bytes())
    };
    let while_locked = |line| {
        let store = rusqlite::Connection::open(account.state.join("ledger.db")).unwrap();
        store.execute_batch("BEGIN IMMEDIATE").unwrap();
        ends(line).exits(1).says("ledger.db");
    };
    ends("./check").exits(0);
    while_locked("touch README.md");
    account.proctor(&["status"]).exits(0);

    while_locked("./check");
    account.proctor(&["status"]).exits(3).says("missing");
    ends("./check").exits(0);
    account.proctor(&["status"]).exits(0);
}
