//! Which sessions worked where, and how each left its tree: one index over all workspaces, under
//! `sessions/WORKSPACE-ID/SESSION-ID`. It outlives a worktree that was removed.

use proctor_base::records::{Record, Table};
use proctor_base::{Job, Result, digest, text};
use proctor_evidence::{MAX_LABEL_CHARS, Outcome, Status, Verdict};
use serde::{Deserialize, Serialize};

use super::LedgerTransaction;

const PREFIX: &str = "sessions/";

/// Those that hold the pass back come first.
const MAX_TEST_CHANGES: usize = 20;

/// One session's work in one tree. A session that moved into a worktree has one for each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionReport {
    /// The client's id for it.
    pub session: String,
    /// The digest of that id, as the reviewer's log has it.
    pub session_id: String,
    /// The workspace, with `~` for the home folder.
    pub tree: String,
    /// The main checkout, likewise.
    pub repository: String,
    pub workspace_id: String,
    pub repository_id: String,
    pub started_at: u64,
    pub last_active_at: u64,
    /// It edited files or ran checks after `verdict` was given, or with none given. It may have been killed.
    pub has_unjudged_work: bool,
    /// From the end of the last turn that had one.
    pub verdict: Option<SessionVerdict>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionVerdict {
    pub status: Status,
    pub summary: String,
    /// Why each criterion that holds the contract back does so.
    pub reasons: Vec<String>,
    /// A sentence for each change to an existing test.
    pub test_changes: Vec<String>,
    pub time: u64,
    pub contract: Option<String>,
}

impl Record for SessionReport {
    const TABLE: Table = Table::Activity;
}

/// The sessions of every workspace that were active since a time, the first to start first.
pub fn sessions_since(job: Job, since_ms: u64) -> Result<Vec<SessionReport>> {
    let stored = job.records.all::<SessionReport>(PREFIX)?.into_iter();
    let mut sessions = Vec::from_iter(
        stored
            .map(|it| it.value)
            .filter(|it| it.last_active_at >= since_ms),
    );
    sessions.sort_by_key(|it| it.started_at);
    Ok(sessions)
}

/// Keeps the verdict with which a session's turn ended.
pub fn note_verdict(job: Job, session: &str, outcome: &Outcome) -> Result<()> {
    let counted = outcome.criteria.iter().filter(|it| it.counts());
    let unmet = counted.filter(|it| matches!(it.finding.status, Verdict::Fail | Verdict::Unknown));
    let verdict = SessionVerdict {
        status: outcome.status,
        summary: outcome.summary.clone(),
        reasons: unmet.map(|it| it.finding.reason.clone()).collect(),
        test_changes: outcome
            .test_changes
            .iter()
            .take(MAX_TEST_CHANGES)
            .map(|it| it.sentence.clone())
            .collect(),
        time: job.clock.now_ms(),
        contract: outcome.contract.as_ref().map(|it| it.id.clone()),
    };
    LedgerTransaction::change(job, |ledger| {
        edit(ledger, session, verdict.time, |report| {
            (report.verdict, report.has_unjudged_work) = (Some(verdict.clone()), false);
        })
    })
}

/// `worked` says that the session has just edited files or run a check.
pub(crate) fn note_activity(
    ledger: &mut LedgerTransaction,
    session: &str,
    time: u64,
    worked: bool,
) -> Result<()> {
    edit(ledger, session, time, |it| it.has_unjudged_work |= worked)
}

pub(crate) fn forget_verdicts(
    ledger: &mut LedgerTransaction,
    is_meant: impl Fn(&SessionVerdict) -> bool,
) -> Result<()> {
    for stored in ledger
        .job
        .records
        .all::<SessionReport>(&prefix(ledger.job))?
    {
        ledger.edit(&stored.key, |it: &mut SessionReport| {
            it.verdict.take_if(|it| is_meant(it))
        })?;
    }
    Ok(())
}

fn edit(
    ledger: &mut LedgerTransaction,
    session: &str,
    time: u64,
    edit: impl FnOnce(&mut SessionReport),
) -> Result<()> {
    let (job, session_id) = (ledger.job, digest::id(&[session]));
    let key = prefix(job) + &session_id;
    let mut report = match ledger.get(&key)? {
        Some(report) => report,
        None => SessionReport {
            session: text::label(session, MAX_LABEL_CHARS),
            session_id,
            tree: job.context.require_root()?.abbreviated(&job.context.home),
            repository: job.repository().abbreviated(&job.context.home),
            workspace_id: job.context.workspace_id(),
            repository_id: job.repository_id(),
            started_at: time,
            ..SessionReport::default()
        },
    };
    report.last_active_at = report.last_active_at.max(time);
    edit(&mut report);
    ledger.put(&key, &report);
    Ok(())
}

fn prefix(job: Job) -> String {
    format!("{PREFIX}{}/", job.context.workspace_id())
}
