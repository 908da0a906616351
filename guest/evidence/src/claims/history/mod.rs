//! What a log shows of checks and changes. With no fingerprints, freshness follows from the order of the steps.

mod changes;
mod reach;
mod text_edit;
mod trees;

use std::collections::VecDeque;

use proctor_base::paths::{self, AbsPath};
use proctor_base::{Context, text};
use proctor_session::Action;

use self::changes::{Change, Changes};
use self::reach::{COMPILED, Reach};
use self::trees::{Trees, worktree_of};
use super::Topic;
use super::attempt::{Attempt, AttemptResult, MAX_ATTEMPTS, Since};
use super::command::{self, Breadth};
use super::output::{self, EndedCall, is_git};
use crate::command::{Check, FileChange};
use crate::model::{InvalidReason, MAX_LABEL_CHARS, Run};

/// How much of a prompt is searched for a pasted summary.
const PASTED_END_BYTES: usize = 600;

/// The checks and changes of a recorded session so far.
///
/// After `pytest`, an edit of `README.md` and `cargo fmt`, it holds one attempt and two changes. That attempt's
/// `since` is the worse of their effects: a formatter ran.
pub(crate) struct History {
    trees: Trees,
    /// Oldest first.
    attempts: VecDeque<(Attempt, Reach)>,
    changes: Changes,
    /// Attempts and changes are numbered in one sequence.
    count: u64,
    turn_start: u64,
    last_push: u64,
}

