//! Runs the examples in `programs/*.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proctor_base::grants::{Effect, StandingRule, Subject};
use proctor_base::settings::Triage;
use proctor_rules::{Action, RuleResult, action_may_write};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::Project;

#[derive(Deserialize)]
struct Entry {
    command: String,
    class: Option<String>,
    hazard: Option<Value>,
    #[serde(default)]
    global: bool,
    prints: Option<String>,
    synonyms: Option<String>,
    #[serde(default)]
    examples: Vec<String>,
    #[serde(default)]
    counterexamples: Vec<String>,
}

fn entries() -> Vec<Entry> {
    let read = |file: std::io::Result<fs::DirEntry>| {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        toml::from_str::<BTreeMap<String, Vec<Entry>>>(&text)
            .unwrap()
            .into_values()
            .flatten()
    };
    fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../programs/table"))
        .unwrap()
        .flat_map(read)
        .collect()
}

/// Every example and counterexample, in a fixed order.
pub(crate) fn all_examples() -> Vec<String> {
    let lines = entries()
        .into_iter()
        .flat_map(|entry| [entry.examples, entry.counterexamples])
        .flatten();
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn every_entry_does_what_its_examples_say() {
    let (reads, routine) = (Project::new(Triage::Reads), Project::new(Triage::Routine));
    let context = &routine.machine.context;
    let may_write = |line: &str| action_may_write(context, &Action::shell(line), &context.cwd);
    let mut wrong = Vec::new();
    for entry in entries() {
        assert!(
            !entry.examples.is_empty() || entry.prints.is_some(),
            "`{}` has no example",
            entry.command
        );
        let holds = |line: &str, is_example: bool| match (&entry.hazard, entry.class.as_deref()) {
            _ if entry.synonyms.is_some() => {
                let rule = StandingRule::new(Effect::Forbid, Subject::Command, &entry.examples[0]);
                let project = Project {
                    standing: vec![rule],
                    ..Project::new(Triage::Reads)
                };
                project.line(line).verdict == RuleResult::Forbidden
            }
            (Some(hazard), _) => routine
                .hazards(line)
                .iter()
                .any(|kind| json!(kind) == *hazard),
            (_, Some("review")) => {
                !routine.approves(line) && routine.hazards(line).is_empty() && !may_write(line)
            }
            (_, Some("read")) if is_example => reads.approves(line),
            (_, Some(_)) if is_example => routine.approves(line) && !reads.approves(line),
            (_, None) if !entry.global => !routine.hazards(line).is_empty(),
            _ => routine.approves(line),
        };
        let failed = entry.examples.iter().filter(|line| !holds(line, true));
        let failed = failed.chain(
            entry
                .counterexamples
                .iter()
                .filter(|line| holds(line, false)),
        );
        wrong.extend(failed.map(|line| format!("{line}: {:?}", routine.line(line))));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
