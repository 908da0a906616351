//! Input past a limit gets a clear refusal, with the process's own memory capped.

use std::fs::File;

use serde_json::{Value, json};

use crate::harness::{Account, Ran, binary, run};

const MIB: usize = 1 << 20;

fn capped(account: &Account, arguments: &[&str], input: &str) -> Ran {
    run(
        account
            .program("prlimit")
            .arg(format!("--data={}", 400 * MIB))
            .arg(binary())
            .args(arguments),
        input.as_bytes(),
    )
}

fn decisions(account: &Account, lines: &[String]) -> Vec<Value> {
    let ran = capped(account, &["review", "--json"], &lines.join("\n")).exits(0);
    ran.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn padded(object: Value, bytes: usize) -> String {
    let text = object.to_string();
    " ".repeat(bytes - text.len()) + &text
}

#[test]
fn a_request_over_32_mib_is_denied_and_the_next_is_answered() {
    let account = Account::new();
    let answers = decisions(
        &account,
        &[
            padded(account.request("ls"), 32 * MIB + 1),
            padded(account.request("ls"), 32 * MIB),
        ],
    );
    assert_eq!(
        [&answers[0]["outcome"], &answers[1]["outcome"]],
        ["deny", "allow"]
    );
    assert!(answers[0]["feedback"].as_str().unwrap().contains("32 MiB"));
}

#[test]
fn a_hook_event_over_32_mib_blocks() {
    let account = Account::new();
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": account.project,
        "tool_name": "Bash", "tool_use_id": "1", "tool_input": { "command": "ls" },
    });
    capped(
        &account,
        &["hook", "claude-code"],
        &padded(event.clone(), 32 * MIB + 1),
    )
    .exits(2)
    .says("32 MiB");
    capped(&account, &["hook", "claude-code"], &padded(event, 32 * MIB))
        .exits(0)
        .says("\"allow\"");
}

#[test]
fn json_deeper_than_128_is_denied() {
    let account = Account::new();
    let nested = |depth| {
        account.request("ls").to_string().replacen(
            '{',
            &format!("{{\"schema\":{}{},", "[".repeat(depth), "]".repeat(depth)),
            1,
        )
    };
    let answers = decisions(&account, &[nested(100_000), nested(100)]);
    assert_eq!(
        [&answers[0]["outcome"], &answers[1]["outcome"]],
        ["deny", "allow"]
    );
}

#[test]
fn a_shell_line_too_deep_or_too_long_is_not_understood() {
    let account = Account::new();
    let nested = |depth| format!("{}ls{}", "{ ".repeat(depth), "; }".repeat(depth));
    let lines = [
        nested(33),
        nested(100_000),
        "( ".repeat(40),
        "ls; ".repeat(MIB),
        nested(3),
    ];
    let answers = decisions(
        &account,
        &lines.map(|line| account.request(&line).to_string()),
    );
    let (control, refused) = answers.split_last().unwrap();
    assert_eq!(control["outcome"], "allow");
    for answer in refused {
        assert!(
            answer["outcome"] == "ask" && answer["hazards"] != json!([]),
            "{answer}"
        );
    }
}

#[test]
fn a_report_over_64_mib_or_deeper_than_128_proves_nothing() {
    let account = Account::new();
    account.proctor(&["new", "Reports"]).exits(0);
    account
        .proctor(&["criterion", "add-test", "--report", "report.xml"])
        .exits(0);
    let nested = |depth| {
        format!(
            "{}<testcase name=\"a\"/>{}",
            "<testsuite>".repeat(depth),
            "</testsuite>".repeat(depth)
        )
    };
    account.write("report.xml", nested(3));
    capped(&account, &["verify"], "").exits(0);
    account.write("report.xml", nested(200));
    capped(&account, &["verify"], "").exits(3).says("128");
    File::create(account.project.join("report.xml"))
        .unwrap()
        .set_len(64 * MIB as u64 + 1)
        .unwrap();
    capped(&account, &["verify"], "").exits(3).says("64 MiB");
    capped(&account, &["import", "report.xml"], "")
        .exits(2)
        .says("64 MiB");
}

#[test]
fn more_than_20000_files_need_confirming() {
    let account = Account::new();
    account.write("Makefile", "test:\n\t@printf '1..1\\nok 1\\n'\n");
    (0..20_000).for_each(|number| account.write(&format!("{}/{number}", number % 100), ""));
    account.proctor(&["run", "--", "make", "test"]).exits(0);
    let unknown = capped(&account, &["status"], "")
        .exits(3)
        .says("20000 files");
    assert!(!unknown.stdout.contains("changed"), "{unknown:#?}");
    account.proctor(&["trust"]).exits(0);
    account.proctor(&["run", "--", "make", "test"]).exits(0);
    capped(&account, &["status"], "").exits(0);
}
