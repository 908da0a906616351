//! What a log shows of checks and changes. With no fingerprints, freshness follows from the order of the steps.

use std::collections::VecDeque;

use proctor_base::paths::{self, AbsPath};
use proctor_base::{Context, text};
use proctor_programs::patterns::List;
use proctor_programs::{Selector, layout};
use proctor_session::{Action, CallResult, TextEdit, ToolCall};

use super::attempt::{Attempt, AttemptResult, MAX_ATTEMPTS, Since};
use super::command::{self, Breadth};
use super::output::{self, commands_with, is_git};
use super::{Topic, text_edit};
use crate::command::{CallAnalysis, Certainty, Check, FileChange};
use crate::model::{InvalidReason, MAX_LABEL_CHARS, Run};

/// An attempt with more changes after it than this is not known to be fresh.
const MAX_CHANGES: usize = 1024;
/// How much of a prompt is searched for a pasted summary.
const PASTED_END_BYTES: usize = 600;
/// In these languages, tests that ran were compiled.
const COMPILED: List =
    List("*.c *.cc *.cpp *.cs *.dart *.ex *.fs *.go *.hs *.java *.kt *.rs *.scala *.swift *.zig");
/// Few checks read these.
const TOOL_SETTINGS: List = List("/.git /.claude/ /.codex/ /.vscode/ /.idea/ /.changeset/");
/// An unknown tool with one of these in its name reads, or works on a service, unless it also has one of the next.
const REMOTE_TOOLS: List =
    List("get list search read query fetch find resolve issue comment pull_request document");
const EDITING_TOOLS: List = List("write edit replace insert patch rename move file symbol exec");
const TEMP_FOLDERS: [&str; 4] = ["/tmp", "/private", "/var", "/dev"];

/// The checks and changes of a recorded session so far.
pub(crate) struct History {
    root: AbsPath,
    home: AbsPath,
    /// Oldest first. Attempts and changes are numbered in one sequence.
    attempts: VecDeque<Logged>,
    changes: VecDeque<Change>,
    count: u64,
    turn_start: u64,
    last_push: u64,
}

struct Logged {
    attempt: Attempt,
    place: Option<AbsPath>,
}

struct Change {
    number: u64,
    /// A file, or the folder of a step that names none.
    path: AbsPath,
    is_file: bool,
    effect: Since,
    /// How it can be taken back.
    undo: Option<Undo>,
    /// The change that took it back, or that it took back.
    twin: Option<u64>,
}

enum Undo {
    Edit(TextEdit),
    Stash,
}

