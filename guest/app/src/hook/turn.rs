//! What is said as a turn starts, and as the agent wants to end it. Every agent's adapter calls this.

use proctor_agents::hook::{Directive, HookAnswer};
use proctor_base::{Job, Result, digest, text};
use proctor_evidence::claims::State;
use proctor_evidence::{Contract, MAX_LABEL_CHARS, Status};
use proctor_ledger::TurnReport;
use proctor_programs::patterns::List;

use crate::verdict;

/// How each of the gate's messages starts. Some clients hand it back as if the user had typed it.
pub const GATE_PREFIX: &str = "Proctor: the task is not finished yet.";

const GATE_CLOSING: &str =
    "Do not weaken or skip a check. If this cannot be done, say so plainly and stop.";
/// The items of a list for the agent.
const MAX_ITEMS: usize = 10;
const MAX_GOAL_CHARS: usize = 1000;
const MAX_QUOTE_CHARS: usize = 60;
/// Enough of the workspace's decisions to find a session's last one among those of its neighbours.
const RECENT_DECISIONS: usize = 32;
/// With one of these, a closing question is only an offer.
const DONE: List = List("done fixed finished complete completed implemented pass passes passing");
const DONE_IN_CHINESE: [&str; 4] = ["完成", "已修复", "已实现", "通过"];

/// The answer to a prompt of the user, once the ledger has started the turn.
pub(crate) fn starts(job: Job, session: &str) -> Result<HookAnswer> {
    if !job.settings.verification.finish_gate {
        return Ok(HookAnswer::default());
    }
    let contract = proctor_ledger::untold_contract(job, session)?;
    Ok(contract
        .map(|it| Directive::AddContext(briefing(&it)).into())
        .unwrap_or_default())
}

/// The turn ends, unless the answer is [`Directive::KeepWorking`]. If it cannot be judged, the person is told why.
pub(crate) fn wants_to_end(
    job: Job,
    session: &str,
    last_message: Option<&str>,
    background_work: bool,
) -> HookAnswer {
    let answer = judge(
        job,
        session,
        last_message.unwrap_or_default(),
        background_work,
    );
    answer.unwrap_or_else(|error| for_person(&cannot_judge(&error.to_string())))
}

fn judge(job: Job, session: &str, last_message: &str, background_work: bool) -> Result<HookAnswer> {
    let Some(report) = proctor_ledger::report_turn(job, session, last_message)? else {
        return Ok(HookAnswer::default());
    };
    let objects = job.settings.verification.finish_gate
        && !report.objections.is_empty()
        && !background_work
        && !asks_the_user(last_message)
        && !breaker_tripped(job, session)?;
    if objects && proctor_ledger::send_back(job, session)? {
        report.note_told(job)?;
        let objections = list(report.objections.iter().cloned());
        return Ok(
            Directive::KeepWorking(format!("{GATE_PREFIX}{objections}\n{GATE_CLOSING}")).into(),
        );
    }
    let mut line = summary(&report);
    if objects {
        line += " The finish gate sent the agent back twice, and has given up.";
    } else if background_work && report.outcome.status != Status::Passed {
        line += " Work goes on in the background.";
    }
    Ok(for_person(&line))
}

fn summary(report: &TurnReport) -> String {
    let mut line = match &report.unreadable {
        Some(cause) => cannot_judge(cause),
        None => verdict::line(&report.outcome),
    };
    let changes = &report.outcome.test_changes;
    if let Some(change) = changes.iter().find(|it| it.holds).or(changes.first())
        && !line.contains(&change.sentence)
    {
        let others = if changes.len() > 1 {
            format!(", and {} more", changes.len() - 1)
        } else {
            String::new()
        };
        line += &format!(" Changed test: {}{others}.", change.sentence);
    }
    if let Some(worst) = report.false_claims.iter().min_by_key(|it| it.state) {
        let kind = if worst.state == State::Contradicted {
            "False"
        } else {
            "Unbacked"
        };
        let said = text::label(&worst.claim.text, MAX_QUOTE_CHARS);
        line += &format!(" {kind} claim: \"{said}\"");
        if !line.contains(&worst.reason) {
            line += &format!(" ({})", worst.reason);
        }
    }
    line
}

fn cannot_judge(cause: &str) -> String {
    format!(
        "Proctor could not judge this turn: {}.",
        cause.trim_end_matches('.')
    )
}

fn for_person(line: &str) -> HookAnswer {
    HookAnswer {
        directive: None,
        line_for_person: Some(text::harmless(line)),
    }
}

fn briefing(contract: &Contract) -> String {
    let counted = contract.criteria.iter().filter(|it| it.counts());
    format!(
        "Proctor checks this task against the user's contract when you stop.\nGoal: {}\nIt is finished when:{}\n\
         Run each check after your last edit.",
        text::label(&contract.goal.to_string(), MAX_GOAL_CHARS),
        list(counted.map(|it| text::label(&it.description, MAX_LABEL_CHARS)))
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    items
        .take(MAX_ITEMS)
        .fold(String::new(), |list, item| list + "\n- " + &item)
}

/// Whether the agent stops to ask something, without saying that the work is done.
fn asks_the_user(message: &str) -> bool {
    let ending =
        message.trim_end_matches(|letter: char| letter.is_whitespace() || "*_)\"".contains(letter));
    let mut words = message.split(|letter: char| !letter.is_alphabetic());
    ending.ends_with(['?', '？'])
        && !words.any(|word| DONE.has(&word.to_lowercase()))
        && !DONE_IN_CHINESE.iter().any(|word| message.contains(word))
}

/// In some clients no hook can end a turn: the agent is told to stop, and the gate must then let it.
fn breaker_tripped(job: Job, session: &str) -> Result<bool> {
    let session = digest::id(&[session]);
    let recent = proctor_review::recent_decisions(job, RECENT_DECISIONS)?;
    let last = recent.iter().find(|decision| decision.session == session);
    Ok(last.is_some_and(|decision| decision.stop_turn))
}
