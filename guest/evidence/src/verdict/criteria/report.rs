//! A test criterion with a report file. A later run of its command that wrote no report can still outdate it.

use proctor_base::paths::WorkspacePath;
use proctor_base::{Code, text};

use super::runs::Judge;
use crate::model::{CriterionCommand, Finding, InvalidReason, MAX_LABEL_CHARS, Run, Source};
use crate::verdict::grade::RunResult;

pub(super) fn find(
    judge: Judge,
    path: &WorkspacePath,
    command: Option<&CriterionCommand>,
) -> Finding {
    let runner = command.map_or("the whole test suite".into(), CriterionCommand::quoted);
    let is_its_run = |run: &Run| {
        command.map_or(run.is_whole_suite_of(&judge.criterion.folder), |it| {
            it.matches(run)
        })
    };
    let workspace = judge.facts.workspace.as_ref();
    let mut report = workspace.and_then(|it| it.reports.get(path)).cloned();
    if let Some(report) = &mut report {
        let has_writer = !report.identity.is_empty();
        if has_writer && !is_its_run(report) && (command.is_some() || report.subset) {
            let cause = format!("it was not written by {runner}");
            report.invalidate(InvalidReason::Unreadable(cause));
        }
        // Its label is a path from the root, wherever its writer ran.
        report.folder.clear();
    }

    let is_later = |run: &Run| match &report {
        // It got its number when it was found, which may be long after the run that wrote it.
        Some(report) if report.source == Source::File => run.time >= report.time,
        Some(report) if report.invalid.is_some() => run.number >= report.number,
        Some(report) => run.number > report.number,
        None => true,
    };
    let mut runs = judge.runs(|run| is_its_run(run) && is_later(run));
    runs.retain(|it| match it.grade.result {
        RunResult::Failed => true,
        RunResult::Unclear => it.run.exit.is_none(),
        RunResult::Passed | RunResult::Ignored => it.run.invalid.is_some(),
    });
    runs.extend(report.iter().map(|report| judge.grade(report)));

    let shown = text::label(path, MAX_LABEL_CHARS);
    let writer = format!("{runner} (so that it writes {shown})");
    let suite = judge.facts.suites.of_report(path);
    judge.settle(&runs, suite, &writer).unwrap_or_else(|| {
        let reason = format!("there is no {shown} to read");
        Finding::unknown(Code::EvidenceMissing, reason, format!("run {writer}"))
    })
}
