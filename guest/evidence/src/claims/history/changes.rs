//! The changes in a log: what each does to an earlier check, and which of them were taken back.

use std::collections::VecDeque;

use proctor_base::paths::AbsPath;
use proctor_base::text;
use proctor_programs::layout;
use proctor_programs::patterns::List;
use proctor_session::{Action, TextEdit};

use super::text_edit;
use super::trees::Trees;
use crate::claims::attempt::Since;
use crate::claims::output::{EndedCall, is_git};
use crate::command::{Certainty, FileChange};
use crate::model::MAX_LABEL_CHARS;

/// Older changes are forgotten.
const MAX_CHANGES: usize = 1024;
/// Few checks read these.
const TOOL_SETTINGS: List = List(".git* .claude .codex .vscode .idea .changeset");
/// An unknown tool with one of these in its name reads, or works on a service, unless it also has one of the next.
const REMOTE_TOOLS: List =
    List("get list search read query fetch find resolve issue comment pull_request document");
const EDITING_TOOLS: List = List("write edit replace insert patch rename move file symbol exec");

pub(super) struct Change {
    pub number: u64,
    /// A file, or the folder of a step that names none.
    pub path: AbsPath,
    is_file: bool,
    pub effect: Since,
    kind: Kind,
    /// The change that took it back, or that it took back.
    twin: Option<u64>,
}

enum Kind {
    Edit(TextEdit),
    Stash,
    /// The agent left the branch that it had worked on, and so what it says of checks is about that branch.
    Switch,
    Other,
}

impl Change {
    /// It certainly changed the code in a named file.
    pub(super) fn is_edit(&self) -> bool {
        self.is_file && matches!(self.effect, Since::Code(_))
    }

