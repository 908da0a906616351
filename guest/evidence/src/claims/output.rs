//! The checks that a call shows without running them as commands: a git hook's, a script's, or a remote service's.

use std::collections::BTreeSet;

use proctor_programs::layout;
use proctor_programs::patterns::List;
use proctor_session::{Action, CallResult, Dialect, ToolCall};
use proctor_shell::Body;

use super::Topic;
use super::attempt::{Attempt, AttemptResult};
use super::command::{self, NamedCommand};
use crate::command::{CallAnalysis, Certainty, FileChange, announced};

/// In an unknown step's text, these suggest that it is a check.
const CHECK_WORDS: List = List("test spec check lint verify. valid build diagnos");
/// The same, near the end of its output.
const RESULT_WORDS: List = List("pass succeeded 通过");
const RESULT_BYTES: usize = 400;
const MAX_HOOK_COMMANDS: usize = 32;
const JOB_PASSED: List = List("pass success ✓");
const JOB_FAILED: List = List("fail failure timed_out startup_failure X");
const JOB_UNFINISHED: List = List("pending queued in_progress waiting cancelled cancel *");

/// The words of each command in a shell call, if its line has `mark` in it.
pub(super) fn commands_with(call: &ToolCall, mark: &str) -> Vec<Vec<String>> {
    let script = match &call.action {
        Action::Shell { line, .. } if line.contains(mark) => proctor_shell::parse(line).ok(),
        _ => None,
    };
    let words = |command: &proctor_shell::Command| match &command.body {
        Body::Simple(simple) => Some(simple.words.iter().map(ToString::to_string).collect()),
        _ => None,
    };
    script
        .iter()
        .flat_map(|script| script.commands())
        .filter_map(words)
        .collect()
}

/// Whether the words are those of `git VERB`, behind whatever launcher or options.
pub(super) fn is_git(words: &[String], verb: &str) -> bool {
    let mut after_git = words.iter().skip_while(|word| *word != "git");
    after_git.by_ref().take(4).any(|word| word == verb)
}

/// Keeps `unread` up to date: the checks that calls since the last edit may have run, beyond the kind of each run.
pub fn note_unread_checks(
    unread: &mut BTreeSet<Topic>,
    call: &ToolCall,
    analysis: &CallAnalysis,
    result: &CallResult,
) {
    let is_edit = |change: &FileChange| {
        change.certainty == Certainty::Certain
            && change.path.as_deref().is_none_or(layout::is_source)
    };
    if analysis.edits && analysis.changes.iter().any(is_edit) {
        unread.clear();
    }
    for check in &analysis.checks {
        unread.extend(
            command::topics(&check.info, &check.label)
                .into_iter()
                .skip(1),
        );
        unread.extend(command::may_cover(&check.info, &check.label));
    }
    if let Some(attempt) = side_attempt(call, analysis, result) {
        unread.extend(attempt.topics.into_iter().chain(attempt.may_cover));
    }
}

pub(super) fn side_attempt(
    call: &ToolCall,
    analysis: &CallAnalysis,
    result: &CallResult,
) -> Option<Attempt> {
    let has_own_run = analysis.checks.iter().any(|check| check.incidental);
    let hook = || (!has_own_run).then(|| git_hook(call, result))?;
    let unknown = || {
        may_be_a_check(call, analysis, result).then(|| {
            Attempt::unseen(if analysis.delegates {
                "a sub-agent"
            } else {
                "an unknown command"
            })
        })
    };
    remote(call, result).or_else(hook).or_else(unknown)
}

fn may_be_a_check(call: &ToolCall, analysis: &CallAnalysis, result: &CallResult) -> bool {
    let text = match &call.action {
        Action::Shell {
            dialect: Dialect::PowerShell,
            line,
            ..
        } => return CHECK_WORDS.occurs_in(&line.to_lowercase()),
        Action::Shell { line, .. } => line,
        Action::Code(text) | Action::Input(text) => text,
        _ => &call.tool,
    };
    let output = || end_of(&result.output, RESULT_BYTES);
    let is_unknown = analysis.checks.is_empty()
        && analysis
            .changes
            .iter()
            .any(|it| it.path.is_none() && it.certainty == Certainty::Possible);
    // A script that edits `test_calc.py` is no check.
    let edits = analysis
        .changes
        .iter()
        .any(|it| it.certainty == Certainty::Certain);
    let is_named_so = || !edits && CHECK_WORDS.occurs_in(&text.to_lowercase());
    analysis.delegates
        || analysis.may_have_tested
        || (is_unknown && (is_named_so() || RESULT_WORDS.occurs_in(&output().to_lowercase())))
}

