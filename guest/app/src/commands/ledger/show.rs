//! Contracts and their edits, in words for a person.

use proctor_base::text::{self, FAINT, STRONG, WARN, paint};

use proctor_evidence::{Contract, Criterion, DispositionStatus};

const MAX_LINE_CHARS: usize = 600;
const MAX_LISTED_GOAL_CHARS: usize = 60;

/// The one way from untrusted text to the terminal.
pub(super) fn line(untrusted: &str) -> String {
    text::label(untrusted, MAX_LINE_CHARS)
}

pub(super) fn note(note: &str) -> String {
    format!("{} {}\n", paint(WARN, "note:"), line(note))
}

pub(super) fn headline(deed: &str, contract: &Contract) -> String {
    format!(
        "{deed} {}: {}",
        contract.id,
        paint(STRONG, line(&contract.goal.to_string()))
    )
}

pub(super) fn added(criterion: &Criterion, contract: &Contract) -> String {
    format!(
        "Added to {}: {}{}",
        contract.id,
        line(&criterion.description),
        weight(criterion.counts())
    )
}

pub(super) fn removed(which: &str, contract: &Contract) -> String {
    format!(
        "Removed criterion {} from {}. What is left:\n{}",
        line(which),
        contract.id,
        criteria(contract)
    )
}

pub(super) fn approved(command: &str, writable: &[String]) -> String {
    let writes = if writable.is_empty() {
        String::new()
    } else {
        format!(", writing to {}", writable.join(", "))
    };
    line(&format!("Approved `{command}`{writes}."))
}

pub(super) fn imported(contract: &Contract, own_command: &str) -> String {
    let mut lines = vec![headline("Imported", contract), criteria(contract)];
    let mut commands: Vec<&str> = contract
        .criteria
        .iter()
        .filter_map(|it| it.specification.command())
        .collect();
    commands.sort_unstable();
    commands.dedup();
    if contract.auto_run && !commands.is_empty() {
        lines.push(
            "A file grants nothing. Read each command, and approve those that `verify` may run:"
                .to_owned(),
        );
        let quoted = commands
            .iter()
            .filter_map(|command| shlex::try_quote(command).ok());
        lines.extend(quoted.map(|command| {
            format!(
                "  {own_command} criterion approve {}",
                text::harmless(&command)
            )
        }));
    }
    lines.join("\n")
}

pub(super) fn list(contracts: &[Contract], command: &str) -> String {
    if contracts.is_empty() {
        return format!("This workspace has no contract. Start one with: {command} new GOAL");
    }
    let heading = paint(
        FAINT,
        format!(
            "{:20}  {:23}  criteria  {:9}  goal",
            "contract", "started", "decision"
        ),
    );
    let row = |contract: &Contract| {
        let word = match contract.disposition.status {
            DispositionStatus::None => "-",
            DispositionStatus::Revised => "revise",
            status => disposition(status),
        };
        let goal = text::label(&contract.goal.to_string(), MAX_LISTED_GOAL_CHARS);
        let started = text::timestamp(contract.created_at);
        format!(
            "{}  {started}  {:8}  {word:9}  {goal}",
            contract.id,
            contract.criteria.len()
        )
    };
    std::iter::once(heading)
        .chain(contracts.iter().map(row))
        .collect::<Vec<_>>()
        .join("\n")
}

/// What follows "You".
pub(super) fn disposition(status: DispositionStatus) -> &'static str {
    match status {
        DispositionStatus::None => "have not judged",
        DispositionStatus::Accepted => "accepted",
        DispositionStatus::Rejected => "rejected",
        DispositionStatus::Revised => "asked for another round on",
        DispositionStatus::Abandoned => "abandoned",
    }
}

/// Marks a criterion that does not decide the status.
pub(super) fn weight(counts: bool) -> String {
    if counts {
        String::new()
    } else {
        paint(FAINT, " (optional)")
    }
}

fn criteria(contract: &Contract) -> String {
    let row = |(number, it): (usize, &Criterion)| {
        format!(
            "{number:3}  {}{}",
            line(&it.description),
            weight(it.counts())
        )
    };
    let rows: Vec<String> = (1..).zip(&contract.criteria).map(row).collect();
    if rows.is_empty() {
        "     no criteria".to_owned()
    } else {
        rows.join("\n")
    }
}
