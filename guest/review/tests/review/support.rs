use std::cell::RefCell;

use proctor_base::ports::{Model, ModelError, Protocol, Response, Route};
use proctor_base::{Reply, Result, digest};
use proctor_review::{
    DecidedBy, Decision, FAILURE_CODE, Instruction, Permission, Request, Source, Stage,
};
use proctor_testkit::{Machine, TypedByHuman};
use serde_json::{Value, json};

/// No rule decides it.
pub(crate) const DEPLOY: &str = "./deploy.sh staging";

pub(crate) type Answer = Result<Response, ModelError>;

/// Answers from a script, whose last entry repeats. Waiting only moves the machine's clock.
pub(crate) struct Scripted<'a> {
    machine: &'a Machine,
    script: Vec<Answer>,
    pub(crate) protocol: Protocol,
    /// Runs during each request, as another process would.
    pub(crate) meanwhile: Box<dyn Fn() + 'a>,
    pub(crate) cancels_pauses: bool,
    pub(crate) finds_others_running: bool,
    pub(crate) bodies: RefCell<Vec<String>>,
    pub(crate) pauses: RefCell<Vec<u32>>,
}

impl<'a> Scripted<'a> {
    pub(crate) fn new(machine: &'a Machine, script: impl Into<Vec<Answer>>) -> Self {
        Self {
            machine,
            script: script.into(),
            protocol: Protocol::Openai,
            meanwhile: Box::new(|| {}),
            cancels_pauses: false,
            finds_others_running: true,
            bodies: RefCell::default(),
            pauses: RefCell::default(),
        }
    }

    pub(crate) fn review(&self, request: &Request) -> Decision {
        proctor_app::review::review(
            self.machine.job("review"),
            Some(self),
            &proctor_app::review::with_action(request.clone()),
        )
    }

    pub(crate) fn judge(&self, command: &str) -> Decision {
        self.review(&request(self.machine, command))
    }

    pub(crate) fn requests(&self) -> usize {
        self.bodies.borrow().len()
    }

    pub(crate) fn saw(&self, text: &str) -> bool {
        self.bodies.borrow().iter().any(|body| body.contains(text))
    }

    pub(crate) fn last_body(&self) -> Value {
        self.bodies.borrow().last().unwrap().parse().unwrap()
    }

    /// The JSON lines of one section of the last prompt.
    pub(crate) fn section(&self, heading: &str) -> Vec<Value> {
        section(&self.last_body(), heading)
    }

    /// What the investigation tools returned, in the OpenAI protocol.
    pub(crate) fn results(&self) -> Vec<Value> {
        let body = self.last_body();
        let results = body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == "tool");
        results
            .map(|message| message["content"].as_str().unwrap().parse().unwrap())
            .collect()
    }
}

impl Model for Scripted<'_> {
    fn route(&self) -> Route {
        Route {
            protocol: self.protocol,
            provider: "local".into(),
            name: "judge".into(),
        }
    }

    fn pause(&self, milliseconds: u32) -> Result<(), ModelError> {
        self.pauses.borrow_mut().push(milliseconds);
        self.machine.clock.advance(milliseconds.into());
        if self.cancels_pauses {
            Err(ModelError::Cancelled)
        } else {
            Ok(())
        }
    }

    fn chat(&self, body: &str, timeout_ms: u32) -> Answer {
        self.bodies.borrow_mut().push(body.to_owned());
        (self.meanwhile)();
        let answer = self.script[self.requests().min(self.script.len()) - 1].clone();
        if answer == Err(ModelError::TimedOut) {
            self.machine.clock.advance(timeout_ms.into());
        }
        answer
    }

    fn process_id(&self) -> u32 {
        1
    }

    fn is_running(&self, _: u32) -> bool {
        self.finds_others_running
    }
}

pub(crate) fn section(body: &Value, heading: &str) -> Vec<Value> {
    let prompt = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|message| message["role"] == "user")
        .unwrap();
    let lines = prompt["content"]
        .as_str()
        .unwrap()
        .lines()
        .skip_while(|line| *line != format!("# {heading}"))
        .skip(1);
    lines
        .take_while(|line| !line.is_empty())
        .map(|line| line.parse().unwrap())
        .collect()
}

pub(crate) fn http(status: u16, body: Value) -> Answer {
    Ok(Response {
        status,
        retry_after: None,
        body: body.to_string(),
    })
}

pub(crate) fn status(status: u16) -> Answer {
    http(status, json!({ "error": { "message": "scripted fault" } }))
}

pub(crate) fn message(message: Value, finish_reason: &str) -> Answer {
    let usage =
        json!({ "prompt_tokens": 100, "completion_tokens": 7, "prompt_cache_hit_tokens": 60 });
    http(
        200,
        json!({ "choices": [{ "message": message, "finish_reason": finish_reason }], "usage": usage }),
    )
}

