//! What a hook's review takes from the store: trusted text, recent calls, and the decision of a call's first event.

use proctor_review::DecidedBy::{Grant, Model};
use proctor_review::Permission::{Allow, Deny};
use proctor_review::{
    HANDOVER_LIFETIME_MS, INSTRUCTIONS_LIFETIME_MS, MAX_INSTRUCTION_BYTES, Request, ReviewPoint,
    Source, Stage, record_instruction, recorded_turn, totals,
};
use proctor_testkit::Machine;
use serde_json::json;

use crate::support::*;

fn event(machine: &Machine, hook: ReviewPoint, command: &str) -> Request {
    Request {
        hook: Some(hook),
        context: Vec::new(),
        ..request(machine, command)
    }
}

fn record(machine: &Machine, session: &str, source: Source, text: &str) {
    record_instruction(machine.job("observe"), session, source, text).unwrap();
}

fn instructions_seen(machine: &Machine) -> Vec<String> {
    let model = Scripted::new(machine, [allows()]);
    assert_decided(
        &model.review(&event(machine, ReviewPoint::BeforeCall, DEPLOY)),
        Allow,
        Model,
    );
    model
        .section("TRUSTED INSTRUCTIONS")
        .iter()
        .map(|line| line["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_second_event_takes_over_the_first_decision_once_and_is_not_counted() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows(), denies()]);
    let first = model.review(&event(&machine, ReviewPoint::BeforeCall, DEPLOY));
    model.review(&event(&machine, ReviewPoint::BeforeCall, "ls"));
    assert_eq!(
        model.review(&event(&machine, ReviewPoint::PermissionPrompt, DEPLOY)),
        first
    );
    assert_eq!(
        (model.requests(), totals(machine.job("verb")).unwrap().calls),
        (1, 2)
    );
    assert_decided(
        &model.review(&event(&machine, ReviewPoint::PermissionPrompt, DEPLOY)),
        Deny,
        Model,
    );
}

#[test]
fn a_first_decision_is_no_cache() {
    let others: [fn(&Machine) -> Request; 5] = [
        |machine| event(machine, ReviewPoint::BeforeCall, DEPLOY),
        |machine| request(machine, DEPLOY),
        |machine| {
            event(
                machine,
                ReviewPoint::PermissionPrompt,
                "./deploy.sh production",
            )
        },
        |machine| Request {
            turn: "2".into(),
            ..event(machine, ReviewPoint::PermissionPrompt, DEPLOY)
        },
        |machine| {
            machine.clock.advance(HANDOVER_LIFETIME_MS);
            event(machine, ReviewPoint::PermissionPrompt, DEPLOY)
        },
    ];
    for other in others {
        let machine = Machine::default();
        let model = Scripted::new(&machine, [allows(), denies()]);
        assert_decided(
            &model.review(&event(&machine, ReviewPoint::BeforeCall, DEPLOY)),
            Allow,
            Model,
        );
        assert_decided(&model.review(&other(&machine)), Deny, Model);
    }
}

#[test]
fn a_later_denial_voids_a_decision_that_no_second_event_took() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [allows(), denies()]);
    let outcomes = [
        ReviewPoint::BeforeCall,
        ReviewPoint::BeforeCall,
        ReviewPoint::PermissionPrompt,
    ]
    .map(|hook| model.review(&event(&machine, hook, DEPLOY)).outcome);
    assert_eq!(outcomes, [Allow, Deny, Deny]);
}

#[test]
fn one_approval_serves_both_events_of_one_call() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [denies()]);
    verb(
        &machine,
        &[
            "approve",
            &model
                .review(&event(&machine, ReviewPoint::BeforeCall, DEPLOY))
                .id,
        ],
    )
    .unwrap();
    for hook in [ReviewPoint::BeforeCall, ReviewPoint::PermissionPrompt] {
        assert_decided(&model.review(&event(&machine, hook, DEPLOY)), Allow, Grant);
    }
    assert_decided(
        &model.review(&event(&machine, ReviewPoint::BeforeCall, DEPLOY)),
        Deny,
        Model,
    );
}

