use std::cell::Cell;

use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use proctor_base::records::Records;
use proctor_base::{Code, Job};
use proctor_evidence::{Criterion, Draft, Goal, Specification};
use proctor_ledger::contracts;

use crate::Human;

/// Lets a rival in between a writer's read of a contract and its commit, once.
struct Contested<'a> {
    human: &'a Human,
    rival: Cell<Option<&'a str>>,
}

impl Store for Contested<'_> {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.human.store.get(table, key)
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        self.human.store.scan(range)
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        if batch
            .writes
            .iter()
            .any(|cell| cell.key.contains("/contracts/"))
            && let Some(line) = self.rival.take()
        {
            self.human.types(line);
        }
        self.human.store.commit(batch)
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.human.store.purge()
    }
}

fn against<T>(human: &Human, rival: &str, write: impl FnOnce(Job) -> T) -> T {
    let store = Contested {
        human,
        rival: Cell::new(Some(rival)),
    };
    let written = write(Job {
        records: Records::new(&store),
        ..human.job("verb")
    });
    assert_eq!(store.rival.get(), None);
    written
}

fn mine() -> Criterion {
    Criterion::new(
        "mine",
        Specification::Manual {
            prompt: String::new(),
        },
    )
}

#[test]
fn a_writer_that_loses_a_race_tries_again() {
    let human = Human::with_contract();
    let contract = against(&human, "criterion add theirs", |job| {
        contracts::add_criterion(job, None, mine())
    })
    .unwrap();
    assert_eq!(
        contract
            .criteria
            .iter()
            .map(|it| &it.description)
            .collect::<Vec<_>>(),
        ["theirs", "mine"]
    );
    assert_eq!(contract.revision, 3);

    against(&human, "new Theirs", |job| {
        contracts::create(
            job,
            Draft::new(Goal::Explicit {
                text: "Mine".into(),
            }),
        )
    })
    .unwrap();
    let goals: Vec<_> = contracts::list(human.job("verb"))
        .unwrap()
        .iter()
        .map(|it| it.goal.to_string())
        .collect();
    assert_eq!(goals, ["Mine", "Theirs", "Fix the calculator"]);
}

#[test]
fn a_late_edit_does_not_bring_a_deleted_contract_back() {
    let human = Human::with_contract();
    let delete = format!("delete {} --yes", human.contract().id);
    let refusal = against(&human, &delete, |job| {
        contracts::add_criterion(job, None, mine())
    })
    .unwrap_err();
    assert_eq!(refusal.code, Code::ContractNotFound);
}

#[test]
fn delete_removes_a_contracts_records_and_grants_and_keeps_the_others() {
    let human = Human::with_contract();
    human.types("criterion add-command 'make check'");
    let kept = human.contract();
    human.write("merger/plan.md", "");
    human.types("new Prepare the merger");
    human.types("criterion add-command 'make check'");
    human.types("criterion add-command './merger-check'");
    human.sees_run("./merger-check", 0, "");
    human.types("accept");
    let id = human.contract().id;
    assert!(human.store.dump().contains("plan.md"));

    human.types(&format!("delete {id} --yes"));
    let dump = human.store.dump();
    assert!(
        !dump.contains("merger") && !dump.contains("plan.md") && !dump.contains(&id),
        "{dump}"
    );
    assert!(human.has_granted("make check", &[]) && !human.has_granted("./merger-check", &[]));
    assert_eq!(human.contract(), kept);
    human.types("check-store");
}

#[test]
fn a_damaged_or_newer_record_is_refused_by_name_and_left_as_it_is() {
    for (text, code) in [
        ("{", Code::StorageError),
        (r#"{"v":2,"data":{}}"#, Code::SchemaVersionUnsupported),
    ] {
        let human = Human::with_contract();
        for (_, value) in human
            .store
            .rows
            .borrow_mut()
            .iter_mut()
            .filter(|((_, key), _)| key.contains("/contracts/"))
        {
            *value = text.to_owned();
        }
        for line in [
            "status",
            "list",
            "criterion add x",
            "new Another",
            "check-store",
            "repair",
        ] {
            let refusal = human.is_refused(line);
            assert!(
                refusal.code == code && refusal.message.contains("ledger.db"),
                "{line}: {refusal}"
            );
        }
        assert!(human.store.dump().contains(&format!("0001 {text}\n")));
    }
}

#[test]
fn scope_is_judged_against_the_content_and_ignore_rules_at_the_start() {
    let human = Human::with_contract();
    human.types("criterion add-scope --allow src --allow .gitignore");
    human.write("src/new.py", "");
    assert_eq!(human.json("status")["status"], "passed");
    human.write(".gitignore", "hidden.py\n");
    human.write("hidden.py", "");
    assert_eq!(human.json("status")["status"], "failed");
}
