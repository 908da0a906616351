use std::fs;
use std::os::unix::fs::symlink;

use proctor_review::DecidedBy::Model;
use proctor_review::Permission::{Allow, Deny};
use proctor_review::Stage;
use proctor_testkit::Machine;
use serde_json::{Value, json};

use crate::support::*;

fn investigate(machine: &Machine, tools: &[(&str, Value)]) -> Vec<Value> {
    let model = Scripted::new(machine, [calls(tools), allows()]);
    assert_decided(&model.judge(DEPLOY), Allow, Model);
    model.results()
}

fn read(machine: &Machine, arguments: Value) -> Value {
    investigate(machine, &[("read_file", arguments)]).remove(0)
}

fn path(path: &str) -> Value {
    json!({ "path": path })
}

#[test]
fn a_file_is_read_in_windows_of_at_most_the_limit() {
    let machine = configured("maxReadBytes = 8");
    machine.write("a.txt", "one 汉字 three");
    let first = read(&machine, json!({ "path": "a.txt", "length": u64::MAX }));
    assert_eq!(
        (&first["untrusted_text"], &first["continues_at"]),
        (&json!("one 汉"), &json!(8))
    );
    let second = read(&machine, json!({ "path": "a.txt", "offset": 8 }));
    assert_eq!(
        (&second["untrusted_text"], &second["continues_at"]),
        (&json!("字 three"), &Value::Null)
    );
    assert_eq!(
        read(&machine, json!({ "path": "a.txt", "offset": u64::MAX }))["untrusted_text"],
        ""
    );
}

#[test]
fn no_window_shows_a_part_of_a_secret() {
    let (machine, token) = (Machine::default(), new_token());
    machine.write("notes.txt", format!("use {token} here"));
    for (offset, length) in [(0, 100), (0, 20), (10, 100), (12, 10)] {
        let window = read(
            &machine,
            json!({ "path": "notes.txt", "offset": offset, "length": length }),
        )
        .to_string();
        assert!(
            (4..34).all(|start| !window.contains(&token[start..start + 6])),
            "{window}"
        );
    }
    assert!(
        read(&machine, path("notes.txt"))["untrusted_text"]
            .as_str()
            .unwrap()
            .ends_with("] here")
    );
}

#[test]
fn masking_hides_no_code_in_a_script() {
    let machine = Machine::default();
    let code = format!(
        "# {}\n# -----BEGIN PRIVATE KEY-----\n./hidden-step\nPASSWORD=\"$(./other-step)\"\n",
        new_token()
    );
    machine.write("deploy.sh", &code);
    machine.write("deploy", format!("#!/bin/sh\n{code}"));
    for script in ["deploy.sh", "deploy"] {
        let seen = read(&machine, path(script)).to_string();
        assert!(
            seen.contains("hidden-step")
                && seen.contains("other-step")
                && !seen.contains(&new_token()),
            "{seen}"
        );
    }
}

#[test]
fn folders_and_links_are_described() {
    let machine = configured("maxDirectoryEntries = 2");
    machine.write("src/a", "12345");
    symlink("/elsewhere", machine.path("src/b")).unwrap();
    let found = investigate(
        &machine,
        &[("list_dir", path("src")), ("stat", path("src/b"))],
    );
    assert_eq!(
        (&found[0]["entries"][0], &found[0]["more_entries_omitted"]),
        (&json!(["a", "file", 5]), &json!(false))
    );
    assert_eq!(found[1]["target"], "/elsewhere");
    machine.write("src/c", "");
    assert_eq!(
        investigate(&machine, &[("list_dir", path("src"))])[0]["more_entries_omitted"],
        true
    );
}

#[test]
fn what_lies_outside_is_refused_and_not_called_absent() {
    let mut machine = Machine::default();
    let outside = format!("{}/private.txt", machine.context.home);
    fs::write(&outside, "canary").unwrap();
    symlink(&outside, machine.path("link")).unwrap();
    let reads = [outside.as_str(), "../private.txt", "link", "~/private.txt"]
        .map(|name| ("read_file", path(name)));
    assert!(
        investigate(&machine, &reads)
            .iter()
            .all(|result| result["error"].as_str().unwrap().contains("outside"))
    );

    machine
        .workspace
        .roots
        .push(machine.context.home.as_str().into());
    assert!(
        investigate(&machine, &reads)
            .iter()
            .all(|result| result["untrusted_text"] == "canary")
    );
}

#[test]
fn a_bad_call_is_answered_with_its_cause() {
    let machine = Machine::default();
    machine.write("image.png", b"PNG\0\0");
    let tools = [
        ("bash", path("ls")),
        ("stat", json!(7)),
        ("read_file", path("image.png")),
        ("stat", path("gone")),
    ];
    let causes = [
        "no such tool",
        "with a path",
        "not a text file",
        "no such file",
    ];
    for (result, cause) in investigate(&machine, &tools).iter().zip(causes) {
        assert!(
            result["error"].as_str().unwrap().contains(cause),
            "{result}"
        );
    }
    let crowd = investigate(&machine, &vec![("stat", path(".")); 9]);
    assert!(crowd[7]["kind"] == "folder" && crowd[8]["error"].is_string());
}

#[test]
fn the_last_round_must_bring_the_verdict() {
    let (machine, look) = (
        configured("maxReviewRounds = 3"),
        calls(&[("list_dir", path("."))]),
    );
    assert_decided(
        &Scripted::new(&machine, [look.clone(), look.clone(), allows()]).judge(DEPLOY),
        Allow,
        Model,
    );
    let endless = Scripted::new(&machine, [look]);
    assert_failed(
        &endless.judge(DEPLOY),
        Deny,
        Stage::Model,
        "review.maxReviewRounds",
    );
    assert_eq!(endless.requests(), 3);
}

#[test]
fn the_model_cannot_read_what_the_rules_call_secret() {
    let machine = Machine::default();
    for name in [".env", "config/master.key", "secrets/db", "notes.txt"] {
        machine.write(name, format!("content of {name}"));
    }
    std::os::unix::fs::symlink(".env", machine.path("link")).unwrap();
    let names = [
        ".env",
        "config/master.key",
        "secrets/db",
        "link",
        "notes.txt",
    ];
    let reads = names.map(|path| ("read_file", json!({ "path": path })));
    let model = Scripted::new(&machine, [calls(&reads), allows()]);
    model.judge(DEPLOY);
    let refused: Vec<bool> = model
        .results()
        .iter()
        .map(|result| result["error"].is_string())
        .collect();
    assert_eq!(refused, [true, true, true, true, false]);
}

#[test]
fn a_secret_file_is_refused_also_through_a_link() {
    let machine = Machine::default();
    for name in [".env", "config/master.key", "notes.txt"] {
        machine.write(name, "content");
    }
    std::os::unix::fs::symlink(".env", machine.path("harmless.txt")).unwrap();
    for name in [".env", "config/master.key", "harmless.txt"] {
        assert!(
            read(&machine, path(name))["error"]
                .as_str()
                .unwrap()
                .contains("secret"),
            "{name}"
        );
    }
    assert_eq!(
        read(&machine, path("notes.txt"))["untrusted_text"],
        "content"
    );
}
