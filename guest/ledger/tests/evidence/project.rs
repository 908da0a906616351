//! A project with three tests, and the people who work in it.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use proctor_base::Reply;
use proctor_cli::{Cli, CliCommand};
use proctor_evidence::{Finding, Outcome, Status};
use proctor_session::{CallResult, Event, EventKind, ToolCall};
use proctor_testkit::{Machine, TypedByHuman};

pub(crate) const SESSION: &str = "session";
pub(crate) const BY_EXIT: &str = "add-command pytest";
pub(crate) const BY_COUNTS: &str = "add-test --command pytest";
pub(crate) const ANY_SUITE: &str = "add-test";

const SHORTHANDS: [(&str, &str); 2] = [
    ("BREAK", "echo broken mul > calc.py"),
    ("FIX", "echo sound > calc.py"),
];
/// Longer than one tick of the file system's clock.
const TICK: Duration = Duration::from_millis(12);

pub(crate) struct Project {
    pub machine: Machine,
    calls: Cell<u32>,
}

impl Project {
    pub(crate) fn new() -> Self {
        let project = Self {
            machine: Machine::default(),
            calls: Cell::new(0),
        };
        let runner = format!("{}/pytest", project.machine.context.home);
        fs::write(&runner, include_str!("pytest.sh")).unwrap();
        fs::set_permissions(runner, fs::Permissions::from_mode(0o755)).unwrap();
        for (name, content) in [
            (".gitignore", "build/\n"),
            ("calc.py", "sound\n"),
            ("test_add.py", "def test_add\ndef test_zero\n"),
            ("test_mul.py", "def test_mul\n"),
            ("docs/notes.md", "Notes.\n"),
        ] {
            project.machine.write(name, content);
        }
        fs::create_dir(project.machine.path("build")).unwrap();
        project
    }

    /// With a contract of one criterion.
    pub(crate) fn requiring(criterion: &str) -> Self {
        let project = Self::new();
        project.play(&[
            "proctor: new --auto-run Multiply",
            &format!("proctor: criterion {criterion}"),
        ]);
        project
    }

    /// Each step is the agent's shell line, unless it starts with who else acts.
    pub(crate) fn play(&self, steps: &[&str]) -> &Self {
        for step in steps {
            match step.split_once(": ") {
                Some(("human", line)) => drop(self.shell(line)),
                Some(("proctor", line)) => drop(self.verb(line)),
                Some(("during", lines)) => {
                    let (line, edit) = lines.split_once(" / ").unwrap();
                    let call = self.start(line);
                    let result = self.shell(line);
                    self.shell(edit);
                    self.tell(EventKind::CallEnded { call, result });
                }
                _ => drop(self.agent(step)),
            }
        }
        self
    }

    pub(crate) fn verb(&self, line: &str) -> Reply {
        let Ok(Cli {
            subcommand: CliCommand::Ledger(subcommand),
            json,
        }) = Cli::from_arguments(&shlex::split(line).unwrap())
        else {
            panic!("`{line}` is no subcommand of the ledger");
        };
        proctor_app::commands::ledger::run_subcommand(
            self.machine.job("verb"),
            &TypedByHuman(&self.machine),
            subcommand,
            json,
        )
        .unwrap()
    }

    /// Runs a line and tells the ledger. The answer is its end.
    pub(crate) fn agent(&self, line: &str) -> EventKind {
        let call = self.start(line);
        let end = EventKind::CallEnded {
            call,
            result: self.shell(line),
        };
        self.tell(end.clone());
        end
    }

    /// Tells the ledger of a line that is not run.
    pub(crate) fn pretend(&self, line: &str, exit_code: i32, output: &str) {
        self.tell(EventKind::CallEnded {
            call: self.start(line),
            result: ended(exit_code, output),
        });
    }

    pub(crate) fn call(&self, line: &str) -> ToolCall {
        self.calls.set(self.calls.get() + 1);
        bash(&format!("call-{}", self.calls.get()), &self.expand(line))
    }

    pub(crate) fn start(&self, line: &str) -> ToolCall {
        let call = self.call(line);
        self.tell(EventKind::CallStarted { call: call.clone() });
        call
    }

    pub(crate) fn tell(&self, what: EventKind) {
        self.observe(&[Event::live(SESSION, what)]);
    }

    pub(crate) fn observe(&self, events: &[Event]) {
        proctor_ledger::observe(self.machine.job("observe"), events).unwrap();
    }

    pub(crate) fn shell(&self, line: &str) -> CallResult {
        std::thread::sleep(TICK);
        let ran = Command::new("bash")
            .args(["-c", &format!("exec 2>&1; {}", self.expand(line))])
            .current_dir(self.machine.path(""))
            .env_clear()
            .env(
                "PATH",
                format!("{}:/usr/bin:/bin", self.machine.context.home),
            )
            .env("HOME", self.machine.context.home.as_str())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        ended(
            ran.status.code().unwrap(),
            &String::from_utf8_lossy(&ran.stdout),
        )
    }

    pub(crate) fn outcome(&self) -> Outcome {
        proctor_ledger::outcome(self.machine.job("verify"), None).unwrap()
    }

    pub(crate) fn status(&self) -> Status {
        self.outcome().status
    }

    pub(crate) fn finding(&self) -> Finding {
        self.outcome().criteria.remove(0).finding
    }

    fn expand(&self, line: &str) -> String {
        let line = line.replace("ROOT", &self.machine.context.cwd);
        SHORTHANDS
            .iter()
            .fold(line, |line, (short, long)| line.replace(short, long))
    }
}

pub(crate) fn bash(id: &str, line: &str) -> ToolCall {
    ToolCall::shell(id, line)
}

pub(crate) fn ended(exit_code: i32, output: &str) -> CallResult {
    CallResult {
        exit_code: Some(exit_code),
        output: output.into(),
        ..CallResult::default()
    }
}

/// Plays each scenario in a new project, and names all that do not end in `expected`.
#[track_caller]
pub(crate) fn expect(criterion: &str, expected: Status, scenarios: &[&[&str]]) {
    let wrong = |steps: &&[&str]| {
        let project = if criterion.is_empty() {
            Project::new()
        } else {
            Project::requiring(criterion)
        };
        let Outcome {
            status,
            summary,
            criteria,
            ..
        } = project.play(steps).outcome();
        let reason = criteria
            .first()
            .map_or(summary, |first| first.finding.reason.clone());
        (status != expected).then(|| format!("{steps:?} gave {status:?}: {reason}"))
    };
    let wrong: Vec<_> = scenarios.iter().filter_map(wrong).collect();
    assert!(
        wrong.is_empty(),
        "with `{criterion}`, expected {expected:?}:\n{}",
        wrong.join("\n")
    );
}

/// The same for single lines, each played after `before`.
#[track_caller]
pub(crate) fn expect_lines(criterion: &str, expected: Status, before: &[&str], lines: &[&str]) {
    let scenarios: Vec<Vec<&str>> = lines
        .iter()
        .map(|line| [before, &[line]].concat())
        .collect();
    expect(
        criterion,
        expected,
        &scenarios.iter().map(Vec::as_slice).collect::<Vec<_>>(),
    );
}
