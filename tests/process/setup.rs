//! `install`, `uninstall` and `doctor`.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::harness::{Account, binary, run};
use crate::hooks::before_call;

const CLAUDE: &str = "../.claude/settings.json";

fn text(account: &Account, name: &str) -> String {
    fs::read_to_string(account.project.join(name)).unwrap()
}

fn settings(account: &Account, name: &str) -> Value {
    serde_json::from_str(&text(account, name)).unwrap()
}

fn finding(account: &Account, name: &str) -> Value {
    let report = account.proctor(&["doctor", "--json"]).json();
    report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn uninstall_gives_back_the_file_as_it_was() {
    let account = Account::new();
    let mine = json!({
        "zebra": 1,
        "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "notify hook claude-code" }] }], "Setup": [] },
        "apple": { "b": 1.5, "a": "é" },
    });
    let before = format!("{mine:#}\n");
    account.write(CLAUDE, &before);
    account
        .proctor(&["install", "claude-code"])
        .exits(0)
        .says("now in");
    let once = text(&account, CLAUDE);
    account
        .proctor(&["install", "claude-code"])
        .exits(0)
        .says("already in");
    assert_eq!(text(&account, CLAUDE), once);
    account
        .proctor(&["uninstall", "claude-code"])
        .exits(0)
        .says("Removed");
    assert_eq!(text(&account, CLAUDE), before);
}

#[test]
fn uninstall_creates_nothing() {
    let account = Account::new();
    account
        .proctor(&["uninstall", "codex"])
        .exits(0)
        .says("no hooks");
    assert!(!account.home.join(".codex").exists());
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    let account = Account::new();
    account.write(
        "../dotfiles/claude.json",
        "\u{feff}{\r\n\"theme\": \"light\"\r\n}\r\n",
    );
    let (target, link) = (
        account.home.join("dotfiles/claude.json"),
        account.project.join(CLAUDE),
    );
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(account.home.join(".claude")).unwrap();
    symlink(&target, &link).unwrap();
    account.proctor(&["install", "claude-code"]).exits(0);
    assert!(link.is_symlink());
    assert_eq!(
        fs::metadata(&target).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(settings(&account, CLAUDE)["theme"], "light");
    assert!(settings(&account, CLAUDE)["hooks"]["PreToolUse"].is_array());
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let account = Account::new();
    for broken in [
        "{\"theme\": 1,}",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"Stop\": {}}}",
    ] {
        account.write(CLAUDE, broken);
        account
            .proctor(&["install", "claude-code"])
            .exits(2)
            .says("settings.json")
            .says("untouched");
        assert_eq!(text(&account, CLAUDE), broken);
    }
    account.write(CLAUDE, "\n");
    account.proctor(&["install", "claude-code"]).exits(0);
}

#[test]
fn each_clients_own_variable_moves_its_file() {
    let account = Account::new();
    for (client, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings"),
        ("codex", "CODEX_HOME", "hooks"),
    ] {
        run(
            account
                .command(&["install", client])
                .env(variable, account.home.join("moved")),
            b"",
        )
        .exits(0);
        assert!(
            text(&account, &format!("../moved/{file}.json")).contains(&format!("hook {client}"))
        );
    }
}

#[test]
fn a_moved_program_replaces_its_old_entries_and_its_path_is_quoted() {
    let account = Account::new();
    account.proctor(&["install", "claude-code"]).exits(0);
    let folder = account.home.join("it's my $bin");
    fs::create_dir(&folder).unwrap();
    // Copied by another process: a file that a thread here holds open for writing cannot be run.
    run(account.program("cp").arg(binary()).arg(&folder), b"").exits(0);
    let moved =
        |arguments: &[&str]| run(account.program(folder.join("proctor")).args(arguments), b"");
    moved(&["doctor"]).exits(1).says("another program");
    moved(&["install", "claude-code"]).exits(0);
    assert_eq!(
        settings(&account, CLAUDE)["hooks"]["PreToolUse"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    moved(&["doctor"]).exits(0).says("the hook answers");
}

#[test]
fn the_hook_fails_closed_and_outlasts_the_review() {
    let account = Account::new();
    account.configure(
        "[review]\nreviewTimeoutMs = 900000\n[model]\nprotocol = 'openai'\nname = 'm'\nbaseUrl = 'http://127.0.0.1'\n",
    );
    account.proctor(&["install", "claude-code"]).exits(0);
    let handler = &settings(&account, CLAUDE)["hooks"]["PreToolUse"][0]["hooks"][0];
    assert!(handler["timeout"].as_u64().unwrap() > 900);
    assert_eq!(handler["onFailure"], "block");
}

#[test]
fn doctor_says_which_of_dshs_profiles_have_the_plugin() {
    let account = Account::new();
    let status = || finding(&account, "dsh")["status"].clone();
    let write =
        |name: &str, content: &str| account.write(&format!("../.dsh/profiles/{name}"), content);
    assert_eq!(status(), "off");
    write(
        "web/package.json",
        r#"{"dependencies": {"dsh-proctor": "file:a.tgz"}}"#,
    );
    write(
        "web/node_modules/dsh-proctor/package.json",
        r#"{"version": "0.0.1"}"#,
    );
    assert_eq!(status(), "warning");
    let current = json!({ "version": env!("CARGO_PKG_VERSION") });
    write(
        "web/node_modules/dsh-proctor/package.json",
        &current.to_string(),
    );
    assert_eq!(status(), "ok");
    write("headless/package.json", "{}");
    account
        .proctor(&["doctor"])
        .says("Nothing is reviewed in: headless");
    write(
        "web/cordis.patch.yml",
        "- id: permission\n  config:\n    defaultPreset: codex-auto-approval\n",
    );
    assert_eq!(status(), "failed");
}

#[test]
fn doctor_warns_until_the_hook_has_fired() {
    let account = Account::new();
    assert_eq!(finding(&account, "claude-code")["status"], "off");
    account.proctor(&["install", "claude-code"]).exits(0);
    for _ in 0..2 {
        account.proctor(&["doctor"]).exits(0).says("never fired");
    }
    before_call(&account, "claude-code", "ls");
    assert_eq!(finding(&account, "claude-code")["status"], "ok");
}

#[test]
fn doctor_finds_hooks_that_are_narrowed_or_switched_off() {
    let account = Account::new();
    account.proctor(&["install", "claude-code"]).exits(0);
    let mut changed = settings(&account, CLAUDE);
    changed["hooks"]["PreToolUse"][0]["matcher"] = "Bash".into();
    changed["disableAllHooks"] = true.into();
    account.write(CLAUDE, changed.to_string());
    account.proctor(&["doctor"]).exits(1).says("incomplete");
    account.proctor(&["install", "claude-code"]).exits(0);
    account
        .proctor(&["doctor"])
        .exits(1)
        .says("disableAllHooks");
}

#[test]
fn doctor_names_bad_settings_and_a_damaged_store() {
    let account = Account::new();
    account.proctor(&["doctor", "--repair"]).exits(0);
    fs::write(account.state.join("ledger.db"), "some other file").unwrap();
    account
        .proctor(&["doctor", "--repair"])
        .exits(1)
        .says("ledger.db is damaged");
    assert_eq!(text(&account, "../.proctor/ledger.db"), "some other file");
    account.configure("mood = 1\n");
    account.proctor(&["doctor"]).exits(1).says("mood");
}

#[test]
fn doctor_tries_the_model() {
    let account = Account::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let toml = format!(
        "review.reviewTimeoutMs = 300\n[model]\nprotocol = 'openai'\nname = 'm'\nbaseUrl = 'http://{address}'\n"
    );
    account.configure(&toml);
    assert_eq!(finding(&account, "model")["status"], "failed");
    account.configure(&format!("{toml}apiKeyEnv = 'MODEL_KEY'\n"));
    account.proctor(&["doctor"]).exits(1).says("MODEL_KEY");
}

#[test]
fn with_no_name_every_agent_that_is_found_is_set_up_and_a_broken_one_stops_no_other() {
    let account = Account::new();
    let only_programs_in_home = |verb| {
        let mut command = account.command(&[verb]);
        run(command.env("PATH", account.home.join("bin")), b"")
    };
    only_programs_in_home("install")
        .exits(2)
        .says("no agent was found");
    account.write(CLAUDE, "{ broken");
    account.write("../.gemini/settings.json", "{}");
    account.write("../bin/copilot", "");
    account.write("../bin/opencode", "");
    only_programs_in_home("install")
        .exits(2)
        .says("untouched")
        .says("proctor autonomy");

    let statuses = || {
        ["codex", "copilot", "gemini", "opencode"].map(|it| finding(&account, it)["status"].take())
    };
    assert_eq!(statuses(), ["off", "warning", "warning", "warning"]);
    only_programs_in_home("uninstall").exits(0);
    assert_eq!(statuses(), ["off"; 4]);
    assert!(!account.home.join(".copilot/hooks/proctor.json").exists());
    account
        .proctor(&["install", "vim"])
        .exits(2)
        .says("opencode");
}
