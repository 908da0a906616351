//! The finish gate: sends an agent back when it stops with work that it can still settle.

use proctor_base::{Job, Result, text};
use proctor_evidence::{
    Contract, Criterion, CriterionOutcome, MAX_LABEL_CHARS, Specification, Status, Verdict, decide,
};
use proctor_session::Scope;

use crate::status;
use crate::store::sessions::Session;
use crate::store::{self, LedgerTransaction, contracts};
use crate::workspace::{ActiveContracts, CurrentContent};

/// How each of the gate's messages starts.
pub const GATE_PREFIX: &str = "Proctor: the task is not finished yet.";

const MAX_TIMES_IN_TURN: u32 = 2;
const MAX_CRITERIA_NAMED: usize = 10;
const CLOSING: &str =
    "Do not weaken or skip a check. If this cannot be done, say so plainly and stop.";
/// With one of these, a closing question is only an offer.
const CLAIMS: [&str; 9] = [
    "done",
    "fixed",
    "finished",
    "complete",
    "completed",
    "implemented",
    "pass",
    "passes",
    "passing",
];

/// What to tell an agent that wants to stop, if it should go on.
pub fn gate(job: Job, session: &str, last_message: Option<&str>) -> Result<Option<String>> {
    let key = Session::key(job, session);
    let Session {
        turn, runs_before, ..
    } = store::read(job, &key)?.unwrap_or_default();
    if !job.settings.verification.finish_gate
        || !turn.acted
        || turn.times_sent_back >= MAX_TIMES_IN_TURN
        || last_message.is_some_and(asks_the_user)
    {
        return Ok(None);
    }
    let contract = ActiveContracts::load(job, None)?
        .contract_of(session)
        .cloned();
    let active = ActiveContracts::load(job, contract.as_ref())?;
    let now = CurrentContent::new(job, &active)?;
    if now.snapshot().is_err() || turn.start.matches(&now.version()) {
        return Ok(None);
    }
    let missing = match contract.filter(|it| it.is_open() && !it.criteria.is_empty()) {
        Some(contract) => unmet_criteria(&now, &contract)?,
        None => {
            let mut facts = status::load_facts(&now, None)?;
            facts
                .runs
                .retain(|run| run.number > runs_before.unwrap_or(0));
            let outcome = decide(None, &facts);
            let advice = format!(
                "- {} Make it pass, by itself and after your last edit.",
                outcome.summary
            );
            Vec::from_iter(
                matches!(outcome.status, Status::Failed | Status::Inconclusive).then_some(advice),
            )
        }
    };
    let count = |session: &mut Session| {
        session.turn.times_sent_back += 1;
        session.turn.times_sent_back <= MAX_TIMES_IN_TURN
    };
    let sends_back =
        !missing.is_empty() && LedgerTransaction::change(job, |ledger| ledger.edit(&key, count))?;
    Ok(sends_back.then(|| format!("{GATE_PREFIX}\n{}\n{CLOSING}", missing.join("\n"))))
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
    Ok(open
        .flat_map(|contract| contract.criteria)
        .filter(Criterion::counts)
        .filter_map(scope)
        .collect())
}

fn unmet_criteria(now: &CurrentContent, contract: &Contract) -> Result<Vec<String>> {
    let judged = contract
        .criteria
        .iter()
        .zip(status::judge(now, Some(contract))?.criteria);
    let is_unmet = |CriterionOutcome { finding, .. }: &CriterionOutcome| {
        matches!(finding.status, Verdict::Fail | Verdict::Unknown) && !finding.needs_human
    };
    let describe = |CriterionOutcome {
                        description,
                        finding,
                        ..
                    }| {
        let remedy = finding
            .remedy
            .map(|remedy| format!(" To settle it, {remedy}."))
            .unwrap_or_default();
        format!(
            "- {}: {}.{remedy}",
            text::label(&description, MAX_LABEL_CHARS),
            finding.reason
        )
    };
    let counted = judged
        .filter(|(criterion, _)| criterion.counts())
        .map(|(_, judged)| judged);
    Ok(counted
        .filter(is_unmet)
        .take(MAX_CRITERIA_NAMED)
        .map(describe)
        .collect())
}

/// Whether the agent stops to ask something, without claiming that the work is done.
fn asks_the_user(message: &str) -> bool {
    let mut words = message.split(|letter: char| !letter.is_alphabetic());
    message
        .trim_end_matches(|letter: char| letter.is_whitespace() || "*_)\"".contains(letter))
        .ends_with(['?', '？'])
        && !words.any(|word| CLAIMS.iter().any(|claim| word.eq_ignore_ascii_case(claim)))
}
