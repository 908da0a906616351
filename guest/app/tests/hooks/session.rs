//! A client's session on a scripted host.

use std::cell::{Cell, RefCell};

use proctor_base::ports::{Model, ModelError, Protocol, Response, Route};
use proctor_base::{Exit, Reply};
use proctor_testkit::Machine;
use serde_json::{Value, json};

pub(crate) const CLAUDE_CODE: &str = "claude-code";
pub(crate) const CODEX: &str = "codex";
pub(crate) const BOTH: [&str; 2] = [CLAUDE_CODE, CODEX];

pub(crate) struct Session {
    pub(crate) machine: Machine,
    pub(crate) id: &'static str,
    pub(crate) model: Option<Reviewer>,
    client: &'static str,
    calls: Cell<u32>,
}

/// A model that always gives one outcome.
pub(crate) struct Reviewer {
    outcome: &'static str,
    pub(crate) requests: RefCell<Vec<String>>,
}

impl Model for Reviewer {
    fn route(&self) -> Route {
        Route {
            protocol: Protocol::Openai,
            provider: "test".into(),
            name: "scripted".into(),
        }
    }

    fn pause(&self, _milliseconds: u32) -> Result<(), ModelError> {
        Ok(())
    }

    fn chat(&self, body: &str, _timeout_ms: u32) -> Result<Response, ModelError> {
        self.requests.borrow_mut().push(body.to_owned());
        let message = json!({ "role": "assistant", "content": json!({ "outcome": self.outcome }).to_string() });
        let body =
            json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }).to_string();
        Ok(Response {
            status: 200,
            retry_after: None,
            body,
        })
    }

    fn process_id(&self) -> u32 {
        1
    }

    fn is_running(&self, _: u32) -> bool {
        true
    }
}

pub(crate) fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

pub(crate) fn with(mut event: Value, more: Value) -> Value {
    event
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    event
}

impl Session {
    pub(crate) fn new(client: &'static str) -> Self {
        let mut machine = Machine::default();
        machine.write("notes.txt", "Some notes.\n");
        let logs = machine.path("../logs");
        std::fs::create_dir(&logs).unwrap();
        machine.workspace.roots.push(logs.canonicalize().unwrap());
        Self {
            machine,
            id: "session",
            model: None,
            client,
            calls: Cell::new(0),
        }
    }

    pub(crate) fn with_model(client: &'static str, outcome: &'static str) -> Self {
        Self {
            model: Some(Reviewer {
                outcome,
                requests: RefCell::default(),
            }),
            ..Self::new(client)
        }
    }

    pub(crate) fn transcript(&self) -> String {
        format!("{}/logs/session.jsonl", self.machine.context.home)
    }

    /// Makes the calls that the host makes for an event, and returns the printed answer or `null`.
    pub(crate) fn send(&self, name: &str, fields: Value) -> Value {
        let common = json!({ "hook_event_name": name, "session_id": self.id, "transcript_path": self.transcript() });
        let event = with(common, fields).to_string().into_bytes();
        let model = self.model.as_ref().map(|model| model as &dyn Model);
        let review = || {
            proctor_app::hook::review(self.machine.job("review"), model, self.client, &event)
                .unwrap()
        };
        let observe = || {
            proctor_app::hook::observe(self.machine.job("observe"), self.client, &event).unwrap()
        };
        let Reply { exit, stdout, .. } = match name {
            "PreToolUse" => (review(), observe()).0,
            "PermissionRequest" => review(),
            _ => observe(),
        };
        assert_eq!(exit, Exit::Success);
        if stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&stdout).unwrap()
        }
    }

    pub(crate) fn prompt(&self, text: &str) {
        assert_eq!(
            self.send("UserPromptSubmit", json!({ "prompt": text })),
            Value::Null
        );
    }

    /// Starts a shell call under a new id, and returns the fields that its end repeats.
    pub(crate) fn start(&self, command: &str) -> Value {
        self.calls.set(self.calls.get() + 1);
        let call = with(
            bash(command),
            json!({ "tool_use_id": format!("call-{}", self.calls.get()) }),
        );
        self.send("PreToolUse", call.clone());
        call
    }

    pub(crate) fn verdict(&self, command: &str) -> Value {
        self.send("PreToolUse", bash(command))["hookSpecificOutput"]["permissionDecision"].clone()
    }

    /// Whether the model is shown `text` when it reviews a call now.
    pub(crate) fn reviewer_sees(&self, text: &str) -> bool {
        assert_eq!(
            self.send("PermissionRequest", bash("./probe"))["continue"],
            Value::Null
        );
        self.model
            .as_ref()
            .unwrap()
            .requests
            .borrow_mut()
            .pop()
            .unwrap()
            .contains(text)
    }

    /// Runs one of the human's ledger verbs.
    pub(crate) fn human(&self, words: &[&str]) {
        let words: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
        let typed = proctor_testkit::TypedByHuman(&self.machine);
        proctor_app::commands::run_subcommand(self.machine.job("verb"), &typed, &words).unwrap();
    }

    pub(crate) fn require(&self, command: &str) {
        self.human(&["new", "Make it work"]);
        self.human(&["criterion", "add-command", command]);
    }

    pub(crate) fn status(&self) -> Value {
        json!(
            proctor_ledger::outcome(self.machine.job("verify"), None)
                .unwrap()
                .status
        )
    }
}
