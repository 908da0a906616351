//! From a call's exit code and output to a run of each of its checks.

use proctor_programs::patterns::List;
use proctor_programs::{CheckInfo, CheckKind, Selector, describe, is_failure_line};
use proctor_reports::{Flaw, Report, Seen, count_diagnostics, looks_like_summary, read_output};
use proctor_session::{CallResult, ToolCall};
use proctor_shell::Body;

use super::CallAnalysis;
use super::changes::{Certainty, FileChange, Writes};
use super::check::Check;
use super::exits::{ExitAttribution, Exits};
use super::output::{CheckOutput, Sections};
use super::risk::{self, OutputRisk};
use super::step::Step;
use crate::model::{InvalidReason, Run, Shown, Source, Strength, Tests};

const TIMED_OUT: i32 = 124;
const NOT_STARTED: [i32; 2] = [126, 127];
/// As a shell reports SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
const KILLED: [i32; 5] = [129, 130, 137, 141, 143];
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
/// The lines of an output that are searched for the commands that a task ran.
const MAX_ANNOUNCED_COMMANDS: usize = 32;

/// Whose are the test results in a check's part of the output?
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum OutputAttribution {
    /// Nothing else of note was printed: `cd api && pytest`.
    Alone,
    /// Its own, among other steps' messages: `cargo clippy && cargo test`.
    OwnResults,
    /// Its own if it is sure to have printed a summary, and there is only one: `cat calc.py && pytest`.
    OwnIfOnlySummary,
    /// They may be another step's: `cat old.log; pytest`.
    Unknown,
}

/// A call's end, as all of its checks see it.
struct Ending<'a> {
    steps: &'a [Step],
    result: &'a CallResult,
    exits: Exits<'a>,
    risks: Vec<OutputRisk>,
}

impl CallAnalysis {
    /// Reads the call's end, and gives one run for each check that remains: those that never ran are dropped.
    /// The caller dates the runs and binds them to content.
    pub fn conclude(&mut self, origin: &[&str], call: &ToolCall, result: &CallResult) -> Vec<Run> {
        let steps = &self.line.steps;
        if steps.is_empty() {
            return Vec::new();
        }
        let sections = Sections::new(steps, &result.output, result.truncated);
        let mut ending = Ending::new(steps, &self.changes, result);
        if let Some(code) = result.exit_code {
            ending.exits.note_code(&self.line.status, code, true);
        }
        sections.inform(&mut ending.exits);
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
        self.changes.retain_mut(|change| ending.settle(change));
        for check in &mut self.checks {
            check.changes_before = self.changes.partition_point(|it| it.step <= check.step);
        }
        runs
    }
}