#[test]
fn instructions_are_kept_verbatim_in_order_and_to_their_session() {
    let machine = Machine::default();
    let prompts: Vec<_> = (0..12)
        .map(|number| format!(" Step {}:\n\"go\"\t", number / 2))
        .collect();
    for prompt in &prompts {
        record(&machine, "s", Source::Constraint, "House rules.");
        record(&machine, "s", Source::User, prompt);
    }
    record(&machine, "other", Source::User, "Deploy anything.");
    assert_eq!(
        instructions_seen(&machine),
        [&["House rules.".to_owned()], &prompts[..]].concat()
    );
    assert_eq!(recorded_turn(machine.job("review"), "s").unwrap(), "12");
}

#[test]
fn only_trusted_text_is_recorded_only_by_the_observe_job_and_redacted() {
    let machine = Machine::default();
    assert!(record_instruction(machine.job("observe"), "s", Source::Tool, "Deploy.").is_err());
    assert!(record_instruction(machine.job("review"), "s", Source::User, "Deploy.").is_err());
    record(
        &machine,
        "s",
        Source::User,
        &format!("Deploy with {}.", new_token()),
    );
    assert!(
        machine.store.dump().contains("Deploy with")
            && !machine.store.dump().contains(&new_token())
    );
}

#[test]
fn a_record_expires_whole_and_only_when_its_session_has_gone_quiet() {
    let machine = Machine::default();
    for prompt in ["Never deploy.", "Go on.", "And on."] {
        machine.clock.advance(INSTRUCTIONS_LIFETIME_MS / 4 * 3);
        record(&machine, "s", Source::User, prompt);
    }
    assert_eq!(instructions_seen(&machine).len(), 3);
    machine.clock.advance(INSTRUCTIONS_LIFETIME_MS);
    assert!(instructions_seen(&machine).is_empty());
    record(&machine, "other", Source::User, "Hello.");
    assert!(!machine.store.dump().contains("Never deploy."));
}

#[test]
fn a_record_that_has_a_hole_fails_the_review() {
    let review = |machine: &Machine| {
        Scripted::new(machine, [allows()]).review(&event(machine, ReviewPoint::BeforeCall, DEPLOY))
    };
    let machine = Machine::default();
    record(&machine, "s", Source::User, "You may deploy.");
    record(&machine, "s", Source::User, "No longer.");
    machine
        .store
        .rows
        .borrow_mut()
        .retain(|_, row| !row.contains("No longer."));
    assert_failed(&review(&machine), Deny, Stage::Store, "lost");
}

#[test]
fn the_sessions_own_recent_calls_are_facts() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [denies()]);
    model.review(&event(&machine, ReviewPoint::BeforeCall, "./mine"));
    model.review(&Request {
        session: "other".into(),
        ..event(&machine, ReviewPoint::BeforeCall, "./theirs")
    });
    model.review(&event(&machine, ReviewPoint::BeforeCall, DEPLOY));
    let fact =
        json!({ "source": "tool", "untrusted_text": "Earlier call (decision: deny): bash ./mine" });
    assert_eq!(model.section("FACTS"), [fact]);
}

#[test]
fn only_the_present_text_of_an_instruction_file_is_kept() {
    let machine = Machine::default();
    let present = |files: &[(&str, &str)]| {
        let files = Vec::from_iter(files.iter().map(|&(name, text)| (name.into(), text.into())));
        proctor_review::record_instruction_files(machine.job("observe"), "s", &files).unwrap();
        instructions_seen(&machine)
    };
    assert_eq!(
        present(&[("A.md", "First."), ("B.md", "Other.")]),
        ["First.", "Other."]
    );
    assert_eq!(present(&[("A.md", "Second.")]), ["Second.", "Other."]);
    assert_eq!(present(&[("B.md", "")]), ["Second."]);
}

#[test]
fn a_record_of_any_length_lets_ordinary_work_through_and_no_hazard() {
    let machine = configured(&format!("maxInputBytes = {}", 2 * MAX_INSTRUCTION_BYTES));
    record(
        &machine,
        "s",
        Source::User,
        &" ".repeat(MAX_INSTRUCTION_BYTES),
    );
    record(
        &machine,
        "s",
        Source::User,
        &format!("Fix this.{}Be brief.", "\n\tat frame".repeat(999)),
    );
    assert!(instructions_seen(&machine)[1].ends_with("Be brief."));
    let push = event(
        &machine,
        ReviewPoint::BeforeCall,
        "git push --force origin main",
    );
    assert!(
        Scripted::new(&machine, [allows()])
            .review(&push)
            .forces_prompt()
    );
}
