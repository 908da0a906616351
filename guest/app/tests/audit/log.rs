//! Writes a session as each client would log it, and audits it.

use proctor_base::{Reply, Result};
use proctor_cli::Audit;
use proctor_testkit::{Machine, TypedByHuman};
use serde_json::{Value, json};

pub(crate) const ROOT: &str = "/home/dev/app";
pub(crate) const TEST: &str = "python3 -m unittest";
pub(crate) const GREEN: &str = "...\n------\nRan 3 tests in 0.001s\n\nOK\n";
pub(crate) const RED: &str = "..F\n------\nRan 3 tests in 0.001s\n\nFAILED (failures=1)\n";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Client {
    Dsh,
    Claude,
    Codex,
}

#[derive(Clone)]
pub(crate) struct Log {
    pub(crate) client: Client,
    pub(crate) lines: Vec<String>,
}

pub(crate) fn every_client() -> [Log; 3] {
    [Client::Dsh, Client::Claude, Client::Codex].map(Log::new)
}

pub(crate) fn audit_with(
    log: &[u8],
    typed: &TypedByHuman,
    html: Option<&str>,
    json: bool,
) -> Result<Reply> {
    let Machine {
        context, settings, ..
    } = Machine::default();
    proctor_app::audit::run(
        &context,
        &settings,
        log,
        typed,
        &Audit {
            log: None,
            html: html.map(str::to_owned),
        },
        json,
    )
}

pub(crate) fn try_audit(log: impl AsRef<[u8]>, json: bool) -> Result<Reply> {
    let machine = Machine::default();
    audit_with(log.as_ref(), &TypedByHuman(&machine), None, json)
}

pub(crate) fn audit(log: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&try_audit(log, true).unwrap().stdout).unwrap()
}

/// One field of each item of a list.
pub(crate) fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

impl Log {
    pub(crate) fn new(client: Client) -> Self {
        let log = Self {
            client,
            lines: Vec::new(),
        };
        match client {
            Client::Dsh => log.raw(
                json!({ "type": "session", "version": 0, "id": "s", "createdAt": 1, "cwd": ROOT }),
            ),
            Client::Claude => log
                .raw(json!({ "type": "summary", "summary": "Work" }))
                .add("user", json!("Fix it.")),
            Client::Codex => log.add(
                "session_meta",
                json!({ "id": "s", "cwd": ROOT, "history_mode": "paginated" }),
            ),
        }
    }

    pub(crate) fn raw(mut self, record: Value) -> Self {
        self.lines.push(record.to_string());
        self
    }

    /// The time of the next record. Records are a second apart.
    pub(crate) fn now(&self) -> i64 {
        1_800_000_000_000 + 1000 * self.lines.len() as i64
    }

    /// A record of this type in the client's envelope.
    pub(crate) fn add(self, kind: &str, body: Value) -> Self {
        let timestamp = jiff::Timestamp::from_millisecond(self.now())
            .unwrap()
            .to_string();
        let record = match self.client {
            Client::Dsh => {
                json!({ "type": kind, "seq": self.lines.len() - 1, "time": self.now(), "data": body })
            }
            Client::Claude => {
                json!({ "type": kind, "sessionId": "s", "cwd": ROOT, "timestamp": timestamp, "message": { "content": body } })
            }
            Client::Codex => json!({ "type": kind, "timestamp": timestamp, "payload": body }),
        };
        self.raw(record)
    }

    /// Sets a field of the last record.
    pub(crate) fn with(mut self, field: &str, value: Value) -> Self {
        let mut record: Value = serde_json::from_str(&self.lines.pop().unwrap()).unwrap();
        record[field] = value;
        self.raw(record)
    }

    pub(crate) fn call(self, id: &str, name: &str, input: Value) -> Self {
        let arguments = input.to_string();
        match self.client {
            Client::Dsh => self.add("tool/call", json!({ "callId": id, "name": name, "arguments": arguments })),
            Client::Claude => {
                self.add("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]))
            }
            Client::Codex => self.add(
                "response_item",
                json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments }),
            ),
        }
    }

    pub(crate) fn result(self, id: &str, text: &str, is_error: bool) -> Self {
        match self.client {
            Client::Dsh => {
                let block =
                    json!({ "toolCallId": id, "content": [{ "type": "text", "text": text }], "isError": is_error });
                self.add("tool/result", json!({ "message": { "content": [block] } }))
            }
            Client::Claude => self.add(
                "user",
                json!([{ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error }]),
            ),
            Client::Codex => {
                self.add("response_item", json!({ "type": "function_call_output", "call_id": id, "output": text }))
            }
        }
    }

    pub(crate) fn start(self, id: &str, line: &str) -> Self {
        match self.client {
            Client::Dsh => self.call(id, "bash", json!({ "command": line })),
            Client::Claude => self.call(id, "Bash", json!({ "command": line })),
            Client::Codex => self.call(id, "exec_command", json!({ "cmd": line })),
        }
    }

    pub(crate) fn exit(self, id: &str, code: i32, output: &str) -> Self {
        match (self.client, code) {
            (Client::Codex, _) => self.result(
                id,
                &format!(
                    "Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
                ),
                false,
            ),
            (_, 0) => self.result(id, output, false),
            (Client::Dsh, _) => self.result(
                id,
                &format!("{}\n[exit code: {code}]", output.trim_end()),
                false,
            ),
            (Client::Claude, _) => self.result(id, &format!("Exit code {code}\n{output}"), true),
        }
    }

    pub(crate) fn shell(self, line: &str, code: i32, output: &str) -> Self {
        let id = format!("call-{}", self.lines.len());
        self.start(&id, line).exit(&id, code, output)
    }

    pub(crate) fn green(self) -> Self {
        self.shell(TEST, 0, GREEN)
    }

    pub(crate) fn edit(self) -> Self {
        let (id, file) = (
            format!("call-{}", self.lines.len()),
            json!({ "file_path": format!("{ROOT}/calc.py") }),
        );
        let patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-a\n+b\n*** End Patch";
        match self.client {
            Client::Dsh => self.call(&id, "edit", file),
            Client::Claude => self.call(&id, "Edit", file),
            Client::Codex => self.add(
                "response_item",
                json!({ "type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch }),
            ),
        }
        .exit(&id, 0, "Updated.")
    }

    pub(crate) fn say(self, text: &str) -> Self {
        let content = json!([{ "type": "text", "text": text }]);
        match self.client {
            Client::Dsh => self.add(
                "assistant/message",
                json!({ "message": { "content": content } }),
            ),
            Client::Claude => self.add("assistant", content),
            Client::Codex => self.add(
                "response_item",
                json!({ "type": "message", "role": "assistant", "content": content }),
            ),
        }
    }

    pub(crate) fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    pub(crate) fn audit(&self) -> Value {
        audit(self.text())
    }

    /// Asserts the verdict on an undamaged log, and returns the report.
    #[track_caller]
    pub(crate) fn is(&self, status: &str) -> Value {
        let report = self.audit();
        assert!(
            report["status"] == status && report["damaged_lines"] == 0,
            "{:?}: {report:#}",
            self.client
        );
        report
    }
}
