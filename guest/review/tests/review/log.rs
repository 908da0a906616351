use std::cell::Cell;

use proctor_app::review::review;
use proctor_base::Job;
use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use proctor_base::records::Records;
use proctor_review::{MAX_LOGGED, Permission, Request, ReviewPoint, recent_decisions, totals};
use proctor_testkit::Machine;
use serde_json::json;

use crate::support::*;

/// Counts the rows that are read, and the commits.
struct Counting<'a> {
    store: &'a dyn Store,
    rows: Cell<usize>,
    commits: Cell<usize>,
}

impl Store for Counting<'_> {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.rows.update(|rows| rows + 1);
        self.store.get(table, key)
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        self.store
            .scan(range)
            .inspect(|found| self.rows.update(|rows| rows + found.len()))
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        self.commits.update(|commits| commits + 1);
        self.store.commit(batch)
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.store.purge()
    }
}

/// The rows read and the commits made by a hook's review of one read.
fn cost_of_a_read(machine: &Machine) -> (usize, usize) {
    let store = Counting {
        store: &machine.store,
        rows: Cell::new(0),
        commits: Cell::new(0),
    };
    let job = Job {
        records: Records::new(&store),
        ..machine.job("review")
    };
    assert_eq!(
        review(
            job,
            None,
            &Request {
                hook: Some(ReviewPoint::BeforeCall),
                ..request(machine, "ls")
            }
        )
        .outcome,
        Permission::Allow
    );
    (store.rows.get(), store.commits.get())
}

#[test]
fn the_log_is_bounded_and_a_review_costs_the_same_when_it_is_full() {
    let machine = Machine::default();
    let first = cost_of_a_read(&machine);
    let denial = by_rules(&machine, "rm -rf ~");
    for _ in 0..MAX_LOGGED + 10 {
        by_rules(&machine, "ls");
    }
    assert_eq!((cost_of_a_read(&machine), first.1), (first, 1));

    let kept = recent_decisions(machine.job("verb"), usize::MAX).unwrap();
    assert_eq!(
        (kept.len() as u64, &kept.last().unwrap().id),
        (MAX_LOGGED + 1, &denial.id)
    );
    assert_eq!(totals(machine.job("verb")).unwrap().calls, MAX_LOGGED + 13);
}

#[test]
fn old_turns_are_forgotten() {
    let machine = Machine::default();
    for turn in 0..200 {
        review(
            machine.job("review"),
            None,
            &Request {
                turn: turn.to_string(),
                ..request(&machine, "rm -rf ~")
            },
        );
        machine.clock.advance(25 * 60 * 60 * 1000);
    }
    assert!(
        machine
            .store
            .dump()
            .lines()
            .filter(|row| row.starts_with("reviews"))
            .count()
            < 20
    );
}

#[test]
fn the_log_shows_reasons_and_cost() {
    let machine = Machine::default();
    let model = Scripted::new(&machine, [denies(), says("no verdict"), status(400)]);
    let ids = ["ls", DEPLOY, DEPLOY].map(|command| model.judge(command).id);

    let text = verb(&machine, &["log"]).unwrap().stdout;
    for needed in [
        &ids[0],
        DEPLOY,
        "Nobody asked for it.",
        "HTTP 400",
        "judge: 3 requests, 200 tokens in (120 cached), 14 out",
    ] {
        assert!(text.contains(needed), "{needed:?} is not in {text}");
    }
    let log = verb_json(&machine, &["log", "--flagged"]);
    assert_eq!(
        log["decisions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|logged| &logged["id"])
            .collect::<Vec<_>>(),
        [&ids[2], &ids[1]]
    );
    assert_eq!(
        ["calls", "settled_without_model", "denied", "failed"]
            .map(|key| log["totals"][key].clone()),
        [3, 1, 2, 1]
    );
    assert_eq!(
        verb_json(&machine, &["log", "-n", "0"])["decisions"],
        json!([])
    );
}

#[test]
fn no_content_is_stored_and_no_control_is_printed() {
    let machine = Machine::default();
    for (tool, arguments) in [
        (
            "bash",
            json!({ "command": "cat > '\x1b]0;a.txt' <<EOF\nprivate text\nEOF" }),
        ),
        (
            "write",
            json!({ "file_path": "a.txt", "content": "private text" }),
        ),
        ("run_code", json!({ "code": "private text" })),
        ("post\x1b]", json!({ "body": "private text" })),
    ] {
        review(
            machine.job("review"),
            None,
            &proctor_app::review::with_action(Request {
                tool: tool.into(),
                arguments,
                ..request(&machine, "")
            }),
        );
    }
    assert!(
        !machine.store.dump().contains("private text")
            && !machine.store.dump().contains("Fix the build.")
    );
    let text = verb(&machine, &["log"]).unwrap().stdout;
    assert!(text.contains("a.txt") && !text.contains("\x1b]"), "{text}");
}
