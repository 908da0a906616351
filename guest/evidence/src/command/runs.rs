//! From a call's exit code and output to a run of each of its checks.

use proctor_programs::CheckKind;
use proctor_session::{CallResult, ToolCall};

use super::CallAnalysis;
use super::changes::{Certainty, FileChange};
use super::check::Check;
use super::ending::Ending;
use super::exits::ExitAttribution;
use super::output::Sections;
use super::step::Step;
use crate::model::{Run, Source, Strength};

impl CallAnalysis {
    /// Reads the call's end, and gives one run for each check that remains: those that never ran are dropped.
    /// The caller dates the runs and binds them to content.
    pub fn conclude(&mut self, origin: &[&str], call: &ToolCall, result: &CallResult) -> Vec<Run> {
        let steps = &self.line.steps;
        if steps.is_empty() || (self.checks.is_empty() && self.changes.is_empty()) {
            return Vec::new();
        }
        let mut ending = Ending::new(steps, &self.changes, result);
        if let Some(code) = result.exit_code {
            ending.exits.note_code(&self.line.status, code, true);
        }
        let sections = Sections::new(steps, result, &mut ending.exits);
        let output_of = |check: &Check| sections.of_check(check.step, &ending.exits);
        let outputs: Vec<_> = self.checks.iter().map(output_of).collect();
        for (check, output) in self.checks.iter().zip(&outputs) {
            ending.note_signs_of_life(check, output);
        }
        let mut found: Vec<_> = self.checks.drain(..).zip(outputs).collect();
        found.retain(|(check, output)| !ending.drop_if_never_run(check, output));

        let mut runs = Vec::new();
        for (mut check, output) in found {
            ending.learn_kinds(&mut check, &output);
            if check.incidental && check.kind() != Some(CheckKind::Test) {
                self.may_have_tested |= steps[check.step].name() != "git";
                continue;
            }
            let mut run = ending.run(
                &[origin, &[&runs.len().to_string()]].concat(),
                &check,
                &output,
            );
            run.secret = self.secret;
            if call.folder_uncertain {
                run.weaken(Strength::Medium);
            }
            runs.push(run);
            self.checks.push(check);
        }
        self.changes.retain_mut(|change| settle(change, &ending));
        for check in &mut self.checks {
            check.changes_before = self.changes.partition_point(|it| it.step <= check.step);
        }
        runs
    }
}

/// Weighs a change by whether its step ran and succeeded. False if it was not made.
fn settle(change: &mut FileChange, ending: &Ending) -> bool {
    let (step, exit) = (&ending.steps[change.step], ending.exits.of(change.step));
    let has = |step: &Step, verb| step.words.iter().any(|word| word.literal() == Some(verb));
    // `git stash; git log; git stash pop` leaves the files as they were, unless a check saw them in between.
    let is_undone = has(step, "stash")
        && ending.steps.iter().any(|it| has(it, "pop"))
        && ending.steps.iter().filter(|it| has(it, "stash")).count() > 1
        && !ending.steps.iter().any(Step::is_check);
    if is_undone || !(exit.is_success() || exit == ExitAttribution::Hidden) {
        change.certainty = change.certainty.min(Certainty::Possible);
    }
    let says_unchanged = |line: &str| step.command.invocation.is_unchanged_line(line.trim());
    let is_unchanged = step.name() == "git"
        && change.path.is_none()
        && ending.result.output.lines().any(says_unchanged);
    exit != ExitAttribution::Skipped && !is_unchanged
}

impl Run {
    /// With no fingerprints of its own, a run from a log is tied to its place among the log's edits.
    /// `edits` counts this call's too. An edit later in the call, or beside it, leaves the run's result known and stale.
    pub fn place_in_log(&mut self, check: &Check, edits: u64, overlapped: bool) {
        let is_outdated = check.writes_later || overlapped;
        self.content.edits = edits.checked_sub(is_outdated.into());
        self.source = Source::Replayed;
        self.weaken(Strength::Weak);
    }
}