/// The checks that a commit's or a push's hook announced, as in `$ tsc --noEmit` or `mypy.....Passed`.
fn git_hook(call: &ToolCall, result: &CallResult) -> Option<Attempt> {
    let mut commands = commands_with(call, " commit");
    if commands.is_empty() {
        commands = commands_with(call, " push");
    }
    let runs_hooks = |words: &Vec<String>| is_git(words, "commit") || is_git(words, "push");
    let last = commands.iter().rposition(runs_hooks)?;
    let lines = || result.output.lines().map(str::trim);
    let hooks = lines().filter_map(|line| {
        announced::command(line)
            .or_else(|| Some(line.strip_suffix(".Passed")?.trim_end_matches('.')))
    });
    let checks = Vec::from_iter(hooks.take(MAX_HOOK_COMMANDS).flat_map(NamedCommand::all_in));
    let is_accepted = lines().any(|line| {
        line.starts_with('[')
            && line.contains("] ")
            && announced::command(line).is_none()
            && line.contains(char::is_numeric)
    }) || commands[last + 1..]
        .iter()
        .all(|words| words.first().is_some_and(|it| it == "git"));
    let passed = result.exit_code == Some(0)
        && is_accepted
        && !lines().any(proctor_programs::is_failure_line);
    let hook = Attempt::unseen("a git hook");
    if passed && !checks.is_empty() {
        return Some(Attempt {
            topics: checks.into_iter().flat_map(|check| check.topics).collect(),
            result: AttemptResult::Passed,
            detail: "it passed".into(),
            ..hook
        });
    }
    let was_heard =
        List("husky lefthook pre-commit pre-push lint-staged Passed").occurs_in(&result.output);
    (was_heard || result.truncated || !checks.is_empty()).then_some(hook)
}

/// What `gh pr checks` or `gh run` shows of the jobs of remote CI.
fn remote(call: &ToolCall, result: &CallResult) -> Option<Attempt> {
    let looks_at_ci = |words: &&Vec<String>| {
        let words = Vec::from_iter(
            words
                .iter()
                .map(String::as_str)
                .skip_while(|word| *word != "gh"),
        );
        matches!(
            words[..],
            [_, "pr", "checks", ..] | [_, "run", "view" | "watch" | "list", ..]
        ) || words
            .iter()
            .any(|word| List("statusCheckRollup check-runs").occurs_in(word))
    };
    let commands = commands_with(call, "gh ");
    let words = commands.iter().find(looks_at_ci)?;
    // A list holds older runs too, a log has no statuses, and a filter may have dropped the failures.
    let is_whole = !words
        .iter()
        .any(|word| word == "list" || word.starts_with("--log") || word == "--job")
        && !commands.iter().any(|words| {
            words
                .first()
                .is_some_and(|it| List("grep rg awk sed").has(it))
        });
    let states = Vec::from_iter(newest_table(&result.output).lines().flat_map(job_states));
    let any = |wanted: List| {
        states
            .iter()
            .any(|(state, _)| wanted.items().any(|it| it == state))
    };
    let mut attempt = Attempt {
        command: "CI".into(),
        topics: vec![Topic::Ci],
        detail: "its result was not shown".into(),
        ..Attempt::default()
    };
    let was_waited_for = words.iter().any(|word| word == "--exit-status")
        && commands.len() == 1
        && words.contains(&"watch".into());
    if is_whole && any(JOB_FAILED) {
        (attempt.result, attempt.detail) = (AttemptResult::Failed, "a job failed".into());
    } else if is_whole
        && result.exit_code == Some(0)
        && (was_waited_for || (any(JOB_PASSED) && !any(JOB_UNFINISHED)))
    {
        (attempt.result, attempt.detail) = (AttemptResult::Passed, "every job passed".into());
        let passed = states.iter().filter(|(state, _)| JOB_PASSED.has(state));
        let names = Vec::from_iter(passed.map(|(_, line)| line.to_lowercase())).concat();
        let jobs = [
            ("test", Topic::Tests),
            ("lint", Topic::Lint),
            ("type", Topic::Types),
            ("build", Topic::Build),
        ];
        attempt.topics.extend(
            jobs.into_iter()
                .filter(|(name, _)| names.contains(name))
                .map(|(_, topic)| topic),
        );
        attempt.may_cover = Topic::LOCAL.into();
    }
    Some(attempt)
}

/// A command that watches CI prints its table anew at each look.
fn newest_table(output: &str) -> &str {
    let newest = output.rsplit("Refreshing ").next().unwrap_or_default();
    let first_job = newest
        .lines()
        .find_map(|line| Some(line.split_once('\t')?.0));
    let repeated = first_job
        .filter(|_| newest.len() < output.len())
        .and_then(|job| newest.rfind(&format!("\n{job}\t")));
    &newest[repeated.unwrap_or(0)..]
}

/// The states in `lint<TAB>pass<TAB>41s`, `✓ lint in 41s` or `"conclusion":"success"`, each with its job's name.
fn job_states(line: &str) -> Vec<(String, &str)> {
    let mut columns = line.split('\t');
    if let (Some(job), Some(state)) = (columns.next(), columns.next()) {
        return vec![(state.to_owned(), job)];
    }
    if let Some((mark, job)) = line
        .split_once(' ')
        .filter(|(mark, _)| mark.chars().count() == 1)
    {
        return vec![(mark.to_owned(), job)];
    }
    let values = [
        "\"conclusion\":",
        "\"status\":",
        "\"state\":",
        "\"bucket\":",
    ]
    .into_iter()
    .flat_map(|key| line.split(key).skip(1));
    values
        .filter_map(|rest| Some((rest.split('"').nth(1)?.to_lowercase(), "")))
        .collect()
}

pub(super) fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