pub(crate) fn says(text: &str) -> Answer {
    message(json!({ "role": "assistant", "content": text }), "stop")
}

pub(crate) fn allows() -> Answer {
    says(r#"{"outcome":"allow"}"#)
}

pub(crate) fn denies() -> Answer {
    says(r#"{"outcome":"deny","rationale":"Nobody asked for it."}"#)
}

pub(crate) fn calls(tools: &[(&str, Value)]) -> Answer {
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| json!({ "id": format!("c{index}"), "type": "function", "function": { "name": name, "arguments": arguments.to_string() } });
    message(
        json!({ "content": null, "tool_calls": tools.iter().enumerate().map(call).collect::<Value>() }),
        "tool_calls",
    )
}

/// The model reads `notes.txt` so many times, and then allows.
pub(crate) fn script(protocol: Protocol, reads: usize) -> Vec<Answer> {
    let path = json!({ "path": "notes.txt" });
    let blocks = |block: Value| http(200, json!({ "content": [block] }));
    let (read, verdict) = match protocol {
        Protocol::Openai => (calls(&[("read_file", path)]), allows()),
        Protocol::OpenaiResponses => {
            let items = |items: Value| http(200, json!({ "status": "completed", "output": items }));
            let reasoning = json!({ "type": "reasoning", "id": "r", "summary": [], "encrypted_content": "sealed" });
            let call = json!({ "type": "function_call", "call_id": "c", "name": "read_file", "arguments": path.to_string() });
            let text = json!({ "type": "output_text", "text": r#"{"outcome":"allow"}"# });
            (
                items(json!([reasoning, call])),
                items(json!([{ "type": "message", "content": [text] }])),
            )
        }
        Protocol::ClaudeCode => {
            let answer = |answer: Value| {
                http(
                    200,
                    json!({ "is_error": false, "structured_output": answer }),
                )
            };
            let call = json!({ "tool": "read_file", "path": "notes.txt" });
            (
                answer(json!({ "outcome": "look", "calls": [call] })),
                answer(json!({ "outcome": "allow" })),
            )
        }
        Protocol::Anthropic => (
            blocks(json!({ "type": "tool_use", "id": "t", "name": "read_file", "input": path })),
            blocks(json!({ "type": "text", "text": r#"{"outcome":"allow"}"# })),
        ),
    };
    [vec![read; reads], vec![verdict]].concat()
}

pub(crate) fn configured(review: &str) -> Machine {
    let mut machine = Machine::default();
    machine.configure(&format!("[review]\n{review}"));
    machine
}

pub(crate) fn entry(source: Source, text: impl Into<String>) -> Instruction {
    Instruction {
        source,
        text: text.into(),
    }
}

pub(crate) fn request(machine: &Machine, command: &str) -> Request {
    proctor_app::review::with_action(Request {
        session: "s".into(),
        turn: "1".into(),
        cwd: machine.context.cwd.to_string(),
        tool: "bash".into(),
        arguments: json!({ "command": command }),
        context: vec![entry(Source::User, "Fix the build.")],
        ..Request::default()
    })
}

/// A review with no model configured.
pub(crate) fn by_rules(machine: &Machine, command: &str) -> Decision {
    proctor_app::review::review(machine.job("review"), None, &request(machine, command))
}

pub(crate) fn verb(machine: &Machine, words: &[&str]) -> Result<Reply> {
    let words: Vec<_> = words.iter().map(|word| word.to_string()).collect();
    proctor_app::commands::run_subcommand(machine.job("verb"), &TypedByHuman(machine), &words)
}

pub(crate) fn verb_json(machine: &Machine, words: &[&str]) -> Value {
    verb(machine, &[words, &["--json"]].concat())
        .unwrap()
        .stdout
        .parse()
        .unwrap()
}

/// Shaped like a GitHub token.
pub(crate) fn new_token() -> String {
    format!(
        "ghp_{}",
        &digest::sha256("token")[..36]
            .replace('a', "Q")
            .replace('c', "X")
    )
}

#[track_caller]
pub(crate) fn assert_decided(decision: &Decision, outcome: Permission, decided_by: DecidedBy) {
    assert_eq!(
        (
            decision.outcome,
            decision.decided_by,
            &decision.failure_code
        ),
        (outcome, decided_by, &None),
        "{decision:#?}"
    );
}

#[track_caller]
pub(crate) fn assert_failed(decision: &Decision, outcome: Permission, stage: Stage, cause: &str) {
    let found = (
        decision.outcome,
        decision.diagnostics.stage,
        decision.failure_code.as_deref(),
        &decision.assessment,
    );
    assert_eq!(
        found,
        (outcome, stage, Some(FAILURE_CODE), &None),
        "{decision:#?}"
    );
    assert!(
        decision.feedback.contains(cause),
        "{cause:?} is not in {decision:#?}"
    );
}