    /// It is a merge, a switch or the like, which can bring in work from another checkout.
    pub(super) fn is_by_git(&self) -> bool {
        !self.is_file
            && (matches!(self.effect, Since::Code(_)) || matches!(self.kind, Kind::Switch))
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Changes(VecDeque<Change>);

impl Changes {
    /// Newest first, without those that were both made and taken back after `number`.
    pub(super) fn after(&self, number: u64) -> impl Iterator<Item = &Change> {
        let later = self.0.iter().rev().take_while(move |it| it.number > number);
        later.filter(move |it| it.twin.is_none_or(|twin| twin < number))
    }

    pub(super) fn remembers_all_after(&self, number: u64) -> bool {
        self.0.len() < MAX_CHANGES || self.0[0].number < number
    }

    /// Notes that any file in `folder` may have changed.
    pub(super) fn note_unknown(&mut self, number: u64, folder: &AbsPath, why: &str) {
        self.push(
            number,
            folder,
            false,
            Since::MaybeCode(why.into()),
            Kind::Other,
        );
    }

    /// Notes one change of a call that ran in `folder`.
    pub(super) fn note(
        &mut self,
        number: u64,
        change: &FileChange,
        call: &EndedCall,
        folder: &AbsPath,
        trees: &Trees,
    ) {
        match &change.path {
            Some(path) => {
                let edits = call
                    .result
                    .edits
                    .iter()
                    .filter(|edit| folder.join(&edit.path) == *path);
                let edits = Vec::from_iter(edits);
                if let Some(effect) =
                    effect_on_file(change.certainty, trees.relative(path), &edits, call)
                {
                    let kind = if let [edit] = edits[..] {
                        Kind::Edit(edit.clone())
                    } else {
                        Kind::Other
                    };
                    self.push(number, path, true, effect, kind);
                }
            }
            None if only_uses_a_service(call) => {}
            None if change.certainty == Certainty::Formatting
                && changed_no_format(&call.result.output) => {}
            None => {
                let has_switched = self
                    .0
                    .back()
                    .is_some_and(|last| matches!(last.kind, Kind::Switch));
                let switches = has_switched
                    || (change.certainty == Certainty::Certain && switches_branch(call));
                let step = &call.analysis.label;
                let effect = match change.certainty {
                    Certainty::Formatting => Since::Layout("a formatter ran since".into()),
                    Certainty::Certain if !switches => {
                        Since::Code(format!("a later step ({step}) changed files"))
                    }
                    _ => Since::MaybeCode(format!("a later step ({step}) may have changed files")),
                };
                self.push(
                    number,
                    folder,
                    false,
                    effect,
                    if switches { Kind::Switch } else { Kind::Other },
                );
            }
        }
    }

    /// To show that a new test fails without the fix, agents stash the fix and bring it back. The call's own changes
    /// are those after `number`.
    pub(super) fn pair_stashes(&mut self, call: &EndedCall, number: u64) {
        let mut stashes = call.commands_with("stash");
        let only_looks = |word: &String| List("list show drop clear").has(word);
        stashes.retain(|words| is_git(words, "stash") && !words.iter().any(only_looks));
        let own = self.0.partition_point(|it| it.number <= number)..self.0.len();
        let own = Vec::from_iter(own.filter(|&at| !self.0[at].is_file));
        if own.len() != stashes.len() {
            return;
        }
        for (at, words) in own.into_iter().zip(stashes) {
            if words.iter().any(|it| it == "pop" || it == "apply") {
                self.pair(at, |earlier, _| matches!(earlier, Kind::Stash));
            } else {
                self.0[at].kind = Kind::Stash;
            }
        }
    }

    fn push(&mut self, number: u64, path: &AbsPath, is_file: bool, effect: Since, kind: Kind) {
        if self.0.len() == MAX_CHANGES {
            self.0.pop_front();
        }
        let (path, is_edit) = (path.clone(), matches!(kind, Kind::Edit(_)));
        self.0.push_back(Change {
            number,
            path,
            is_file,
            effect,
            kind,
            twin: None,
        });
        if is_edit {
            self.pair(self.0.len() - 1, |earlier, later| match (earlier, later) {
                (Kind::Edit(earlier), Kind::Edit(later)) => text_edit::undoes(later, earlier),
                _ => false,
            });
        }
    }

    /// Makes twins of the change at this index and the newest earlier one that it takes back.
    fn pair(&mut self, at: usize, takes_back: impl Fn(&Kind, &Kind) -> bool) {
        let changes = &mut self.0;
        let is_twin = |earlier: &Change| {
            earlier.twin.is_none() && takes_back(&earlier.kind, &changes[at].kind)
        };
        if let Some(earlier) = changes.range(..at).rposition(is_twin) {
            changes[earlier].twin = Some(changes[at].number);
            changes[at].twin = Some(changes[earlier].number);
            changes[at].effect = changes[earlier].effect.clone();
        }
    }
}

/// `None` for a file that checks write themselves.
fn effect_on_file(
    certainty: Certainty,
    path: &str,
    edits: &[&TextEdit],
    call: &EndedCall,
) -> Option<Since> {
    // What a shell removes is most often a scratch file or a build's output.
    let is_tidying = || {
        call.commands_with("rm ")
            .iter()
            .any(|words| words.first().is_some_and(|it| it == "rm"))
    };
    let is_code = || match call.call.action {
        _ if path.split('/').any(|name| TOOL_SETTINGS.has(name)) => false,
        Action::Files(_) => layout::is_source(path),
        _ => layout::is_written_by_hand(path) && (layout::is_test(path) || !is_tidying()),
    };
    let name = text::label(path, MAX_LABEL_CHARS);
    Some(if layout::is_output(path) {
        return None;
    } else if layout::is_prose(path) {
        Since::Prose(name)
    } else if !edits.is_empty() && edits.iter().all(|edit| text_edit::is_cosmetic(edit)) {
        Since::Layout(format!("comments or white space in {name} changed since"))
    } else if certainty == Certainty::Certain && is_code() {
        Since::Code(format!("{name} changed since"))
    } else {
        Since::MaybeCode(format!("{name} may have changed since"))
    })
}

fn only_uses_a_service(EndedCall { call, .. }: &EndedCall) -> bool {
    let tool = call.tool.to_lowercase();
    matches!(call.action, Action::Unknown(_))
        && REMOTE_TOOLS.occurs_in(&tool)
        && !EDITING_TOOLS.occurs_in(&tool)
}

/// "12 files left unchanged", and not "1 file reformatted, 11 files left unchanged".
fn changed_no_format(output: &str) -> bool {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    says(&[" left unchanged", "No fixes applied"]) && !says(&[" reformatted", " fixed", "Fixed "])
}

/// `git switch main` does, and `git checkout -- calc.py` does not.
fn switches_branch(call: &EndedCall) -> bool {
    let names_files = |words: &[String]| {
        words
            .iter()
            .any(|it| it == "--" || it == "." || layout::is_written_by_hand(it))
    };
    let switches = |words: &Vec<String>| {
        is_git(words, "switch") || (is_git(words, "checkout") && !names_files(words))
    };
    call.commands_with("git ").iter().any(switches)
}
