//! Retries, the deadline, cancellation, the queue and the breaker.

use std::cell::RefCell;

use proctor_base::ports::{Clock, ModelError, Response};
use proctor_review::DecidedBy::Model;
use proctor_review::Permission::{Allow, Ask, Deny};
use proctor_review::{Request, Stage};
use proctor_testkit::Machine;
use serde_json::json;

use crate::support::*;

#[test]
fn passing_faults_are_tried_again_with_a_doubling_backoff() {
    let unreachable = Err(ModelError::Unreachable("connection reset".into()));
    let cut_off = message(json!({ "content": r#"{"outcome":"allow"}"# }), "length");
    let bad_answers = [
        says("no verdict"),
        says(""),
        cut_off,
        http(200, json!("a login page")),
        unreachable,
    ];
    for fault in [408, 429, 500, 529]
        .map(status)
        .into_iter()
        .chain(bad_answers)
    {
        let machine = Machine::default();
        let model = Scripted::new(&machine, [fault.clone(), fault.clone(), allows()]);
        assert_decided(&model.judge(DEPLOY), Allow, Model);
        assert!(
            matches!(model.pauses.borrow()[..], [200..220, 400..440]),
            "{:?}",
            model.pauses
        );

        let model = Scripted::new(&machine, [fault]);
        assert_failed(
            &model.judge(DEPLOY),
            Deny,
            Stage::Model,
            "review.maxAttempts",
        );
        assert_eq!(model.requests(), 3);
    }
}

#[test]
fn other_faults_are_final_and_follow_the_failure_mode() {
    let filtered = message(
        json!({ "content": r#"{"outcome":"allow"}"# }),
        "content_filter",
    );
    for (fault, cause) in [
        (status(400), "HTTP 400: scripted fault"),
        (status(401), "key"),
        (status(307), "Redirects"),
        (filtered, "declined"),
        (
            Err(ModelError::Refused("it is too large".into())),
            "too large",
        ),
    ] {
        for (mode, outcome) in [("deny", Deny), ("ask-user", Ask)] {
            let machine = configured(&format!("technicalFailureMode = '{mode}'"));
            let model = Scripted::new(&machine, [fault.clone(), allows()]);
            assert_failed(&model.judge(DEPLOY), outcome, Stage::Model, cause);
        }
    }
}

#[test]
fn retry_after_is_honoured_as_seconds_or_as_a_date() {
    let machine = Machine::default();
    let in_20_seconds =
        jiff::Timestamp::from_millisecond(machine.clock.now_ms() as i64 + 20_000).unwrap();
    let date = in_20_seconds.strftime("%a, %d %b %Y %T GMT").to_string();
    for (header, waits) in [
        (date.as_str(), 10_000..20_001),
        ("7", 7000..7001),
        ("soon", 200..220),
        ("-1", 200..220),
    ] {
        let busy = Ok(Response {
            status: 429,
            retry_after: Some(header.into()),
            body: String::new(),
        });
        let model = Scripted::new(&machine, [busy, allows()]);
        assert_decided(&model.judge(DEPLOY), Allow, Model);
        assert!(
            waits.contains(&model.pauses.borrow()[0]),
            "{header}: {:?}",
            model.pauses
        );
    }
}

#[test]
fn a_hanging_attempt_leaves_time_for_another_within_the_one_deadline() {
    let machine = Machine::default();
    assert_decided(
        &Scripted::new(&machine, [Err(ModelError::TimedOut), allows()]).judge(DEPLOY),
        Allow,
        Model,
    );
    let decision = Scripted::new(&machine, [Err(ModelError::TimedOut)]).judge(DEPLOY);
    assert_failed(
        &decision,
        Deny,
        Stage::Model,
        "review.reviewTimeoutMs (90000)",
    );
}

#[test]
fn the_deadline_and_the_attempts_cover_all_rounds_together() {
    let (machine, look) = (
        Machine::default(),
        calls(&[("list_dir", json!({ "path": "." }))]),
    );
    let mut slow = Scripted::new(&machine, [look.clone()]);
    slow.meanwhile = Box::new(|| machine.clock.advance(50_000));
    assert_failed(
        &slow.judge(DEPLOY),
        Deny,
        Stage::Model,
        "review.reviewTimeoutMs",
    );
    assert_eq!(slow.requests(), 2);

    let flaky = Scripted::new(
        &machine,
        [
            status(500),
            look.clone(),
            status(500),
            look,
            status(500),
            allows(),
        ],
    );
    assert_failed(
        &flaky.judge(DEPLOY),
        Deny,
        Stage::Model,
        "review.maxAttempts",
    );
}

#[test]
fn cancellation_denies_at_once_and_asks_nobody() {
    let machine = configured("technicalFailureMode = 'ask-user'");
    for first in [Err(ModelError::Cancelled), status(503)] {
        let mut model = Scripted::new(&machine, [first, allows()]);
        model.cancels_pauses = true;
        assert_failed(&model.judge(DEPLOY), Deny, Stage::Model, "cancelled");
    }
}

#[test]
fn a_review_waits_for_a_place_and_a_dead_holder_loses_its_place() {
    let machine = configured("maxConcurrentReviews = 1\nreviewTimeoutMs = 10000");
    let while_held = RefCell::default();
    let mut holder = Scripted::new(&machine, [allows()]);
    holder.meanwhile = Box::new(|| *while_held.borrow_mut() = machine.store.rows.borrow().clone());
    holder.judge(DEPLOY);
    let next = Scripted::new(&machine, [allows()]);
    assert_decided(&next.judge(DEPLOY), Allow, Model);
    assert!(next.pauses.borrow().is_empty());

    // The store as a holder that was killed would have left it.
    *machine.store.rows.borrow_mut() = while_held.borrow().clone();
    let mut survivor = Scripted::new(&machine, [allows()]);
    survivor.finds_others_running = false;
    assert_decided(&survivor.judge(DEPLOY), Allow, Model);
    assert!(survivor.pauses.borrow().is_empty());

    // A holder that hangs keeps its place until its deadline.
    *machine.store.rows.borrow_mut() = while_held.take();
    let mut impatient = Scripted::new(&machine, [allows()]);
    impatient.cancels_pauses = true;
    assert_failed(&impatient.judge(DEPLOY), Deny, Stage::Queue, "cancelled");
    machine.clock.advance(2000);
    assert_decided(&next.judge(DEPLOY), Allow, Model);
    assert!(!next.pauses.borrow().is_empty());
}

/// Reviews one call for each letter (`a`llow, `d`eny, `f`ail), and marks with `!` those that stop the turn.
fn stops(machine: &Machine, turn: &str, letters: &str) -> String {
    let review = |letter| {
        let answer = [('a', allows()), ('d', denies()), ('f', status(400))]
            .into_iter()
            .find(|(is, _)| *is == letter);
        let model = Scripted::new(machine, [answer.unwrap().1]);
        if model
            .review(&Request {
                turn: turn.into(),
                ..request(machine, DEPLOY)
            })
            .stop_turn
        {
            '!'
        } else {
            letter
        }
    };
    letters.chars().map(review).collect()
}

#[test]
fn denials_in_a_row_stop_the_turn_and_failures_count_for_nothing() {
    let machine = Machine::default();
    assert_eq!(stops(&machine, "1", "ffffddadfdfdd"), "ffffddadfdf!!");
    assert_eq!(stops(&machine, "2", "dd"), "dd");
    let machine = Machine::default();
    assert_eq!(
        [(); 3].map(|()| by_rules(&machine, "rm -rf ~").stop_turn),
        [false, false, true]
    );
}

#[test]
fn scattered_denials_stop_the_turn_only_within_the_window() {
    let machine = configured("denialWindowSize = 5\nmaxRecentDenials = 3");
    assert_eq!(stops(&machine, "1", "dadad"), "dada!");
    assert_eq!(stops(&machine, "2", "dadaad"), "dadaad");
}
