//! The two programs that need more than the table can say: Proctor itself, and git.

use proctor_shell::Word;

use super::call::Call;
use crate::HazardKind::{DiscardsWork, RunsComputed, TouchesProctor, WeakensSecurity};
use crate::judge::Judge;
use crate::paths::git_setting_runs_program;
use crate::patterns::List;
use crate::table::{self, Invocation, Role};

/// Where text only looks like a command, one of these must follow `proctor` for it to count as one.
pub(super) const USERS_SUBCOMMANDS: List = List(
    "abandon accept allow approve ask auto-run autonomy config criterion delete doctor export forbid hook import install new rebaseline
     reject repair review revise rules trust uninstall",
);

impl Judge<'_> {
    /// The table lists the subcommands that an agent may use. Any other is the user's.
    pub(super) fn proctor(&mut self, call: Call) {
        // No option before the subcommand takes a value, so with that in front none can pass for it.
        let mut words = call.arguments().to_vec();
        if let Some(verb) = words
            .iter()
            .position(|word| !word.literal_start().starts_with('-'))
        {
            words[..=verb].rotate_right(1);
        }
        let Some(verb) = words.first() else { return };
        let is_free = Invocation::new("proctor", &words).is_described()
            && table::hazards("proctor", &words, &Word::default()).is_empty();
        if !is_free && (!self.found.mode.guessed || USERS_SUBCOMMANDS.has(&verb.to_string())) {
            self.found.hazard(TouchesProctor, call.shown());
        }
    }

    /// Git runs the programs that its settings name, whether they are in the repository or after `-c`.
    pub(super) fn git(&mut self, invocation: &Invocation, call: Call) {
        let folder = &call.state.folder;
        if let Some(obstacle) = folder
            .inside
            .then(|| self.disk.git_obstacle(&folder.real))
            .flatten()
        {
            self.found.withhold(obstacle);
        }
        let texts: Vec<String> = call.arguments()[invocation.verbs_start..]
            .iter()
            .map(Word::to_string)
            .collect();
        let (options, operands): (Vec<&str>, Vec<&str>) = texts
            .iter()
            .map(String::as_str)
            .partition(|text| text.starts_with('-'));
        let has = |list| options.iter().any(|option| List(list).has(option));
        let place = |judge: &Self, path: &str| judge.place_of(&path.into(), call.state);
        match operands.as_slice() {
            ["add" | "stage", paths @ ..] if !has("-u --update -n --dry-run") => {
                let whole = if paths.is_empty() || paths.contains(&":/") {
                    self.disk.tree_of(&folder.real)
                } else {
                    None
                };
                let paths = paths
                    .iter()
                    .map(|path| if path.contains('*') { "." } else { path });
                for path in paths.chain(whole).map(str::to_owned).collect::<Vec<_>>() {
                    self.stage(&place(self, &path));
                }
            }
            // The name may be a branch's as well, but a project rarely gives a branch the name of one of its files.
            ["checkout", name]
                if options.is_empty()
                    && place(self, name).inside
                    && place(self, name).kind.is_some() =>
            {
                self.found.hazard(DiscardsWork, call.shown());
            }
            ["worktree", "add", operands @ ..] => {
                let path = operands.get(usize::from(
                    texts.get(2).is_some_and(|text| List("-[bB]").has(text)),
                ));
                let tree = path.map(|path| place(self, path).real.into());
                self.found.new_trees.extend(tree);
            }
            _ => {}
        }
        if List("remote config").has(
            invocation
                .arguments
                .entry
                .command
                .0
                .split(' ')
                .nth(1)
                .unwrap_or_default(),
        ) {
            self.git_settings_shown();
        }
        for setting in invocation
            .globals
            .with_role(Role::Text)
            .map(Word::to_string)
        {
            let (key, value) = setting.split_once('=').unwrap_or_default();
            let key = key.to_lowercase();
            let names_program = git_setting_runs_program(&key)
                && !["", "cat", "true", "false", ":"].contains(&value);
            if value.starts_with('!') || names_program {
                self.found.hazard(RunsComputed, &setting);
                self.guess_line(value.trim_start_matches('!'), call.state);
            } else if key.starts_with("alias.") {
                self.guess_line(&format!("git {value}"), call.state);
            } else if key == "core.hookspath" {
                self.found.hazard(WeakensSecurity, &setting);
            }
        }
    }
}