impl History {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            trees: Trees::new(context),
            attempts: VecDeque::new(),
            changes: Changes::default(),
            count: 0,
            turn_start: 0,
            last_push: 0,
        }
    }

    pub(crate) fn start_turn(&mut self) {
        self.turn_start = self.count;
    }

    pub(crate) fn note_prompt(&mut self, prompt: &str) {
        let end = output::end_of(prompt, PASTED_END_BYTES);
        if end.contains('\n') && proctor_reports::looks_like_summary(end) {
            self.push(Attempt::unseen("the user"), Reach::default());
        }
    }

    /// What is missing may have been an edit, or a check.
    pub(crate) fn note_gap(&mut self) {
        let number = self.next_number();
        self.changes
            .note_unknown(number, &self.trees.root, "part of the log since is missing");
        self.push(
            Attempt::unseen("a missing part of the log"),
            Reach::default(),
        );
    }

    /// `overlapped` says that another call may have changed files while this one ran.
    pub(crate) fn note_call(&mut self, ended: &EndedCall, runs: &[Run], overlapped: bool) {
        let EndedCall {
            call,
            result,
            analysis,
        } = *ended;
        let mut folder = self.trees.root.join(call.cwd.as_deref().unwrap_or("."));
        if let Action::Shell {
            workdir: Some(workdir),
            ..
        } = &call.action
        {
            folder = folder.join(workdir);
        }
        let (first, mut noted) = (self.count, 0);
        let finished = if result.background { &[] } else { runs };
        for (check, run) in analysis.checks.iter().zip(finished) {
            let before = analysis
                .changes
                .get(noted..check.changes_before)
                .unwrap_or_default();
            self.note_changes(before, ended, &folder);
            noted += before.len();
            self.note_check(check, run, overlapped);
        }
        self.note_changes(&analysis.changes[noted..], ended, &folder);
        self.changes.pair_stashes(ended, first);
        if analysis.delegates {
            let number = self.next_number();
            self.changes
                .note_unknown(number, &folder, "a sub-agent may have edited since");
        }
        let pushes = |words: &Vec<String>| is_git(words, "push") && !is_git(words, "stash");
        if ended.commands_with(" push").iter().any(pushes) {
            self.last_push = self.count;
        }
        if let Some(mut attempt) = ended.side_attempt() {
            if attempt.topics.contains(&Topic::Ci)
                && self.edits_after(self.last_push).next().is_some()
            {
                attempt.since = Since::MaybeCode("the last edit may not have been pushed".into());
            }
            self.push(attempt, Reach::default());
        }
    }

    /// The attempts as they stand now, newest first.
    pub(crate) fn attempts(&self) -> Vec<Attempt> {
        let covers_edits = self.are_edits_tested();
        let as_of_now = |(attempt, reach): &(Attempt, Reach)| Attempt {
            since: self.since(attempt.number, reach).max(attempt.since.clone()),
            in_this_turn: attempt.number > self.turn_start,
            covers_edits,
            ..attempt.clone()
        };
        self.attempts.iter().rev().map(as_of_now).collect()
    }

    fn note_changes(&mut self, changes: &[FileChange], call: &EndedCall, folder: &AbsPath) {
        for change in changes {
            let number = self.next_number();
            self.changes.note(number, change, call, folder, &self.trees);
        }
    }

    fn note_check(&mut self, check: &Check, run: &Run, overlapped: bool) {
        let mut run = run.clone();
        // The ledger has one workspace, and a session may work in several.
        if let Some(place) = &check.place {
            run.invalid.take_if(|it| *it == InvalidReason::Elsewhere);
            run.folder = self.trees.relative(place).to_owned();
        }
        let breadth = Breadth::of(&check.info, &run.folder);
        run.subset &= breadth < Breadth::All || check.incidental;
        let mut attempt = Attempt {
            topics: command::topics(&check.info, &check.label),
            may_cover: command::may_cover(&check.info, &check.label),
            breadth,
            since: check
                .place
                .as_ref()
                .and_then(|place| self.edits_elsewhere(place))
                .unwrap_or_default(),
            ..Attempt::of_run(&run)
        };
        if check.incidental {
            attempt.may_cover = Topic::LOCAL.into();
        }
        if overlapped {
            attempt.since = Since::MaybeCode("files may have changed while it ran".into());
        }
        let needs_compiling = |topic: &Topic| matches!(topic, Topic::Tests | Topic::Types);
        if attempt.result == AttemptResult::Passed
            && attempt.topics.iter().any(needs_compiling)
            && self
                .edits_after(0)
                .next()
                .is_some_and(|it| COMPILED.has(&it.path))
        {
            attempt.topics.extend([Topic::Build, Topic::Types]);
        }
        self.push(attempt, Reach::of(check));
    }

    /// A check at `place` shows nothing of work that was all done in another checkout.
    fn edits_elsewhere(&self, place: &AbsPath) -> Option<Since> {
        let (edit, tree) = (self.edits_after(0).next()?, self.trees.of(place));
        let mut changes = self
            .changes
            .after(0)
            .filter(|it| it.is_edit() || it.is_by_git());
        if changes.any(|it| self.trees.of(&it.path) == tree) {
            return None;
        }
        let why = format!(
            "the edits were made in {}",
            label(&self.trees.of(&edit.path))
        );
        let is_sure = worktree_of(&edit.path).is_some() || self.trees.is_scratch(&tree);
        Some(if is_sure {
            Since::Code(why)
        } else {
            Since::MaybeCode(why)
        })
    }

    /// Whether each edit of this turn was followed by a pass of the tests of its folder or package.
    fn are_edits_tested(&self) -> bool {
        let is_tested = |edit: &Change| {
            let mut later = self
                .attempts
                .iter()
                .rev()
                .take_while(|(it, _)| it.number > edit.number);
            later.any(|(it, reach)| {
                it.passed_tests() && it.breadth > Breadth::File && reach.holds(&edit.path)
            })
        };
        self.edits_after(self.turn_start).all(is_tested)
    }

    /// The certain edits of named code files in a checkout, newest first.
    fn edits_after(&self, number: u64) -> impl Iterator<Item = &Change> {
        let later = self.changes.after(number);
        later.filter(|it| it.is_edit() && !self.trees.is_scratch(&it.path))
    }

    /// The worst that happened after the attempt with this number.
    fn since(&self, number: u64, reach: &Reach) -> Since {
        let tree = reach.place.as_ref().map(|place| self.trees.of(place));
        let is_here = |path: &AbsPath| match reach.place.as_ref().zip(tree.as_ref()) {
            Some((place, _)) if paths::is_within(place, path) && worktree_of(path).is_none() => {
                true
            }
            Some((_, tree)) => *tree == self.trees.of(path),
            None => !self.trees.is_scratch(path),
        };
        let mut worst = Since::Nothing;
        if !self.changes.remembers_all_after(number) {
            worst = Since::MaybeCode("many steps followed".into());
        }
        for Change { path, effect, .. } in self.changes.after(number) {
            let effect = match (effect, is_here(path)) {
                (Since::Code(_), true) if !reach.may_miss(path) => return effect.clone(),
                (Since::Code(why), true) => Since::MaybeCode(why.clone()),
                (_, true) => effect.clone(),
                (Since::Code(_), false) if !self.trees.is_scratch(path) => {
                    Since::MaybeCode(format!("{} changed since", label(path)))
                }
                (_, false) => continue,
            };
            worst = worst.max(effect);
        }
        worst
    }

    fn push(&mut self, mut attempt: Attempt, reach: Reach) {
        attempt.number = self.next_number();
        // Two runs of a command with one result are enough, so a long series of them pushes out no other check.
        let is_repeated = |at: &usize| {
            let (earlier, _) = &self.attempts[*at];
            earlier.result == attempt.result
                && earlier.command == attempt.command
                && earlier.is_same_command(&attempt)
        };
        let third = (0..self.attempts.len()).rev().filter(is_repeated).nth(1);
        if let Some(at) = third.or((self.attempts.len() == MAX_ATTEMPTS).then_some(0)) {
            self.attempts.remove(at);
        }
        self.attempts.push_back((attempt, reach));
    }

    fn next_number(&mut self) -> u64 {
        self.count += 1;
        self.count
    }
}

fn label(path: &str) -> String {
    text::label(path, MAX_LABEL_CHARS)
}
