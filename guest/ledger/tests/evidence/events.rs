//! Events are applied once, and leave only counts behind.

use std::cell::Cell;

use proctor_base::Job;
use proctor_base::ports::{Range, RawBatch, Row, Store, StoreError};
use proctor_base::records::Records;
use proctor_evidence::Status::{Failed, Inconclusive, Passed};
use proctor_evidence::{Execution, TimelineKind};
use proctor_session::{CallResult, Event, EventKind, TurnEnd, Usage};

use crate::project::{BY_EXIT, Project, SESSION, ended};

fn numbered(seq: u64, what: EventKind) -> Event {
    Event {
        seq: Some(seq),
        ..Event::live(SESSION, what)
    }
}

#[test]
fn a_repeated_pass_is_not_bound_to_new_content() {
    let project = Project::requiring(BY_EXIT);
    let end = project.agent("pytest");
    project.play(&["human: BREAK"]).tell(end);
    assert_eq!(project.status(), Inconclusive);
}

#[test]
fn numbered_events_count_once() {
    let project = Project::requiring(BY_EXIT);
    let usage = Usage {
        model: "small".into(),
        input_tokens: 7,
        ..Usage::default()
    };
    let events = [
        numbered(0, EventKind::TurnStarted),
        numbered(1, EventKind::Usage(usage)),
        numbered(2, EventKind::Rating { positive: true }),
        numbered(
            3,
            EventKind::TurnEnded {
                reason: TurnEnd::Aborted,
            },
        ),
        numbered(4, EventKind::Other),
    ];
    // The digests of files that were written just now are cached only on a later look.
    project.machine.clock.advance(3000);
    project.observe(&events);
    let stored = project.machine.store.dump();
    project.observe(&events);
    assert_eq!(project.machine.store.dump(), stored);

    let outcome = project.outcome();
    assert_eq!(
        (outcome.status, outcome.execution),
        (Inconclusive, Execution::Aborted)
    );
    assert_eq!(
        (outcome.effort.rated_up, outcome.effort.seq_range),
        (1, Some((0, 3)))
    );
    assert_eq!(
        (
            outcome.effort.routes[0].calls,
            outcome.effort.routes[0].usage.input_tokens
        ),
        (1, 7)
    );
    let job = project.machine.job("verify");
    assert_eq!(
        proctor_ledger::total_usage(job).unwrap(),
        outcome.effort.routes
    );
    assert_eq!(
        proctor_ledger::high_water_mark(job, SESSION).unwrap(),
        Some(4)
    );
}

#[test]
fn a_gap_is_never_guessed_over() {
    for (next, expected) in [(1, Passed), (2, Inconclusive)] {
        let project = Project::requiring(BY_EXIT);
        project.observe(&[numbered(0, EventKind::TurnStarted)]);
        project
            .play(&["pytest"])
            .observe(&[numbered(next, EventKind::Other)]);
        assert_eq!(project.status(), expected);
        assert_eq!(project.play(&["pytest"]).status(), Passed);
    }
}

#[test]
fn a_run_that_did_not_end_by_itself_says_nothing() {
    let green = ended(0, "=== 3 passed in 0.01s ===\n");
    for result in [
        CallResult {
            interrupted: true,
            ..green.clone()
        },
        CallResult {
            background: true,
            ..green
        },
    ] {
        let project = Project::requiring(BY_EXIT);
        project.tell(EventKind::CallEnded {
            call: project.start("pytest"),
            result,
        });
        assert_eq!(project.status(), Inconclusive);
    }
}

#[test]
fn no_output_code_or_secret_is_stored() {
    let project = Project::requiring(BY_EXIT);
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    project.play(&[
        "echo 'a private thought' > docs/notes.md",
        &format!("cat docs/notes.md; GITHUB_TOKEN={token} pytest"),
        &format!("pytest --token {token}"),
    ]);
    assert_eq!(project.status(), Passed);
    let stored = project.machine.store.dump();
    assert!(
        !stored.contains("private thought") && !stored.contains(&token),
        "{stored}"
    );
    assert!(
        !stored.contains(project.machine.context.home.as_str()),
        "{stored}"
    );
}

#[test]
fn the_timeline_holds_edits_and_checks_in_order() {
    let project = Project::new();
    project.play(&["ls", "BREAK", "pytest", "FIX && pytest", "pytest && BREAK"]);
    let moments = proctor_ledger::timeline(project.machine.job("verify"), 0).unwrap();
    use TimelineKind::{CheckFailed, CheckPassed, CheckUnknown, Edit};
    assert_eq!(
        Vec::from_iter(moments.iter().map(|it| it.kind)),
        [Edit, CheckFailed, Edit, CheckPassed, CheckUnknown, Edit]
    );
}

