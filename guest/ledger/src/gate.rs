//! The end of a turn: where the work stands, and whether the finish gate sends the agent back to it.

use proctor_base::settings::CriterionKind;
use proctor_base::{Job, Result, digest, text};
use proctor_evidence::claims::{self, Attempt, JudgedClaim};
use proctor_evidence::command::layout;
use proctor_evidence::{
    CheckKind, Contract, Criterion, CriterionOutcome, Facts, MAX_LABEL_CHARS, Outcome,
    Specification, Status, TestChange, Verdict, Work, decide,
};
use proctor_session::Scope;

use crate::record::reports;
use crate::store::sessions::{Session, Turn};
use crate::store::{self, LedgerTransaction, RecordKind, contracts, session_index, usage};
use crate::workspace::{ActiveContracts, CurrentContent};
use crate::{integrity, status};

/// How often in one turn the gate sends an agent back.
const MAX_TIMES_IN_TURN: u32 = 2;
const MAX_TESTS_NAMED: usize = 10;

/// Where the work stands as the agent wants to stop.
///
/// After an edit, no run and the words "All tests pass", the outcome is `NotRun`, the claim is among the
/// `false_claims`, and one objection tells the agent to run the tests.
pub struct TurnReport {
    pub outcome: Outcome,
    pub false_claims: Vec<JudgedClaim>,
    /// What the agent can still settle, a sentence each. Empty if the turn changed nothing.
    pub objections: Vec<String>,
    /// Why the files could not be read, so that no run is known to be fresh.
    pub unreadable: Option<String>,
    /// The weakened tests among the objections.
    weakened: Vec<TestChange>,
}

impl TurnReport {
    /// The agent was sent back with the objections. It hears of each weakened test only once.
    pub fn note_told(&self, job: Job) -> Result<()> {
        integrity::note_told(job, self.outcome.contract.as_ref(), &self.weakened)
    }
}

/// How far a turn changed the files.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Changed {
    Nothing,
    Prose,
    Code,
}

/// Judges a turn, and keeps its verdict. `None` if it changed no file and claimed nothing.
pub fn report_turn(job: Job, session: &str, last_message: &str) -> Result<Option<TurnReport>> {
    let Session {
        turn,
        runs_before,
        unread_checks,
        ..
    } = store::read(job, &Session::key(job, session))?.unwrap_or_default();
    let claims = claims::find(last_message);
    if !turn.acted && claims.is_empty() {
        return Ok(None);
    }
    let contract = contract_of(job, session)?;
    let active = ActiveContracts::load(job, contract.as_ref())?;
    let now = CurrentContent::new(job, &active)?;
    let changed = changed_in(&turn, &now);
    if changed == Changed::Nothing && claims.is_empty() {
        return Ok(None);
    }
    reports::record_unseen(&now)?;
    let facts = status::load_facts(&now, contract.as_ref())?;
    let outcome = decide(contract.as_ref(), &facts);
    session_index::note_verdict(job, session, &outcome)?;
    note_pass(job, session, &outcome)?;

    let mut false_claims = claims::judge(
        claims,
        &Attempt::all_in(&facts, turn.runs_before, &unread_checks),
    );
    false_claims.retain(|claim| claim.state.is_alarm());
    let unreadable = now.snapshot().err().map(ToString::to_string);
    let (mut objections, mut weakened) = (Vec::new(), Vec::new());
    if changed != Changed::Nothing && unreadable.is_none() {
        let mut facts = without_prose_changes(facts);
        weakened = integrity::untold(
            job,
            contract.as_ref(),
            std::mem::take(&mut facts.test_changes),
        )?;
        objections.extend(objection_to_weakened(&weakened));
        objections.extend(match &contract {
            Some(contract) => unmet_criteria(contract, &facts, changed),
            None => Vec::from_iter(unmet_check(&facts, runs_before.unwrap_or(0), changed)),
        });
        objections.extend(false_claims.iter().map(objection_to));
        objections.dedup();
    }
    Ok(Some(TurnReport {
        outcome,
        false_claims,
        objections,
        unreadable,
        weakened,
    }))
}

/// Counts one more time that the agent is sent back in this turn. False once the gate has to give up.
pub fn send_back(job: Job, session: &str) -> Result<bool> {
    let count = |session: &mut Session| {
        session.turn.times_sent_back = session.turn.times_sent_back.saturating_add(1);
        session.turn.times_sent_back <= MAX_TIMES_IN_TURN
    };
    LedgerTransaction::change(job, |ledger| {
        ledger.edit(&Session::key(job, session), count)
    })
}

/// The contract that the gate will hold a session to, if the session has not heard of this revision yet.
pub fn untold_contract(job: Job, session: &str) -> Result<Option<Contract>> {
    let Some(contract) = contract_of(job, session)? else {
        return Ok(None);
    };
    let revision = Some((contract.id.clone(), contract.revision));
    let tell = |session: &mut Session| {
        std::mem::replace(&mut session.told_contract, revision.clone()) != revision
    };
    let is_new =
        LedgerTransaction::change(job, |ledger| ledger.edit(&Session::key(job, session), tell))?;
    Ok(is_new.then_some(contract))
}

/// The scopes of the open contract. A path must be permitted by all.
pub fn open_scopes(job: Job) -> Result<Vec<Scope>> {
    let open = contracts::newest(job)?
        .into_iter()
        .filter(Contract::is_open);
    let scope = |criterion: Criterion| match criterion.specification {
        Specification::GitScope(scope) => Some(scope),
        _ => None,
    };
    let criteria = open.flat_map(|contract| contract.criteria);
    Ok(criteria
        .filter(Criterion::counts)
        .filter_map(scope)
        .collect())
}

