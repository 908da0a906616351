//! Contracts and the human's verbs, on a scripted host.

mod editing;
mod enterprise;
mod files;
mod output;
mod storage;
mod validation;

use std::ops::{Deref, DerefMut};

use proctor_base::grants::CommandGrant;
use proctor_base::{Error, Reply, Result};
use proctor_cli::{Cli, CliCommand};
use proctor_evidence::Contract;
use proctor_ledger::contracts;
use proctor_session::{CallResult, Event, EventKind, ToolCall};
use proctor_testkit::{Machine, TypedByHuman};
use serde_json::Value;

#[derive(Default)]
struct Human(Machine);

impl Deref for Human {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.0
    }
}

impl DerefMut for Human {
    fn deref_mut(&mut self) -> &mut Machine {
        &mut self.0
    }
}

impl Human {
    fn with_contract() -> Self {
        let human = Self::default();
        human.write("calc.py", "add = max\n");
        human.types("new Fix the calculator");
        human
    }

    fn run(&self, words: &[&str]) -> Result<Reply> {
        let words: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
        let Cli {
            json,
            subcommand: CliCommand::Ledger(subcommand),
        } = Cli::from_arguments(&words).unwrap()
        else {
            panic!("{words:?}")
        };
        proctor_app::commands::ledger::run_subcommand(
            self.job("verb"),
            &TypedByHuman(self),
            subcommand,
            json,
        )
    }

    fn tries(&self, line: &str) -> Result<Reply> {
        self.run(
            &shlex::split(line)
                .unwrap()
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>(),
        )
    }

    #[track_caller]
    fn types(&self, line: &str) -> Reply {
        self.tries(line).unwrap()
    }

    #[track_caller]
    fn is_refused(&self, line: &str) -> Error {
        self.tries(line).unwrap_err()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.types(&format!("{line} --json")).stdout).unwrap()
    }

    fn contract(&self) -> Contract {
        contracts::get(self.job("verb"), None).unwrap()
    }

    fn has_granted(&self, line: &str, writable: &[&str]) -> bool {
        let writable: Vec<String> = writable.iter().map(|&path| path.to_owned()).collect();
        let key = CommandGrant::key(&self.context.workspace_id(), line, &writable);
        self.job("verb")
            .records
            .get::<CommandGrant>(&key)
            .unwrap()
            .is_some()
    }

    /// Reports a command as an agent's. Nothing is run.
    fn sees_run(&self, command: &str, exit_code: i32, output: &str) {
        let call = ToolCall::shell("", command);
        let result = CallResult {
            exit_code: Some(exit_code),
            output: output.into(),
            ..CallResult::default()
        };
        for what in [
            EventKind::CallStarted { call: call.clone() },
            EventKind::CallEnded { call, result },
        ] {
            proctor_ledger::observe(self.job("observe"), &[Event::live("s1", what)]).unwrap();
        }
    }
}

fn token() -> String {
    let mut random = fastrand::Rng::with_seed(3);
    format!(
        "ghp_{}",
        std::iter::repeat_with(|| random.alphanumeric())
            .take(36)
            .collect::<String>()
    )
}
