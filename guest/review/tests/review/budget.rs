use std::num::NonZero;

use proctor_base::ports::Protocol;
use proctor_review::DecidedBy::Model;
use proctor_review::Permission::{Allow, Deny};
use proctor_review::{Instruction, Request, Source, Stage};
use proctor_testkit::Machine;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::*;

/// Text that grows by different amounts when it is escaped.
fn text(most_repeats: usize) -> impl Strategy<Value = String> {
    let pieces = vec(
        select(&["word ", "\"", "\\", "\n", "\u{1}", "\u{2028}", "汉", "🙂"][..]),
        0..6,
    );
    (pieces, 1..most_repeats).prop_map(|(pieces, repeats)| pieces.concat().repeat(repeats))
}

fn context() -> impl Strategy<Value = Vec<Instruction>> {
    let instruction = (
        select(&[Source::User, Source::Parent, Source::Constraint][..]),
        text(20),
    );
    let fact = (
        select(&[Source::Tool, Source::Assistant, Source::Summary][..]),
        text(300),
    );
    vec(
        prop_oneof![1 => instruction, 4 => fact].prop_map(|(source, text)| entry(source, text)),
        0..40,
    )
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_request_exceeds_the_budget_or_loses_the_action_the_instructions_or_the_investigation(
        (budget, reads) in (9_000..30_000usize, 0..4usize),
        protocol in select(&[Protocol::Openai, Protocol::Anthropic][..]),
        (context, argument, file) in (context(), text(100), text(300)),
    ) {
        let mut machine = Machine::default();
        machine.settings.review.max_input_bytes = NonZero::new(budget).unwrap();
        machine.write("notes.txt", &file);
        let request = Request { tool: "post".into(), arguments: json!([argument]), context, ..request(&machine, "") };
        let mut model = Scripted::new(&machine, script(protocol, reads));
        model.protocol = protocol;

        let decision = model.review(&request);
        if decision.outcome == Allow {
            prop_assert_eq!(model.requests(), reads + 1);
        } else {
            assert_failed(&decision, Deny, Stage::Budget, "review.maxInputBytes");
        }
        let (trusted, facts): (Vec<_>, Vec<_>) = request.context.iter().partition(|entry| entry.source.is_trusted());
        for (round, sent) in model.bodies.borrow().iter().enumerate() {
            prop_assert!(sent.len() <= budget);
            let body: Value = sent.parse().unwrap();
            prop_assert_eq!(&section(&body, "ACTION")[0]["arguments"], &request.arguments);
            // Trusted text gives way only when it cannot fit even with no fact.
            let shown = json!(section(&body, "TRUSTED INSTRUCTIONS"));
            let size = |value: &Value| json!(value.to_string()).to_string().len();
            prop_assert!(shown == json!(trusted) || sent.len() + size(&json!(trusted)) > budget);
            let accounted: u64 = section(&body, "FACTS").iter().map(|line| line["older_facts_omitted"].as_u64().unwrap_or(1)).sum();
            prop_assert_eq!(accounted, facts.len() as u64);

            let contents = body["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
            let results = contents.filter_map(|content| content.as_str().or(content[0]["content"].as_str())?.parse::<Value>().ok());
            prop_assert_eq!(results.filter(|result| result["untrusted_text"] == file).count(), round);
        }
    }
}

#[test]
fn a_request_may_fill_the_budget_to_the_byte() {
    let mut machine = Machine::default();
    let needed = Scripted::new(&machine, [allows()])
        .judge(DEPLOY)
        .diagnostics
        .model
        .unwrap()
        .request_bytes;
    machine.settings.review.max_input_bytes = NonZero::new(needed).unwrap();
    assert_decided(
        &Scripted::new(&machine, [allows()]).judge(DEPLOY),
        Allow,
        Model,
    );

    machine.settings.review.max_input_bytes = NonZero::new(needed - 1).unwrap();
    let model = Scripted::new(&machine, [allows()]);
    assert_failed(
        &model.judge(DEPLOY),
        Deny,
        Stage::Budget,
        &format!("need {needed} bytes"),
    );
    assert_eq!(model.requests(), 0);
    assert!(
        verb(&machine, &["log"])
            .unwrap()
            .stdout
            .contains("review.maxInputBytes")
    );
}

#[test]
fn an_action_over_the_budget_is_not_sent_in_part() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows()]);
    // The second fits as it is, and not once it is escaped.
    for text in ["word ".repeat(30_000), "\"".repeat(60_000)] {
        let request = Request {
            tool: "post".into(),
            arguments: json!([text]),
            ..request(&machine, "")
        };
        assert_failed(
            &model.review(&request),
            Deny,
            Stage::Budget,
            "writing the file in parts",
        );
    }
    assert_eq!(model.requests(), 0);
}

