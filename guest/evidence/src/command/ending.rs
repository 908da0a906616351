//! A call's end as all of its checks see it: which of them ran, and whose each part of the output is.

use proctor_programs::{CheckKind, Selector};
use proctor_reports::{Report, is_failure_line, looks_like_summary};
use proctor_session::CallResult;

use super::announced;
use super::changes::{FileChange, Writes};
use super::check::Check;
use super::exits::{ExitAttribution, Exits};
use super::output::CheckOutput;
use super::risk::{self, OutputRisk};
use super::step::Step;

pub(super) const NOT_STARTED: [i32; 2] = [126, 127];
/// How shells and launchers say that there is no such command, and the most lines that they take for it.
const NO_SUCH_COMMAND: [&str; 6] = [
    "command not found",
    ": not found",
    "o such file or directory: ",
    "unrecognized subcommand",
    "Missing script",
    "Script not found",
];
const MAX_REFUSAL_LINES: usize = 12;

/// Whose are the test results in a check's part of the output?
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OutputAttribution {
    /// Nothing else of note was printed: `cd api && pytest`.
    Alone,
    /// Its own, among other steps' messages: `cargo clippy && cargo test`.
    OwnResults,
    /// Its own if it is sure to have printed a summary, and there is only one: `cat calc.py && pytest`.
    OwnIfOnlySummary,
    /// They may be another step's: `cat old.log; pytest`.
    Unknown,
}

pub(super) struct Ending<'a> {
    pub steps: &'a [Step],
    pub result: &'a CallResult,
    pub exits: Exits<'a>,
    risks: Vec<OutputRisk>,
}

impl<'a> Ending<'a> {
    pub(super) fn new(steps: &'a [Step], changes: &[FileChange], result: &'a CallResult) -> Self {
        let typed: Writes = changes
            .iter()
            .filter_map(|it| it.path.clone())
            .map(Some)
            .collect();
        let risk_of = |step: &Step| {
            let is_typed =
                |path: &str| (step.folder.as_ref()).is_none_or(|it| typed.covers(&it.join(path)));
            risk::of_step(step, is_typed)
        };
        Self {
            steps,
            result,
            exits: Exits::new(steps),
            risks: steps.iter().map(risk_of).collect(),
        }
    }

    /// A check whose results are there has started, so the steps that it depends on succeeded.
    pub(super) fn note_signs_of_life(&mut self, check: &Check, output: &CheckOutput) {
        let step = &self.steps[check.step];
        let has_results = step.is_meant_to_test() && output.report.is_some();
        if has_results
            && self
                .risks_beside(output)
                .all(|(_, risk)| risk <= OutputRisk::OwnOutput)
        {
            self.exits.note_start(check.step);
        }
        // In `make test && make lint`, a failure line that names `lint` alone shows that the tests were through.
        let failures = || {
            output
                .text
                .lines()
                .filter(|line| is_failure_line(line.trim()))
        };
        let is_named = |step: &Step| failures().any(|line| step.is_named_in(line));
        let has_green_tests = (output.report.as_ref())
            .is_some_and(|it| it.counts.passed > 0 && it.counts.failed == 0);
        let is_through =
            |earlier: &Step| !is_named(earlier) && (has_green_tests || !earlier.is_meant_to_test());
        if is_named(step)
            && step
                .flow
                .requires
                .iter()
                .all(|at| is_through(&self.steps[*at]))
        {
            self.exits.note_start(check.step);
        }
    }

    /// `lint && pytest` failed with no word from pytest: that is no run of the tests.
    pub(super) fn drop_if_never_run(&mut self, check: &Check, output: &CheckOutput) -> bool {
        let exit = self.exits.of(check.step);
        let is_unheard = check.kind() == Some(CheckKind::Test)
            && output.report.is_none()
            && self.result.exit_code.is_some_and(|code| code != 0)
            && !self.exits.has_started(check.step);
        let is_dropped = exit == ExitAttribution::Skipped
            || (!check.wanted && (is_unheard || self.was_not_found(check, output)));
        if is_dropped {
            self.risks[check.step] = OutputRisk::None;
        }
        is_dropped
    }

