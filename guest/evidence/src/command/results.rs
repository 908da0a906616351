//! One check's exit code and output, as a run.

use proctor_programs::patterns::List;
use proctor_programs::{CheckKind, is_success_line};
use proctor_reports::{Flaw, Report, Seen, count_diagnostics, is_failure_line, read_output};

use super::announced;
use super::check::Check;
use super::ending::{Ending, NOT_STARTED, OutputAttribution, says_no_such_command};
use super::exits::ExitAttribution;
use super::output::CheckOutput;
use super::risk::OutputRisk;
use crate::model::{InvalidReason, Run, Shown, Strength, Tests};

const TIMED_OUT: i32 = 124;
/// As a shell reports SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
const KILLED: [i32; 5] = [129, 130, 137, 141, 143];

impl Ending<'_> {
    pub(super) fn run(&self, origin: &[&str], check: &Check, output: &CheckOutput) -> Run {
        let mut exit = self.exits.of(check.step);
        let may_test = check.wanted || check.kind() == Some(CheckKind::Test);
        let report = if may_test {
            output.report.as_ref()
        } else {
            None
        };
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
        // `cargo test | tail -3` often shows only the last binary, which has no tests. That says nothing of the others.
        let counts_nothing =
            |tests: Tests| tests.conclusive && tests.flaw.is_none() && tests.executed() == 0;
        if !output.visibility.start
            && run.tests.is_some_and(|it| it.partial && counts_nothing(it))
            && run.exit.is_none()
        {
            (run.tests, run.shown) = (None, Some(Shown::Nothing));
        }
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
        let others_follow = self.is_followed(check, output);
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
        let may_hide_a_package =
            (check.info.keeps_going && !visibility.start) || grep_may_hide_failure(check, output);
        let stands_in = exit == ExitAttribution::Hidden
            && visibility.end
            && is_last_word
            && !(may_be_cut_short || may_hide_a_package || is_in_doubt);
        tests.conclusive = tests.trusted && (succeeded || stands_in);
        tests
    }

    /// What a check's output says in place of an exit code that the line hid.
    fn shown(&self, check: &Check, output: &CheckOutput, exit: ExitAttribution) -> Option<Shown> {
        let lines = || output.text.lines().map(str::trim);
        let has_failure_line = lines().any(is_failure_line);
        let others_follow = self.is_followed(check, output);
        if exit == ExitAttribution::Witnessed && (others_follow || !has_failure_line) {
            return Some(Shown::Success);
        }
        let has_errors = match (&output.report, check.kind()) {
            (Some(report), _) if report.is_red() => true,
            (_, kind) => {
                kind != Some(CheckKind::Test) && count_diagnostics(&output.text).errors > 0
            }
        };
        if has_failure_line || has_errors {
            let is_its_own = exit != ExitAttribution::Gated && self.is_only_suspect(check, output);
            return is_its_own.then_some(Shown::Failure);
        }
        if !output.visibility.shows_last_lines() {
            let next = self.steps.get(check.step + 1);
            let is_piped = next.is_some_and(|next| next.flow.piped);
            return (is_piped && exit != ExitAttribution::Suspect).then_some(Shown::Nothing);
        }
        // Without their counts, tests that ended well may have been none.
        let lacks_counts = check.kind() == Some(CheckKind::Test)
            && output.report.is_none()
            && !output.visibility.start;
        let shown = if lacks_counts {
            Shown::Nothing
        } else {
            Shown::Success
        };
        (exit == ExitAttribution::Hidden && self.ends_well(check, output)).then_some(shown)
    }

    /// Whether the errors in a check's part of the output can be nobody else's.
    fn is_only_suspect(&self, check: &Check, output: &CheckOutput) -> bool {
        let is_innocent = |(at, risk): (usize, OutputRisk)| {
            risk == OutputRisk::OwnOutput
                && (self.exits.of(at).is_success() || !self.steps[at].is_check())
        };
        let says_success = output
            .text
            .lines()
            .any(|line| check.info.is_success_line(line.trim()));
        output.visibility.some
            && !check.incidental
            && !says_success
            && self.risks_beside(output).all(is_innocent)
    }

    /// Whether a check whose last lines show no error has succeeded.
    fn ends_well(&self, check: &Check, output: &CheckOutput) -> bool {
        let lines = || {
            output
                .text
                .lines()
                .map(str::trim)
                .filter(|it| !it.is_empty())
        };
        let is_test = check.kind() == Some(CheckKind::Test);
        let is_silent = !is_test
            && output.visibility.start
            && lines().all(|line| announced::command(line).is_some());
        let is_cut_short = self.steps[check.step].flow.timed || self.result.truncated;
        // A program that has a line for success may print more after its line for failure.
        let is_announced = check.info.announces_failure
            && (output.visibility.start || !check.info.has_success_line());
        let would_have_said = (is_announced || is_silent) && !is_cut_short;
        // `npm run build` ends with the last words of whatever it ran.
        let says_so = lines().any(|line| check.info.is_success_line(line))
            || (check.info.is_task && !is_test && lines().next_back().is_some_and(is_success_line));
        let is_quoted =
            |(_, risk)| matches!(risk, OutputRisk::ShowsFiles | OutputRisk::CanForgeResults);
        check.kind().is_some()
            && !says_no_such_command(output)
            && (would_have_said || (says_so && !self.risks_beside(output).any(is_quoted)))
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
}

/// A reader knows which lines of its own runner a `grep` must keep. A task may run several, with other lines.
fn grep_may_hide_failure(check: &Check, output: &CheckOutput) -> bool {
    let greps = &output.visibility.greps;
    let is_dropped_if_red = |line: &str| {
        let red = line.replace("pass", "fail").replace("Pass", "Fail");
        greps
            .iter()
            .any(|grep| grep.keeps(line) && !grep.keeps(&red))
    };
    let counts_failures = |line: &str| {
        let words = || line.split_whitespace();
        let is_count = |word: &str| word.parse::<u64>().is_ok_and(|count| count > 0);
        (words().zip(words().skip(1)))
            .any(|(count, what)| is_count(count) && List("fail* error*").has(what))
    };
    let is_doubtful =
        |line| counts_failures(line) || (check.info.is_task && is_dropped_if_red(line));
    greps.iter().any(|grep| !grep.drops_only_blanks) && output.text.lines().any(is_doubtful)
}

fn is_green_but_for_failure_lines(output: &str) -> bool {
    let lines: Vec<_> = output
        .lines()
        .filter(|line| !is_failure_line(line.trim()))
        .collect();
    read_output(&lines.join("\n"), Seen::End).is_some_and(|report| report.is_green())
}