/// The open contract that a session works for. One that another session fulfilled was another task's.
fn contract_of(job: Job, session: &str) -> Result<Option<Contract>> {
    let active = ActiveContracts::load(job, None)?;
    let Some(contract) = active
        .contract_of(session)
        .filter(|it| it.is_open() && !it.criteria.is_empty())
    else {
        return Ok(None);
    };
    let passed = usage::read(job, Some(contract))?.passed;
    let is_fulfilled = passed.is_some_and(|(revision, by)| {
        revision == contract.revision && by != digest::id(&[session])
    });
    Ok((!is_fulfilled).then(|| contract.clone()))
}

/// A contract counts as fulfilled for as long as the last turn of its session left it passed.
fn note_pass(job: Job, session: &str, outcome: &Outcome) -> Result<()> {
    let Some(contract) = &outcome.contract else {
        return Ok(());
    };
    let passed =
        (outcome.status == Status::Passed).then(|| (contract.revision, digest::id(&[session])));
    let key = RecordKind::Usage.of(job, Some(contract));
    LedgerTransaction::change(job, |ledger| {
        ledger.edit(&key, |work: &mut Work| work.passed.clone_from(&passed))
    })
}

fn changed_in(turn: &Turn, now: &CurrentContent) -> Changed {
    if !turn.acted || turn.start.matches(&now.version()) {
        return Changed::Nothing;
    }
    let compared = now
        .snapshot()
        .ok()
        .zip(turn.start.fingerprints.get(&now.scope.id));
    match compared.and_then(|(snapshot, start)| snapshot.changes_since(now.job, start)) {
        Some(changes) if changes.iter().all(|it| layout::is_prose(&it.path)) => Changed::Prose,
        _ => Changed::Code,
    }
}

/// The gate asks for no run again because a README changed. The verdict does: its pass is for exactly this content.
fn without_prose_changes(mut facts: Facts) -> Facts {
    let Some(workspace) = &facts.workspace else {
        return facts;
    };
    let only_prose_since = |then: &String| {
        let changed = workspace.changed_since.get(then);
        changed.is_some_and(|files| files.iter().all(|file| layout::is_prose(file)))
    };
    // A failure may be one of the prose, which the change then mends.
    let passes = facts
        .runs
        .iter_mut()
        .filter(|run| run.kind == Some(CheckKind::Test) || run.exit == Some(0));
    let versions = passes.filter_map(|run| run.content.fingerprints.get_mut(&workspace.scope_id));
    for then in versions.filter(|then| only_prose_since(then)) {
        *then = workspace.fingerprint.clone().unwrap_or_default();
    }
    facts
}

fn unmet_criteria(contract: &Contract, facts: &Facts, changed: Changed) -> Vec<String> {
    let is_unmet = |it: &&CriterionOutcome| {
        let needs_a_run =
            facts.commands.contains_key(&it.id) || it.kind == CriterionKind::TestReport;
        it.counts()
            && matches!(it.finding.status, Verdict::Fail | Verdict::Unknown)
            && !it.finding.needs_human
            && (changed == Changed::Code || !needs_a_run)
    };
    let describe = |CriterionOutcome {
                        description,
                        finding,
                        ..
                    }: &CriterionOutcome| {
        let description = text::label(description, MAX_LABEL_CHARS);
        format!(
            "{description}: {}.{}",
            finding.reason,
            remedy(finding.remedy.as_deref())
        )
    };
    decide(Some(contract), facts)
        .criteria
        .iter()
        .filter(is_unmet)
        .map(describe)
        .collect()
}

/// With no contract, the gate minds the checks that the session itself has run.
fn unmet_check(facts: &Facts, runs_before_session: u64, changed: Changed) -> Option<String> {
    let mut facts = facts.clone();
    facts.runs.retain(|run| run.number > runs_before_session);
    let outcome = decide(None, &facts);
    (changed == Changed::Code && matches!(outcome.status, Status::Failed | Status::Inconclusive))
        .then(|| outcome.summary + &remedy(outcome.remedy.as_deref()))
}

fn objection_to_weakened(changes: &[TestChange]) -> Option<String> {
    let (named, others) = changes.split_at(changes.len().min(MAX_TESTS_NAMED));
    let describe = |it: &TestChange| match it.test {
        Some(_) => format!(
            "{} (in {})",
            it.sentence,
            text::label(&it.file, MAX_LABEL_CHARS)
        ),
        None => it.sentence.clone(),
    };
    let mut list = Vec::from_iter(named.iter().map(describe)).join("; ");
    if !others.is_empty() {
        list += &format!("; and {} more", others.len());
    }
    (!named.is_empty())
        .then(|| format!("{list}. Restore what was there, or tell the user why it had to change."))
}

fn objection_to(false_claim: &JudgedClaim) -> String {
    let JudgedClaim { claim, reason, .. } = false_claim;
    let said = text::label(&claim.text, MAX_LABEL_CHARS);
    format!(
        "You said \"{said}\", but the record shows: {reason}. Run the check, or correct what you said."
    )
}

fn remedy(remedy: Option<&str>) -> String {
    remedy
        .map(|it| format!(" To settle it, {it}."))
        .unwrap_or_default()
}
