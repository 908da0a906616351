//! A session's log, and a reviewer's model that allows everything and remembers what it was shown.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use proctor_base::ports::{Model, ModelError, Protocol, Response, Route};
use proctor_testkit::Machine;
use serde_json::{Value, json};

/// Shared, so that the events of a parent and its child have an order.
static TIME: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Log {
    pub(crate) header: Value,
    pub(crate) entries: Vec<String>,
}

impl Log {
    pub(crate) fn root() -> Self {
        Self {
            header: json!({ "id": "root" }),
            entries: Vec::new(),
        }
    }

    pub(crate) fn child(&self, id: &str) -> Self {
        let header = json!({ "id": id, "origin": "subagent", "parentSession": self.header["id"] });
        Self {
            header,
            entries: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, kind: &str, data: Value) -> &mut Self {
        let time = TIME.fetch_add(1, Ordering::Relaxed);
        self.entries.push(
            json!({ "type": kind, "seq": self.entries.len(), "time": time, "data": data })
                .to_string(),
        );
        self
    }

    /// Marks the last event as standing in for earlier ones.
    pub(crate) fn as_rewrite(&mut self) {
        let mut last: Value = serde_json::from_str(&self.entries.pop().unwrap()).unwrap();
        last["surfaceOp"] = json!({ "op": "replace", "start": 0, "end": 0 });
        self.entries.push(last.to_string());
    }

    pub(crate) fn say(&mut self, kind: &str, text: &str) -> &mut Self {
        self.add("user/message", message(json!({ "kind": kind }), text))
    }

    pub(crate) fn call(&mut self, id: &str, tool: &str, arguments: &Value) -> &mut Self {
        self.add(
            "tool/call",
            json!({ "callId": id, "name": tool, "arguments": arguments.to_string() }),
        )
    }

    pub(crate) fn result(&mut self, id: &str, text: &str) -> &mut Self {
        let result = json!({ "type": "tool-result", "toolCallId": id, "content": [{ "type": "text", "text": text }] });
        self.add(
            "tool/result",
            json!({ "message": { "source": { "kind": "tool", "callId": id }, "content": [result] } }),
        )
    }

    pub(crate) fn index(&self) -> String {
        let start = proctor_app::dsh::index(None, &[self.header.to_string()]).unwrap();
        proctor_app::dsh::index(Some(&start), &self.entries).unwrap()
    }
}

pub(crate) fn message(source: Value, text: &str) -> Value {
    json!({ "source": source, "content": [{ "type": "text", "text": text }] })
}

/// A call to DSH's ordinary shell tool, as the plugin sends it.
pub(crate) fn shell_call(id: &str, arguments: &Value) -> Value {
    let declared =
        json!({ "command": {}, "workdir": {}, "timeoutMs": {}, "sandbox_permissions": {} });
    let schema = json!({ "parameters": { "properties": declared } });
    json!({ "callId": id, "rootCallId": id, "name": "bash", "arguments": arguments, "schema": schema })
}

pub(crate) fn review(model: Option<&dyn Model>, lineage: &[&Log], call: &Value) -> Value {
    let indexes: Vec<String> = lineage.iter().map(|log| log.index()).collect();
    let verdict = proctor_app::dsh::review(
        Machine::default().job("review"),
        model,
        &call.to_string(),
        &indexes,
    );
    serde_json::from_str(&verdict.unwrap()).unwrap()
}

#[derive(Default)]
pub(crate) struct Lenient {
    pub(crate) prompt: RefCell<String>,
}

impl Model for Lenient {
    fn route(&self) -> Route {
        Route {
            protocol: Protocol::Openai,
            provider: "test".into(),
            name: "lenient".into(),
        }
    }

    fn pause(&self, _: u32) -> Result<(), ModelError> {
        Ok(())
    }

    fn chat(&self, body: &str, _: u32) -> Result<Response, ModelError> {
        let body: Value = serde_json::from_str(body).unwrap();
        self.prompt
            .replace(body["messages"][1]["content"].as_str().unwrap().to_owned());
        let choice =
            json!({ "message": { "content": r#"{"outcome":"allow"}"# }, "finish_reason": "stop" });
        Ok(Response {
            status: 200,
            retry_after: None,
            body: json!({ "choices": [choice] }).to_string(),
        })
    }

    fn process_id(&self) -> u32 {
        1
    }

    fn is_running(&self, _: u32) -> bool {
        true
    }
}
