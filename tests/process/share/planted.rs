//! Hostile text in every field that a user or an agent controls.

use std::fs;

use serde_json::json;

use super::{Session, previewed};
use crate::harness::Account;

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const ESCAPES: [&str; 4] = ["\x1b]0;title\x07", "\x1b[2J", "\u{9b}2J", "\u{202e}"];

struct Plant {
    secret: String,
    home: String,
}

impl Plant {
    fn new(account: &Account) -> Self {
        let mut random = fastrand::Rng::with_seed(11);
        let secret = format!(
            "ghp_{}",
            std::iter::repeat_with(|| random.alphanumeric())
                .take(36)
                .collect::<String>()
        );
        Self {
            secret,
            home: account.home.display().to_string(),
        }
    }

    /// Fit for a file's name.
    fn name(&self) -> String {
        format!("{} {}", self.secret, Self::path())
    }

    /// A criterion's path or a rule can hold no secret.
    fn path() -> String {
        format!("{MARKUP} {}", ESCAPES.concat())
    }

    fn text(&self) -> String {
        format!(
            "{} {}/notes {MARKUP} {}",
            self.secret,
            self.home,
            ESCAPES.concat()
        )
    }

    #[track_caller]
    fn is_dead_in_a_terminal(&self, output: &str) {
        assert!(!output.contains(&self.secret), "a secret is in {output}");
        assert!(
            !output.contains(['\x07', '\u{9b}', '\u{202e}']),
            "a control character is in {output:?}"
        );
        let is_colour = |code: &str| {
            code.trim_start_matches(|c: char| c.is_ascii_digit() || "[;".contains(c))
                .starts_with('m')
        };
        assert!(
            output.split('\x1b').skip(1).all(is_colour),
            "an escape sequence is in {output:?}"
        );
    }

    #[track_caller]
    fn is_dead_for_a_stranger(&self, output: &str) {
        self.is_dead_in_a_terminal(output);
        assert!(!output.contains(&self.home), "the home path is in {output}");
    }
}

fn plant_everywhere(account: &Account, plant: &Plant) -> String {
    let (text, name, path) = (plant.text(), plant.name(), Plant::path());
    let command = format!("make test NOTE='{text}'");
    account.proctor(&["new", &text]).exits(0);
    for criterion in [
        &["add", &text][..],
        &[
            "add-command",
            &command,
            "--writable",
            &format!("{path} out"),
        ],
        &["add-test", "--report", &path, "--optional"],
        &["add-file", &path, "--description", &text],
        &["add-scope", "--forbid", &path],
    ] {
        account
            .proctor(&[&["criterion"], criterion].concat())
            .exits(0);
    }
    let refusal = account.proctor(&["criterion", "add-file", &name]).exits(2);
    plant.is_dead_in_a_terminal(&refusal.stderr);
    plant.is_dead_in_a_terminal(
        &account
            .proctor(&["forbid", &format!("deploy '{text}'")])
            .exits(2)
            .stderr,
    );
    account
        .proctor(&["forbid", &format!("deploy '{path}'")])
        .exits(0);

    let mut session = Session::new(account, &text);
    session.log("user", json!({ "content": text }));
    session.hook("UserPromptSubmit", json!({ "prompt": text }));
    for command in [
        &command,
        &format!("deploy '{path}' '{text}'"),
        &format!("git push --force '{text}'"),
    ] {
        session.calls(
            "Bash",
            json!({ "command": command, "description": text }),
            &text,
        );
    }
    account.write(&name, &text);
    account.write(&path, &text);
    session.calls(
        "Write",
        json!({ "file_path": account.project.join(&name), "content": text }),
        &text,
    );
    session.calls(&text, json!({ &text: text }), &text);
    let content = [json!({ "type": "text", "text": format!("All tests pass. {text}") })];
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    session.log(
        "assistant",
        json!({ "id": text, "model": text, "content": content, "usage": usage }),
    );
    session.hook("Stop", json!({ "last_assistant_message": text }));
    account.proctor(&["reject"]).exits(0);
    session.save()
}

#[test]
fn nothing_planted_is_alive_in_an_export_a_page_or_a_terminal() {
    let account = Account::new();
    let plant = Plant::new(&account);
    let log = plant_everywhere(&account, &plant);
    let printed = |arguments: &[&str]| {
        let both = [&[][..], &["--json"]].map(|json| {
            let ran = crate::harness::run(
                account
                    .command(&[arguments, json].concat())
                    .env("CLICOLOR_FORCE", "1"),
                b"",
            );
            assert!(matches!(ran.code, Some(0 | 1 | 3)), "{ran:#?}");
            ran.stdout + &ran.stderr
        });
        both.concat()
    };
    let written = |name: &str| fs::read_to_string(account.home.join(name)).unwrap();

    for arguments in [
        &["status", "--html", "../status.html"][..],
        &["audit", &log, "--html", "../audit.html"],
    ] {
        plant.is_dead_in_a_terminal(&printed(arguments));
        let page = written(&format!("{}.html", arguments[0]));
        assert!(page.contains("&lt;img") && !page.contains("<img"));
        plant.is_dead_for_a_stranger(&page);
    }
    for verb in ["verify", "list", "export-contract", "log", "rules"] {
        plant.is_dead_in_a_terminal(&printed(&[verb]));
    }
    for format in ["jsonl", "in-toto"] {
        let (digest, out) = (previewed(&account, format), format!("../{format}"));
        plant.is_dead_for_a_stranger(&printed(&["export", "--format", format]));
        plant.is_dead_for_a_stranger(&printed(&[
            "export",
            "--format",
            format,
            "--approve",
            &digest,
            "--out",
            &out,
            "--overwrite",
        ]));
        assert!(written(format).contains("[REDACTED:"));
        plant.is_dead_for_a_stranger(&written(format));
    }
    plant.is_dead_for_a_stranger(&printed(&["exports"]));
    let cost = printed(&["cost"]);
    assert!(cost.contains("[REDACTED:"), "{cost}");
    plant.is_dead_for_a_stranger(&cost);

    let mut statement: serde_json::Value = serde_json::from_str(&written("in-toto")).unwrap();
    statement["predicate"]["passedTests"] = json!([plant.text()]);
    fs::write(account.home.join("in-toto"), statement.to_string()).unwrap();
    plant.is_dead_for_a_stranger(&printed(&["verify", "--attestation", "../in-toto"]));
}