impl History {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            root: context.root.as_ref().unwrap_or(&context.cwd).clone(),
            home: context.home.clone(),
            attempts: VecDeque::new(),
            changes: VecDeque::new(),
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
            self.attempt(Attempt::unseen("the user"), None);
        }
    }

    /// What is missing may have been an edit, or a check.
    pub(crate) fn note_gap(&mut self) {
        self.change(
            self.root.clone(),
            false,
            Since::MaybeCode("part of the log since is missing".into()),
        );
        self.attempt(Attempt::unseen("a missing part of the log"), None);
    }

    /// Notes a concluded call. `overlapped` says that another call may have changed files while it ran.
    pub(crate) fn note_call(
        &mut self,
        call: &ToolCall,
        result: &CallResult,
        analysis: &CallAnalysis,
        runs: &[Run],
        overlapped: bool,
    ) {
        let folder = match (
            &call.action,
            call.cwd.as_deref().map_or(self.root.clone(), AbsPath::new),
        ) {
            (
                Action::Shell {
                    workdir: Some(workdir),
                    ..
                },
                cwd,
            ) => cwd.join(workdir),
            (_, cwd) => cwd,
        };
        let first = self.count;
        let mut noted = 0;
        for (check, run) in analysis.checks.iter().zip(runs) {
            let before = analysis
                .changes
                .get(noted..check.changes_before)
                .unwrap_or_default();
            before
                .iter()
                .for_each(|change| self.note_change(change, &folder, call, result, analysis));
            noted += before.len();
            if !result.background {
                self.note_check(check, run);
            }
        }
        let after = &analysis.changes[noted..];
        after
            .iter()
            .for_each(|change| self.note_change(change, &folder, call, result, analysis));
        self.pair_stashes(call, first);
        if analysis.delegates {
            self.change(
                folder.clone(),
                false,
                Since::MaybeCode("a sub-agent may have edited since".into()),
            );
        }
        if commands_with(call, "push")
            .iter()
            .any(|words| is_git(words, "push") && !is_git(words, "stash"))
        {
            self.last_push = self.count;
        }
        if let Some(mut attempt) = output::side_attempt(call, analysis, result) {
            if attempt.topics.contains(&Topic::Ci)
                && self.edits_after(self.last_push).next().is_some()
            {
                attempt.since = Since::MaybeCode("the last edit may not have been pushed".into());
            }
            self.attempt(attempt, None);
        } else if result.background && !runs.is_empty() {
            self.attempt(Attempt::unseen("a command in the background"), None);
        }
        for logged in self
            .attempts
            .iter_mut()
            .rev()
            .take_while(|it| overlapped && it.attempt.number > first)
        {
            logged.attempt.since = Since::MaybeCode("files may have changed while it ran".into());
        }
    }

    /// The attempts as they stand now, newest first.
    pub(crate) fn attempts(&self) -> Vec<Attempt> {
        let as_of_now = |logged: &Logged| Attempt {
            since: self.since(logged).max(logged.attempt.since.clone()),
            in_this_turn: logged.attempt.number > self.turn_start,
            ..logged.attempt.clone()
        };
        self.attempts.iter().rev().map(as_of_now).collect()
    }

    fn note_check(&mut self, check: &Check, run: &Run) {
        let (mut run, place) = (run.clone(), check.place.clone());
        let tree = place.as_ref().map(|place| self.tree_of(place));
        // The ledger has one workspace, and a session may work in several.
        if let Some((place, tree)) = place.as_ref().zip(tree.as_ref()) {
            run.invalid.take_if(|it| *it == InvalidReason::Elsewhere);
            run.folder = paths::below(tree, place).unwrap_or_default().to_owned();
        }
        let breadth = Breadth::of(&check.info, &run.folder);
        run.subset &= breadth < Breadth::All || check.incidental;
        let mut attempt = Attempt {
            topics: command::topics(&check.info, &check.label),
            may_cover: command::may_cover(
                &check.info,
                if check.incidental {
                    "all"
                } else {
                    &check.label
                },
            ),
            breadth,
            covers_edits: self.covers_edits(check),
            ..Attempt::of_run(&run)
        };
        let last_edit = self.edits_after(0).next();
        if attempt.result == AttemptResult::Passed
            && attempt.topics.contains(&Topic::Tests)
            && last_edit.is_some_and(|edit| COMPILED.has(&edit.path))
        {
            attempt.topics.extend([Topic::Build, Topic::Types]);
        }
        // A check shows nothing of work that was done in another checkout.
        if let Some((edit, tree)) = last_edit.zip(tree)
            && self
                .changes
                .iter()
                .all(|it| !matches!(it.effect, Since::Code(_)) || self.tree_of(&it.path) != tree)
        {
            let change = format!(
                "the edits were made in {}",
                label(&self.tree_of(&edit.path))
            );
            let is_worktree = worktree_of(&edit.path).is_some() || self.is_scratch(&tree);
            attempt.since = if is_worktree {
                Since::Code(change)
            } else {
                Since::MaybeCode(change)
            };
        }
        self.attempt(attempt, place);
    }

    /// Whether all the code that was edited since the last wide run of the tests lies where `check` looks.
    fn covers_edits(&self, check: &Check) -> bool {
        let Some(place) = &check.place else {
            return false;
        };
        let is_wide_pass = |it: &&Attempt| {
            it.topics.contains(&Topic::Tests)
                && it.breadth.is_wide()
                && it.result == AttemptResult::Passed
        };
        let last_wide = self
            .attempts
            .iter()
            .rev()
            .map(|it| &it.attempt)
            .find(is_wide_pass);
        let parts = Vec::from_iter(check.info.selectors.iter().filter_map(
            |selector| match selector {
                Selector::Path(part) | Selector::Package(part) => {
                    Some(part.trim_end_matches("..."))
                }
                _ => None,
            },
        ));
        let is_covered = |edit: &Change| {
            let is_in = |part: &&str| {
                let package = part.rsplit('/').next().unwrap_or_default();
                paths::is_within(&place.join(part), &edit.path)
                    || edit
                        .path
                        .split('/')
                        .any(|it| !it.is_empty() && it == package)
            };
            paths::is_within(place, &edit.path) && (parts.is_empty() || parts.iter().any(is_in))
        };
        self.edits_after(last_wide.map_or(0, |it| it.number).max(self.turn_start))
            .all(is_covered)
    }

    /// The certain edits of named code files in a project, newest first.
    fn edits_after(&self, number: u64) -> impl Iterator<Item = &Change> {
        let later = self
            .changes
            .iter()
            .rev()
            .take_while(move |it| it.number > number);
        later.filter(|it| {
            it.is_file && matches!(it.effect, Since::Code(_)) && !self.is_scratch(&it.path)
        })
    }

    fn note_change(
        &mut self,
        change: &FileChange,
        folder: &AbsPath,
        call: &ToolCall,
        result: &CallResult,
        analysis: &CallAnalysis,
    ) {
        let Some(path) = &change.path else {
            let (step, tool) = (&analysis.label, call.tool.to_lowercase());
            if matches!(call.action, Action::Unknown(_))
                && REMOTE_TOOLS.occurs_in(&tool)
                && !EDITING_TOOLS.occurs_in(&tool)
            {
                return;
            }
            let effect = match change.certainty {
                Certainty::Formatting => Since::Layout("a formatter ran since".into()),
                Certainty::Possible => {
                    Since::MaybeCode(format!("a later step ({step}) may have changed files"))
                }
                Certainty::Certain => Since::Code(format!("a later step ({step}) changed files")),
            };
            return self.change(folder.clone(), false, effect);
        };
        let relative = paths::below(&self.tree_of(path), path).unwrap_or(path);
        let name = label(relative);
        let edits = Vec::from_iter(
            result
                .edits
                .iter()
                .filter(|edit| folder.join(&edit.path) == *path),
        );
        // What a shell removes is most often a scratch file or a build's output.
        let is_tidying = || {
            commands_with(call, "rm ")
                .iter()
                .any(|words| words.first().is_some_and(|it| it == "rm"))
        };
        let is_code = match call.action {
            Action::Files(_) => layout::is_source(relative),
            _ => {
                layout::is_written_by_hand(relative) && (layout::is_test(relative) || !is_tidying())
            }
        };
        let effect = if layout::is_output(relative) {
            return;
        } else if layout::is_prose(relative) {
            Since::Prose(name)
        } else if !edits.is_empty() && edits.iter().all(|edit| text_edit::is_cosmetic(edit)) {
            Since::Layout(format!("comments or white space in {name} changed since"))
        } else if change.certainty == Certainty::Certain
            && is_code
            && !TOOL_SETTINGS.occurs_in(&format!("/{relative}"))
        {
            Since::Code(format!("{name} changed since"))
        } else {
            Since::MaybeCode(format!("{name} may have changed since"))
        };
        self.change(path.clone(), true, effect);
        if let [edit] = edits[..] {
            let is_undone = |undo: &Undo| matches!(undo, Undo::Edit(earlier) if text_edit::undoes(edit, earlier));
            self.pair(self.count, Undo::Edit(edit.clone()), is_undone);
        }
    }

    /// To show that a new test fails without the fix, agents stash the fix and bring it back.
    fn pair_stashes(&mut self, call: &ToolCall, first: u64) {
        let mut stashes = commands_with(call, "stash");
        stashes.retain(|words| {
            is_git(words, "stash") && !words.iter().any(|it| List("list show drop clear").has(it))
        });
        let of_call = self
            .changes
            .iter()
            .rev()
            .take_while(|it| it.number > first && !stashes.is_empty());
        let numbers = Vec::from_iter(of_call.filter(|it| !it.is_file).map(|it| it.number));
        if numbers.len() == stashes.len() {
            for (&number, words) in numbers.iter().rev().zip(&stashes) {
                let restores = words.iter().any(|it| it == "pop" || it == "apply");
                self.pair(number, Undo::Stash, |undo| {
                    restores && matches!(undo, Undo::Stash)
                });
            }
        }
    }

    /// Makes twins of the change with this number and the one that it takes back. With none, it keeps `undo`.
    fn pair(&mut self, number: u64, undo: Undo, takes_back: impl Fn(&Undo) -> bool) {
        let mut changes = self
            .changes
            .iter_mut()
            .rev()
            .skip_while(|it| it.number > number);
        let Some(change) = changes.next() else { return };
        match changes.find(|it| it.twin.is_none() && it.undo.as_ref().is_some_and(&takes_back)) {
            Some(earlier) => {
                (earlier.twin, change.twin) = (Some(number), Some(earlier.number));
                change.effect = earlier.effect.clone();
            }
            None => change.undo = Some(undo),
        }
    }

    fn since(&self, Logged { attempt, place }: &Logged) -> Since {
        let tree = place.as_ref().map(|place| self.tree_of(place));
        let later = self
            .changes
            .iter()
            .rev()
            .take_while(|it| it.number > attempt.number);
        let mut worst = Since::Nothing;
        if self.changes.len() == MAX_CHANGES && self.changes[0].number > attempt.number {
            worst = Since::MaybeCode("many steps followed".into());
        }
        for change in later.filter(|it| it.twin.is_none_or(|twin| twin < attempt.number)) {
            let is_below = |place: &AbsPath| {
                paths::is_within(place, &change.path) && worktree_of(&change.path).is_none()
            };
            let is_here = tree
                .as_ref()
                .map_or(!self.is_scratch(&change.path), |tree| {
                    *tree == self.tree_of(&change.path)
                })
                || place.as_ref().is_some_and(is_below);
            let effect = match &change.effect {
                effect if is_here => effect.clone(),
                Since::Code(_) if !self.is_scratch(&change.path) => {
                    Since::MaybeCode(format!("{} changed since", label(&change.path)))
                }
                _ => continue,
            };
            if matches!(effect, Since::Code(_)) {
                return effect;
            }
            worst = worst.max(effect);
        }
        worst
    }

    /// The checkout that a path seems to be in: a worktree, the session's own, or a folder beside that.
    fn tree_of(&self, path: &AbsPath) -> AbsPath {
        match worktree_of(path) {
            Some(tree) if !paths::is_within(&tree, &self.root) => tree,
            _ if paths::is_within(&self.root, path) || paths::is_within(path, &self.root) => {
                self.root.clone()
            }
            _ => {
                let shared = self
                    .root
                    .split('/')
                    .zip(path.split('/'))
                    .take_while(|(a, b)| a == b)
                    .count();
                AbsPath::new(&Vec::from_iter(path.split('/').take(shared.max(2) + 1)).join("/"))
            }
        }
    }

    /// In the temp folder or a dot folder of the home, and not in the session's own.
    fn is_scratch(&self, path: &AbsPath) -> bool {
        let is_temporary = TEMP_FOLDERS
            .iter()
            .any(|folder| paths::is_within(folder, path));
        let is_hidden = paths::below(&self.home, path).is_some_and(|it| it.starts_with('.'));
        (is_temporary || is_hidden)
            && !paths::is_within(&self.root, path)
            && worktree_of(path).is_none()
    }

    fn change(&mut self, path: AbsPath, is_file: bool, effect: Since) {
        self.count += 1;
        self.changes
            .drain(..self.changes.len().saturating_sub(MAX_CHANGES - 1));
        self.changes.push_back(Change {
            number: self.count,
            path,
            is_file,
            effect,
            undo: None,
            twin: None,
        });
    }

    fn attempt(&mut self, attempt: Attempt, place: Option<AbsPath>) {
        self.count += 1;
        let attempt = Attempt {
            number: self.count,
            ..attempt
        };
        // The newest two runs of a command are enough, so a long series of them pushes out no other check.
        let mut same = (0..self.attempts.len()).rev().filter(|&at| {
            let earlier = &self.attempts[at].attempt;
            earlier.is_same_command(&attempt)
                && earlier.command == attempt.command
                && earlier.result == attempt.result
        });
        if let Some(oldest) = same
            .nth(1)
            .or((self.attempts.len() == MAX_ATTEMPTS).then_some(0))
        {
            self.attempts.remove(oldest);
        }
        self.attempts.push_back(Logged { attempt, place });
    }
}

/// `/app/.worktrees/fix` for `/app/.worktrees/fix/src/a.py`.
fn worktree_of(path: &AbsPath) -> Option<AbsPath> {
    let (before, after) = path.split_once("worktrees/")?;
    let name = after.split('/').next()?;
    Some(AbsPath::new(&format!("{before}worktrees/{name}")))
}

fn label(path: &str) -> String {
    text::label(path, MAX_LABEL_CHARS)
}
