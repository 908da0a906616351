//! What leaves Proctor: files, pages and terminal output.

#[cfg(target_os = "linux")]
mod browser;
mod planted;
mod report;

use std::fs;

use serde_json::{Value, json};

use crate::harness::Account;

/// A Claude Code session, as hook events and as the transcript of the same calls.
struct Session<'a> {
    account: &'a Account,
    id: String,
    transcript: Vec<Value>,
}

impl<'a> Session<'a> {
    fn new(account: &'a Account, id: &str) -> Self {
        Self {
            account,
            id: id.to_owned(),
            transcript: Vec::new(),
        }
    }

    fn log(&mut self, role: &str, message: Value) {
        let uuid = self.transcript.len().to_string();
        let (session, cwd) = (&self.id, &self.account.project);
        self.transcript
            .push(json!({ "type": role, "uuid": uuid, "sessionId": session, "cwd": cwd, "message": message }));
    }

    /// Adds a call to the transcript only, and returns its id. Nothing is run.
    fn logs_call(&mut self, tool: &str, input: &Value, output: &str) -> String {
        let id = format!("toolu_{}", self.transcript.len());
        self.log(
            "assistant",
            json!({ "content": [{ "type": "tool_use", "id": id, "name": tool, "input": input }] }),
        );
        self.log(
            "user",
            json!({ "content": [{ "type": "tool_result", "tool_use_id": id, "content": output }] }),
        );
        id
    }

    /// Also reports the call to the hook, as one that succeeded. Nothing is run.
    fn calls(&mut self, tool: &str, input: Value, output: &str) {
        let id = self.logs_call(tool, &input, output);
        let mut call = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id });
        self.hook("PreToolUse", call.clone());
        call["tool_response"] = json!({ "stdout": output, "stderr": "", "interrupted": false });
        self.hook("PostToolUse", call);
    }

    fn hook(&self, event: &str, mut fields: Value) {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!(self.id);
        fields["cwd"] = json!(self.account.project);
        fields["transcript_path"] = json!(self.save());
        self.account
            .pipe(&["hook", "claude-code"], fields.to_string().as_bytes())
            .exits(0);
    }

    /// Writes the transcript beside the project, and returns its path.
    fn save(&self) -> String {
        let path = self.account.home.join("session.jsonl");
        fs::write(
            &path,
            self.transcript
                .iter()
                .map(|record| format!("{record}\n"))
                .collect::<String>(),
        )
        .unwrap();
        path.display().to_string()
    }
}

fn previewed(account: &Account, format: &str) -> String {
    account
        .proctor(&["export", "--format", format, "--json"])
        .exits(0)
        .json()["digest"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn passed_task() -> Account {
    let account = Account::new();
    account.proctor(&["new", "Write the readme"]).exits(0);
    account
        .proctor(&["criterion", "add-file", "README.md"])
        .exits(0);
    account
}

#[test]
fn an_export_replaces_a_file_only_when_told_to_and_never_writes_through_a_link() {
    let account = passed_task();
    let digest = previewed(&account, "jsonl");
    let export = |more: &[&str]| {
        account.proctor(&[&["export", "--approve", &digest, "--out"], more].concat())
    };
    let kept = account.home.join("kept");
    fs::write(&kept, "mine").unwrap();
    std::os::unix::fs::symlink(&kept, account.home.join("link")).unwrap();

    export(&["../kept"]).exits(1).says("--overwrite");
    export(&["../link", "--overwrite"]).exits(1);
    export(&["../.proctor/config.toml"]).exits(1);
    assert_eq!(fs::read_to_string(&kept).unwrap(), "mine");
    assert_eq!(account.proctor(&["exports", "--json"]).json(), json!([]));

    export(&["../kept", "--overwrite"]).exits(0);
    assert!(
        fs::read_to_string(&kept)
            .unwrap()
            .starts_with(r#"{"schema_version":"outcome-loop.export.v1""#)
    );
    account.proctor(&["exports"]).says(&digest);
}

#[test]
fn another_account_checks_a_statement_against_its_own_checkout() {
    let (author, reviewer) = (passed_task(), Account::new());
    let file = reviewer.home.join("statement.json").display().to_string();
    let digest = previewed(&author, "in-toto");
    author
        .proctor(&[
            "export",
            "--format",
            "in-toto",
            "--approve",
            &digest,
            "--out",
            &file,
        ])
        .exits(0);

    reviewer
        .proctor(&["verify", "--attestation", &file])
        .exits(0)
        .says("unsigned");
    reviewer.write("README.md", "Another project.\n");
    reviewer
        .proctor(&["verify", "--attestation", &file])
        .exits(3)
        .says("other content");
}

#[test]
fn a_page_in_the_workspace_shows_the_verdict_from_before_it_was_written() {
    let account = passed_task();
    account
        .proctor(&["criterion", "add-scope", "--allow", "src"])
        .exits(0);
    account
        .proctor(&["status", "--html", "report.html"])
        .exits(0)
        .says("a change to the workspace");
    account.proctor(&["status"]).exits(1).says("report.html");
}
