//! A criterion about one command, such as `add-command pytest`.

use proctor_base::Code;

use super::runs::Judge;
use crate::model::{CriterionCommand, Finding, Run};

pub(super) fn find(judge: Judge, command: &CriterionCommand) -> Finding {
    let runs = judge.runs(|run| command.matches(run));
    let suite = runs
        .first()
        .and_then(|it| judge.facts.suites.of_run(it.run));
    judge
        .settle(&runs, suite, &command.quoted())
        .unwrap_or_else(|| not_run(judge, command))
}

fn not_run(judge: Judge, command: &CriterionCommand) -> Finding {
    let is_alike = |run: &&Run| {
        run.number > judge.contract.runs_before && run.label.starts_with(&command.line)
    };
    let quoted = command.quoted();
    let reason = match judge.facts.runs.iter().find(is_alike) {
        Some(other) => format!("{quoted} has not run as written; {} ran", other.quoted()),
        None => format!("{quoted} has not run"),
    };
    let remedy = format!("run {quoted} after the last edit");
    Finding::unknown(Code::EvidenceMissing, reason, remedy)
}
