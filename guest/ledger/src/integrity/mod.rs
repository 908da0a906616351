//! Test integrity: keeps the tests' shapes at a task's start, and what has been seen of them since.
//!
//! Each contract has its own baseline. Work with no contract shares one, which each new session moves to the present.
//! The comparison itself is [`proctor_evidence::tampering`].

mod base;
mod dependencies;
mod shapes;
mod task;

use proctor_base::{Error, Job, Result};
use proctor_evidence::{
    CheckKind, Contract, InvalidReason, Run, SuiteHistory, TestChange, TestHistory, tampering,
};
use proctor_reports::Seen;
use proctor_session::{Event, EventKind};

use crate::store::sessions::{Session, high_water_mark};
use crate::store::{self, Counters, LedgerTransaction, RecordKind};
use crate::workspace::{ActiveContracts, CurrentContent};
pub(crate) use base::compare_with;
use shapes::ShapeStore;
use task::{Baseline, Failure, Look, Task};

/// `proctor run` records a command under this name. It starts no task.
const RUN_SESSION: &str = "run";
/// A session that starts while another's turn is open, such as a sub-agent's, joins that one's task. A turn that has
/// been silent for this long was killed.
const MAX_SILENCE_MS: u64 = 2 * 60 * 60 * 1000;
/// Shapes that no baseline needs are removed each time the sessions' baseline has moved this often.
const MOVES_PER_COLLECTION: u64 = 32;

/// What a verdict needs to know of the tests.
#[derive(Default)]
pub(crate) struct TestFacts {
    pub changes: Vec<TestChange>,
    /// Tests were seen to go since the last run, so its counts are no measure for the next.
    pub counts_are_outdated: bool,
}

/// Compares the tests with those of the base commit, or else of the contract's start, or else of the session's.
pub(crate) fn load(now: &CurrentContent, contract: Option<&Contract>) -> Result<TestFacts> {
    if let Some(base) = &now.base {
        let history = TestHistory {
            files: base.files.clone(),
            ..TestHistory::default()
        };
        return Ok(TestFacts {
            changes: tampering::test_changes(&history),
            counts_are_outdated: false,
        });
    }
    let (Some((_, task)), Ok(snapshot)) = (Task::find(now.job, contract)?, now.snapshot()) else {
        return Ok(TestFacts::default());
    };
    let compared = task.compare(now.job, snapshot)?;
    Ok(TestFacts {
        counts_are_outdated: compared.size.is_below(task.size),
        changes: compared.changes,
    })
}

/// Takes the present tests as the baseline of a contract or of the sessions.
pub(crate) fn start(now: &CurrentContent, contract: Option<&Contract>) -> Result<()> {
    let job = now.job;
    let (key, sessions) = (Task::key(job, contract), Task::read(job, None)?);
    let Ok(snapshot) = now.snapshot() else {
        return Ok(());
    };
    let earlier = Task::find(job, contract)?.map(|(_, task)| task);
    let mut baseline = Baseline::record(job, snapshot, earlier.as_ref())?;
    baseline.inherit_failure(sessions.as_ref());
    LedgerTransaction::change(job, |ledger| {
        let edits = ledger.counters.edits;
        ledger.edit(&key, |task: &mut Task| {
            task.restart(baseline.clone(), edits)
        })
    })
}

/// Stores the present shapes anew, as a new baseline would otherwise share the damaged records of the old one.
pub(crate) fn repair(now: &CurrentContent) -> Result<()> {
    let rewrite = |snapshot| ShapeStore::new(now.job).rewrite(snapshot);
    now.snapshot().map_or(Ok(()), rewrite)
}

/// Removes a contract's baseline, and the shapes that only it needed.
pub(crate) fn forget(job: Job, contract: &Contract) -> Result<()> {
    LedgerTransaction::change(job, |ledger| {
        ledger.delete::<Task>(&Task::key(job, Some(contract)));
        Ok(())
    })?;
    collect_shapes(job)
}