fn with_history(machine: &Machine) -> Request {
    let facts = (0..1000).map(|number| {
        entry(
            Source::Tool,
            format!("fact {number}: {}", "text ".repeat(40)),
        )
    });
    Request {
        context: facts.collect(),
        ..request(machine, DEPLOY)
    }
}

#[test]
fn facts_start_with_half_of_the_budget_and_at_most_64_kib() {
    for (budget, room) in [(40_000, 20_000), (1_000_000, 65_536)] {
        let machine = configured(&format!("maxInputBytes = {budget}"));
        let model = Scripted::new(&machine, [allows()]);
        model.review(&Request {
            context: Vec::new(),
            ..request(&machine, DEPLOY)
        });
        model.review(&with_history(&machine));
        let bodies = model.bodies.borrow();
        assert!((room - 300..room + 40).contains(&(bodies[1].len() - bodies[0].len())));
    }
}

#[test]
fn the_oldest_facts_make_way_for_the_investigation() {
    let machine = configured("maxInputBytes = 40000");
    machine.write("notes.txt", "note ".repeat(2000));
    let model = Scripted::new(&machine, script(Protocol::Openai, 2));
    assert_decided(&model.review(&with_history(&machine)), Allow, Model);

    let facts: Vec<_> = model
        .bodies
        .borrow()
        .iter()
        .map(|body| section(&body.parse().unwrap(), "FACTS"))
        .collect();
    assert!(facts[2].len() < facts[0].len() && facts[0].ends_with(&facts[2][1..]));
    assert!(
        facts[2].last().unwrap()["untrusted_text"]
            .as_str()
            .unwrap()
            .starts_with("fact 999:")
    );
}

#[test]
fn one_huge_fact_keeps_its_ends_and_crowds_out_nothing() {
    let machine = Machine::default();
    let huge = entry(
        Source::Tool,
        format!("opening {} closing", "汉字 ".repeat(50_000)),
    );
    let model = Scripted::new(&machine, [allows()]);
    model.review(&Request {
        context: vec![entry(Source::Tool, "an older fact"), huge],
        ..request(&machine, DEPLOY)
    });
    assert!(
        ["an older fact", "opening", "bytes_omitted", "closing"]
            .iter()
            .all(|text| model.saw(text))
    );
}

#[test]
fn requests_for_different_calls_share_all_up_to_the_facts() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows()]);
    model.judge("./one");
    model.judge("./two");
    let bodies = model.bodies.borrow();
    let fixed = bodies
        .iter()
        .map(|body| body.rsplit_once("# FACTS").unwrap().0)
        .collect::<Vec<_>>();
    assert!(
        fixed[0] == fixed[1]
            && fixed[0].contains("list_dir")
            && fixed[0].contains("Fix the build.")
    );
}

fn on_instructions(texts: Vec<String>, command: &str) -> (proctor_review::Decision, String) {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows()]);
    let context = texts
        .into_iter()
        .map(|text| entry(Source::User, text))
        .collect();
    let decision = model.review(&Request {
        context,
        ..request(&machine, command)
    });
    let body = model.bodies.borrow()[0].clone();
    assert!(body.len() <= machine.settings.review.max_input_bytes.get());
    (decision, body)
}

#[test]
fn a_long_paste_loses_its_middle_and_the_users_sentences_stay() {
    let trace =
        String::from_iter((0..3000).map(|line| format!("  File \"views.py\", line {line}\n")));
    let prompt = format!(
        "Fix this crash:\n{trace}Leave the billing tables as they are.\n{trace}不要改接口。\n{trace}Be brief."
    );
    let (decision, body) = on_instructions(vec![prompt.clone()], DEPLOY);
    assert_decided(&decision, Allow, Model);
    for kept in [
        "Fix this crash",
        "billing tables",
        "不要改接口",
        "Be brief.",
        "bytes omitted",
    ] {
        assert!(body.contains(kept), "{kept}");
    }

    let push = "git push --force origin main";
    let (decision, _) = on_instructions(vec![prompt], push);
    assert!(decision.forces_prompt() && decision.feedback.contains("review.maxInputBytes"));
    assert_decided(
        &on_instructions(vec!["Force it.".into()], push).0,
        Allow,
        Model,
    );
}

#[test]
fn of_too_many_prompts_the_first_the_newest_and_the_prohibitions_stay() {
    let mut prompts =
        Vec::from_iter((0..2000).map(|number| format!("Step {number}. {}", "Go on. ".repeat(20))));
    prompts[500] = "Never deploy on Fridays.".into();
    let (decision, body) = on_instructions(prompts, DEPLOY);
    assert_decided(&decision, Allow, Model);
    for kept in ["Step 0.", "Fridays", "Step 1999.", "instructions_omitted"] {
        assert!(body.contains(kept), "{kept}");
    }
}
