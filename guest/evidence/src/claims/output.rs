//! The checks that a call shows without running them as commands: a git hook's, a script's, or a remote service's.

use std::collections::BTreeSet;

use proctor_programs::patterns::List;
use proctor_programs::{is_failure_line, layout};
use proctor_session::{Action, CallResult, Dialect, ToolCall};
use proctor_shell::{Body, Command};

use super::attempt::{Attempt, AttemptResult};
use super::command::{self, NamedCommand};
use super::{Topic, remote};
use crate::command::{CallAnalysis, Certainty, FileChange, announced};

/// In an unknown step's text, these suggest that it is a check.
const CHECK_WORDS: List = List("test spec check lint verify. valid build diagnos");
/// The same, near the end of its output.
const RESULT_WORDS: List = List("pass succeeded 通过");
const RESULT_BYTES: usize = 400;
/// What the managers of git's hooks print.
const HOOK_WORDS: List = List("husky lefthook pre-commit pre-push lint-staged Passed");
const MAX_HOOK_COMMANDS: usize = 32;

/// A call, with its result and its concluded analysis.
#[derive(Clone, Copy)]
pub struct EndedCall<'a> {
    pub call: &'a ToolCall,
    pub result: &'a CallResult,
    pub analysis: &'a CallAnalysis,
}

impl EndedCall<'_> {
    /// Keeps `unread` up to date: the checks that calls since the last edit may have run, beyond the kind of each run.
    pub fn note_unread_checks(&self, unread: &mut BTreeSet<Topic>) {
        let is_edit = |it: &FileChange| {
            it.certainty == Certainty::Certain && it.path.as_deref().is_none_or(layout::is_source)
        };
        if self.analysis.edits && self.analysis.changes.iter().any(is_edit) {
            unread.clear();
        }
        for check in &self.analysis.checks {
            unread.extend(
                command::topics(&check.info, &check.label)
                    .into_iter()
                    .skip(1),
            );
            unread.extend(command::may_cover(&check.info, &check.label));
        }
        if let Some(attempt) = self.side_attempt() {
            unread.extend(attempt.topics.into_iter().chain(attempt.may_cover));
        }
    }

    /// What it shows of checks, apart from its runs.
    pub(super) fn side_attempt(&self) -> Option<Attempt> {
        let CallAnalysis {
            checks, delegates, ..
        } = self.analysis;
        if *delegates {
            Some(Attempt::unseen("a sub-agent"))
        } else if self.result.background {
            (!checks.is_empty() || self.may_be_a_check())
                .then(|| Attempt::unseen("a command in the background"))
        } else {
            remote::attempt(&self.commands_with("gh "), self.result)
                .or_else(|| self.git_hook())
                .or_else(|| {
                    self.may_be_a_check()
                        .then(|| Attempt::unseen("an unknown command"))
                })
        }
    }

    /// The words of each of its commands, if it is a shell line with `mark` in it.
    pub(super) fn commands_with(&self, mark: &str) -> Vec<Vec<String>> {
        let script = match &self.call.action {
            Action::Shell { line, .. } if line.contains(mark) => proctor_shell::parse(line).ok(),
            _ => None,
        };
        let words = |command: &Command| match &command.body {
            Body::Simple(simple) => Some(simple.words.iter().map(ToString::to_string).collect()),
            _ => None,
        };
        script
            .iter()
            .flat_map(|it| it.commands())
            .filter_map(words)
            .collect()
    }

    fn may_be_a_check(&self) -> bool {
        let Self {
            call,
            result,
            analysis,
        } = self;
        let has = |words: List, text: &str| words.occurs_in(&text.to_lowercase());
        let text = match &call.action {
            Action::Shell {
                dialect: Dialect::PowerShell,
                line,
                ..
            } => return has(CHECK_WORDS, line),
            Action::Shell { line: text, .. } | Action::Code(text) | Action::Input(text) => text,
            _ => &call.tool,
        };
        let changes = || analysis.changes.iter();
        let is_unknown = analysis.checks.is_empty()
            && changes().any(|it| it.path.is_none() && it.certainty == Certainty::Possible);
        // A script that edits `test_calc.py` is no check.
        let is_named_so =
            || changes().all(|it| it.certainty != Certainty::Certain) && has(CHECK_WORDS, text);
        analysis.may_have_tested
            || (is_unknown
                && (is_named_so() || has(RESULT_WORDS, end_of(&result.output, RESULT_BYTES))))
    }

    /// The checks that a commit's or a push's hook announced, as in `$ tsc --noEmit` or `mypy.....Passed`.
    fn git_hook(&self) -> Option<Attempt> {
        if self.analysis.checks.iter().any(|check| check.incidental) {
            return None;
        }
        let mut commands = [" commit", " push", "pre-commit run"]
            .into_iter()
            .map(|mark| self.commands_with(mark));
        let commands = commands.find(|it| !it.is_empty())?;
        let runs_hooks = |words: &Vec<String>| {
            is_git(words, "commit")
                || is_git(words, "push")
                || words.windows(2).any(|it| it == ["pre-commit", "run"])
        };
        let last = commands.iter().rposition(runs_hooks)?;
        let CallResult {
            output,
            exit_code,
            truncated,
            ..
        } = self.result;
        let lines = || output.lines().map(str::trim);
        let named =
            lines().filter_map(|line| announced::command(line).or_else(|| passed_hook(line)));
        let checks = Vec::from_iter(named.take(MAX_HOOK_COMMANDS).flat_map(NamedCommand::all_in));
        let only_git_follows = commands[last + 1..]
            .iter()
            .all(|words| words.iter().any(|it| it == "git"));
        let passed = *exit_code == Some(0)
            && (only_git_follows || lines().any(is_new_commit))
            && !lines().any(is_failure_line);
        let hook = Attempt::unseen("a git hook");
        if passed && !checks.is_empty() {
            return Some(Attempt {
                topics: checks.into_iter().flat_map(|check| check.topics).collect(),
                result: AttemptResult::Passed,
                detail: "it passed".into(),
                ..hook
            });
        }
        (*truncated
            || !checks.is_empty()
            || HOOK_WORDS.occurs_in(output)
            || proctor_reports::looks_like_summary(end_of(output, RESULT_BYTES)))
        .then_some(hook)
    }
}

/// Whether the words are those of `git VERB`, behind whatever launcher or options.
pub(super) fn is_git(words: &[String], verb: &str) -> bool {
    let from_git = words.iter().skip_while(|word| *word != "git");
    from_git.take(4).any(|word| word == verb)
}

pub(super) fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn passed_hook(line: &str) -> Option<&str> {
    Some(line.strip_suffix(".Passed")?.trim_end_matches('.'))
}

/// `[main 1a2b3c4] Fix the sum`
fn is_new_commit(line: &str) -> bool {
    let head = line
        .strip_prefix('[')
        .and_then(|it| it.split_once("] ")?.0.rsplit_once(' '));
    head.is_some_and(|(_, hash)| hash.chars().all(|it| it.is_ascii_hexdigit()))
}