#[test]
fn retention_prunes_old_evidence() {
    let mut project = Project::new();
    project.machine.settings.retention.evidence_max_age_ms = 600_000;
    assert_eq!(project.play(&["pytest"]).outcome().checks.len(), 1);
    project.machine.clock.advance(600_001);
    assert_eq!(project.status(), Inconclusive);
    project.tell(EventKind::TurnStarted);
    let stored = project.machine.store.dump();
    assert!(
        !stored.contains(r#""label""#) && !stored.contains("/index/"),
        "{stored}"
    );
}

#[test]
fn deleting_a_contract_removes_its_runs_and_revives_no_older_pass() {
    let project = Project::requiring(BY_EXIT);
    project.play(&[
        "pytest",
        "proctor: new Another",
        "proctor: criterion add-command 'ls docs/notes.md'",
    ]);
    project.play(&[
        "proctor: criterion add-command pytest",
        "ls docs/notes.md",
        "touch build/crash",
        "pytest",
    ]);
    project.verb(&format!(
        "delete {} --yes",
        project.outcome().contract.unwrap().id
    ));
    assert!(!project.machine.store.dump().contains("ls docs"));
    assert_eq!(project.status(), Inconclusive);
}

#[test]
fn a_lost_or_damaged_journal_is_rebuilt() {
    let project = Project::requiring(BY_EXIT);
    project.play(&["pytest", "pytest"]);
    let journal = project
        .machine
        .store
        .rows
        .borrow()
        .keys()
        .find(|(_, key)| key.ends_with("/journal"))
        .cloned()
        .unwrap();
    project
        .machine
        .store
        .rows
        .borrow_mut()
        .insert(journal.clone(), "{".into());
    assert!(proctor_ledger::outcome(project.machine.job("verify"), None).is_err());
    assert_eq!(
        project.play(&["proctor: repair", "pytest"]).status(),
        Passed
    );
    project.machine.store.rows.borrow_mut().remove(&journal);
    assert_eq!(
        project.play(&["touch build/crash", "pytest"]).status(),
        Failed
    );
}

/// Counts the rows that are read, and lets a rival write just before one commit.
struct Watched<'a> {
    project: &'a Project,
    rows_read: Cell<usize>,
    rival: Cell<Option<EventKind>>,
}

impl<'a> Watched<'a> {
    fn observe(project: &'a Project, what: EventKind, rival: Option<EventKind>) -> usize {
        let store = Self {
            project,
            rows_read: Cell::new(0),
            rival: Cell::new(rival),
        };
        let job = Job {
            records: Records::new(&store),
            ..project.machine.job("observe")
        };
        proctor_ledger::observe(job, &[Event::live(SESSION, what)]).unwrap();
        store.rows_read.get()
    }
}

impl Store for Watched<'_> {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.rows_read
            .set(self.rows_read.get() + usize::from(table != "cache"));
        self.project.machine.store.get(table, key)
    }

    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError> {
        let rows = self.project.machine.store.scan(range)?;
        self.rows_read.set(
            self.rows_read.get()
                + if range.table == "cache" {
                    0
                } else {
                    rows.len()
                },
        );
        Ok(rows)
    }

    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError> {
        if !batch.expects.is_empty() {
            self.rival
                .take()
                .into_iter()
                .for_each(|what| self.project.tell(what));
        }
        self.project.machine.store.commit(batch)
    }

    fn purge(&self) -> Result<(), StoreError> {
        self.project.machine.store.purge()
    }
}

#[test]
fn a_writer_that_comes_second_loses_nothing_and_doubles_nothing() {
    let project = Project::new();
    let end = |line| EventKind::CallEnded {
        call: project.call(line),
        result: ended(0, ""),
    };
    Watched::observe(&project, end("ruff check"), Some(end("pytest")));
    let repeated = end("cargo build");
    Watched::observe(&project, repeated.clone(), Some(repeated));
    let moments = proctor_ledger::timeline(project.machine.job("verify"), 0).unwrap();
    assert_eq!(
        Vec::from_iter(moments.into_iter().map(|it| it.label)),
        ["pytest", "ruff check", "cargo build"]
    );
}

#[test]
fn an_event_reads_no_more_after_a_long_history() {
    let project = Project::requiring(BY_EXIT);
    let cost = || {
        Watched::observe(
            &project,
            EventKind::CallEnded {
                call: project.start("pytest"),
                result: ended(0, ""),
            },
            None,
        )
    };
    cost();
    let second = cost();
    (0..50).for_each(|_| project.pretend("pytest", 0, ""));
    assert_eq!(cost(), second);
}
