//! Sharing, over the real ledger on a scripted host.

mod attestation;
mod cost;
mod export;
mod page;

use std::cell::Cell;
use std::ops::Deref;

use proctor_base::{Reply, Result};
use proctor_session::{CallResult, Event, EventKind, ToolCall, Usage};
use proctor_testkit::{Machine, TypedByHuman};
use serde_json::Value;

#[derive(Default)]
struct Task {
    machine: Machine,
    events: Cell<u64>,
}

impl Deref for Task {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl Task {
    /// A contract whose one criterion is that `make check` succeeds.
    fn new() -> Self {
        let task = Self::default();
        task.write("main.c", "int main;");
        task.text(&["new", "A private goal"]);
        task.text(&["criterion", "add-command", "make check"]);
        task
    }

    fn run(&self, words: &[&str]) -> Result<Reply> {
        let words: Vec<_> = words.iter().map(|word| word.to_string()).collect();
        proctor_app::commands::run_subcommand(self.job("verb"), &TypedByHuman(self), &words)
    }

    fn text(&self, words: &[&str]) -> String {
        self.run(words).unwrap().stdout
    }

    fn json(&self, words: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[words, &["--json"]].concat())).unwrap()
    }

    /// What an export in this format would hold.
    fn content(&self, format: &str) -> Value {
        serde_json::from_str(
            self.json(&["export", "--format", format])["content"]
                .as_str()
                .unwrap(),
        )
        .unwrap()
    }

    fn observe(&self, what: EventKind) {
        let seq = Some(self.events.replace(self.events.get() + 1));
        proctor_ledger::observe(
            self.job("observe"),
            &[Event {
                seq,
                ..Event::live("s1", what)
            }],
        )
        .unwrap();
    }

    fn agent_runs(&self, command: &str, exit_code: i32) {
        let id = self.events.get().to_string();
        let call = ToolCall::shell(&id, command);
        self.observe(EventKind::CallStarted { call: call.clone() });
        self.observe(EventKind::CallEnded {
            call,
            result: CallResult {
                exit_code: Some(exit_code),
                ..CallResult::default()
            },
        });
    }

    /// One model call: 1,000 tokens in, 4,000 from the cache and 100 out.
    fn agent_thinks(&self, model: &str, estimated: bool) {
        let (provider, model) = ("acme".to_owned(), model.to_owned());
        let usage = Usage {
            provider,
            model,
            estimated,
            input_tokens: 1000,
            cache_tokens: 4000,
            output_tokens: 100,
        };
        self.observe(EventKind::Usage(usage));
    }
}

fn token() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    format!(
        "ghp_{}",
        std::iter::repeat_with(|| random.alphanumeric())
            .take(36)
            .collect::<String>()
    )
}