/// Those of `changes` that hold the pass back, and that the finish gate has not named yet.
pub(crate) fn untold(
    job: Job,
    contract: Option<&Contract>,
    mut changes: Vec<TestChange>,
) -> Result<Vec<TestChange>> {
    let told = Task::find(job, contract)?
        .map(|(_, task)| task.told)
        .unwrap_or_default();
    changes.retain(|change| change.holds && !told.contains(&change.id));
    Ok(changes)
}

pub(crate) fn note_told(
    job: Job,
    contract: Option<&Contract>,
    changes: &[TestChange],
) -> Result<()> {
    let ids = changes.iter().map(|change| change.id.clone());
    edit_tasks(job, [contract, None], |task| task.told.extend(ids.clone()))
}

/// Notes what a live event means for the tests. Call it before the event is recorded.
pub(crate) fn observe(job: Job, active: &ActiveContracts, event: &Event) -> Result<()> {
    let is_repeat = |seq| Ok::<_, Error>(high_water_mark(job, &event.session)? >= Some(seq));
    if event.replayed || event.session == RUN_SESSION || event.seq.map_or(Ok(false), is_repeat)? {
        return Ok(());
    }
    match &event.what {
        EventKind::TurnStarted => {
            enter(job, active, &event.session)?;
            let busy = Some(job.clock.now_ms());
            edit_tasks(job, [None], |task| task.busy_at = busy)
        }
        EventKind::CallStarted { call } => {
            // A session can come to a workspace in the middle of a turn, as when it enters a worktree.
            enter(job, active, &event.session)?;
            let digests = dependencies::digests(job, call);
            if digests.is_empty() {
                return Ok(());
            }
            edit_tasks(job, tasks(active), |task| task.dependencies.watch(&digests))
        }
        EventKind::CallEnded { call, .. } => {
            let digests = dependencies::digests(job, call);
            if digests.is_empty() {
                return Ok(());
            }
            edit_tasks(job, tasks(active), |task| {
                task.dependencies.compare(&digests)
            })
        }
        EventKind::TurnEnded { .. } => rest(job, active),
        _ => Ok(()),
    }
}

/// Notes how the agent left the tests when a session ends, so that what others do to them afterwards is not held
/// against the next.
pub fn session_ended(job: Job) -> Result<()> {
    rest(job, &ActiveContracts::load(job, None)?)
}

/// Remembers which tests failed in a call's runs, whose `output` this is. Call it before their counts are noted.
pub(crate) fn note_runs(now: &CurrentContent, runs: &[Run], output: &str) -> Result<()> {
    let job = now.job;
    let is_test = |run: &&Run| run.tests.is_some() || run.kind == Some(CheckKind::Test);
    let run = runs
        .iter()
        .filter(is_test)
        .rfind(|run| run.invalid != Some(InvalidReason::Elsewhere));
    let (Some(run), Ok(snapshot)) = (run, now.snapshot()) else {
        return Ok(());
    };
    let is_green = run.invalid.is_none()
        && run.exit == Some(0)
        && run.tests.is_none_or(|tests| !tests.is_red());
    let report = if is_green {
        None
    } else {
        proctor_reports::read_output(output, Seen::End)
    };
    let failure = report
        .filter(|it| it.counts.failed > 0)
        .map(|report| Failure::new(run, snapshot, report.failed_tests));
    let found = tasks(now.active).map(|contract| Ok((contract, Task::find(job, contract)?)));
    for (contract, found) in found.collect::<Result<Vec<_>>>()? {
        let Some((key, task)) = found else { continue };
        let compared = task.compare(job, snapshot)?;
        let look = Look::new(&compared.changes, Counters::read(job)?.edits);
        LedgerTransaction::change(job, |ledger| {
            if compared.size.is_below(task.size) {
                ledger.delete::<SuiteHistory>(&RecordKind::Suites.of(job, contract));
            }
            ledger.edit(&key, |task: &mut Task| {
                match &failure {
                    Some(failure) => task.note_failure(failure, &compared.files),
                    None if is_green && look.held.is_empty() => task.note_success(run),
                    None => {}
                }
                task.busy_at = task.busy_at.map(|_| job.clock.now_ms());
                // A change that was undone is a new finding if it comes back.
                task.told.retain(|id| look.held.contains(id));
                (task.size, task.look) = (compared.size, Some(look.clone()));
            })
        })?;
    }
    Ok(())
}