    pub(super) fn was_not_found(&self, check: &Check, output: &CheckOutput) -> bool {
        let exit = self.exits.of(check.step);
        let says_so = output.text.lines().count() <= MAX_REFUSAL_LINES
            && says_no_such_command(output)
            && self.risks_beside(output).next().is_none();
        exit.code().is_some_and(|code| NOT_STARTED.contains(&code))
            || (says_so && !exit.is_success())
    }

    /// The other steps that may have printed something of note into a check's part of the output.
    pub(super) fn risks_beside(
        &self,
        output: &CheckOutput,
    ) -> impl Iterator<Item = (usize, OutputRisk)> {
        let risks = output.neighbours.iter().map(|at| (*at, self.risks[*at]));
        risks.filter(|(at, risk)| {
            *risk != OutputRisk::None && self.exits.of(*at) != ExitAttribution::Skipped
        })
    }

    pub(super) fn is_followed(&self, check: &Check, output: &CheckOutput) -> bool {
        self.risks_beside(output).any(|(at, _)| at > check.step)
    }

    pub(super) fn attribution(&self, check: &Check, output: &CheckOutput) -> OutputAttribution {
        // What a script printed before a well-known check does not close the output, as a summary must.
        let surely_follows =
            self.exits.has_started(check.step) && self.steps[check.step].kind().is_some();
        let risks = self.risks_beside(output).map(|(at, risk)| match risk {
            OutputRisk::UnknownOutput if at < check.step && surely_follows => OutputRisk::OwnOutput,
            risk => risk,
        });
        match risks.max() {
            None if output.visibility.some
                || self.steps[check.step].flow.streams.err.is_shown() =>
            {
                OutputAttribution::Alone
            }
            _ if !output.visibility.some => OutputAttribution::Unknown,
            Some(OutputRisk::OwnOutput) => OutputAttribution::OwnResults,
            Some(OutputRisk::UnknownOutput | OutputRisk::ShowsFiles) => {
                OutputAttribution::OwnIfOnlySummary
            }
            _ => OutputAttribution::Unknown,
        }
    }

    pub(super) fn is_trusted(&self, check: &Check, output: &CheckOutput, report: &Report) -> bool {
        match self.attribution(check, output) {
            OutputAttribution::Alone | OutputAttribution::OwnResults => true,
            OutputAttribution::OwnIfOnlySummary => {
                let is_runner = check.kind() == Some(CheckKind::Test)
                    && !check.info.is_task
                    && !check.incidental;
                let is_done =
                    self.exits.of(check.step).code() == Some(0) && output.visibility.is_whole();
                // A reader joins a summary and a forged one right after it, so the real tests may all be the skipped ones.
                let may_be_joined = report.counts.skipped > 0 && self.is_followed(check, output);
                is_runner && is_done && report.summaries == 1 && !may_be_joined
            }
            OutputAttribution::Unknown => false,
        }
    }

    /// A task or a hook is known by what it turns out to run: `make check` may test, and `git commit` may lint.
    pub(super) fn learn_kinds(&mut self, check: &mut Check, output: &CheckOutput) {
        let step = &self.steps[check.step];
        let may_test = step.command.may_run_tests()
            && !step
                .words
                .iter()
                .any(|word| looks_like_summary(&word.to_string()));
        let has_tests =
            (output.report.as_ref()).is_some_and(|it| self.is_trusted(check, output, it));
        if has_tests && may_test && (check.incidental || check.kind().is_some()) {
            check.info.kinds.insert(0, CheckKind::Test);
            self.risks[check.step] = OutputRisk::RunsTests;
        }
        if check.incidental || (check.info.may_run_nothing && output.report.is_none()) {
            check
                .info
                .selectors
                .push(Selector::Unknown(check.label.clone()));
        }
        let runs_others = check.info.is_task || (check.incidental && check.kind().is_some());
        if runs_others && self.exits.of(check.step).is_success() {
            for announced in announced::checks(&output.text) {
                check.info.checks_types |= announced.checks_types;
                let is_new =
                    |kind: &CheckKind| *kind != CheckKind::Test && !check.info.kinds.contains(kind);
                check.info.kinds.extend(announced.kind().filter(is_new));
            }
        }
    }
}

pub(super) fn says_no_such_command(output: &CheckOutput) -> bool {
    output.report.is_none()
        && NO_SUCH_COMMAND
            .iter()
            .any(|text| output.text.contains(text))
}
