//! Seeded properties over the table's own examples.

use proctor_base::settings::Triage;
use proctor_rules::RuleResult;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::project::Project;
use crate::table::all_examples;

fn runner() -> TestRunner {
    TestRunner::new(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn joining_an_unapproved_command_to_an_approved_one_is_never_approved() {
    let joins = vec![
        "@1; @2",
        "@2; @1",
        "@1 && @2",
        "@2 && @1",
        "@1 || @2",
        "@2 || @1",
        "@1 | @2",
        "@2 | @1",
        "@1\n@2",
        "@1 & @2",
        "@1 # note\n@2",
        "@1 \"$( @2 )\"",
        "@1 < <( @2 )",
        "( @1 ); { @2; }",
        "if @1; then @2; fi",
    ];
    for triage in [Triage::Reads, Triage::Routine] {
        let project = Project::new(triage);
        let (approved, others): (Vec<_>, Vec<_>) = all_examples()
            .into_iter()
            .partition(|line| project.approves(line));
        let lines = (select(joins.clone()), select(approved), select(others));
        let holds = |(join, approved, other): (&str, String, String)| {
            let line = join.replace("@1", &approved).replace("@2", &other);
            prop_assert!(!project.approves(&line), "{line}");
            Ok(())
        };
        runner().run(&lines, holds).unwrap();
    }
}

#[test]
fn any_mix_of_words_gets_a_verdict_and_no_approval_has_a_hazard() {
    let project = Project::new(Triage::Routine);
    let examples = all_examples();
    let mut words: Vec<&str> = examples.iter().flat_map(|line| line.split(' ')).collect();
    words.extend(
        [
            "é", "-é", "--é=é", "''", "$a", "{}", "xargs", "find", "parallel", ":::", "-exec",
            "env", ";",
        ]
        .repeat(40),
    );
    let lines = (
        select(examples.clone()),
        prop::collection::vec(
            select(words.into_iter().map(String::from).collect::<Vec<_>>()),
            0..6,
        ),
    );
    let holds = |(start, words): (String, Vec<String>)| {
        for line in [
            format!("{start} {}", words.join(" ")),
            format!("{} {start}", words.join(" ")),
            words.join(" "),
        ] {
            let judgement = project.line(&line);
            prop_assert!(
                judgement.verdict != RuleResult::Approved || judgement.hazards.is_empty(),
                "{line}"
            );
        }
        Ok(())
    };
    runner().run(&lines, holds).unwrap();
}