impl<'a> Ending<'a> {
    fn new(steps: &'a [Step], changes: &[FileChange], result: &'a CallResult) -> Self {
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
    fn note_signs_of_life(&mut self, check: &Check, output: &CheckOutput) {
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
    fn drop_if_never_run(&mut self, check: &Check, output: &CheckOutput) -> bool {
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

    fn was_not_found(&self, check: &Check, output: &CheckOutput) -> bool {
        let exit = self.exits.of(check.step);
        let says_so = output.text.lines().count() <= MAX_REFUSAL_LINES
            && NO_SUCH_COMMAND
                .iter()
                .any(|text| output.text.contains(text))
            && self.risks_beside(output).next().is_none();
        exit.code().is_some_and(|code| NOT_STARTED.contains(&code))
            || (says_so && output.report.is_none() && !exit.is_success())
    }

    /// The other steps that may have printed something of note into a check's part of the output.
    fn risks_beside(&self, output: &CheckOutput) -> impl Iterator<Item = (usize, OutputRisk)> {
        let risks = output.neighbours.iter().map(|at| (*at, self.risks[*at]));
        risks.filter(|(at, risk)| {
            *risk != OutputRisk::None && self.exits.of(*at) != ExitAttribution::Skipped
        })
    }

    fn attribution(&self, check: &Check, output: &CheckOutput) -> OutputAttribution {
        let is_first_voice =
            |at: usize| at < check.step && self.exits.has_started(check.step) && !check.incidental;
        let risks = self.risks_beside(output).map(|(at, risk)| match risk {
            OutputRisk::UnknownOutput if is_first_voice(at) => OutputRisk::OwnOutput,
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

    fn is_trusted(&self, check: &Check, output: &CheckOutput, report: &Report) -> bool {
        match self.attribution(check, output) {
            OutputAttribution::Alone | OutputAttribution::OwnResults => true,
            OutputAttribution::OwnIfOnlySummary => {
                let is_runner = check.kind() == Some(CheckKind::Test)
                    && !check.info.is_task
                    && !check.incidental;
                let is_done =
                    self.exits.of(check.step).code() == Some(0) && output.visibility.is_whole();
                is_runner && is_done && report.summaries == 1
            }
            OutputAttribution::Unknown => false,
        }
    }

    /// A task or a hook is known by what it turns out to run: `make check` may test, and `git commit` may lint.
    fn learn_kinds(&mut self, check: &mut Check, output: &CheckOutput) {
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
        if check.incidental {
            check
                .info
                .selectors
                .push(Selector::Unknown(check.label.clone()));
        }
        let runs_others = check.info.is_task || (check.incidental && check.kind().is_some());
        if runs_others && self.exits.of(check.step).is_success() {
            for announced in announced_checks(&output.text) {
                check.info.checks_types |= announced.checks_types;
                let is_new =
                    |kind: &CheckKind| *kind != CheckKind::Test && !check.info.kinds.contains(kind);
                check.info.kinds.extend(announced.kind().filter(is_new));
            }
        }
    }

    fn run(&self, origin: &[&str], check: &Check, output: &CheckOutput) -> Run {
        let mut exit = self.exits.of(check.step);
        let may_test = check.wanted || check.kind() == Some(CheckKind::Test);
        let report = output.report.as_ref().filter(|_| may_test);
        // A commit can fail for many reasons other than its hook's tests.
        if check.incidental && exit.code().is_some_and(|code| code != 0) {
            exit = ExitAttribution::Suspect;
        }
        let shown = exit
            .code()
            .map_or_else(|| self.shown(check, output, exit), |_| None);
        let is_alone = self.attribution(check, output) == OutputAttribution::Alone;
        let is_whole = output.visibility.is_whole();
        let mut run = Run {
            label: check.label.clone(),
            identity: check.identity.clone(),
            suite: check.suite.clone(),
            folder: check.folder.to_string(),
            kind: check.kind(),
            subset: check.is_subset(|| None),
            selects: !check.info.selectors.is_empty(),
            invalid: check
                .invalid
                .clone()
                .or_else(|| self.unfinished(check, output, exit)),
            exit: exit.code(),
            shown,
            tests: report.map(|report| self.tests(check, output, report, exit, shown)),
            output_complete: is_whole,
            diagnostics: (check.wanted && is_whole && is_alone)
                .then(|| count_diagnostics(&output.text)),
            ..Run::blank(origin)
        };
        if matches!(exit, ExitAttribution::Echoed(_)) {
            run.weaken(Strength::Medium);
        }
        run
    }

    fn tests(
        &self,
        check: &Check,
        output: &CheckOutput,
        report: &Report,
        exit: ExitAttribution,
        shown: Option<Shown>,
    ) -> Tests {
        let (step, visibility) = (&self.steps[check.step], &output.visibility);
        let mut tests = Tests::from(report.clone());
        tests.trusted = self.is_trusted(check, output, report);
        tests.partial |= !visibility.end || (report.is_red() && check.info.fails_fast);
        let succeeded = exit.is_success() || shown == Some(Shown::Success);
        // With a line for each test, a package that names none has run none.
        if visibility.is_whole()
            && !check.info.is_task
            && step.words.iter().any(|it| it.literal() == Some("-v"))
        {
            tests.counts.passed -= report.unlisted.min(tests.counts.passed);
        }
        // A filter or the client took the rest away, and the check is known to have ended well.
        if succeeded
            && !visibility.is_whole()
            && matches!(tests.flaw, Some(Flaw::CutOff | Flaw::Inconsistent))
        {
            (tests.flaw, tests.partial) = (None, true);
        }
        let others_follow = self.risks_beside(output).any(|(at, _)| at > check.step);
        // A task runner's failure line after green tests may be about the next check.
        let is_in_doubt = others_follow
            && exit.code().is_none_or(|code| code == 0)
            && tests.flaw == Some(Flaw::UncountedFailure)
            && is_green_but_for_failure_lines(&output.text);
        if is_in_doubt {
            tests.flaw = None;
        }
        let is_last_word =
            report.closing || (report.complete && (others_follow || check.incidental));
        // Go prints no closing line, so a run that `timeout` or the client cut short looks complete.
        let may_be_cut_short =
            !report.closes_with_summary && (step.flow.timed || self.result.truncated);
        let may_hide_a_package = check.info.keeps_going && !visibility.start;
        let stands_in = exit == ExitAttribution::Hidden
            && visibility.end
            && is_last_word
            && !(may_be_cut_short || may_hide_a_package || is_in_doubt);
        tests.conclusive = tests.trusted && (succeeded || stands_in);
        tests
    }

    /// What a check's output says in place of an exit code that the line hid.
    fn shown(&self, check: &Check, output: &CheckOutput, exit: ExitAttribution) -> Option<Shown> {
        if exit == ExitAttribution::Witnessed {
            return Some(Shown::Success);
        }
        let lines = || output.text.lines().map(str::trim);
        let is_test = check.kind() == Some(CheckKind::Test);
        let says_success = lines().any(|line| check.info.is_success_line(line));
        let has_errors = !is_test && count_diagnostics(&output.text).errors > 0;
        let is_red = output.report.as_ref().is_some_and(Report::is_red);
        if lines().any(is_failure_line) || has_errors || is_red {
            let is_innocent = |(at, risk): (usize, OutputRisk)| {
                risk == OutputRisk::OwnOutput
                    && (self.exits.of(at).is_success() || !self.steps[at].is_check())
            };
            let is_its_own =
                self.risks_beside(output).all(is_innocent) && exit != ExitAttribution::Gated;
            return (is_its_own && output.visibility.some && !says_success && !check.incidental)
                .then_some(Shown::Failure);
        }
        if !output.visibility.shows_last_lines() {
            let is_piped = self
                .steps
                .get(check.step + 1)
                .is_some_and(|next| next.flow.piped);
            return (is_piped && exit != ExitAttribution::Suspect).then_some(Shown::Nothing);
        }
        let may_be_silent = !is_test
            || output
                .visibility
                .greps
                .iter()
                .any(|grep| !grep.keeps("ok  "));
        let is_silent =
            may_be_silent && lines().all(|line| line.is_empty() || announced(line).is_some());
        let is_quoted = self
            .risks_beside(output)
            .any(|(_, risk)| risk >= OutputRisk::ShowsFiles && risk != OutputRisk::RunsTests);
        let is_cut_short = self.steps[check.step].flow.timed || self.result.truncated;
        let would_have_said =
            check.kind().is_some() && (check.info.announces_failure || is_silent) && !is_cut_short;
        let is_refused = NO_SUCH_COMMAND
            .iter()
            .any(|text| output.text.contains(text))
            && output.report.is_none();
        (exit == ExitAttribution::Hidden
            && !is_refused
            && (would_have_said || (says_success && !is_quoted)))
            .then_some(Shown::Success)
    }

    fn unfinished(
        &self,
        check: &Check,
        output: &CheckOutput,
        exit: ExitAttribution,
    ) -> Option<InvalidReason> {
        let result = self.result;
        match exit.code().or(result.exit_code) {
            _ if result.background => Some(InvalidReason::Background),
            _ if result.interrupted => Some(InvalidReason::Interrupted),
            Some(TIMED_OUT) if self.steps[check.step].flow.timed => Some(InvalidReason::TimedOut),
            Some(code) if KILLED.contains(&code) => Some(InvalidReason::Interrupted),
            Some(code) if NOT_STARTED.contains(&code) && exit.code().is_some() => {
                Some(InvalidReason::NotStarted)
            }
            _ if exit.code().is_none() && self.was_not_found(check, output) => {
                Some(InvalidReason::NotStarted)
            }
            _ => None,
        }
    }

    /// Weighs a change by whether its step ran and succeeded. False if it was not made.
    fn settle(&self, change: &mut FileChange) -> bool {
        let step = &self.steps[change.step];
        let exit = self.exits.of(change.step);
        let is_undone = step
            .words
            .get(1)
            .is_some_and(|it| it.literal() == Some("stash"))
            && self.steps.iter().any(|it| {
                it.words
                    .iter()
                    .any(|word| List("pop apply").has(&word.to_string()))
            })
            && self.steps.iter().all(|it| !it.is_check());
        if is_undone || !(exit.is_success() || exit == ExitAttribution::Hidden) {
            change.certainty = change.certainty.min(Certainty::Possible);
        }
        let says_unchanged = |line: &str| step.command.invocation.is_unchanged_line(line.trim());
        let is_unchanged = change.path.is_none()
            && change.certainty == Certainty::Certain
            && self.result.output.lines().any(says_unchanged);
        exit != ExitAttribution::Skipped && !is_unchanged
    }
}

fn is_green_but_for_failure_lines(output: &str) -> bool {
    let lines: Vec<_> = output
        .lines()
        .filter(|line| !is_failure_line(line.trim()))
        .collect();
    read_output(&lines.join("\n"), Seen::End).is_some_and(|report| report.is_green())
}

/// The command in a line such as `$ tsc --noEmit`, `[lint] $ eslint .` or `> vite build`.
pub(crate) fn announced(line: &str) -> Option<&str> {
    let after_name = line
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "));
    let line = after_name.map_or(line, |(_, rest)| rest);
    line.strip_prefix("$ ").or(line.strip_prefix("> "))
}

/// The checks among the commands that a task runner announced.
fn announced_checks(output: &str) -> Vec<CheckInfo> {
    let lines = output
        .lines()
        .filter_map(announced)
        .take(MAX_ANNOUNCED_COMMANDS);
    let scripts: Vec<_> = lines
        .filter_map(|line| proctor_shell::parse(line).ok())
        .collect();
    let commands = scripts.iter().flat_map(|script| script.commands());
    let check = |command: &proctor_shell::Command| match &command.body {
        Body::Simple(simple) => describe(&simple.words).check,
        _ => None,
    };
    commands.filter_map(check).collect()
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