/// Moves the sessions' baseline to the present if `session` is new to the workspace. Open findings are carried along.
fn enter(job: Job, active: &ActiveContracts, session: &str) -> Result<()> {
    let session_key = Session::key(job, session);
    if store::read(job, &session_key)?.is_some_and(|it: Session| it.has_baseline) {
        return Ok(());
    }
    let task = Task::read(job, None)?;
    let is_busy = |task: &Task| {
        task.busy_at
            .is_some_and(|at| job.clock.now_ms().saturating_sub(at) < MAX_SILENCE_MS)
    };
    let now = CurrentContent::new(job, active)?;
    let mut moved = None;
    if !task.as_ref().is_some_and(is_busy)
        && let Ok(snapshot) = now.snapshot()
    {
        let contracts = Task::read(job, active.contracts.first())?;
        let mut baseline = Baseline::record(job, snapshot, task.as_ref().or(contracts.as_ref()))?;
        baseline.inherit_failure(task.as_ref());
        let open = task
            .as_ref()
            .map(|task| task.open_baselines(job, snapshot))
            .transpose()?;
        moved = Some((baseline, open.unwrap_or_default()));
    }
    let moves = LedgerTransaction::change(job, |ledger| {
        ledger.edit(&session_key, |it: &mut Session| it.has_baseline = true)?;
        let Some((baseline, open)) = moved.clone() else {
            return Ok(None);
        };
        ledger.edit(&RecordKind::Suites.of(job, None), tampering::keep_dropped)?;
        let edits = ledger.counters.edits;
        ledger.edit(&Task::key(job, None), |task: &mut Task| {
            Some(task.advance(baseline, open, edits))
        })
    })?;
    if moves.is_some_and(|moves| moves % MOVES_PER_COLLECTION == 0) {
        collect_shapes(job)?;
    }
    Ok(())
}

fn rest(job: Job, active: &ActiveContracts) -> Result<()> {
    let Some(task) = Task::read(job, None)? else {
        return Ok(());
    };
    let (edits, mut look) = (Counters::read(job)?.edits, task.look.clone());
    if task.has_unseen_edits(edits) {
        look = Some(Look::new(
            &load(&CurrentContent::new(job, active)?, None)?.changes,
            edits,
        ));
    }
    edit_tasks(job, [None], |task| {
        (task.look, task.busy_at) = (look.clone(), None)
    })
}

/// Each active contract, and `None` for the sessions.
fn tasks(active: &ActiveContracts) -> impl Iterator<Item = Option<&Contract>> {
    active.contracts.iter().map(Some).chain([None])
}

/// Edits those of the tasks that have a baseline.
fn edit_tasks<'a>(
    job: Job,
    tasks: impl IntoIterator<Item = Option<&'a Contract>>,
    edit: impl Fn(&mut Task),
) -> Result<()> {
    let keys = Vec::from_iter(tasks.into_iter().map(|contract| Task::key(job, contract)));
    let edit = |task: &mut Task| {
        if !task.baselines.is_empty() {
            edit(task);
        }
    };
    LedgerTransaction::change(job, |ledger| {
        keys.iter().try_for_each(|key| ledger.edit(key, edit))
    })
}

fn collect_shapes(job: Job) -> Result<()> {
    let mut roots = Vec::new();
    store::visit(job, RecordKind::TestBaselines, |_, task: Task| {
        roots.extend(
            task.baselines
                .into_iter()
                .map(|baseline| baseline.fingerprint),
        );
    })?;
    ShapeStore::new(job).keep_only(&roots)
}
