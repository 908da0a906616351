//! Whatever happens in whatever order, a pass means that a green run saw exactly the present content.

use std::collections::{BTreeMap, BTreeSet};

use proctor_evidence::Status;
use proctor_session::{Event, EventKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::logs::missed;
use crate::project::{BY_EXIT, Project, SESSION};

const FILES: [&str; 3] = ["calc.py", "util.py", "docs/notes.md"];
/// Few states, so that edits often undo each other. `None` removes the file.
const STATES: [Option<&str>; 3] = [Some("sound"), Some("broken mul"), None];
const RUNS: [&str; 4] = [
    "pytest",
    "cd ROOT && pytest && echo done",
    "pytest || true",
    "pytest | head -1",
];

#[derive(Debug, Clone, Copy)]
struct Edit(&'static str, Option<&'static str>);

#[derive(Debug, Clone)]
enum Step {
    AgentEdits(Edit),
    HumanEdits(Edit),
    Run(&'static str),
    Subset,
    EditThenRun(Edit),
    RunThenEdit(Edit),
    HumanEditsDuringRun(Edit),
    UnobservedRun,
    /// Every end so far is told again, and those of unobserved runs for the first time.
    Replay,
    /// Back to the content of the last green run.
    Revert,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let edit = || {
        (0..FILES.len(), 0..STATES.len()).prop_map(|(file, state)| Edit(FILES[file], STATES[state]))
    };
    let step = prop_oneof![
        edit().prop_map(Step::AgentEdits),
        edit().prop_map(Step::HumanEdits),
        Just(Step::Run(RUNS[0])),
        proptest::sample::select(&RUNS[..]).prop_map(Step::Run),
        Just(Step::Subset),
        edit().prop_map(Step::EditThenRun),
        edit().prop_map(Step::RunThenEdit),
        edit().prop_map(Step::HumanEditsDuringRun),
        Just(Step::UnobservedRun),
        Just(Step::Replay),
        Just(Step::Revert),
    ];
    proptest::collection::vec(step, 4..14)
}

type Content = BTreeMap<&'static str, Option<&'static str>>;

/// The project, beside an account of it that owes nothing to the ledger.
struct World {
    project: Project,
    content: Content,
    seen_green: BTreeSet<Content>,
    last_green: Content,
    log: Vec<Event>,
}

impl World {
    fn new() -> Self {
        let mut world = Self {
            project: Project::requiring(BY_EXIT),
            content: Content::new(),
            seen_green: BTreeSet::new(),
            last_green: Content::new(),
            log: Vec::new(),
        };
        FILES
            .into_iter()
            .for_each(|file| world.take(&Step::HumanEdits(Edit(file, STATES[0]))));
        world
    }

    fn edit(&mut self, Edit(file, state): Edit) -> String {
        self.content.insert(file, state);
        state.map_or(format!("rm -f {file}"), |text| {
            format!("echo {text} > {file}")
        })
    }

    fn run(&mut self, line: &str) -> String {
        if self.content["calc.py"] != STATES[1] {
            self.seen_green.insert(self.content.clone());
            self.last_green = self.content.clone();
        }
        line.to_owned()
    }

    fn take(&mut self, step: &Step) {
        let line = match *step {
            Step::AgentEdits(edit) => self.edit(edit),
            Step::Run(line) => self.run(line),
            Step::Subset => "pytest test_add.py".to_owned(),
            Step::EditThenRun(edit) => format!("{} && {}", self.edit(edit), self.run("pytest")),
            Step::RunThenEdit(edit) => format!("{}; {}", self.run("pytest"), self.edit(edit)),
            Step::HumanEdits(edit) => {
                let line = self.edit(edit);
                return drop(self.project.shell(&line));
            }
            Step::HumanEditsDuringRun(edit) => {
                let lines = format!("during: {} / {}", self.run("pytest"), self.edit(edit));
                self.project.play(&[&lines]);
                return;
            }
            Step::UnobservedRun => {
                let line = self.run("pytest");
                return self.log.push(missed(&self.project, &line));
            }
            Step::Replay => return self.project.observe(&self.log),
            Step::Revert => {
                let earlier = self.last_green.clone();
                return earlier
                    .into_iter()
                    .for_each(|(file, state)| self.take(&Step::HumanEdits(Edit(file, state))));
            }
        };
        let end: EventKind = self.project.agent(&line);
        self.log.push(Event::live(SESSION, end));
    }
}

#[test]
fn a_pass_needs_a_green_run_of_exactly_the_present_content() {
    let config = Config {
        cases: 48,
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let property = |steps: Vec<Step>| {
        let mut world = World::new();
        for step in &steps {
            world.take(step);
            let (passed, earned) = (
                world.project.status() == Status::Passed,
                world.seen_green.contains(&world.content),
            );
            prop_assert!(earned || !passed, "a pass with no evidence after {step:?}");
            prop_assert!(
                passed == earned || !matches!(step, Step::Run("pytest")),
                "no pass after a green run"
            );
        }
        Ok(())
    };
    runner.run(&steps(), property).unwrap();
}
