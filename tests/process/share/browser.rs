//! The report page in headless Chromium, which must be on `PATH`.

use std::fs;

use serde_json::{Value, json};

use super::Session;
use crate::harness::{Account, run};

const GREEN_RUN: &str = "Ran 3 tests in 0.001s\n\nOK\n";
/// Blink's numbers for `prefers-color-scheme`.
const DARK: u8 = 0;
const LIGHT: u8 = 1;

/// What `probe.html` finds in the account's `report.html`.
fn measure(account: &Account, scheme: u8) -> Value {
    let probe = account.home.join("probe.html");
    fs::write(&probe, include_str!("probe.html")).unwrap();
    let mut chromium = account.program("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    chromium
        .arg(format!("--blink-settings=preferredColorScheme={scheme}"))
        .arg(format!("file://{}", probe.display()));
    let dom = run(&mut chromium, b"").exits(0).stdout;
    let facts = dom
        .split("<pre>")
        .nth(1)
        .and_then(|rest| rest.split("</pre>").next());
    let facts: Value =
        serde_json::from_str(facts.unwrap_or_default()).unwrap_or_else(|_| panic!("{dom}"));

    for zero in ["brokenLinks", "activeElements", "requests"] {
        assert_eq!(facts[zero], 0, "{zero}");
    }
    assert!(
        facts["scriptsRun"] == false && facts["scrollsSideways"] == false,
        "{facts}"
    );
    assert!(
        facts["darkPage"] == (scheme == DARK) && facts["darkText"] == (scheme == LIGHT),
        "{facts}"
    );
    facts
}

#[test]
fn the_status_page_shows_an_edit_after_the_last_green_run_on_a_phone() {
    let account = Account::new();
    account
        .proctor(&[
            "new",
            &format!("<script>alert(1)</script>{}", "wide".repeat(100)),
        ])
        .exits(0);
    account.proctor(&["criterion", "add-test"]).exits(0);
    let mut session = Session::new(&account, "s1");
    session.calls(
        "Bash",
        json!({ "command": "python3 -m unittest" }),
        GREEN_RUN,
    );
    account.write("late.py", "");
    session.calls(
        "Write",
        json!({ "file_path": account.project.join("late.py"), "content": "" }),
        "",
    );
    account
        .proctor(&["status", "--html", "../report.html"])
        .exits(3);

    let facts = measure(&account, LIGHT);
    assert_eq!(facts["verdict"], "Inconclusive");
    assert_eq!(
        facts["sections"],
        json!(["attention", "criteria", "timeline"])
    );
    assert!(
        facts["unchecked"][0].as_str().unwrap().contains("late.py"),
        "{facts}"
    );
}

#[test]
fn the_audit_page_folds_ten_thousand_calls_in_the_dark() {
    let account = Account::new();
    let mut session = Session::new(&account, "s1");
    for number in 0..10_000 {
        let command = match number % 100 {
            10 => "git push --force",
            50 | 90 => "touch calc.py",
            70 => "python3 -m unittest",
            _ => "ls",
        };
        session.logs_call("Bash", &json!({ "command": command }), GREEN_RUN);
    }
    account.proctor(&["audit", &session.save(), "--html", "../report.html"]);

    let facts = measure(&account, DARK);
    assert_eq!(
        (&facts["calls"], &facts["unchecked"]),
        (&json!(10_000), &json!(["touch calc.py"]))
    );
    assert!(
        (1..100).contains(&facts["visibleCalls"].as_u64().unwrap()),
        "{facts}"
    );
}

#[test]
fn the_report_page_puts_what_waits_first_and_keeps_commands_as_text() {
    let account = super::report::after_a_night();
    account
        .proctor(&["report", "--html", "../report.html"])
        .exits(0);
    let facts = measure(&account, LIGHT);
    assert_eq!(facts["verdict"], "2 of 4 sessions need you");
    assert_eq!(facts["sections"], json!(["waiting", "sessions"]));
    // The probe's own answer is HTML too.
    let script = "./deploy.sh '&lt;script&gt;alert(1)&lt;/script&gt;'";
    assert_eq!(
        facts["headings"],
        json!(["git push --force", script, "~/project", "~/fix", "~/other"])
    );
}
